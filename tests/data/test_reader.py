"""The reader, on made-up files."""

import io
import re
import struct
import subprocess
import sys
import tracemalloc
import zipfile
from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnfinance.data.reader import ReadOptions, read_prices
from nnfinance.errors import Refusal
from nnfinance.numerics import limits

DAYS = [date(2021, 3, 24), date(2021, 3, 25), date(2021, 4, 1)]
BARS = {
    "open": [1200.5, 1210.25, 1190.0],
    "high": [1220.0, 1230.5, 1205.75],
    "low": [1195.5, 1185.0, 1180.25],
    "close": [1210.75, 1191.5, 1202.25],
    "volume": [1500.0, 0.0, 2500000.0],
}
HEADER = "Date,Open,High,Low,Close,Volume"


def export(header=HEADER, day="%Y-%m-%d", number="{:.2f}".format, separator=","):
    lines = [[d.strftime(day), *map(number, bar)] for d, *bar in zip(DAYS, *BARS.values())]
    return "".join(separator.join(cells) + "\n" for cells in [header.split(","), *lines])


CLEAN = export()
LINES = CLEAN.splitlines(keepends=True)
CHINESE = export("日期,开盘价(元),最高价（元）,最低价,收盘价(元),成交量(手)", "%Y年%m月%d日")
ONE = {"close": [1]}


def listed(prices):
    return {role: values.tolist() for role, values in prices.series.items()}


