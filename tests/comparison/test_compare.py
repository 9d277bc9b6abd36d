import csv
import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression, SGDRegressor

import nnfinance
from nnfinance import lssvm, rhd, svr
from nnfinance.comparison import lineup, screening, tuning
from nnfinance.comparison import plots as comparison_figures
from nnfinance.forecast.scaling import scaled
from nnfinance.report import style
from tests import simulations
from tests.strategies import market, rngs

MADE_UP = Path(__file__).parents[1] / "data" / "made_up"
PRICES = market(np.random.default_rng(0), 150)
FRAME = pd.DataFrame(PRICES.series, index=pd.DatetimeIndex(PRICES.dates))
ALL = ["naive", "drift", "linear", "bp", "rbf", "grnn", "svr", "lssvm", "daily-bp", "pca-bp", "ica-bp"]


def compare(data, **options):
    return nnfinance.compare(data, **{"models": ["linear"]} | options)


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


def test_a_gap_of_years_is_pointed_out():
    later = FRAME.index + pd.to_timedelta(np.repeat([0, 1000], 75), "D")
    assert "Gaps of over a year, each taken as one step: 2020-04-17 to 2023-01-15." in str(
        compare(FRAME.set_index(later))
    )
    assert "Gaps" not in str(compare(FRAME.set_index(pd.date_range("1870", periods=150, freq="YS"))))


@given(rngs, st.lists(st.sampled_from([3, 10, 100, 1000, 0.1, 0.01]), min_size=1, max_size=4), st.integers(1, 40))
def test_slips_are_found_alone_or_in_a_row(rng, factors, first):
    close, slipped = market(rng, 50).close, np.arange(first, first + len(factors))
    close[slipped] *= factors
    assert_array_equal(np.flatnonzero(screening.slips(close)), slipped)


@given(rngs, st.sampled_from([0.01, 0.1, 0.5, 10]), st.integers(1, 49))
def test_a_price_that_stays_is_no_slip(rng, factor, first):
    close = market(rng, 50).close
    close[first:] *= factor
    assert not screening.slips(close).any()


def test_nor_is_the_peak_of_a_wild_week():
    assert not screening.slips(np.array([20, 21, 20, 22, 30, 45, 80, 190, 110, 170, 120, 50, 48, 30, 33.0])).any()


def test_slips_are_named_and_make_no_winner():
    result = nnfinance.compare(MADE_UP / "hundredfold_spikes.csv")
    file = pd.read_csv(MADE_UP / "hundredfold_spikes.csv")
    slipped = file.Date[np.abs(np.log(file.Close / file.Close.median())) > 3]
    assert (result.beats_naive, len(result.prices)) == ([], len(file) - len(slipped))
    assert all(day in result.prices.notes[-1] for day in slipped)


def test_on_levels_a_model_that_the_prices_have_left_behind_gets_no_interval():
    result = compare(market(np.random.default_rng(0), 150, drift=0.02).close, protocol="levels", models="linear,svr")
    assert [name for name, ends in result.intervals.items() if ends is None] == ["svr"]
    assert "30 of the 30 held-out prices have left the training range" in str(result)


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
        (PRICES.close, {"ticker": "A"}, "--ticker does not apply"),
        (np.ma.masked_greater(PRICES.close, PRICES.close.mean()), {}, "masked"),
        (FRAME, {"weekly": "no"}, "weekly must be"),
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
    with pytest.raises(ValueError, match=cause):
        compare(data, **options)


@pytest.mark.parametrize("protocol", ["changes", "levels"])
@pytest.mark.parametrize("world", simulations.WALKS)
def test_false_winners_are_rare_and_intervals_cover(world, protocol):
    winners, covers, _ = zip(*(simulations.trial(world, 200, seed, "linear", protocol) for seed in range(200)))
    assert sum(map(bool, winners)) <= 16  # 5%, and two standard errors
    assert np.concatenate(covers).mean() == pytest.approx(0.9, abs=0.05)


def test_a_weak_autoregression_is_usually_found():
    assert sum(bool(simulations.trial("AR(1) of 0.2", 1000, seed, "linear")[0]) for seed in range(100)) >= 75


@pytest.mark.parametrize("world", ["sine", "product"])
def test_bp_learns_a_curve_as_well_as_a_kernel_model(world):
    winners, _, ratios = simulations.trial(world, 2500, 0, "bp,svr")
    assert "bp" in winners
    assert ratios["bp"] < ratios["svr"] + 0.02


def test_fastica_converges_on_the_real_series(papers_folder):
    for file in [*papers_folder.glob("*.csv"), *papers_folder.glob("*.day")]:
        assert "FastICA" not in str(compare(file, models="ica-bp"))


