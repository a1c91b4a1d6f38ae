"""How far raters agree, and exact bounds for a share. Every interval is at 95%."""

from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import betaincinv, chdtri, fdtri, ndtri

from quad.stats.inference import ALPHA, ROUNDING, Floats, Values, sample_sd

Measurement = Literal["nominal", "ordinal", "interval", "ratio"]
RESAMPLES = 1000


class Bounded(NamedTuple):
    """An estimate and its interval. None is undefined."""

    estimate: float | None = None
    low: float | None = None
    high: float | None = None


def binomial_interval(hits: int, trials: int) -> Bounded:
    """A share with its exact (Clopper-Pearson) two-sided interval."""
    if not trials:
        return Bounded()
    low = 1 - binomial_upper_bound(trials - hits, trials, 1 - ALPHA / 2)
    return Bounded(hits / trials, low, binomial_upper_bound(hits, trials, 1 - ALPHA / 2))


def binomial_upper_bound(hits: int, trials: int, confidence: float = 1 - ALPHA) -> float:
    """The exact one-sided bound: 0 in 11 gives 0.238."""
    return 1.0 if hits == trials else float(betaincinv(hits + 1, trials - hits, confidence))


def repeat_sd(repeats: Sequence[Values]) -> Bounded:
    """The SD within rows of equal length, pooled. Its interval assumes normal noise."""
    table = np.asarray(repeats, dtype=float)
    if table.ndim != 2 or table.shape[1] < 2:
        return Bounded()
    sd = float(np.sqrt(table.var(axis=1, ddof=1).mean()))
    if sd <= ROUNDING:
        return Bounded(0.0)
    freedom = table.size - len(table)
    low, high = sd * np.sqrt(freedom / chdtri(freedom, [ALPHA / 2, 1 - ALPHA / 2]))
    return Bounded(sd, float(low), float(high))


def correlation(a: Values, b: Values) -> Bounded:
    """Pearson's r with Fisher's interval. Undefined if either side never varies."""
    if sample_sd(a) is None or sample_sd(b) is None:
        return Bounded()
    r = float(np.corrcoef(a, b)[0, 1])
    if len(a) < 4 or 1 - abs(r) <= ROUNDING:
        return Bounded(r)
    low, high = np.tanh(np.arctanh(r) + ndtri([ALPHA / 2, 1 - ALPHA / 2]) / np.sqrt(len(a) - 3))
    return Bounded(r, float(low), float(high))


def rank_correlation(a: Values, b: Values) -> Bounded:
    """Spearman's. Equal values share the mean of their ranks."""

    def ranks(values: Values) -> Floats:
        _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
        return np.asarray(sizes.cumsum() - (sizes - 1) / 2, dtype=float)[groups]

    return correlation(ranks(a), ranks(b))


def icc(ratings: Sequence[Values], form: Literal["2,1", "3,1", "3,k"] = "2,1") -> Bounded:
    """Shrout and Fleiss's intraclass correlation. A row is a target, a column a rater.

    Undefined when the targets do not differ. Without any disagreement there is no interval.
    """
    table = np.asarray(ratings, dtype=float)
    if table.ndim != 2 or min(table.shape) < 2:
        return Bounded()
    n, k = table.shape
    centred = table - table.mean()
    rows, columns = centred.mean(axis=1, keepdims=True), centred.mean(axis=0)
    targets = k * float((rows**2).sum()) / (n - 1)
    raters = n * float((columns**2).sum()) / (k - 1)
    freedom = (n - 1) * (k - 1)
    error = float(((centred - rows - columns) ** 2).sum()) / freedom
    nothing = ROUNDING * float(np.abs(table).max()) ** 2
    if targets <= nothing:
        return Bounded()
    if error + (raters if form == "2,1" else 0) <= nothing:
        return Bounded(1.0)

    def coefficient(between: float) -> float:
        others = {"2,1": (k - 1) * error + k * (raters - error) / n, "3,1": (k - 1) * error}
        return float((between - error) / (between + others.get(form, 0.0)))

    r, error_freedom = coefficient(targets), float(freedom)
    if form == "2,1":  # Satterthwaite's degrees of freedom.
        a, b = k * r * raters, (n * (1 + (k - 1) * r) - k * r) * error
        error_freedom = (a + b) ** 2 / (a**2 / (k - 1) + b**2 / freedom)
    ratios = fdtri(n - 1, error_freedom, [1 - ALPHA / 2, ALPHA / 2])
    if not (np.isfinite(ratios).all() and ratios.all()):
        return Bounded(r)
    return Bounded(r, *(coefficient(targets / float(each)) for each in ratios))