SAME = {
    "clean": CLEAN,
    "newest first": LINES[0] + "".join(LINES[:0:-1]),
    "upper case in brackets": export("<DATE>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>"),
    "unnamed dates": export(",Open,High,Low,Close,Volume"),
    "title and footer": f"Daily prices\nSymbol,ABC\n\n{CLEAN}\nSource: a vendor, as of 2021-04-02\n",
    "dated title": "Exported,2021-04-02,Rows,3\nShares,1234567890,Price,5\n" + CLEAN,
    "a header above each row": "".join(LINES[0] + line for line in LINES[1:]),
    "totals": CLEAN + "Total,1,2,3,4,5\n",
    "labelled footer": CLEAN + ',"Top:1,230.50","Bottom:1,180.25",Range:50.25,"Mean:1,201.50",\n',
    "labels beside figures": CLEAN + ',Highest:,"1,230.50",Lowest:,"1,180.25",\n',
    "unquoted footer": CLEAN + "Highest: 1,230.50 Lowest: 1,180.25\n3 rows\nShares traded 2,501,500\n",
    "statistics": CLEAN + 'Max,"1,210.25",2,3,4,5\nAverage price,1,2,3,4,5\n最低,1,2,3,4,5\n',
    "a day again, with less volume": CLEAN + LINES[3].replace("2500000.00", "24"),
    "a day before, with no volume": LINES[0] + LINES[3].replace("2500000.00", "") + "".join(LINES[1:]),
    "utf-16 without mark": CLEAN.encode("utf-16-le"),
    "empty rows": "\n,,,,,\n  \n".join(LINES),
    "repeated export": CLEAN + CLEAN,
    "units": LINES[0] + ",USD,USD,USD,USD,shares\n" + "".join(LINES[1:]),
    "excel's separator line": "sep=;\n" + export(separator=";"),
    "trailing separator": LINES[0] + "".join(LINES[1:]).replace("\n", ",\n"),
    "names between spaces": CLEAN.replace(HEADER, HEADER.replace(",", "   ")),
    "yfinance": CLEAN.replace(HEADER, "Price,Open,High,Low,Close,Volume\nTicker,A,A,A,A,A\nDate,,,,,"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16": export(separator="\t").encode("utf-16"),
    "utf-8 with mark": CHINESE.encode("utf-8-sig"),
    "gbk": (CHINESE + "数据来源:某软件\n").encode("gbk"),
    "currency and groups": export(number='"US${:,.2f}"'.format),
    "decimal comma": export(number=lambda x: f"{x:_.2f} €".replace(".", ",").replace("_", "."), separator=";"),
    "spaced groups": export(number=lambda x: f"{x:_.2f}".replace("_", "\xa0")),
    "suffix": CLEAN.replace("2500000.00", "2.5M").replace("1500.00", "0.15万"),
    "chinese weekday": export(day="%Y-%m-%d,二", number="{:,.2f}".format, separator="\t"),
    **{f"separator {s!r}": export(separator=s) for s in ("\t", ";", "|", "   ", ", ")},
    **{
        day: export(day=day)
        for day in (
            *(
                "%Y%m%d",
                "%Y%m%d1500",
                "%Y%m%d150000",
                "%Y.%m.%d",
                "%d/%m/%Y",
                "%m/%d/%Y",
                "%d.%m.%y",
                "%m/%d/%y",
                "%y/%m/%d",
                "%d-%b-%y",
            ),
            *('"%b %d, %Y"', '"%A, %d %B %Y"', "%Y-%m-%d 00:00:00+08:00", "%Y-%m-%dT23:00:00.000Z", "%m/%d/%Y 4:00 PM"),
        )
    },
}


@pytest.mark.parametrize("kind", SAME)
def test_every_spelling_gives_the_same_prices(read, kind):
    prices = read(SAME[kind])
    assert (prices.dates.tolist(), listed(prices)) == (DAYS, BARS)


REFUSED = [
    ("", "empty"),
    (LINES[0], "no row has a price"),
    (bytes(range(256)), "not text"),
    ('<!DOCTYPE html>\n<p class="a">Sign in</p>', "web page"),
    (b"\xd0\xcf\x11\xe0" + bytes(60), r"old \.xls"),
    ("time,close\n1616544000,1\n161663040,2\n1617235200,3\n", "line 3: '161663040' is not a date"),
    ("time,close\n1616544000,1\n,2\n1617235200,3\n", "line 3: '' is not a date"),
    ("Date,Close,Volume\n44285,1.5,1616544000\n", "line 2: '44285' is not a date"),
    ("Date,A.Close,B.Close\n2021-03-24,1,2\n", "'A', 'B' with --ticker"),
    ("日期,甲,乙\n2021-03-24,1,2\n", "'甲', '乙'.*--encoding"),
    ("Date,Close\n44285,1.5\n", "count of days"),
    ("Date,Close\n210304,1.5\n", "line 2: '210304' is ambiguous.*--date-order"),
    *(
        (f"Day,Gold\n{error},1.5\n2021-03-24,2\n", "line 2: '#.*' is not a date")
        for error in ("#NAME?", "#VALUE!", "####")
    ),
    ('"Date","Close"\n"44285","1.5"\n', "count of days"),
    ("".join(LINES[1:]), "no header row.*--columns"),
    ("Datum,Kurs,Umsatz\n2021-03-24,1.5,2\n", "'Kurs', 'Umsatz'.*--column"),
    *((f"Date,{name}\n2021-03-24,1.5\n", "no close") for name in ("Prev. Close", "pre_close", "前收盘", "Volume")),
    *(
        (f"Date,Open,{name}\n2021-03-24,1,2\n", "no close")
        for name in ("ZQX.PrevClose", "ZQX_prev_close", "S_DQ_PRECLOSE", "Close MA5", "log_close", "Average Price")
    ),
    ("Date,A,B\n2021-03-24,1.5,\n2021-03-25,1.5,2.5\n", "'A', 'B'.*--column"),
    ("Date,Close,Close\n2021-03-24,1.5,2.5\n", "columns 2 and 3"),
    (CLEAN.replace("2021-03-24", "x021-03-24"), "line 2: 'x021-03-24' is not a date"),
    (CLEAN.replace("2021-03-25", "2021-02-31"), "line 3: '2021-02-31' is not a date"),
    (CLEAN.replace("2021-04-01", ""), "line 4: '' is not a date"),
    (CLEAN.replace("2021-04-01", "?").replace("1202.25", "?"), "line 4"),
    (CLEAN.replace("1191.50", "12o.5"), "line 3, close: '12o.5' is not a number"),
    (CLEAN.replace("1191.50", "inf"), "line 3, close"),
    (CLEAN.replace("1191.50", '"1191,50"'), "line 3, close.*--decimal"),
    (CLEAN.replace("1210.25", "1,210.25"), "line 3 has 7 cells"),
    (CLEAN.replace("1210.25,", ""), "line 3 has 5 cells"),
    (CLEAN[:-16], "line 4 has 5 cells"),
    (CLEAN + "2021-0", "line 5 has 1 cells"),
    ("Code,Date,Close\nA,2021-03-24,1.5\nA,2021-03-25,1.5\nA;2021-04-01;2.5\n", "line 4 has 1 cells"),
    ("Date,Close\n2021-03-24,1,5\n2021-03-25,2,5\n", "line 2 has 3 cells"),
    (CLEAN.replace("1191.50", '"1191.50'), "line 3.*quotation"),
    (CLEAN + "Date,Close,High,Low,Open,Volume\n2021-04-02,2,3,1,2,5\n", "line 5 is a second header"),
    ("Date,Close\n2021-03-24 09:30,1.5\n2021-03-24 09:31,1.6\n", "line 2 and line 3 conflict"),
    ("Date,Close\n01/02/2021,1.5\n03/01/2021,1.5\n05/01/2021,1.5\n", "line 2.*ambiguous.*--date-order"),
    ("Date,Close\n13/02/2021,1.5\n14/02/2021,1.5\n02/15/2021,1.5\n", "line 4.*dmy order"),
    ("Date;Close\n2021-03-24;1.234\n", "line 2.*'1.234'.*--decimal point or --decimal comma"),
    ('Date,Close\n2021-03-24,"1,234"\n', "line 2.*'1,234'.*--decimal"),
    ("Code,Date,Close\nA,2021-03-24,1.5\nB,2021-03-25,2.5\n", "'A', 'B' with --ticker"),
    ("Code,Date,Close\nA,2021-03-24,1.5\n,2021-03-25,2.5\n", "line 3 has no ticker"),
    ("Price,Close,Close\nTicker,A,B\nDate,,\n2021-03-24,1.5,2.5\n", "'A', 'B' with --ticker"),
    ("Date,Close,Volume\n2021-03-24,null,0\n", "no row has a price"),
]


@pytest.mark.parametrize(("content", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_a_faulty_file_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(Refusal, match=f"^prices.csv: .*{cause}"):
        read(content)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"date_order": "dym"}, "--date-order must be 'dmy' or"),
        ({"decimal": ";"}, "--decimal must be"),
        ({"ticker": 600000}, "--ticker must be text"),
        ({"ticker": "LOW"}, "no column holds tickers"),
        ({"column": "Settle"}, "--column 'Settle'.*'Open'"),
        ({"date_column": "When"}, "--date-column 'When'"),
        ({"columns": "date,close"}, "6 cells.*2 columns are named"),
        ({"columns": "date,-,-,-,clse,-"}, "'clse'"),
        ({"sheet": "A"}, "--sheet does not apply to a text file"),
        ({"encoding": "none"}, "--encoding"),
    ],
)
def test_a_wrong_option_is_named(read, options, cause):
    with pytest.raises(Refusal, match=cause):
        read(CLEAN, **options)


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("Date,Close\n2021-03-04,1.234\n", {}, {"close": [1.234]}),
        ('Date,Close,Var%\n2021-03-04,1.234,"0,5%"\n', {}, {"close": [1234]}),
        ("Date;Close\n2021-03-04;1.234\n", {"decimal": ","}, {"close": [1234]}),
        ("Date;Close\n2021-03-04;1.234\n", {"decimal": "comma"}, {"close": [1234]}),
        ("Date;Close\n2021-03-04;1.234\n", {"decimal": "point"}, {"close": [1.234]}),
        ("Date,Close,52W High,Open Interest,Volume MA5,SPY Close,SPY Adj Close\n2021-03-04,1,2,3,4,5,6\n", {}, ONE),
        ("Date,Close,Volume (BTC),Volume (USD)\n2021-03-04,1,2,3\n", {}, ONE),
        ("Date,Close,Volume ETH,Volume USDT\n2021-03-04,1,2,3\n", {}, {"close": [1], "volume": [2], "turnover": [3]}),
        ("Date,Close,Volume ETH,Volume BTC\n2021-03-04,1,2,3\n", {}, {"close": [1], "volume": [2]}),
        ("Date,Total Return Index\n2021-03-04,1\n", {}, ONE),
        ("Day,Gold,Silver\nUnit,Price,Price\n2021-03-04,1,2\n", {"ticker": "gold"}, ONE),
        ("Day,Gold,Silver\n(ISO),dollars per ounce,cents per ounce\n2021-03-04,1,2\n", {"ticker": "gold"}, ONE),
        ("#NAME?,Gold\n2021-03-04,1\n", {}, ONE),
        ("date,close,volume_btc\n2021-03-04,1,2\n", {}, {"close": [1], "volume": [2]}),
        ("Date,Close,Close SPY,Volume SPY,Volume SMA,Volume Ratio\n2021-03-04,1,2,3,4,5\n", {}, ONE),
        ("Date,Close,Adj Close\n2021-03-04,1,2\n", {"column": "Close"}, ONE),
        ("PERMNO,date,TICKER,PRC\n7,20210304,A,-1\n8,20210304,B,2\n", {"ticker": "7"}, ONE),
        ("PERMNO,date,TICKER,PRC\n7,20210304,A,1\n8,20210304,B,2\n", {"ticker": "A"}, ONE),
        ("permno,dlycaldt,dlyprc,dlyret\n7,2021-03-04,1,0.5\n", {}, ONE),
        ("time,thscode,ths_close_price_stock\n2021-03-04,A,1\n2021-03-04,B,2\n", {"ticker": "A"}, ONE),
        ("證券代號,年月日,收盤價(元),漲跌\n1,20210304,1,5\n2,20210304,2,5\n", {"ticker": "1"}, ONE),
        ("Date,Close\n210304,1\n", {"date_order": "ymd"}, ONE),
        ("Date;Close\n040321;1,0\n", {"date_order": "dmy"}, ONE),
        ("03042021 1\n", {"date_order": "mdy", "columns": "date,close"}, ONE),
        (",Gold\nUnits,USD\n2021-03-04,1\n", {}, ONE),
        ("Day,Gold,Silver\n-,USD/oz,(EUR)\n2021-03-04,1,2\n", {"ticker": "gold"}, ONE),
        ("Day,Gold,Silver\n#N/A,#VALUE!,#REF!\n2021-03-04,1,2\n", {"ticker": "gold"}, ONE),
        (
            "国家,中国,中国\n指标名称,甲,乙\n指标ID,M1,M2\n更新时间,2021-03-05,2021-03-05\n2021-03-04,1,2\n",
            {"ticker": "甲"},
            ONE,
        ),
        ("Date,USD,EUR\n2021-03-04,2,1\n", {"column": "EUR"}, ONE),
        ("Title,Prices\nCurrency,Date,Close\nBTC,2021-03-04,1\n", {}, ONE),
        ("Date,A.Adjusted,B.Adjusted\n2021-03-04,2,1\n", {"ticker": "b"}, ONE),
        ("Date,Close (A),Close (B)\n2021-03-04,2,1\n", {"column": "Close (B)"}, ONE),
        ("Stkcd,Trddt,Clsprc\n1,2021-03-04,1\n2,2021-03-04,2\n", {"ticker": "000001"}, ONE),
        ("Date,Open_A,Open_B,Close_A,Close_B\n2021-03-04,1,2,3,4\n", {"ticker": "B"}, {"open": [2], "close": [4]}),
        (
            "Date,A.Open,A.Close,B.Open,B.Close\n2021-03-04,1,2,3,4\n",
            {"column": "A.Close"},
            {"open": [1], "close": [2]},
        ),
        ("Date,Close\n04/03/2021,-$1.5\n", {"date_order": "dmy"}, {"close": [-1.5]}),
        ("DATE,INDEX9\n2021-03-04,1.5\n", {}, {"close": [1.5]}),
        ("DATE,INDEX9,Remarks\n2021-03-04,1.5,revised\n", {}, {"close": [1.5]}),
        ("Date,High Yield Index\n2021-03-04,1\n", {}, ONE),
        ("Date,Value\n2021-03-04,1.5\n", {}, {"close": [1.5]}),
        ("Date,Open,Adj Close\n2021-03-04,3,1.5\n", {}, {"close": [1.5]}),
        ("Date,Prev Close,Last,Close,Turnover (%)\n2021-03-04,1,2,3,4\n", {}, {"close": [3]}),
        ("date,close,turnover\n2021-03-04,3,0.02\n", {}, {"close": [3]}),
        ("date,close,turnover,amount\n2021-03-04,3,2,90\n", {}, {"close": [3], "turnover": [90]}),
        ("Date,Open,Close,Adj Close,Vol\n2021-03-04,1,2,3,4\n", {"column": "adj close"}, {"close": [3], "volume": [4]}),
        ("日期,开盘,收盘\n2021-03-04,1,2\n", {"column": "close"}, {"open": [1], "close": [2]}),
        ("Date,Paid,Close\n2021-03-01,2021-03-04,2\n", {"date_column": "paid"}, {"close": [2]}),
        ("2021.03.04,00:00,1,2\n", {"columns": "date,-,open,close"}, {"open": [1], "close": [2]}),
        ("Tag,Kurs,Stück\n2021-03-04,1,2\n", {"columns": "date,close,volume"}, {"close": [1], "volume": [2]}),
        ("Date,A,B\n2021-03-04,1,2\n", {"ticker": "b"}, {"close": [2]}),
        (",600000,600001\n2021-03-04,1,2\n", {"column": "600001"}, {"close": [2]}),
        ("Code,Date,Close\n'01,2021-03-03,1\n'02,2021-03-04,2\n", {"ticker": "02"}, {"close": [2]}),
        ("Price,Close,Close\nTicker,A,B\nDate,,\n2021-03-04,1,2\n", {"ticker": "B"}, {"close": [2]}),
        ("Price,Close,,\nTicker,A,B,\nDate,,,\n2021-03-04,1,2,\n", {"ticker": "B"}, {"close": [2]}),
        ("Price,Close,Note\nTicker,A,seen\nDate,,\n2021-03-04,1,seen\n", {}, ONE),
        ("Ticker,A,B\nPrice,Close,Close\nDate,,\n2021-03-04,1,2\n", {"ticker": "B"}, {"close": [2]}),
    ],
)
def test_the_right_columns_are_taken(read, content, options, expected):
    prices = read(content, **options)
    assert (prices.dates.tolist(), listed(prices)) == ([date(2021, 3, 4)], expected)
    assert prices.name == options.get("ticker", "prices.csv")


