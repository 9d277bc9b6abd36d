import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression

import nnfinance
from nnfinance import lssvm, svr
from nnfinance.errors import Refusal
from tests.comparison.examples import FRAME, MADE_UP, PRICES, compare
from tests.strategies import market

ALL = ["naive", "drift", "linear", "bp", "rbf", "grnn", "svr", "lssvm", "daily-bp", "pca-bp", "ica-bp"]


@pytest.mark.parametrize("protocol", ["changes", "levels"])
def test_every_model_runs_and_is_ranked(protocol):
    result = nnfinance.compare(FRAME, protocol=protocol)
    assert (list(result.forecasts), result.skipped, len(result.dates)) == (ALL, {}, 30)
    assert [s.rmse for s in result.scores] == sorted(s.rmse for s in result.scores)
    assert all(ends is None or ends[0] < result.upcoming[name] < ends[1] for name, ends in result.intervals.items())
    assert "No model beats the last-price forecast" in str(result)
    assert "could well have been missed" in result.verdict


def test_the_table_shows_each_setting_and_says_when_there_was_nothing_to_learn():
    result = compare(FRAME, models="linear,bp,rbf,grnn")
    assert result.nothing_to_learn == ["bp", "rbf", "grnn"]
    assert all(text in str(result) for text in ["epochs=0", "centres=1", "nothing to learn", "grnn also takes in"])


def test_a_network_of_no_epochs_forecasts_the_mean_return_at_every_refit():
    result = compare(FRAME, models="ica-bp", refit=7)
    assert result.forecasts["ica-bp"].setting == {"epochs": 0}
    assert_allclose(result.table()["ica-bp"], result.table()["drift"])


def test_a_path_a_frame_a_series_and_an_array_agree(tmp_path):
    FRAME.to_csv(tmp_path / "p.csv")
    forms = [tmp_path / "p.csv", str(tmp_path / "p.csv"), FRAME[::-1], FRAME["close"], PRICES.close, list(PRICES.close)]
    for data in forms:
        assert compare(data).scores == compare(FRAME).scores


def test_a_close_alone_leaves_out_the_daily_models():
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
    close = market(np.random.default_rng(0), 150, ar=0.7).close
    plain = compare(close, models="bp")
    assert compare(close, models="bp").scores == plain.scores
    for option in [{"seed": 1}, {"lags": 5}, {"refit": 10}]:
        assert compare(close, models="bp", **option).scores != plain.scores


def test_a_model_that_fails_is_listed_and_the_others_run(monkeypatch):
    monkeypatch.setattr(svr, "fit", partial(svr.fit, tol=-1))
    result = compare(FRAME, models="svr,linear")
    assert "linear" in result.forecasts
    assert "svr: failed: tol must be" in str(result)


def raising(error):
    def fit(*arguments, **keywords):
        raise error

    return fit


def test_a_model_that_runs_out_of_memory_is_listed_and_the_others_run(monkeypatch):
    monkeypatch.setattr(lssvm, "fit", raising(MemoryError()))
    result = compare(FRAME, models="lssvm,linear", own={"mine": raising(MemoryError())})
    assert "linear" in result.forecasts
    assert all("ran out of memory" in result.skipped[name] for name in ["lssvm", "mine"])


@pytest.mark.parametrize("name", ["path", "fit"])  # while its cost is chosen, and afterwards
def test_an_error_from_an_edit_to_our_model_gets_through(monkeypatch, name):
    monkeypatch.setattr(svr, name, raising(ValueError("operands could not be broadcast")))
    with pytest.raises(ValueError, match="broadcast"):
        compare(FRAME, models="svr")


@pytest.mark.parametrize("close", [np.full(60, 14.62), np.geomspace(1, 2, 60), np.repeat([3.0, 4.0], [55, 5])])
def test_prices_without_noise_name_no_winner(close):
    result = nnfinance.compare(pd.DataFrame({"close": close, "volume": 0.0}))
    assert result.beats_naive == []
    assert json.loads(json.dumps(result.as_dict(), allow_nan=False))["test_rows"] == 12


def test_an_exact_last_price_is_said_to_be_so():
    text = str(compare(0.001 * np.append(PRICES.close[:120], np.full(30, PRICES.close[119]))))
    errors = {line.split()[0]: line.split()[2] for line in text.split("\n\n")[1].splitlines()}
    assert errors["naive"] == "0"
    assert float(errors["drift"]) > 0
    assert "the last price is exact" in text


def test_on_levels_a_model_that_the_prices_have_left_behind_gets_no_interval():
    result = compare(market(np.random.default_rng(0), 150, drift=0.02).close, protocol="levels", models="linear,svr")
    assert [name for name, ends in result.intervals.items() if ends is None] == ["svr"]
    assert "30 of the 30 held-out prices have left the training range" in str(result)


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
        (PRICES.close, {"ticker": "A"}, "--ticker does not apply"),
        (np.ma.masked_greater(PRICES.close, PRICES.close.mean()), {}, "masked"),
        (FRAME, {"weekly": "no"}, "weekly must be"),
        (FRAME, {"spikes": True}, "--spikes must be one of keep, drop"),
        (FRAME, {"lags": 0}, "--lags"),
        (FRAME, {"refit": 0}, "--refit"),
        (FRAME, {"protocol": "prices"}, "--protocol"),
        (FRAME, {"lag": 2}, "no option 'lag'; choose from protocol.*sheet"),
        (MADE_UP / "negative_adjusted_close.csv", {}, "adjusted closes at or below zero.*'Adj Close'.*--column Close"),
        (FRAME, {"models": {"svr": LinearRegression()}}, "yours go in own"),
        (FRAME, {"models": [LinearRegression()]}, "yours go in own"),
        (FRAME, {"own": LinearRegression()}, "own must be a dict"),
        (FRAME, {"own": {"mine": LinearRegression}}, "such as Ridge"),
        (FRAME, {"own": {"mine": "svr"}}, "fit and predict"),
        *((FRAME, {"own": {name: svr.fit}}, "cannot use the name") for name in ["svr", " Naive", "actual", "date"]),
        *((FRAME, {"own": {name: svr.fit}}, "a line of text") for name in ["", 1, "a\nb", "\x1b[2J"]),
    ],
)
def test_mistakes_are_named(data, options, cause):
    with pytest.raises(Refusal, match=cause):
        compare(data, **options)


def test_fastica_converges_on_the_real_series(papers_folder):
    for file in [*papers_folder.glob("*.csv"), *papers_folder.glob("*.day")]:
        assert "FastICA" not in str(compare(file, models="ica-bp"))
