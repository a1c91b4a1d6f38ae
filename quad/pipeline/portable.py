"""Keeping this machine's paths out of a run, when a model is given as a folder."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from quad.engines.protocol import Engine, ModelInfo, Reply, Request
from quad.errors import InputError


def portable_name(model: str) -> str:
    is_path = Path(model).is_absolute() or model.startswith(("./", "../", "~"))
    return Path(model).name if is_path else model


class PortableEngine:
    """An engine that knows each of `models` by its portable name."""

    def __init__(self, engine: Engine, models: Iterable[str | None]) -> None:
        self._engine = engine
        self.name = engine.name
        self._real: dict[str, str] = {}
        for model in filter(None, models):
            name = portable_name(model)
            if self._real.setdefault(name, model) != model:
                raise InputError(f"Two different models are called {name}. Rename one folder.")

    @property
    def version(self) -> str:
        return self._engine.version

    @property
    def width(self) -> int:
        return self._engine.width

    def prepare(self, model: str) -> ModelInfo:
        return self._engine.prepare(self._real.get(model, model))

    def answer(
        self, requests: Sequence[Request], groups: Sequence[str]
    ) -> Iterator[tuple[int, Reply]]:
        named = [replace(each, model=self._real.get(each.model, each.model)) for each in requests]
        return self._engine.answer(named, groups)

    def close(self) -> None:
        self._engine.close()
