"""Audits a run folder of any kind, by deriving it again."""

from quad.integrity.runs.audit import audit_run

__all__ = ["audit_run"]
