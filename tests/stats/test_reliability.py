import numpy as np
import pytest

from quad.stats.reliability import (
    Bounded,
    binomial_interval,
    binomial_upper_bound,
    correlation,
    icc,
    krippendorff_alpha,
    rank_correlation,
    repeat_sd,
    weighted_kappa,
)

# Shrout and Fleiss (1979), Psychological Bulletin 86, 420-428: six targets, four judges.
JUDGES = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
# Krippendorff (2011), Computing Krippendorff's Alpha-Reliability: four coders, twelve units.
CODERS = [
    [1, 2, 3, 3, 2, 1, 4, 1, 2, None, None, None],
    [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, None, 3],
    [None, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, None],
    [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, None],
]


def test_icc_matches_shrout_and_fleiss():
    assert icc(JUDGES) == pytest.approx((0.2897638, 0.01878651, 0.76108437), abs=1e-6)
    assert icc(JUDGES, "3,1") == pytest.approx((0.7148407, 0.3424648, 0.9458583), abs=1e-6)
    assert icc(JUDGES, "3,k").estimate == pytest.approx(0.9093155, abs=1e-6)


def test_icc_interval_covers_a_known_truth():
    random = np.random.default_rng(1)
    tables = random.normal(size=(400, 10, 1)) + random.normal(size=(400, 10, 3))
    covered = [found.low <= 0.5 <= found.high for found in map(icc, tables)]
    assert 0.92 <= np.mean(covered) <= 0.98


@pytest.mark.parametrize(
    ("level", "published"),
    [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849), ("ratio", 0.797)],
)
def test_alpha_matches_krippendorff(level, published):
    found = krippendorff_alpha(list(zip(*CODERS, strict=True)), level)
    assert found.estimate == pytest.approx(published, abs=5e-4)
    assert found.low < published < found.high


def test_kappa_matches_the_sas_printout_quoted_by_statsmodels():
    table = [[0, 4, 1], [0, 8, 0], [0, 1, 5]]
    a, b = zip(
        *[(i, j) for i in range(3) for j in range(3) for _ in range(table[i][j])], strict=True
    )
    assert weighted_kappa(a, b, range(3)) == pytest.approx((0.4701, 0.1845, 0.7558), abs=1e-4)
    assert weighted_kappa(a, b, range(3), None).estimate == pytest.approx(0.4842, abs=1e-4)


@pytest.mark.parametrize(
    ("weights", "published"),
    [(None, -0.006289308), ("linear", 0.1459075), ("quadratic", 0.2520325)],
)
def test_kappa_matches_the_anxiety_ratings_of_the_r_package_irr(weights, published):
    a = [3, 6, 4, 6, 2, 4, 2, 4, 3, 3, 2, 3, 3, 3, 2, 2, 1, 3, 3, 4]
    b = [2, 1, 4, 4, 3, 2, 1, 6, 1, 1, 1, 2, 3, 3, 1, 1, 3, 3, 2, 2]
    found = weighted_kappa(a, b, [1, 2, 3, 4, 6], weights)
    assert found.estimate == pytest.approx(published, abs=1e-6)


@pytest.mark.parametrize("weights", ["linear", "quadratic"])
def test_kappa_and_its_interval_match_statsmodels(weights):
    from statsmodels.stats.inter_rater import cohens_kappa

    random = np.random.default_rng(3)
    for size in (12, 40, 300):
        a = random.integers(5, size=size)
        b = np.clip(a + random.integers(-2, 2, size=size), 0, 4)
        known = cohens_kappa(np.histogram2d(a, b, [range(6)] * 2)[0], wt=weights)
        expected = (known.kappa, known.kappa_low, min(1, known.kappa_upp))
        assert weighted_kappa(a, b, range(5), weights) == pytest.approx(expected, abs=1e-12)


def test_rank_correlation_matches_scipy_on_ties():
    from scipy.stats import spearmanr

    a, b = np.random.default_rng(4).integers(5, size=(2, 30))
    assert rank_correlation(a, a + b).estimate == pytest.approx(spearmanr(a, a + b).statistic)
    assert rank_correlation([], []) == rank_correlation([1, 2], [3, 3]) == Bounded()


def test_ratings_that_never_vary_show_no_agreement():
    assert icc([[3, 3]] * 5) == icc([[1, 2]]) == icc([]) == Bounded()
    assert krippendorff_alpha([[3, 3]] * 5) == krippendorff_alpha([]) == Bounded()
    assert weighted_kappa([3] * 5, [3] * 5, range(5)) == Bounded()


def test_perfect_agreement_claims_no_interval():
    same = [[1, 1], [2, 2], [4, 4]]
    assert icc(same) == krippendorff_alpha(same) == Bounded(1.0)
    assert weighted_kappa([1, 2, 4], [1, 2, 4], range(5)) == Bounded(1.0)


def test_binomial_bounds_are_exact():
    from scipy.stats import binomtest

    assert binomial_upper_bound(0, 11) == pytest.approx(1 - 0.05 ** (1 / 11))
    for hits in (0, 3, 11):
        exact = binomtest(hits, 11).proportion_ci()
        assert binomial_interval(hits, 11) == pytest.approx((hits / 11, *exact))
    assert binomial_interval(0, 0) == Bounded()


def test_correlation_matches_scipy():
    from scipy.stats import pearsonr

    a, b, *_ = zip(*JUDGES, strict=True)
    known = pearsonr(a, b)
    assert correlation(a, b) == pytest.approx((known.statistic, *known.confidence_interval()))
    assert correlation(a, [2] * 6) == Bounded()


def test_repeat_sd_covers_a_known_truth():
    random = np.random.default_rng(2)
    tables = random.normal(size=(400, 9, 1)) + random.normal(0, 0.4, size=(400, 9, 5))
    covered = [found.low <= 0.4 <= found.high for found in map(repeat_sd, tables)]
    assert 0.92 <= np.mean(covered) <= 0.98