def test_notes_say_what_was_read_and_dropped(read):
    prices = read(
        "date;open;close;tradestatus\n13.03.2021;1,5;2;1\n13.03.2021;1,5;2;1\n14.03.2021;2;2;0\n"
        "15.03.2021;null;null;1\n16.03.2021;0;0;1\n17.03.2021;;3;1\nThe end\n"
    )
    np.testing.assert_equal(prices.series, {"open": [1.5, np.nan], "close": [2, 3]})
    assert prices.notes == (
        "Read date from 'date', open from 'open', close from 'close', status from 'tradestatus'.",
        "Lines of text skipped: 1.",
        "Suspended days dropped: 1.",
        "The decimal mark is a comma.",
        "Rows with no price dropped: 1.",
        "Suspended days, with zero prices, dropped: 1.",
        "Dates are in dmy order.",
        "Repeated rows dropped: 1.",
    )


@pytest.mark.parametrize("header", ["date,-,close", "date,open,close"])
def test_adjusted_prices_pass_through_zero(read, header):
    assert read("20210301,-2,-1\n20210302,-1,0\n20210303,0,1\n", columns=header).close.tolist() == [-1, 0, 1]


def test_mislabelled_open_high_and_low_are_left_out(read):
    prices = read(export("Date,High,Low,Open,Close,Volume"))
    assert list(prices.series) == ["close", "volume"]
    assert prices.notes[-1] == "Left out as mislabelled: open, high, low."


