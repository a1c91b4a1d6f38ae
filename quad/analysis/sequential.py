"""The stopping rule of `--until-decided`."""

from collections.abc import Sequence

import numpy as np

from quad.analysis.estimates import largest_difference
from quad.analysis.evidence import Evidence
from quad.analysis.pairs import differences, pair_up
from quad.analysis.scale import smallest_effect
from quad.analysis.scores import Score
from quad.stats.anytime import Bet


class StoppingRule:
    """Give it whole units, in an order fixed beforehand, and summarise with `sequential=True`.

    It keeps only running totals, so a look costs the same however many units came before.
    """

    def __init__(self, evidence: Evidence) -> None:
        limit = largest_difference(evidence)
        smallest = smallest_effect(evidence.thresholds, limit)
        self._beyond_zero = {side: Bet(0, limit) for side in (1, -1)}
        self._within_smallest = {side: Bet(-smallest, limit) for side in (1, -1)}

    def add(self, scores: Sequence[Score]) -> bool:
        """Whether the interval now shows an effect, or rules out one that matters."""
        return self.add_differences(differences(pair_up(scores).units))

    def add_differences(self, values: Sequence[float]) -> bool:
        for bets in (self._beyond_zero, self._within_smallest):
            for side, bet in bets.items():
                bet.add(side * np.asarray(values, dtype=float))
        found = any(bet.won for bet in self._beyond_zero.values())
        return found or all(bet.won for bet in self._within_smallest.values())
