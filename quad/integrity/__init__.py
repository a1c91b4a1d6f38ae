"""Audits of run folders and of free-text summaries."""