def test_a_two_digit_year_is_never_in_the_future(read):
    later = date.today().year + 1
    assert read(f"Date,Close\n15-Mar-{later % 100},1\n").dates.tolist() == [date(later - 100, 3, 15)]


@pytest.mark.parametrize(
    "header",
    [
        *(
            "Date," + ",".join(form.format(role) for role in ("Open", "High", "Low", "Close", "Volume"))
            for form in (
                "^GSPC.{}",
                "LOW.{}",
                "MA.{}",
                "{}_600519.SS",
                "Bid{}",
                "Daily {}",
                "24h {}",
                "LOGI.{}",
                "{} (USD)",
                "PX_{}",
            )
        ),
        "ref.date,price.open,price.high,price.low,price.close,volume",
        "TRADE_DT,S_DQ_OPEN,S_DQ_HIGH,S_DQ_LOW,S_DQ_CLOSE,S_DQ_VOLUME",
        "Date,Opening Price,Highest Price,Lowest Price,Last Traded Price,Total Volume Traded",
        "Idxtrd01,Idxtrd02,Idxtrd03,Idxtrd04,Idxtrd05,Idxtrd06",
        "Trddt,Opnprc,Hiprc,Loprc,Clsprc,Dnshrtrd\n交易日期,日开盘价,日最高价,日最低价,日收盘价,日个股交易股数",
        "交易日期,日开盘价,日最高价,日最低价,日收盘价,日个股交易股数",
        "交易日期_TrdDt,开盘价(元)_OpPr,最高价_HiPr,最低价_LoPr,收盘价_ClPr,成交量_TrdVol",
        "日期,開盤價,最高價,最低價,收盤價,成交股數",
        "date,OPENPRC,ASKHI,BIDLO,PRC,VOL",
        "DlyCalDt,DlyOpen,DlyHigh,DlyLow,DlyClose,DlyVol",
        "日期,青岚:开盘价,青岚:最高价,青岚:最低价,青岚:收盘价,青岚:成交量",
    ],
)
def test_a_header_is_known_by_its_words(read, header):
    assert listed(read(export(header))) == BARS


