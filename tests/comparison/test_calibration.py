"""`compare` on prices whose truth is known. `benchmarks/calibration.py` does the same on many more."""

import numpy as np
import pytest

from tests import simulations
from tests.comparison.examples import compare
from tests.strategies import market


@pytest.mark.parametrize("protocol", ["changes", "levels"])
@pytest.mark.parametrize("world", simulations.WALKS)
def test_false_winners_are_rare_and_intervals_cover(world, protocol):
    outcomes = [simulations.trial(world, 200, seed, "linear", protocol) for seed in range(200)]
    assert sum(bool(outcome.winners) for outcome in outcomes) <= 16  # 5%, and two standard errors
    assert np.concatenate([outcome.covered for outcome in outcomes]).mean() == pytest.approx(0.9, abs=0.05)


def test_a_straight_line_drift_is_no_skill():
    """Over a long rise, a drift in percent overshoots it, and the linear model on levels does not."""
    walk = "walk with a straight-line drift"
    assert sum(bool(simulations.trial(walk, 1000, seed, "linear", "levels").winners) for seed in range(40)) <= 4


def test_a_weak_autoregression_is_usually_found():
    assert sum(bool(simulations.trial("AR(1) of 0.2", 1000, seed, "linear").winners) for seed in range(100)) >= 75


@pytest.mark.parametrize("walk", ["plain walk", "heavy-tailed, clustered walk"])
def test_a_signal_of_the_size_that_could_be_missed_is_usually_found_but_not_always(walk):
    _, found = zip(*(simulations.missed_signal_trial(walk, 1000, seed) for seed in range(100)))
    assert 0.7 <= np.mean(found) <= 0.95


def test_more_models_more_lags_and_fewer_rows_all_need_a_stronger_signal():
    close = market(np.random.default_rng(0), 500).close
    usual = compare(close).could_miss
    assert compare(close, models="linear,grnn").could_miss > usual
    assert compare(close, lags=30).could_miss > usual
    assert compare(close[:250]).could_miss > usual
    assert "even a very strong signal" in compare(close[:50]).verdict


@pytest.mark.parametrize("world", ["sine", "product"])
def test_bp_learns_a_curve_as_well_as_a_kernel_model(world):
    outcome = simulations.trial(world, 2500, 0, "bp,svr")
    assert "bp" in outcome.winners
    assert outcome.ratios["bp"] < outcome.ratios["svr"] + 0.02
