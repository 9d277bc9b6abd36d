from dataclasses import replace

import numpy as np
import pandas as pd
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal

from tests.strategies import market, rngs


@given(rngs)
def test_weekly_bars_match_pandas(rng):
    prices = replace(
        market(rng, 40), dates=np.sort(rng.choice(np.arange("2021-01", "2021-05", dtype="M8[D]"), 40, False))
    )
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