def krippendorff_alpha(
    ratings: Sequence[Sequence[float | None]], level: Measurement = "ordinal"
) -> Bounded:
    """A row is a unit, a column a rater, and None is missing. The interval resamples units."""
    table = np.array(ratings, dtype=float, ndmin=2)
    table = table[(~np.isnan(table)).sum(axis=1) > 1]
    values = np.unique(table[~np.isnan(table)])
    counts = (table[:, :, None] == values).sum(axis=1).astype(float)
    estimate = _alpha(counts, values, level)
    if estimate is None:
        return Bounded()
    random = np.random.default_rng(0)
    draws = (_alpha(random.choice(counts, len(counts)), values, level) for _ in range(RESAMPLES))
    defined = [each for each in draws if each is not None]
    low, high = np.quantile(defined, [ALPHA / 2, 1 - ALPHA / 2])
    return Bounded(estimate, float(low), float(high)) if low < high else Bounded(estimate)


def _alpha(counts: Floats, values: Floats, level: Measurement) -> float | None:
    """`counts` says how many raters gave each unit each value."""
    totals = counts.sum(axis=0)
    if np.count_nonzero(totals) < 2:
        return None
    places = totals.cumsum() - totals / 2 if level == "ordinal" else values
    gaps = places[:, None] - places
    if level == "ratio":
        gaps = np.divide(gaps, places[:, None] + places, out=gaps, where=gaps != 0)
    distances = gaps != 0 if level == "nominal" else gaps**2
    coincidences = (counts / (counts.sum(axis=1, keepdims=True) - 1)).T @ counts
    expected = totals @ distances @ totals / (totals.sum() - 1)
    return float(1 - (coincidences * distances).sum() / expected)


def weighted_kappa(
    a: Sequence[Hashable],
    b: Sequence[Hashable],
    categories: Sequence[Hashable],
    weights: Literal["linear", "quadratic"] | None = "linear",
) -> Bounded:
    """Cohen's kappa, weighted by position in `categories`, with its large-sample interval.

    Undefined when both raters use one category. A standard error of 0 gives no interval.
    Importing statsmodels' takes longer than a whole validation's analysis.
    """
    if len({*a, *b}) < 2:
        return Bounded()
    position = {category: index for index, category in enumerate(categories)}
    table = np.zeros((len(categories), len(categories)))
    for first, second in zip(a, b, strict=True):
        table[position[first], position[second]] += 1
    shares, places = table / len(a), np.arange(len(categories))
    gaps = np.abs(places[:, None] - places)
    costs = {"linear": gaps, "quadratic": gaps**2, None: gaps > 0}[weights]
    by_row, by_column = costs @ shares.sum(axis=0), shares.sum(axis=1) @ costs
    expected = by_row @ shares.sum(axis=1)
    kappa = float(1 - (shares * costs).sum() / expected)
    # The delta method, as in Fleiss, Cohen and Everitt (1969).
    slopes = ((1 - kappa) * (by_row[:, None] + by_column) - costs) / expected
    variance = float((shares * (slopes - (shares * slopes).sum()) ** 2).sum()) / len(a)
    if variance <= ROUNDING:
        return Bounded(kappa)
    margin = float(ndtri(1 - ALPHA / 2)) * variance**0.5
    return Bounded(kappa, max(-1.0, kappa - margin), min(1.0, kappa + margin))
