from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression

from nnfinance.forecast import baselines, scaling, windows
from nnfinance.forecast.backtest import backtest
from nnfinance.studies import liu2011, ma2021
from tests.strategies import dataset, market, rngs, seeds

ROWS, TEST = 70, 12
MA, LIU = ma2021.Settings(epochs=2, runs=2), liu2011.Settings(epochs=2, runs=2, starts=3)
SOUND = [
    *((ma2021.Study, replace(MA, scaling=s, output=o)) for s, o in [("training", "linear"), ("window", "sigmoid")]),
    (liu2011.Study, LIU),
    (liu2011.Study, replace(LIU, optimiser="lm", iterations=2)),
    (liu2011.Study, replace(LIU, output="sigmoid", step="sum", inputs="range", scheme="symmetric", starts=1)),
]


def leaks(study, reading, seed, t):
    """Change test row t and all later rows. Give the models for which a forecast for t or earlier changed."""
    data, other = dataset(seed=seed), dataset(seed=seed + 1).prices
    cut = ROWS - TEST + t
    series = {key: np.append(v[:cut], 1.3 * other.series[key][cut:]) for key, v in data.prices.series.items()}
    before, after = (study(d, reading) for d in (data, replace(data, prices=replace(data.prices, series=series))))
    models = ("naive", "drift", "linear", *before.models)
    return {m for m in models if not np.array_equal(before[m].runs[:, : t + 1], after[m].runs[:, : t + 1])}


@pytest.mark.parametrize(("study", "reading"), SOUND)
@settings(max_examples=3)
@given(seeds, st.integers(0, TEST - 1), st.sampled_from([None, 7]))
def test_no_sound_reading_looks_ahead(study, reading, seed, t, refit):
    assert not reading.looks_ahead
    assert leaks(study, replace(reading, refit=refit), seed, t) == set()


@pytest.mark.parametrize(
    ("study", "reading", "models"),
    [
        (ma2021.Study, replace(MA, scaling="all"), ["bp", "rbf", "svr", "lssvm", "svr-polynomial", "svr-sigmoid"]),
        (ma2021.Study, replace(MA, split="shuffled"), ma2021.FIVE),
        (liu2011.Study, replace(LIU, scaling="all"), liu2011.THREE),
    ],
)
def test_that_test_catches_the_readings_that_look_ahead(study, reading, models):
    assert reading.looks_ahead
    assert leaks(study, reading, 0, 1) >= set(models) - {"svr-linear"}


@given(seeds)
def test_the_baselines_are_the_last_price_with_and_without_drift(seed):
    study = ma2021.Study(dataset(test=20, seed=seed))
    close = study.data.prices.close
    assert_array_equal(study.naive.actual, close[-20:])
    assert_array_equal([study.naive.mean, study.naive.last], [close[-21:-1]] * 2)
    assert_allclose(study.drift.mean, study.naive.mean * np.exp(np.diff(np.log(close[1:-20])).mean()))


@pytest.mark.parametrize("refit", [None, 1, 7])
def test_each_forecast_comes_from_the_latest_fit(refit):
    prices = market(np.random.default_rng(0))
    rows = windows.lagged(prices, "levels")
    known = [len(rows) - 20 + (k // refit * refit if refit else 0) for k in range(20)]
    expected = [LinearRegression().fit(rows.X[:n], rows.y[:n]).predict(rows.X[[k - 20]]) for k, n in enumerate(known)]
    forecast = backtest(baselines.linear, rows, 20, refit=refit)
    assert_allclose(forecast.mean, np.ravel(expected))
    assert_array_equal(forecast.dates, prices.dates[-20:])


@given(rngs, st.sampled_from(["levels", "changes"]), st.sampled_from(["standard", "range"]), st.booleans())
def test_a_perfect_prediction_of_the_scaled_target_is_the_price(rng, protocol, scale, by_window):
    rows = windows.lagged(market(rng, 30), protocol)
    rows = scaling.by_window(rows) if by_window and protocol == "levels" else rows
    train, test = scaling.scaled(rows[:20], rows[20:], scale, scale)
    assert_allclose(test.forecast(test.y).mean, test.actual)
    columns = np.column_stack([train.X, train.y])
    found = [columns.mean(0), columns.std(0)] if scale == "standard" else [columns.min(0), columns.max(0)]
    assert_allclose(np.transpose(found), [[0, 1] if scale == "standard" else [0.1, 0.9]] * 4, atol=1e-9)


@given(rngs, st.integers(1, 4))
def test_lags_come_just_before_their_target(rng, lags):
    prices = market(rng, 12)
    for protocol, series in [("levels", prices.close), ("changes", np.diff(np.log(prices.close)))]:
        samples = windows.lagged(prices, protocol, lags)
        assert_array_equal(samples.X, [series[i : i + lags] for i in range(len(series) - lags)])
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
    assert_allclose(X[:, 4], [0, 0, 0, np.log(2)])
    assert X[0, 0] == X[0, 1]
