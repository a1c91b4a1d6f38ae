from itertools import product

import numpy as np
import pytest
from scipy import stats

from quad.stats.sign_flip import FEWEST_UNITS, sign_flip_test
from quad.stats.student import t_test

# Darwin's Zea mays, as analysed in Fisher (1935), The Design of Experiments, section 21.
DARWIN = np.array([49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48]) / 8


def p_by_enumeration(values):
    signs = np.array(list(product([-1, 1], repeat=len(values))))
    return np.mean(np.abs(signs @ values) >= abs(values.sum()) - 1e-9)


def test_darwins_published_figures():
    flips, student = sign_flip_test(DARWIN), t_test(DARWIN)
    assert flips.p == 1726 / 32768
    assert flips.estimate == pytest.approx(2.616667)
    assert flips.low < 0
    assert student[1:4] == pytest.approx((0.003899165, 5.229434169, 0.0497029), rel=1e-6)


@pytest.mark.parametrize("seed", range(20))
def test_the_interval_is_every_mean_that_the_test_accepts(seed):
    rng = np.random.default_rng(seed)
    values = np.round(rng.exponential(1, rng.integers(6, 12)) - 0.7, 1)
    found = sign_flip_test(values)
    assert found.p == p_by_enumeration(values)
    for end, outward in ((found.low, -1e-6), (found.high, 1e-6)):
        assert p_by_enumeration(values - end) >= 0.05 > p_by_enumeration(values - end - outward)


@pytest.mark.parametrize("units", [7, 12, 25, 60])
def test_p_and_interval_never_disagree_with_ties(units):
    rng = np.random.default_rng(units)
    verdicts = set()
    for _ in range(60):
        found = sign_flip_test(rng.choice([-0.1, 0, 0.1, 0.3], units) - rng.choice([0, 0.1]))
        if found.low is not None:
            assert (found.p < 0.05) == (not found.low <= 0 <= found.high)
            verdicts.add(found.p < 0.05)
    assert verdicts == {True, False}


def test_random_flips_come_close_to_the_exact_test_whatever_the_order():
    values = np.random.default_rng(3).normal(0.4, 1, 19)
    exact, sampled = sign_flip_test(values), sign_flip_test(values, exact_up_to=0)
    assert sampled == pytest.approx(exact, abs=0.015)
    assert sampled == sign_flip_test(values[::-1], exact_up_to=0)


def test_a_large_sample_agrees_with_the_t_test():
    values = np.random.default_rng(0).normal(0.05, 1, 1003)
    found, expected = sign_flip_test(values), stats.ttest_1samp(values, 0)
    assert found.p == pytest.approx(expected.pvalue, abs=0.015)
    assert (found.low, found.high) == pytest.approx(expected.confidence_interval(), abs=0.002)


def test_too_few_units_or_no_variance_is_undefined():
    assert sign_flip_test([]) == (None, None, None, None, 0)
    assert sign_flip_test([2]) == (2, None, None, None, 1)
    assert sign_flip_test([1, 2, 3, 4, 5]) == (3, None, None, 1 / 16, 5)
    assert sign_flip_test(range(1, FEWEST_UNITS + 1)) == (3.5, 1, 6, 1 / 32, 6)
    assert sign_flip_test([1] * 8) == (1, None, None, 1 / 128, 8)
    assert sign_flip_test([0] * 30) == (0, None, None, 1, 30)
