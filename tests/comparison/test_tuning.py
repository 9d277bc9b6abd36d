from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal

from nnfinance.comparison import lineup, network, tuning
from nnfinance.forecast import windows
from nnfinance.forecast.scaling import scaled
from nnfinance.studies import ma2021
from tests import simulations
from tests.strategies import market, rngs

LSSVM = tuning.one_by_one(ma2021.least_squares_svm, "gamma")


def standardised(prices):
    rows = windows.lagged(prices, "changes")
    return scaled(rows, rows)[0]


SINE = standardised(simulations.WORLDS["sine"](np.random.default_rng(0), 400))


def test_tuning_prefers_the_simpler_setting_unless_it_is_clearly_worse():
    noise = np.tile([-1.0, 1.0], 50)  # the standard error of its mean is 0.1
    assert tuning.within_one_standard_error(np.array([2.09 + noise, 2 + 0 * noise])) == 0
    assert tuning.within_one_standard_error(np.array([2.11 + noise, 2 + 0 * noise])) == 1


def test_each_fold_follows_the_rows_that_it_is_forecast_from():
    folds = tuning.folds(SINE)
    assert all(train.dates[-1] < test.dates[0] for train, test in folds)
    assert_array_equal(np.concatenate([folds[0][0].y, *(test.y for _, test in folds)]), SINE.y)


def test_tuning_finds_a_signal_and_says_when_there_is_none():
    assert tuning.choose(LSSVM, SINE, ma2021.Settings(), (1e-4, 1)) == (1, True)
    shuffled = replace(SINE, y=np.random.default_rng(0).permutation(SINE.y))
    assert tuning.choose(LSSVM, shuffled, ma2021.Settings(), (1e-4, 1)) == (1e-4, False)


def test_the_grid_ends_at_a_value_that_is_refused():
    assert tuning.choose(LSSVM, SINE, ma2021.Settings(), (1e-4, 1, -1)) == (1, True)
    assert tuning.choose(LSSVM, SINE, ma2021.Settings(), (-1, 1)) == (-1, False)


@pytest.mark.parametrize(
    ("name", "setting", "grid", "tolerance"),
    [("bp", network.Training(runs=2), (0, 2, 8), 0), ("svr", ma2021.Settings(), (0.01, 1, 10), 5e-3)],
)
@settings(max_examples=5)
@given(rngs)
def test_a_fast_sweep_gives_what_separate_fits_would(name, setting, grid, tolerance, rng):
    recipe = lineup.MODELS[name]
    rows = standardised(market(rng, 200))
    fast = tuning.validation_errors(recipe.sweep, rows, setting, grid)
    plain = tuning.validation_errors(tuning.one_by_one(recipe.model, recipe.tuned), rows, setting, grid)
    assert len(fast) == len(grid)
    assert_allclose(fast, plain, rtol=0, atol=tolerance)
