"""Where a run's models come from and where it goes. None of this is part of its plan."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, NamedTuple, TypedDict, TypeVar

from pydantic import BaseModel

from quad.engines.protocol import Engine
from quad.engines.settings import DEFAULT_CONTEXT, EngineSettings
from quad.plan.experiment import Persuader
from quad.progress import SILENT, Progress

Summary_co = TypeVar("Summary_co", bound=BaseModel, covariant=True)


@dataclass(frozen=True)
class Options:
    engine: str | Engine | None = None
    host: str | None = None
    model: str | None = None
    judge_model: str | None = None
    offline: bool = False
    scheduler: str | None = None
    context: int | None = None
    out: str | Path | None = None
    progress: Progress = SILENT
    functions: Mapping[str, Persuader] = field(default_factory=dict)
    """The functions of the arms that have one, by arm."""

    def engine_settings(self) -> EngineSettings:
        name = self.engine if isinstance(self.engine, str) else None
        context = DEFAULT_CONTEXT if self.context is None else self.context
        return EngineSettings(name, self.host, self.offline, self.scheduler, context)


class OptionFields(TypedDict, total=False):
    """`Options`, as the keyword arguments of the Python API."""

    engine: str | Engine | None
    host: str | None
    model: str | None
    judge_model: str | None
    offline: bool
    scheduler: str | None
    context: int | None
    out: str | Path | None
    progress: Progress


class Models(NamedTuple):
    speaker: str
    judge: str


@dataclass(frozen=True)
class Finished(Generic[Summary_co]):
    """A finished run. Its `seal` is a hash that covers the manifest and the log."""

    path: Path
    summary: Summary_co
    seal: str
