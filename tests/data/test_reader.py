"""The reader, on made-up files."""

import struct
import subprocess
import sys
from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnfinance.data.reader import ReadOptions, read_prices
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


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def read(content, name="prices.csv", **options):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_prices(folder / name, ReadOptions(**options))

    return read


def listed(prices):
    return {role: values.tolist() for role, values in prices.series.items()}


SAME = {
    "clean": CLEAN,
    "newest first": LINES[0] + "".join(LINES[:0:-1]),
    "upper case in brackets": export("<DATE>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>"),
    "unnamed dates": export(",Open,High,Low,Close,Volume"),
    "title and footer": f"Daily prices\nSymbol,ABC\n\n{CLEAN}\nSource: a vendor, as of 2021-04-02\n",
    "totals": CLEAN + "Total,1,2,3,4,5\n",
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
            *("%Y%m%d", "%Y.%m.%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m/%d/%y", "%y/%m/%d", "%d-%b-%y"),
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
    ("Date,Close\n44285,1.5\n", "count of days"),
    ("".join(LINES[1:]), "no header row.*--columns"),
    ("Datum,Kurs,Umsatz\n2021-03-24,1.5,2\n", "'Kurs', 'Umsatz'.*--column"),
    *((f"Date,{name}\n2021-03-24,1.5\n", "no close") for name in ("Prev. Close", "pre_close", "前收盘", "Volume")),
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
    ("Date;Close\n2021-03-24;1.234\n", "line 2.*'1.234'.*--decimal"),
    ('Date,Close\n2021-03-24,"1,234"\n', "line 2.*'1,234'.*--decimal"),
    ("Code,Date,Close\nA,2021-03-24,1.5\nB,2021-03-25,2.5\n", "'A', 'B' with --ticker"),
    ("Code,Date,Close\nA,2021-03-24,1.5\n,2021-03-25,2.5\n", "line 3 has no ticker"),
    ("Price,Close,Close\nTicker,A,B\nDate,,\n2021-03-24,1.5,2.5\n", "'A', 'B' with --ticker"),
    ("Date,Close,Volume\n2021-03-24,null,0\n", "no row has a price"),
]


@pytest.mark.parametrize(("content", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_a_faulty_file_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(ValueError, match=f"^prices.csv: .*{cause}"):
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
        ({"encoding": "none"}, "--encoding"),
    ],
)
def test_a_wrong_option_is_named(read, options, cause):
    with pytest.raises(ValueError, match=cause):
        read(CLEAN, **options)


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("Date,Close\n2021-03-04,1.234\n", {}, {"close": [1.234]}),
        ('Date,Close,Var%\n2021-03-04,1.234,"0,5%"\n', {}, {"close": [1234]}),
        ("Date;Close\n2021-03-04;1.234\n", {"decimal": ","}, {"close": [1234]}),
        ("Date,Close\n04/03/2021,-$1.5\n", {"date_order": "dmy"}, {"close": [-1.5]}),
        ("DATE,INDEX9\n2021-03-04,1.5\n", {}, {"close": [1.5]}),
        ("DATE,INDEX9,Remarks\n2021-03-04,1.5,revised\n", {}, {"close": [1.5]}),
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
        "Read date from 'date', open from 'open', close from 'close'.",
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


def test_day_files(read):
    record = struct.pack("<5IfI4x", 20210304, 150, 250, 100, 200, 900.0, 7)
    expected = {"open": [1.5], "high": [2.5], "low": [1], "close": [2], "volume": [7], "turnover": [900]}
    assert listed(read(record, "a.DAY")) == expected
    for damaged, cause in [(record[:-1], "whole"), (record + b"\1" * 32, "record 2"), (b"", "no row")]:
        with pytest.raises(ValueError, match=cause):
            read(damaged, "a.day")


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
    with pytest.raises(ValueError, match="'A', 'B'; choose one with --sheet"):
        read_prices(path)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ValueError, match="cannot read this as a workbook"):
        read_prices(path)


def test_workbooks_name_the_extra_they_need(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(ValueError, match="excel extra"):
        read(b"PK\x03\x04")


@pytest.mark.parametrize("bound", ["file bytes", "file lines"])
def test_a_large_file_is_refused(read, monkeypatch, bound):
    monkeypatch.setitem(limits.LIMITS, bound, ("its size", 3, ""))
    with pytest.raises(ValueError, match="over the limit"):
        read(CLEAN)


def test_a_folder_is_an_os_error(tmp_path):
    with pytest.raises(OSError, match=tmp_path.name):
        read_prices(tmp_path)


def test_importing_the_reader_loads_no_optional_library():
    code = "import sys, nnfinance.data.reader; print({'chardet', 'openpyxl', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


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
    except ValueError as error:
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
        ("Date,Return\n2020-01-01,0.1\n", "no close"),
    ],
)
def test_what_is_not_one_instruments_close_is_refused(read, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content)
