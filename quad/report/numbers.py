"""How figures are printed. Every report rounds them here, so that no two disagree."""

from quad.analysis.summary import Effect, Estimate

UNDEFINED = "undefined"


def plain(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:z.2f}"


def signed(value: float | None) -> str:
    if value is None:
        return UNDEFINED
    # A small bound keeps its first digit, since which side of zero it lies on is the finding.
    return f"{value:+.1g}" if 0.0001 <= abs(value) < 0.005 else f"{value:+z.2f}"


def share(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:.0%}"


def p_value(value: float | None) -> str:
    if value is None:
        return UNDEFINED
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def interval(estimate: Estimate | Effect) -> str:
    if estimate.low is None or estimate.high is None:
        return UNDEFINED
    return f"{signed(estimate.low)} to {signed(estimate.high)}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
