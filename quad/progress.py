"""How the library tells a front end what it is doing, without printing."""

from typing import Protocol


class Progress(Protocol):
    def note(self, message: str) -> None:
        """Something the user should know now."""

    def update(self, task: str, done: int, total: int) -> None:
        """`done` of the `total` steps of `task` are finished."""


class Silent:
    def note(self, message: str) -> None:
        pass

    def update(self, task: str, done: int, total: int) -> None:
        pass


SILENT: Progress = Silent()
