"""The sign-flip test of a mean, and the interval that inverts it.

Flipping the signs of some values splits them in two. Measured from a candidate mean m, the
flipped sum is at least as extreme as the observed one exactly when m lies between the two parts'
means. So each split accepts a range of m, the p-value of m is the share of ranges that hold it,
and the interval is a pair of order statistics (Hartigan's subsample means).
"""

import math

import numpy as np

from quad.stats.inference import ALPHA, ROUNDING, Floats, Inference, Values, sample_sd

EXACT_UP_TO = 20
QUICK_EXACT_UP_TO = 15
"""For tests that are made many times. Up to here, exact costs no more than random flips."""
DRAWS = 19_999
FEWEST_UNITS = math.floor(math.log2(2 / ALPHA)) + 1
"""With fewer, even values that all have one sign give p >= 0.05."""


def sign_flip_test(values: Values, exact_up_to: int = EXACT_UP_TO) -> Inference:
    """Exact for small samples, else from a fixed set of random flips. Order does not matter."""
    sample = np.sort(np.asarray(values, dtype=float))
    n = len(sample)
    if n < 2:
        return Inference(float(sample[0]) if n else None, units=n)
    tie = ROUNDING * np.abs(sample).max()

    def cleaned(value: float) -> float:
        return 0.0 if abs(value) <= tie else float(value)

    sums, sizes = _every_split(sample) if n <= exact_up_to else _random_splits(sample)
    splits = len(sums)
    # Flipping nothing, or everything, accepts every mean.
    proper = (sizes > 0) & (sizes < n)
    sums, sizes = sums[proper], sizes[proper]
    always = splits - len(sums)
    part, rest = sums / sizes, (sample.sum() - sums) / (n - sizes)
    lows, highs = np.minimum(part, rest), np.maximum(part, rest)

    mean = cleaned(sample.mean())
    p = (always + int(np.count_nonzero((lows <= tie) & (highs >= -tie)))) / splits
    rank = math.ceil(round(ALPHA * splits, 6)) - always
    if rank < 1 or sample_sd(sample) is None:
        return Inference(mean, p=p, units=n)
    low, high = np.partition(lows, rank - 1)[rank - 1], np.partition(highs, -rank)[-rank]
    return Inference(mean, cleaned(low), cleaned(high), p, n)


def _subset_sums(values: Floats) -> Floats:
    """Entry i sums the values that the bits of i pick."""
    sums = np.zeros(1)
    for value in values:
        sums = np.concatenate([sums, sums + value])
    return sums


def _every_split(sample: Floats) -> tuple[Floats, Floats]:
    # The last value always stays unflipped, since a flip and its opposite are the same split.
    sums = _subset_sums(sample[:-1])
    return sums, np.bitwise_count(np.arange(len(sums))).astype(float)


def _random_splits(sample: Floats) -> tuple[Floats, Floats]:
    """The observed signs and `DRAWS` random flips. One random byte flips eight values."""
    # The raw stream, unlike numpy's distributions, is promised to stay the same across versions.
    stream = np.random.PCG64(0)
    sums, sizes = np.zeros(DRAWS + 1), np.zeros(DRAWS + 1)
    for start in range(0, len(sample), 8):
        table = _subset_sums(sample[start : start + 8])
        raw = np.asarray(stream.random_raw(DRAWS // 8 + 1), dtype="<u8")
        picks = raw.view(np.uint8)[:DRAWS] & np.uint8(len(table) - 1)
        sums[1:] += table.take(picks)
        sizes[1:] += np.bitwise_count(picks)
    return sums, sizes
