"""The engine that needs nothing else installed: transformers, in this process."""

from quad.engines.embedded.engine import DEFAULT_MODEL, EmbeddedEngine

__all__ = ["DEFAULT_MODEL", "EmbeddedEngine"]
