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


def anytime_test(values: Values, limit: float) -> Inference:
    """The interval and p-value for values that always lie within -limit..limit."""
    sample = np.sort(np.asarray(values, dtype=float))
    if not len(sample):
        return Inference()
    best = max(_log_capital(sample, 0, limit), _log_capital(-sample, 0, limit))
    p = min(1.0, 2 * math.exp(-max(best, 0)))
    low, high = _lower_end(sample, limit), -_lower_end(-sample, limit)
    return Inference(float(sample.mean()), low, high, p, len(sample))


def shown_above(values: Values, mean: float, limit: float) -> bool:
    """Whether the whole interval lies above `mean`, without working the interval out."""
    return _log_capital(np.asarray(values, dtype=float), mean, limit) > _LOG_GOAL


def _log_capital(sample: Floats, mean: float, limit: float) -> float:
    """After betting that each value is above `mean`. It falls as `mean` rises."""
    if len(sample) and np.abs(sample).max() > limit * (1 + 1e-6):
        raise ValueError(f"a value of size {np.abs(sample).max():g} is beyond the limit {limit:g}")
    if mean <= -limit:
        return -math.inf
    returns = (sample - mean) / (mean + limit)
    logs = np.log1p(np.outer(_STAKES, np.maximum(returns, -1))).sum(axis=1)
    return float(np.logaddexp.reduce(logs + np.log(_WEIGHTS)))


def _lower_end(sample: Floats, limit: float) -> float:
    # The first midpoint is exactly 0, so the interval and the p-value cannot disagree.
    rejected, accepted = -limit, limit
    for _ in range(_HALVINGS):
        middle = (rejected + accepted) / 2
        if shown_above(sample, middle, limit):
            rejected = middle
        else:
            accepted = middle
    return rejected
