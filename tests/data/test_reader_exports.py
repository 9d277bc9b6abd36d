"""Real exports, and made-up files in vendors' layouts, against their recorded readings."""

import json
from pathlib import Path

import numpy as np
import pytest

from nnfinance import cli
from nnfinance.data.reader import ReadOptions, read_prices

MADE_UP = Path(__file__).with_name("made_up")
REFUSED = {
    "investing_en_monthly_ambiguous.csv": ("day and month order is ambiguous", {"date_order": "mdy"}),
    "investing_pt_decimal_comma.csv": ("headers 'Último'", {"columns": "date,close,open,high,low,volume,-"}),
    "tongdaxin_headerless.csv": ("no header row", {"columns": "date,open,high,low,close,volume,turnover"}),
    "metatrader4.csv": ("no header row", {"columns": "date,-,open,high,low,close,volume"}),
}


def readings(folder):
    return json.loads((folder / "expected.json").read_text(encoding="utf-8"))


def options_of(entry):
    flags = entry.get("options", [])
    return {flag.removeprefix("--").replace("-", "_"): value for flag, value in zip(flags[::2], flags[1::2])}


def summary(prices, keys):
    found = {"rows": len(prices)}
    for role, values in ({"date": prices.dates.astype(str)} | prices.series).items():
        found |= {f"first_{role}": values[0], f"last_{role}": values[-1]}
    return {key: found[key] for key in keys}


@pytest.mark.parametrize("name", [name for name, entry in readings(MADE_UP).items() if "expect" in entry])
def test_every_made_up_file_gives_its_recorded_reading(name):
    entry = readings(MADE_UP)[name]
    assert summary(read_prices(MADE_UP / name, ReadOptions(**options_of(entry))), entry["expect"]) == entry["expect"]


def test_a_suspension_that_lasts_to_the_end_is_dropped_and_counted():
    prices = read_prices(MADE_UP / "suspended_to_the_end.csv")
    assert (len(prices), prices.notes[-1]) == (80, "Suspended days, with the last close and no volume, dropped: 40.")


def test_every_export_gives_its_recorded_reading(price_files):
    for name, entry in readings(price_files).items():
        options = options_of(entry)
        if name in REFUSED:
            cause, options = REFUSED[name]
            with pytest.raises(ValueError, match=cause):
                read_prices(price_files / name)
        prices = read_prices(price_files / name, ReadOptions(**options))
        assert summary(prices, entry["expect"]) == entry["expect"], name
        close_only = name in ("fred_dot.csv", "excel_wide_dayfirst.csv", "mislabelled_ohlc.csv")
        assert ("high" not in prices.series) == close_only, name


def test_the_index_is_read_from_its_day_file(papers_folder):
    prices = read_prices(papers_folder / "sh000001.day")
    assert (str(prices.dates[0]), str(prices.dates[-1])) == ("1990-12-19", "2025-08-05")
    assert list(prices.series) == ["open", "high", "low", "close", "volume", "turnover"]


@pytest.mark.parametrize("name", ["601988.SH.csv", "000002.SZ.csv", "600519.SH.csv"])
def test_the_stocks_are_read_without_their_suspended_days(papers_folder, name):
    prices = read_prices(papers_folder / name)
    assert np.all(prices.series["volume"] > 0)
    assert any(note.startswith("Suspended days dropped") for note in prices.notes)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("first_date_is_an_error.xlsx", r"line 3: '#NAME\?' is not a date"),
        ("strict_open_xml.xlsx", "Strict Open XML; save it as a plain Excel workbook"),
        ("returns_only.csv", "look like returns"),
    ],
)
def test_a_made_up_fault_is_refused_with_its_cause(name, cause):
    with pytest.raises(ValueError, match=cause):
        read_prices(MADE_UP / name)


def test_the_half_swapped_file_gives_its_true_dates():
    prices = read_prices(MADE_UP / "dates_half_swapped.csv")
    assert np.all(np.busday_count(prices.dates[:-1], prices.dates[1:]) == 1)


def test_a_week_from_sunday_closes_on_thursday():
    weeks = read_prices(MADE_UP / "week_from_sunday.csv").weekly()
    assert (str(weeks.dates[0]), weeks.close[0]) == ("2021-03-11", 50.10)


def assert_reads_back(path, copy, capsys, *options):
    assert cli.main(["read", str(path), *options]) == 0
    printed = capsys.readouterr().out
    copy.write_text(printed)
    assert cli.main(["read", str(copy)]) == 0
    assert capsys.readouterr().out == printed, path.name


def test_what_read_prints_needs_no_option_and_reads_back_the_same(tmp_path, capsys):
    for name, entry in readings(MADE_UP).items():
        if "expect" in entry:
            assert_reads_back(MADE_UP / name, tmp_path / "copy.csv", capsys, *entry.get("options", []))


@pytest.mark.parametrize(
    "content",
    [
        "日期,收盘,成交额(亿)\n2021-03-01,1.234,2.5\n",  # an amount as small as a rate
        "Date,High,Low,Close,Volume\n2021-03-01,1,3,2,5\n2021-03-02,1,3,2,0\n",  # idle, but for mislabelled prices
    ],
)
def test_a_second_reading_drops_nothing_more(content, tmp_path, capsys):
    (tmp_path / "prices.csv").write_text(content, encoding="utf-8")
    assert_reads_back(tmp_path / "prices.csv", tmp_path / "copy.csv", capsys)


@pytest.mark.parametrize(("separator", "blank", "blanks"), [(",", "", 199), (";", "N/A", 450), ("\t", ".", 5_000)])
def test_any_number_of_first_dates_may_have_no_price(separator, blank, blanks, tmp_path):
    dates = np.datetime64("2000-01-01") + np.arange(blanks + 60).astype("timedelta64[D]")
    lines = [f"{date}{separator}{blank if row < blanks else 50.5}" for row, date in enumerate(dates)]
    (tmp_path / "late.csv").write_text("\n".join([f"date{separator}close", *lines]))
    assert read_prices(tmp_path / "late.csv").dates.tolist() == dates[blanks:].tolist()
