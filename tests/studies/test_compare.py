import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import nnfinance
from nnfinance import svr
from tests import simulations
from tests.strategies import market

PRICES = market(np.random.default_rng(0), 150)
FRAME = pd.DataFrame(PRICES.series, index=pd.DatetimeIndex(PRICES.dates))
ALL = ["naive", "drift", "linear", "bp", "rbf", "grnn", "svr", "lssvm", "pca-bp", "ica-bp"]


def compare(data, **options):
    return nnfinance.compare(data, **{"models": ["linear"]} | options)


@pytest.mark.parametrize("protocol", ["changes", "levels"])
def test_every_model_runs_and_is_ranked(protocol):
    result = nnfinance.compare(FRAME, protocol=protocol)
    assert (list(result.forecasts), result.skipped, len(result.dates)) == (ALL, {}, 30)
    assert [s.rmse for s in result.scores] == sorted(s.rmse for s in result.scores)
    assert all(low < result.forecasts[name].upcoming < high for name, (low, high) in result.intervals.items())
    assert "No model beats the last-price forecast" in str(result)


def test_a_path_a_frame_a_series_and_an_array_agree(tmp_path):
    FRAME.to_csv(tmp_path / "p.csv")
    forms = [tmp_path / "p.csv", str(tmp_path / "p.csv"), FRAME[::-1], FRAME["close"], PRICES.close, list(PRICES.close)]
    for data in forms:
        assert compare(data).scores == compare(FRAME).scores


def test_a_close_alone_leaves_out_the_two_daily_models():
    result = compare(PRICES.close, models=["pca-bp", "ICA-BP"])
    assert [reason.partition(":")[0] for reason in result.skipped.values()] == ["not applicable"] * 2
    assert result.verdict.startswith("No model ran")


def test_the_adjusted_close_is_used_unless_a_column_is_named():
    frame = FRAME.assign(**{"Adj Close": PRICES.close / 2})
    assert_allclose(compare(frame).prices.series["high"], FRAME["high"] / 2)
    assert_allclose(compare(frame, column="close").prices.close, PRICES.close)


def test_the_options_shape_the_run():
    long = market(np.random.default_rng(0), 400)
    series = pd.Series(long.close, pd.DatetimeIndex(long.dates))
    result = compare(series, weekly=True, start="2020-02-03", end="2021-05-30", test_share=0.3)
    assert (len(result.prices), len(result.dates), str(result.dates[-1])) == (69, 21, "2021-05-28")
    plain = compare(FRAME, models="bp")
    assert compare(FRAME, models="bp").scores == plain.scores
    for option in [{"seed": 1}, {"lags": 5}, {"refit": 10}]:
        assert compare(FRAME, models="bp", **option).scores != plain.scores


def test_a_model_that_fails_is_listed_and_the_others_run(monkeypatch):
    fit = svr.fit
    monkeypatch.setattr(svr, "fit", lambda *args: replace(fit(*args), converged=False))
    result = compare(FRAME, models="svr,linear")
    assert "linear" in result.forecasts
    assert "svr: failed: the SVR solver did not converge" in str(result)


@pytest.mark.parametrize("close", [np.full(60, 14.62), np.geomspace(1, 2, 60), np.repeat([3.0, 4.0], [55, 5])])
def test_prices_without_noise_name_no_winner(close):
    result = nnfinance.compare(pd.DataFrame({"close": close, "volume": 0.0}))
    assert result.beats_naive == []
    assert json.loads(json.dumps(result.as_dict(), allow_nan=False))["test_rows"] == 12


def test_a_jump_like_a_split_is_pointed_out():
    assert "Jumps as large as a split: 1" in str(compare(PRICES.close / np.repeat([1, 1.5], 75)))


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (FRAME[:40], {}, "too few rows: 40 prices"),
        (FRAME - PRICES.close.mean(), {}, "at or below zero.*backward-adjusted"),
        (np.ones(50_001), {}, "over the limit"),
        (PRICES.close, {"weekly": True}, "need dates"),
        (FRAME, {"start": "2030-01-01"}, "they run from 2020-01-06"),
        (FRAME, {"end": "3/4/2020"}, "--end must be a date"),
        (FRAME, {"models": "lstm"}, "no 'lstm'; choose from naive"),
        (FRAME, {"test_share": 20}, "--test-share"),
        (pd.concat({"A": FRAME[:75], "B": FRAME[75:]}), {}, "several tickers"),
        (PRICES.close, {"ticker": "A"}, "no columns or tickers"),
        (np.ma.masked_greater(PRICES.close, PRICES.close.mean()), {}, "masked"),
        (FRAME, {"weekly": "no"}, "weekly must be"),
        (FRAME, {"lags": 0}, "--lags"),
        (FRAME, {"refit": 0}, "--refit"),
        (FRAME, {"protocol": "prices"}, "--protocol"),
    ],
)
def test_mistakes_are_named(data, options, cause):
    with pytest.raises(ValueError, match=cause):
        compare(data, **options)


@pytest.mark.parametrize("world", ["random walk", "strong drift", "clustered volatility"])
def test_false_winners_are_rare_and_intervals_cover(world):
    wins, covered = np.mean([simulations.trial(world, 200, seed, ["linear"]) for seed in range(400)], axis=0)
    assert wins <= 0.05
    assert covered == pytest.approx(0.9, abs=0.04)


def test_an_autoregression_is_found():
    result = nnfinance.compare(market(np.random.default_rng(0), 1001, ar=0.5).close)
    assert "linear" in result.beats_naive
    assert result.verdict.startswith("Beat the last-price forecast")
