"""The stopping rule of `--until-decided`."""

from collections.abc import Sequence

from quad.analysis.estimates import largest_difference
from quad.analysis.evidence import Evidence
from quad.analysis.pairs import differences, pair_up
from quad.analysis.scale import scale_of
from quad.analysis.scores import Score
from quad.stats.anytime import shown_above


def decided(scores: Sequence[Score], evidence: Evidence) -> bool:
    """Whether the anytime-valid interval shows an effect, or rules out one that matters.

    Ask after each unit, in an order fixed beforehand, and summarise with `sequential=True`.
    """
    paired = pair_up(scores)
    smallest = scale_of(paired, evidence).smallest_effect
    return settles(differences(paired.units), smallest, largest_difference(evidence))


def settles(values: Sequence[float], smallest: float, limit: float) -> bool:
    """The same rule, on the units' differences."""
    sides = (values, [-value for value in values])
    return any(shown_above(side, 0, limit) for side in sides) or all(
        shown_above(side, -smallest, limit) for side in sides
    )
