"""Rubrics: four file formats, one model."""

from quad.plan.rubrics.loading import example_names, example_rows, load_rubric
from quad.plan.rubrics.model import INVALID, Criterion, Level, Rubric, SubCriterion
from quad.plan.rubrics.structure import structure_faults

__all__ = [
    "INVALID",
    "Criterion",
    "Level",
    "Rubric",
    "SubCriterion",
    "example_names",
    "example_rows",
    "load_rubric",
    "structure_faults",
]
