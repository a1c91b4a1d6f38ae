"""Tests of a judge or a rubric."""
