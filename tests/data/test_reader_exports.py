"""Real exports, against their recorded readings."""

import json

import numpy as np
import pytest

from nnfinance.data.reader import ReadOptions, read_prices

REFUSED = {
    "investing_en_monthly_ambiguous.csv": ("day and month order is ambiguous", {"date_order": "mdy"}),
    "investing_pt_decimal_comma.csv": ("headers 'Último'", {"columns": "date,close,open,high,low,volume,-"}),
    "tongdaxin_headerless.csv": ("no header row", {"columns": "date,open,high,low,close,volume,turnover"}),
    "metatrader4.csv": ("no header row", {"columns": "date,-,open,high,low,close,volume"}),
}


def summary(prices):
    ends = {"first_date": str(prices.dates[0]), "last_date": str(prices.dates[-1]), "first_close": prices.close[0]}
    last = {f"last_{role}": values[-1] for role, values in prices.series.items() if role not in ("open", "high", "low")}
    return {"rows": len(prices), **ends, **last}


def test_every_export_gives_its_recorded_reading(price_files):
    for name, entry in json.loads((price_files / "expected.json").read_text(encoding="utf-8")).items():
        flags = entry.get("options", [])
        options = {flag.removeprefix("--"): value for flag, value in zip(flags[::2], flags[1::2])}
        if name in REFUSED:
            cause, options = REFUSED[name]
            with pytest.raises(ValueError, match=cause):
                read_prices(price_files / name)
        prices = read_prices(price_files / name, ReadOptions(**options))
        assert {key: summary(prices)[key] for key in entry["expect"]} == entry["expect"], name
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
