"""The table that every kind of report lays out in its own way."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Grid:
    """A titled table whose first column names its rows, and the notes that go under it."""

    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)
    unreliable: bool = False
