"""The reader, on arrays and pandas objects."""

from decimal import Decimal

import numpy as np
import pytest

from nnfinance.data.reader import ReadOptions, from_object

pd = pytest.importorskip("pandas")

DAYS = ["2021-03-01", "2021-03-02", "2021-03-03"]
CLOSES = [1.234, 2.345, 3.456]


def frame():
    return pd.DataFrame({"Close": CLOSES, "Volume": [5, 6, 7]}, index=pd.DatetimeIndex(DAYS, name="Date"))


def side_by_side():
    return pd.concat({"A": frame() * 2, "B": frame()}, axis=1)


SAME = {
    "dated index": frame,
    "unnamed index": lambda: frame().rename_axis(None),
    "dated column": lambda: frame().reset_index(),
    "both": lambda: frame().reset_index().set_index("Date", drop=False),
    "whole numbers": lambda: frame().set_axis([20210301, 20210302, 20210303]),
    "seconds": lambda: frame().reset_index(drop=True).assign(time=[1614556800, 1614643200, 1614729600]),
    "date objects": lambda: frame().set_axis(frame().index.date),
    "mixed offsets": lambda: frame().set_axis([pd.Timestamp(f"{day} 00:00+0{i}:00") for i, day in enumerate(DAYS)]),
    "dates as text": lambda: frame().set_axis(DAYS),
    "decimals": lambda: frame().assign(Close=[Decimal(str(close)) for close in CLOSES]),
    "floats as objects": lambda: frame().astype(object),
    "numbered ticker": lambda: frame().assign(Stkcd=1, tradestatus=1.0, paused=False),
    "periods": lambda: frame().to_period("D"),
    "newest first": lambda: frame()[::-1],
    "east of Greenwich": lambda: frame().tz_localize("+08:00"),
    "series": lambda: frame()["Close"].rename("Volume"),
    "nullable": lambda: frame().convert_dtypes(),
    "one ticker": lambda: side_by_side()[["B"]].swaplevel(axis=1),
}


@pytest.mark.parametrize("kind", SAME)
def test_every_layout_gives_the_same_prices_and_is_left_alone(kind):
    data = SAME[kind]()
    prices = from_object(data)
    assert (prices.dates.astype(str).tolist(), prices.close.tolist()) == (DAYS, CLOSES)
    assert data.equals(SAME[kind]())


def test_several_tickers_need_a_choice():
    wide = side_by_side()
    for data in (wide, wide.swaplevel(axis=1).reset_index(), pd.concat({"A": frame(), "B": frame()}, names=["Ticker"])):
        with pytest.raises(ValueError, match="'A', 'B' with --ticker"):
            from_object(data)
        prices = from_object(data, ReadOptions(ticker="B"))
        assert (prices.name, prices.close.tolist(), prices.series["volume"].tolist()) == ("B", CLOSES, [5, 6, 7])


@pytest.mark.parametrize("dtype", ["float64", "Float64", "object"])
def test_gaps_are_dropped_and_counted(dtype):
    prices = from_object(pd.Series([1.5, None, 2.5], dtype=dtype))
    assert (prices.dates.tolist(), prices.close.tolist()) == ([0, 1], [1.5, 2.5])
    assert "Rows with no price dropped: 1." in prices.notes


@pytest.mark.parametrize("columns", ["volume,close", "date,volume,close"])
def test_columns_can_be_renamed_with_or_without_the_index(columns):
    assert from_object(frame(), ReadOptions(columns=columns)).close.tolist() == [5, 6, 7]


def test_typed_values_are_not_parsed():
    data = frame().assign(Volume=["1,5K", "2,5K", "3,5K"])
    assert from_object(data).close.tolist() == CLOSES
    assert from_object(data).series["volume"].tolist() == [1500, 2500, 3500]


def test_shanghais_midnight_gives_shanghais_day_in_utc_too():
    in_utc = frame().tz_localize("+08:00").tz_convert("UTC")
    assert from_object(in_utc).dates.astype(str).tolist() == DAYS
    assert from_object(in_utc.tz_localize(None)).dates.astype(str).tolist() == DAYS


def test_a_named_column_leaves_out_the_adjusted_close():
    data = frame().assign(adj_close=1.0)
    assert from_object(data).adjusted().close.tolist() == [1, 1, 1]
    assert from_object(data, ReadOptions(column="Close")).adjusted().close.tolist() == CLOSES


def test_six_digit_dates_need_their_order():
    data = frame().reset_index(drop=True).assign(date=[10321, 20321, 130321])
    assert from_object(data, ReadOptions(date_order="dmy")).dates.astype(str).tolist() == [*DAYS[:2], "2021-03-13"]
    with pytest.raises(ValueError, match="--date-order"):
        from_object(data)


@pytest.mark.parametrize(
    "options", [{"sheet": "A"}, {"encoding": "gbk"}, {"decimal": "comma"}, {"date_order": "dmy"}], ids=str
)
@pytest.mark.parametrize("data", [frame(), CLOSES])
def test_an_option_that_cannot_apply_is_refused(data, options):
    with pytest.raises(ValueError, match="does not apply"):
        from_object(data, ReadOptions(**options))


def test_an_array_is_copied_and_numbered():
    closes = np.array(CLOSES)
    prices = from_object(closes)
    assert (prices.dates.tolist(), prices.close.tolist()) == ([0, 1, 2], CLOSES)
    assert not np.shares_memory(prices.close, closes)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([1.0, np.nan], "NaN"),
        ([], "empty"),
        (np.random.default_rng(0).normal(0, 0.01, 50), "look like returns"),
        (np.ones((3, 2)), "shape"),
        ({"close": [1]}, "real numbers"),
        (pd.DataFrame(), "no row"),
        (pd.Series([1.0, np.inf]), "row 1, close: 'inf'"),
        (pd.Series([1.0, 2.0], index=["a", "b"]), "no column holds dates"),
        (pd.Series([1.0, 2.0], index=pd.to_datetime([DAYS[0], None])), "row 1: 'NaT'"),
        (pd.Series([1.0, 2.0], index=pd.date_range(DAYS[0], periods=2, freq="h")), "conflict"),
    ],
)
def test_faulty_data_is_refused_with_the_cause(data, cause):
    with pytest.raises(ValueError, match=cause):
        from_object(data)