@pytest.mark.parametrize("names", ["Clsprc,Adjprcnd,Adjprcwd", "收盘价_Clpr,复权价2(元)_AdjClpr2,复权价1(元)_AdjClpr1"])
def test_of_the_databases_two_adjusted_closes_one_is_taken(read, names):
    assert listed(read(f"Date,{names}\n2021-03-04,1,2,3\n")) == {"close": [1], "adj_close": [3]}


def test_the_columns_that_were_not_used_are_listed(read):
    notes = read(",Date,Prev Close,Close,VWAP,\n0,2021-03-04,1,2,3,\n").notes
    assert notes[1] == "Columns not used: 'Prev Close', 'VWAP', 'column 1'."


@pytest.mark.parametrize(
    ("bars", "kept"),
    [
        (["2,2,9", "2,2,0", "2,2,", "0,2,0", ",2,1e-38", "3,3,9"], [1, 6]),
        (["2,2,0", "2,2,", "2,2,9", "2,2,0"], [1, 2, 3]),  # before there is any volume
        (["2,2,", "2,2,", "2,2,"], [1, 2, 3]),  # a pegged currency
        (["2,2,9", "2,2,0.001", "1,2,0", "3,3,0"], [1, 2, 3, 4]),  # some trade, or some move
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_a_day_that_only_repeats_the_last_close_is_suspended(read, bars, kept, step):
    lines = [f"2021-03-0{day},{bar}\n" for day, bar in enumerate(bars, 1)]
    assert [day.day for day in read("Date,Open,Close,Volume\n" + "".join(lines[::step])).dates.tolist()] == kept


@pytest.mark.parametrize(("name", "no", "yes"), [("paused", "0.0", "1.0"), ("交易状态", "交易", "停牌一天")])
def test_a_marked_suspension_needs_no_volume(read, name, no, yes):
    assert read(f"date,close,{name}\n2021-03-01,1,{yes}\n2021-03-02,2,{no}\n").close.tolist() == [2]


@pytest.mark.parametrize(
    ("encoding", "header", "cells"),
    [
        *(("gbk", "名称,日期,收盘价", f"{name},{{}},1.5") for name in ("青岚联合", "白鹭电力", "东岭银行")),
        *(("cp1252", "Name,Date,Close", f"A,{{}},{price}") for price in ("£1.5", "€1.5", "1.5 €")),
    ],
)
def test_long_files_in_windows_encodings(read, encoding, header, cells):
    lines = [header, *(cells.format(DAYS[0] + timedelta(i)) for i in range(300))]
    assert read("\n".join(lines).encode(encoding)).close.tolist() == [1.5] * 300


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such name")
def test_control_characters_reach_no_note_or_message(read):
    prices = read("Date,Close\x1b,\x1b[2J\x9b\n2021-03-04,1,2\n", "\x1b[2J.csv", encoding="utf-8")
    with pytest.raises(Refusal, match="not a number") as error:
        read("Date,Close\n2021-03-03,1\n2021-03-04,\x1b[2J\n", "\x1b[2J.csv", encoding="utf-8")
    assert "".join([prices.name, *prices.notes, str(error.value)]).isprintable()


def record(volume=7, spare=0):
    return struct.pack("<5If2I", 20210304, 1500, 2500, 1000, 2000, 900.0, volume, spare)


def test_day_files(read):
    prices = read(record(), "a.DAY")
    assert listed(prices) == {"open": [15], "high": [25], "low": [10], "close": [20], "volume": [7], "turnover": [900]}
    assert "hundredths, since the name has no code" in prices.notes[1]
    assert "not adjusted" in prices.notes[2]
    floats = struct.pack("<I5f2I", 20210304, 1.5, 2.5, 1, 2, 900, 7, 0)
    faults = {record()[:-1]: "whole", record() + b"\1" * 32: "record 2", b"": "no row", floats: "not from Shanghai"}
    for damaged, cause in faults.items():
        with pytest.raises(Refusal, match=cause):
            read(damaged, "a.day")
    with pytest.raises(Refusal, match="--decimal does not apply"):
        read(record(), "a.day", decimal="comma")


@pytest.mark.parametrize(
    ("names", "close"),
    [
        ("sh113999 sh132999 sh019999 sh155999 sh204999 sz101999 sz127999 sz131999 113999 204999", 0.2),
        ("sh510999 SH588999 sh520999 sz159999 sz180999 sh900999 510999(1) 159999", 2),
        ("sh600999 sh688999 sh000999 sh880999 sz000999 sz300999 sz399999 sz200999 bj920999 prices_19990101", 20),
    ],
)
def test_the_code_in_a_day_files_name_tells_its_unit(read, names, close):
    for name in names.split():
        assert read(record(), f"{name}.day").close.tolist() == [close], name


@pytest.mark.parametrize(("spare", "volume"), [(0xC3640025, 4_500_000_037), (0xC3650025, 45_000_000)])
def test_a_busy_days_volume_overflows_into_the_spare_bytes(read, spare, volume):
    assert read(record(45_000_000, spare), "a.day").series["volume"].tolist() == [volume]


def workbook(rows, change=lambda sheet: None):
    book, file = pytest.importorskip("openpyxl").Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(file)
    return file.getvalue()


def rewritten(book, old, new):
    """Change a workbook's XML, to say what openpyxl cannot write."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as source, zipfile.ZipFile(file, "w") as target:
        for name in source.namelist():
            target.writestr(name, re.sub(old, new, source.read(name)))
    return file.getvalue()


@pytest.mark.parametrize("number", [31, 57, 58])
def test_excels_chinese_date_formats_are_dates(read, number):
    book = workbook([["日期", "收盘"], *zip(DAYS, BARS["close"])])
    assert read(rewritten(book, b'<xf numFmtId="164"', b'<xf numFmtId="%d"' % number)).dates.tolist() == DAYS


@pytest.mark.parametrize(
    "rows", [[[DAYS[0], "=1+1"]], [["=TODAY()", 1]], [[DAYS[0], 1], [DAYS[1], "=B2"]], [[DAYS[0], 1], ["=A2+1", 2]]]
)
def test_a_formula_without_a_saved_value_is_named(read, rows):
    with pytest.raises(Refusal, match="formula has no saved value"):
        read(workbook([["Date", "Close"], *rows]))


def test_every_column_of_a_workbook_must_be_named(read):
    book = workbook([[None, DAYS[0], 1, 2]])
    assert read(book, columns="-,date,open,close").close.tolist() == [2]
    with pytest.raises(Refusal, match="--columns must name every column"):
        read(book, columns="-,date,close")


def test_other_formulas_do_no_harm(read):
    unused = workbook([["Date", "Close", "Twice"], [DAYS[0], 2, "=2*B2"], ["Total", "=SUM(B2)"]])
    saved = rewritten(workbook([["Date", "Close"], [DAYS[0], "=1+1"]]), rb"<v ?/>|<v></v>", b"<v>2</v>")
    assert read(unused).close.tolist() == read(saved).close.tolist() == [2]


@pytest.mark.parametrize("stray", ["XFD1", "XFD250"])
def test_a_stray_cell_in_a_far_column_costs_no_memory(read, monkeypatch, stray):
    monkeypatch.setitem(limits.LIMITS, "file bytes", ("its size", 10**6, ""))  # so much is reserved for reading
    rows = [["Date", "Close"], *([DAYS[0] + timedelta(i), 1.5] for i in range(300))]
    book = workbook(rows, lambda sheet: sheet.__setitem__(stray, "x"))
    tracemalloc.start()
    prices = read(book)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(prices) == 300
    assert peak < 5e6  # padding every row to that column would take 39 MB


def test_workbooks(tmp_path):
    book, path = pytest.importorskip("openpyxl").Workbook(), tmp_path / "a.xlsx"
    book.active.append(["About this export"])
    for title in ("A", "B"):
        sheet = book.create_sheet(title)
        for row in (["Title"], [], ["Date", "Close", "Remark"], [DAYS[0], 1.234], [DAYS[1], 2, "text"]):
            sheet.append(row)
        book.save(path)
        prices = read_prices(path, ReadOptions(sheet="B" if title == "B" else None))
        assert (prices.dates.tolist(), listed(prices)) == (DAYS[:2], {"close": [1.234, 2]})
    with pytest.raises(Refusal, match="'A', 'B'; choose one with --sheet"):
        read_prices(path)
    with pytest.raises(Refusal, match="--encoding does not apply"):
        read_prices(path, ReadOptions(encoding="gbk"))
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(Refusal, match="cannot read this as a workbook"):
        read_prices(path)


def test_workbooks_name_the_extra_they_need(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(Refusal, match="excel extra"):
        read(b"PK\x03\x04")


@pytest.mark.parametrize("bound", ["file bytes", "file lines"])
def test_a_large_file_is_refused(read, monkeypatch, bound):
    monkeypatch.setitem(limits.LIMITS, bound, ("its size", 3, ""))
    with pytest.raises(Refusal, match="over the limit"):
        read(CLEAN)


def test_a_folder_is_an_os_error(tmp_path):
    with pytest.raises(OSError, match=tmp_path.name):
        read_prices(tmp_path)


def test_day_files_and_text_of_a_known_encoding_need_no_other_library(read, monkeypatch):
    for library in ("charset_normalizer", "openpyxl", "pandas"):
        monkeypatch.setitem(sys.modules, library, None)
    assert read(record(), "a.day").close.tolist() == [20]
    assert listed(read(CLEAN, encoding="utf-8")) == BARS


def test_importing_the_reader_loads_no_optional_library():
    code = "import sys, nnfinance.data.reader; print({'charset_normalizer', 'openpyxl', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("marked", ["XD青岚科", "DR青岚科", "*ST青岚", "N青岚"])
def test_a_name_is_followed_through_its_marks(read, marked):
    own = f"日期,名称,收盘\n2021-03-01,青岚科技,1\n2021-03-02,{marked},2\n2021-03-03,青岚科技,3\n"
    other = "".join(f"2021-03-0{day},青岚科学,9\n" for day in (1, 2, 3))
    assert read(own).close.tolist() == [1, 2, 3]
    assert read(own + other, ticker="青岚科技").close.tolist() == [1, 2, 3]


@given(st.lists(st.floats(1e-9, 1e18), min_size=1, max_size=9), st.dates(date(1900, 1, 1), date(2100, 1, 1)))
def test_written_prices_come_back_exactly(read, closes, start):
    days = [start + timedelta(i) for i in range(len(closes))]
    prices = read("date,close\n" + "".join(f"{day},{close}\n" for day, close in zip(days, closes)))
    assert (prices.dates.tolist(), prices.close.tolist()) == (days, closes)


@settings(max_examples=100)
@given(st.integers(0, len(CLEAN)), st.integers(0, 40), st.text(',;"\n\0 -.1e年', max_size=4))
def test_a_damaged_file_gives_sound_prices_or_a_message(read, start, length, junk):
    try:
        prices = read(CLEAN[:start] + junk + CLEAN[start + length :])
    except Refusal as error:
        assert str(error).startswith("prices.csv: ")
    else:
        assert np.isfinite(prices.close).all()
        assert (prices.dates[1:] > prices.dates[:-1]).all()


@pytest.mark.parametrize("name", ["Adj Close Price", "Adj. Price", "前复权收盘价", "5. adjusted close"])
def test_an_adjusted_close_is_known_by_any_name(read, name):
    prices = read(f"Date,Unadjusted Price,Close,Adj Open,Adj Factor,{name}\n2020-01-01,9,3,8,7,1.5\n")
    assert {key: values.tolist() for key, values in prices.series.items()} == {"close": [3], "adj_close": [1.5]}


def test_a_stray_remark_does_not_decide_the_decimal_mark(read):
    assert read('Date,Close,Note\n2020-01-01,1.234,"1,2"\n2020-01-02,1.250,\n').close.tolist() == [1.234, 1.25]


def test_a_turnover_in_percent_is_left_out_but_a_small_amount_is_not(read):
    found = [list(read(f"Date,Close,{name}\n2020-01-01,3,2.3\n").series) for name in ("Turnover", "成交额(亿)")]
    assert found == [["close"], ["close", "turnover"]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Date,Instrument,Close\n2020-01-01,A,3\n2020-01-02,B,400\n", "several tickers"),
        ("Date,Return\n2020-01-01,0.1\n", "look like returns"),
        ("Date,ZQX\n2020-01-01,-0.1%\n", "look like returns"),
        ("date,RET,VOL\n2020-01-01,0.1,500\n", "look like returns"),
        ("日期,漲跌幅\n2020-01-01,0.1\n", "look like returns"),
        ("Date,ZQX\n" + "".join(f"2020-01-{day},{(-0.5) ** day}\n" for day in range(10, 20)), "look like returns"),
        ("日期,名称,收盘\n2020-01-01,青岚科技,3\n2020-01-01,ST青岚,4\n", "several tickers"),
    ],
)
def test_what_is_not_one_instruments_close_is_refused(read, content, cause):
    with pytest.raises(Refusal, match=cause):
        read(content)


@pytest.mark.parametrize("options", [{}, {"columns": "-,date,open,close,volume"}, {"ticker": "600000"}])
def test_a_header_of_codes_labels_and_units(read, options):
    header = "Stkcd,Trddt,Opnprc,Clsprc,Dnshrtrd\n证券代码,交易日期,日开盘价,日收盘价,日个股交易股数\n"
    header += "没有单位,没有单位,元/股,元/股,股\n"
    prices = read(header + "600000,2021-03-24,9.5,9.6,100\n600000,2021-03-25,9.6,9.7,200\n", **options)
    assert {key: v.tolist() for key, v in prices.series.items()} == {
        "open": [9.5, 9.6],
        "close": [9.6, 9.7],
        "volume": [100, 200],
    }


@pytest.mark.parametrize("event", ["0.23 Dividend", "4:1 Stock Splits,,,,"])
def test_a_line_of_dividends_or_splits_is_skipped_and_counted(read, event):
    prices = read(f"{LINES[0]}{LINES[1]}2021-03-24,{event}\n{LINES[2]}{LINES[3]}")
    assert (prices.close.tolist(), "Lines of text skipped: 1." in prices.notes) == (BARS["close"], True)


def test_a_renamed_instrument_is_read_whole_with_a_note(read):
    prices = read("Date,Name,Close\n2021-03-01,Acme,1\n2021-03-02,Zenith,2\n")
    assert prices.close.tolist() == [1, 2]
    assert "'Acme', 'Zenith'" in prices.notes[-1]
