from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal

from nnfinance.data.prices import Prices
from tests.strategies import market, rngs


@given(rngs)
def test_weekly_bars_match_pandas(rng):
    weekdays = np.busday_offset("2021-01-04", np.arange(80))
    prices = replace(market(rng, 40), dates=np.sort(rng.choice(weekdays, 40, replace=False)))
    frame = pd.DataFrame(prices.series | {"day": prices.dates}, index=pd.DatetimeIndex(prices.dates))
    rules = {"open": "first", "high": "max", "low": "min", "close": "last", "volume": "sum", "turnover": "sum"}
    expected, weekly = frame.resample("W-SUN").agg(rules | {"day": "last"}).dropna(), prices.weekly()
    assert_array_equal(weekly.dates, expected["day"])
    for key in rules:
        assert_allclose(weekly.series[key], expected[key])


def test_adjusting_moves_every_price_alike_and_drops_rows_without_one():
    prices, factor = market(np.random.default_rng(0), 4), np.array([0.5, np.nan, 0.5, 1])
    adjusted = replace(prices, series=prices.series | {"adj_close": factor * prices.close}).adjusted()
    for key in ("open", "high", "low", "close"):
        assert_allclose(adjusted.series[key], (factor * prices.series[key])[[0, 2, 3]])
    assert_array_equal(adjusted.series["volume"], prices.series["volume"][[0, 2, 3]])
    assert adjusted.notes[-1].endswith("dropped: 1.")


def test_a_date_range_includes_both_ends():
    kept = market(np.random.default_rng(0)).between("2020-01-07", "2020-01-09")
    assert kept.dates.astype(str).tolist() == ["2020-01-07", "2020-01-08", "2020-01-09"]


@pytest.mark.parametrize(
    ("trading_days", "last_day"),
    [
        ("Mon Tue Wed Thu Fri", "Fri"),
        ("Sun Mon Tue Wed Thu", "Thu"),
        ("Sat Sun Mon Tue Wed", "Wed"),
        ("Sun Mon Tue Wed Thu Fri", "Fri"),
        ("Mon Tue Wed Thu Fri Sat", "Sat"),
        ("Mon Tue Wed Thu Fri Sat Sun", "Sun"),
    ],
)
def test_a_week_ends_at_the_markets_own_weekend(trading_days, last_day):
    days = np.busday_offset("2021-03-01", np.arange(40), weekmask=trading_days)
    weeks = Prices("made up", days, {"close": np.ones(40)}).weekly()
    assert np.is_busday(weeks.dates[:-1], weekmask=last_day).all()