# The user's own models


@pytest.mark.parametrize("options", [{}, {"protocol": "levels", "lags": 5, "refit": 7}])
def test_an_own_model_is_treated_as_ours_are(options):
    estimator = LinearRegression()
    result = compare(FRAME, own={"mine": estimator, "made": lambda X, y: LinearRegression().fit(X, y)}, **options)
    for name in ["mine", "made"]:
        assert_allclose(result.forecasts[name].mean, result.forecasts["linear"].mean)
        assert result.intervals[name] == pytest.approx(result.intervals["linear"])
    assert not hasattr(estimator, "coef_")


def test_an_earlier_fit_does_not_reach_the_backtest():
    fresh, used = (SGDRegressor(warm_start=True, random_state=0) for _ in range(2))
    table = compare(FRAME, own={"fresh": fresh, "used": used.fit(np.eye(3), [0.1, 0.2, 0.3])}).table()
    assert_array_equal(table["used"], table["fresh"])


class Constant:
    def __init__(self, prediction):
        self.prediction = prediction

    def fit(self, X, y):
        self.fitted = True

    def predict(self, X):
        return np.full(len(X), self.prediction)


def test_an_own_model_needs_no_scikit_learn_and_fails_alone():
    own = {
        "zero": Constant(0),
        "nan": Constant(np.nan),
        "huge": Constant(2e4),
        "broken": lambda X, y: {}["\x1b[2J"],
        "none": lambda X, y: None,
    }
    result = compare(FRAME, models=[], own=own)
    assert (list(result.forecasts), list(result.skipped)) == (
        ["naive", "drift", "zero"],
        ["nan", "huge", "broken", "none"],
    )
    assert "broken: failed: KeyError" in str(result)
    assert not hasattr(own["zero"], "fitted")


def test_the_table_is_the_csv_and_names_stay_text(tmp_path):
    names = ["=1+1", 'a,"b"', "_$x^$", "森林"]
    result = compare(FRAME, own=dict.fromkeys(names, lssvm.fit))
    result.save(tmp_path)  # a missing glyph would warn, and bad mathtext would raise
    header, *lines = csv.reader((tmp_path / "forecasts.csv").read_text("utf-8").splitlines())
    table = pd.DataFrame(result.table())
    assert list(table) == ["date", "actual", "naive", "drift", "linear", *names]
    assert header == [*table.columns[:5], "'=1+1", *names[1:]]
    assert_array_equal(np.array(lines)[:, 1:].astype(float), table.iloc[:, 1:])
    legend = style.Picture.of(comparison_figures.forecasts, result).legends[0]
    assert [text.get_text() for text in legend.texts[-2:]] == [r"“_\$x^\$”", "Your model 4"]


# No look-ahead

ROWS, TEST = 70, 12
EVERY = lineup.MODELS | {"own": lineup.own("own", LinearRegression())}


def looks_ahead(recipe, rng, t, **how):
    """Change test row t and all later rows. Tell whether the setting, or a forecast for t or earlier, changed."""
    prices, other, cut = market(rng, ROWS, ar=0.7), market(rng, ROWS), ROWS - TEST + t
    series = {key: np.append(v[:cut], 1.3 * other.series[key][cut:]) for key, v in prices.series.items()}
    before, after = (lineup.forecast(recipe, p, TEST, **how)[0] for p in (prices, replace(prices, series=series)))
    assert before.mean[-1] != after.mean[-1]
    same = np.array_equal(before.runs[:, : t + 1], after.runs[:, : t + 1])
    return before.setting != after.setting or not same


@pytest.mark.parametrize("protocol", ["changes", "levels"])
@pytest.mark.parametrize("name", EVERY)
@settings(max_examples=3)
@given(rngs, st.integers(0, TEST - 4), st.sampled_from([None, 7]))
def test_no_model_of_compare_looks_ahead(name, protocol, rng, t, refit):
    with pytest.MonkeyPatch.context() as patch:  # every stage, but briefly
        patch.setitem(lineup.GRIDS, protocol, lineup.GRIDS[protocol] | {"epochs": (1, 2), "centres": (1, 2)})
        patch.setattr(tuning, "FOLDS", 2)
        patch.setattr(rhd, "denoise", lambda X, seed, starts, scheme, denoise=rhd.denoise: denoise(X, seed, 3, scheme))
        assert not looks_ahead(EVERY[name], rng, t, protocol=protocol, refit=refit)


def test_that_test_catches_scaling_on_all_rows():
    leaky = replace(EVERY["grnn"], front=lambda train, test, settings: scaled(train, test, look_ahead=True))
    assert looks_ahead(leaky, np.random.default_rng(0), 5)
