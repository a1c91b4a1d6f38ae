"""How figures are printed. Every report rounds them here, so that no two disagree."""

from quad.analysis import wording
from quad.analysis.summary import Effect, Estimate

UNDEFINED = "undefined"


def plain(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:z.2f}"


def signed(value: float | None) -> str:
    return UNDEFINED if value is None else wording.points(value)


def share(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:.0%}"


def p_value(value: float | None) -> str:
    if value is None:
        return UNDEFINED
    return wording.p_value(value).removeprefix("p ").removeprefix("= ")


def interval(estimate: Estimate | Effect) -> str:
    if estimate.low is None or estimate.high is None:
        return UNDEFINED
    return f"{signed(estimate.low)} to {signed(estimate.high)}"
