"""The mean and the sign of plain numbers."""

from collections.abc import Iterable


def mean(values: Iterable[float | None]) -> float | None:
    """The mean of the values that are defined."""
    defined = [value for value in values if value is not None]
    return sum(defined) / len(defined) if defined else None


def sign(value: float) -> int:
    return (value > 0) - (value < 0)
