from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression

from nnfinance.data.datasets import Dataset
from nnfinance.forecast import models, scaling, tuning, windows
from nnfinance.forecast.backtest import backtest
from nnfinance.studies import liu2011, ma2021
from tests.strategies import market, rngs

ROWS, TEST = 70, 12


def quick(model):
    """Keep every stage, the choice of a setting included, but train briefly."""
    brief = [s | {"epochs": k} if "epochs" in s else s for k, s in enumerate(model.settings[:2], 1)]
    return replace(model, settings=tuple(brief))


LINEUPS = {
    **{f"{f.__name__}-{p}": f(p) for f in (models.on_lags, models.on_daily) for p in ("levels", "changes")},
    "ma2021": ma2021.on_levels(Dataset("", "", "", "", None, TEST)),
    "liu2011": liu2011.on_levels(),
}
EVERY = {f"{lineup}-{name}": quick(model) for lineup, each in LINEUPS.items() for name, model in each.items()}


def looks_ahead(build, rng, t, refit=None):
    """Change test row t and all later rows. Tell whether a forecast for t or earlier changed."""
    prices, other = market(rng, ROWS), market(rng, ROWS)
    cut = ROWS - TEST + t
    changed = replace(
        prices, series={k: np.append(v[:cut], 1.3 * other.series[k][cut:]) for k, v in prices.series.items()}
    )
    before, after = (backtest(build(p), p, TEST, refit) for p in (prices, changed))
    assert before.upcoming != after.upcoming
    return not np.array_equal(before.runs[:, : t + 1], after.runs[:, : t + 1])


@pytest.mark.parametrize("name", EVERY)
@settings(max_examples=3)
@given(rngs, st.integers(0, TEST - 1), st.sampled_from([None, 7]))
def test_no_model_looks_ahead(name, rng, t, refit):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scaling.independent, "__defaults__", (3, "deflation"))  # three starts, not forty
        assert not looks_ahead(lambda prices: EVERY[name], rng, t, refit)


def front_on_all_rows(name):
    def build(prices):
        model = EVERY[name]
        front = model.front(model.samples(prices).X, 0)
        return replace(model, front=lambda X, seed: front)

    return build


def target_on_all_rows(prices):
    model = EVERY["on_lags-levels-bp"]
    return replace(model, target=lambda y: model.target(prices.close))


def reads_its_own_target(prices):
    return replace(EVERY["on_lags-changes-linear"], fit=lambda X, y, seed: lambda X, y: 1e-6 * y[None])


PLANTED = {
    "scaling": front_on_all_rows("on_lags-levels-svr"),
    "pca": front_on_all_rows("on_daily-changes-pca-bp"),
    "ica": front_on_all_rows("on_daily-levels-ica-bp"),
    "target scaling": target_on_all_rows,
    "own target": reads_its_own_target,
}


@pytest.mark.parametrize("leak", PLANTED)
def test_that_test_catches_a_planted_leak(leak):
    assert looks_ahead(PLANTED[leak], np.random.default_rng(0), 5)


@given(rngs)
def test_the_baselines_are_the_last_price_with_and_without_drift(rng):
    prices = market(rng)
    naive, drift = (backtest(model, prices, 20) for model in models.baselines().values())
    assert_array_equal(naive.actual, prices.close[-20:])
    assert_array_equal([naive.mean, naive.last], [prices.close[-21:-1]] * 2)
    assert naive.upcoming == prices.close[-1]
    assert_allclose(drift.mean, naive.mean * np.exp(np.diff(np.log(prices.close[1:-20])).mean()))


@pytest.mark.parametrize("refit", [None, 1, 7])
def test_each_forecast_comes_from_the_latest_fit(refit):
    prices = market(np.random.default_rng(0))
    X, y = np.lib.stride_tricks.sliding_window_view(prices.close, 3), prices.close[3:]
    known = [len(y) - 20 + (k // refit * refit if refit else 0) for k in range(21)]
    expected = [LinearRegression().fit(X[:n], y[:n]).predict(X[[k - 21]])[0] for k, n in enumerate(known)]
    forecast = backtest(models.on_lags("levels")["linear"], prices, 20, refit)
    assert_allclose([*forecast.mean, forecast.upcoming], expected)


@given(rngs, st.integers(1, 4))
def test_lags_come_just_before_their_target(rng, lags):
    prices = market(rng, 12)
    for protocol, series in [("levels", prices.close), ("changes", np.diff(np.log(prices.close)))]:
        samples = windows.lagged(prices, protocol, lags)
        assert_array_equal(samples.X, [series[i : i + lags] for i in range(len(series) - lags + 1)])
        assert_array_equal(samples.y, series[lags:])


def test_changes_take_prices_over_the_previous_close_and_amounts_over_their_own():
    prices = market(np.random.default_rng(0), 5)
    samples, s = windows.daily(prices, "changes"), prices.series
    expected = [s[key][1] / s[key if key in windows.AMOUNTS else "close"][0] for key in windows.DAILY]
    assert_allclose(np.exp(samples.X[0]), expected)
    assert_allclose(np.exp(samples.y), s["close"][2:] / s["close"][1:-1])


def test_zero_and_missing_values_give_finite_inputs():
    prices = market(np.random.default_rng(0), 6)
    series = prices.series | {"volume": np.array([0, 5, 0, np.nan, 10, 10]), "open": np.array([0, np.nan, 1, 1, 1, 1])}
    X = windows.daily(replace(prices, series=series), "changes").X
    assert_allclose(X[:, 4], [0, 0, 0, np.log(2), 0])
    assert X[0, 0] == X[0, 1]


def test_tuning_prefers_the_simpler_setting_unless_it_is_clearly_worse():
    noise = np.tile([-1.0, 1.0], 50)  # the standard error of its mean is 0.1
    assert tuning.within_one_standard_error(np.array([2.09 + noise, 2 + 0 * noise])) == 0
    assert tuning.within_one_standard_error(np.array([2.11 + noise, 2 + 0 * noise])) == 1


def test_tuning_finds_a_signal_and_passes_over_a_setting_that_fails():
    X = np.random.default_rng(0).normal(size=(100, 1))
    model = replace(models.on_lags("changes")["lssvm"], settings=({"gamma": 1e-4}, {"gamma": -1}, {"gamma": 10}))
    assert tuning.choose(model, X, np.sin(X[:, 0]), 0) == {"gamma": 10}
