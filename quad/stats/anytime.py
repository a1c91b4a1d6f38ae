"""A confidence sequence for a bounded mean: valid however often one looks, and whenever one stops.

To test a mean m, bet a fixed share of one's capital on each value being above m. If m is the true
mean the bet is fair whatever the values' shape, so by Ville's inequality the capital ever reaches
2/alpha with probability at most alpha/2. The same goes for betting on below. Spreading the
capital over several shares saves having to know the best one.
"""

import math

import numpy as np

from quad.stats.inference import ALPHA, Floats, Inference, Values

# Bold stakes win when the values' SD is small beside their range, which is usual for differences
# of scores. The timid ones keep the interval shrinking in long runs.
_STAKES = np.array([0.99, 0.8, 0.55, 0.3, 0.12, 0.04])
_WEIGHTS = np.array([0.45, 0.25, 0.15, 0.08, 0.04, 0.03])
_LOG_GOAL = math.log(2 / ALPHA)
_HALVINGS = 44


class Bet:
    """A running bet that values within -limit..limit have a mean above `mean`."""

    def __init__(self, mean: float, limit: float) -> None:
        self._mean, self._limit = mean, limit
        self._logs = np.log(_WEIGHTS)

    def add(self, values: Values) -> "Bet":
        sample = np.asarray(values, dtype=float)
        size = np.abs(sample).max(initial=0)
        if size > self._limit * (1 + 1e-6):
            raise ValueError(f"a value of size {size:g} is beyond the limit of {self._limit:g}")
        if self._mean > -self._limit:
            returns = np.maximum((sample - self._mean) / (self._mean + self._limit), -1)
            self._logs += np.log1p(np.outer(_STAKES, returns)).sum(axis=1)
        return self

    @property
    def log_capital(self) -> float:
        """For the same values, it is lower the higher `mean` is."""
        return float(np.logaddexp.reduce(self._logs))

    @property
    def won(self) -> bool:
        """Whether the whole interval lies above `mean`."""
        return self.log_capital > _LOG_GOAL


def anytime_test(values: Values, limit: float) -> Inference:
    """The interval and p-value for values that always lie within -limit..limit."""
    sample = np.sort(np.asarray(values, dtype=float))
    if not len(sample):
        return Inference()
    best = max(Bet(0, limit).add(side).log_capital for side in (sample, -sample))
    p = min(1.0, 2 * math.exp(-max(best, 0)))
    low, high = _lower_end(sample, limit), -_lower_end(-sample, limit)
    return Inference(float(sample.mean()), low, high, p, len(sample))


def _lower_end(sample: Floats, limit: float) -> float:
    # The first midpoint is exactly 0, so the interval and the p-value cannot disagree.
    rejected, accepted = -limit, limit
    for _ in range(_HALVINGS):
        middle = (rejected + accepted) / 2
        if Bet(middle, limit).add(sample).won:
            rejected = middle
        else:
            accepted = middle
    return rejected
