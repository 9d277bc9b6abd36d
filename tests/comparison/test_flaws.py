"""Prices whose recording gives a model a lead that is of no use."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import nnfinance
from nnfinance.data import flaws
from nnfinance.data.reader import read_prices
from tests.comparison.examples import MADE_UP, compare
from tests.simulations import WORLDS

DAILY = ["daily-bp", "pca-bp", "ica-bp"]
EARLY = ["close_at_start_of_day.csv", "close_at_start_from_halfway.csv"]


@pytest.mark.parametrize("name", EARLY)
@pytest.mark.parametrize(("lacking", "weekly"), [([], False), (["Open"], False), ([], True)])
def test_a_close_from_the_start_of_the_day_fails_the_models_that_read_high_and_low(name, lacking, weekly):
    frame = pd.read_csv(MADE_UP / name).drop(columns=lacking)
    result = compare(frame, models=["linear", *DAILY], weekly=weekly)
    assert (result.beats_naive, list(result.skipped)) == ([], DAILY)
    assert all(why.startswith("failed") and "start of the day" in why for why in result.skipped.values())
    assert "linear" in result.forecasts


@pytest.mark.parametrize("name", EARLY)
def test_such_a_file_is_refused_by_liu2011s_models_and_not_by_ma2021s(name):
    with pytest.raises(ValueError, match="start of the day"):
        nnfinance.table("liu2011_table4", prices=MADE_UP / name)
    assert nnfinance.table("ma2021_table4", prices=MADE_UP / name, epochs=1, runs=1).rows


@pytest.mark.parametrize("name", ["moves_mostly_overnight.csv", "suspended_to_the_end.csv"])
def test_a_close_near_the_open_is_not_enough_to_lose_the_daily_models(name):
    assert compare(MADE_UP / name, models="daily-bp").skipped == {}


def test_no_real_file_is_taken_to_have_an_early_close(price_files, papers_folder):
    files = [*papers_folder.glob("*.csv"), papers_folder / "sh000001.day", *price_files.glob("y*.csv")]
    assert len(files) > 4
    for file in files:
        prices = read_prices(file).adjusted()
        flaws.refuse_early_close(prices)
        flaws.refuse_early_close(replace(prices, series={k: v for k, v in prices.series.items() if k != "open"}))


def test_a_winner_on_coarsely_rounded_prices_is_told_of_the_rounding():
    walk = 0.5 * np.exp(0.01 * np.random.default_rng(0).normal(size=2_500).cumsum())
    assert "rounding is a likely cause: a tick of 0.01" in compare(walk.round(2)).verdict


def test_any_other_winner_is_told_only_that_recording_can_cause_it():
    verdict = compare(WORLDS["AR(1) of 0.2"](np.random.default_rng(0), 3_000).close.round(2)).verdict
    assert ("recorded" in verdict, "rounding" in verdict) == (True, False)
