"""Small, seeded versions of the statistical benchmarks."""

import numpy as np
import pytest
from scipy.stats import binom

from benchmarks.calibration import World, measure
from benchmarks.design_gain import variances


def within_chance_of(share, limit, experiments):
    return round(share * experiments) <= binom.ppf(0.99, experiments, limit)


@pytest.mark.parametrize(("units", "experiments"), [(8, 300), (24, 150)])
def test_false_positives_and_sound_runs_withheld(units, experiments):
    rates = measure(World(), 0, units, experiments, seed=0)
    assert within_chance_of(rates.found, 0.05, experiments)
    assert rates.peeking_found <= 0.06
    assert rates.withheld <= 0.05


def test_coverage_and_power():
    world = World(lift=1.5)
    rates = measure(world, world.true_effect(), 40, 100, seed=0)
    assert within_chance_of(1 - rates.covered, 0.06, 100)
    assert min(rates.found, rates.peeking_found, rates.peeking_covered) > 0.9
    assert rates.median_stop < 30


def test_design_gain_recovers_known_variances():
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 2, (20_000, 2, 1)) + rng.normal(0, 1, (20_000, 2, 2))
    found = variances([np.stack([scores, scores.round()], axis=-1)])
    rounding = 1 / 12
    assert found == pytest.approx(np.array([[1, 1 + rounding], [5, 5 + rounding]]), rel=0.03)
