"""Which engine to use, and what it may reach."""

from dataclasses import dataclass

DEFAULT_CONTEXT = 8192


@dataclass(frozen=True, slots=True)
class EngineSettings:
    """With no `engine`, Ollama is used where there is one, and otherwise the embedded engine."""

    engine: str | None = None
    host: str | None = None
    offline: bool = False
    scheduler: str | None = None
    context: int = DEFAULT_CONTEXT
