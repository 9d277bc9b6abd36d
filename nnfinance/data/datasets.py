"""The series that the two studies run on: the papers' own, or the sample that ships with matplotlib."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from nnfinance.data import sources
from nnfinance.data.prices import SERIES, Prices
from nnfinance.data.reader import ReadOptions, read_prices


@dataclass(frozen=True)
class Dataset:
    key: str
    title: str
    unit: str
    period: str
    prices: Prices
    test: int  # how many of the last prices are forecast


@dataclass(frozen=True)
class Data:
    papers: bool  # False for the sample
    credit: str
    stocks: tuple[Dataset, ...]  # for ma2021
    sets: tuple[Dataset, ...]  # for liu2011


def find(folder: Path | None = None, download: bool = False) -> Data:
    """Load the papers' data if it is anywhere to be had, and the sample if not."""
    found = sources.locate(folder, download)
    return papers(found) if found else sample()


def papers(folder: Path) -> Data:
    """Cut the papers' periods out of the four public files."""
    names = {"601988.SH": "Bank of China", "000002.SZ": "Vanke A", "600519.SH": "Kweichow Moutai"}
    sundays = np.arange("2010-01-10", "2018-03-12", 7, dtype="datetime64[D]")  # ma2021 prints 2006 for 2010
    stocks = []
    for code, name in names.items():
        daily = read_prices(folder / f"{code}.csv")
        latest = np.searchsorted(daily.dates, sundays, side="right") - 1  # a week without trading repeats the last
        weekly = Prices(name, sundays, {"close": daily.close[latest]})
        stocks.append(Dataset(code[:6], f"{name} ({code[:6]})", "yuan", "week", weekly, 85))

    index = read_prices(folder / "sh000001.day")
    sets = tuple(
        Dataset(f"set{k}", f"Shanghai Composite, Set {k}", "points", "day", index.between(start, "2009-11-30"), test)
        for k, start, test in [(1, "2008-04-11", 100), (2, "2000-01-04", 221)]
    )
    credit = (
        "weekly forward-adjusted closes from Baostock, by way of the `hamger/stock-lab` repository, and the daily "
        "Shanghai Composite Index from the `fasiondog/hikyuu` repository (Apache-2.0)"
    )
    return Data(True, credit, tuple(stocks), sets)


def sample() -> Data:
    """Shape matplotlib's sample prices like the papers' data. Google's days have no turnover."""
    from matplotlib import get_data_path

    folder = Path(get_data_path(), "sample_data")
    stocks = []
    for ticker in ("IBM", "AAPL", "MSFT"):
        prices = read_prices(folder / "Stocks.csv", ReadOptions(column=ticker))
        monthly = prices.dates == prices.dates.astype("datetime64[M]")  # the last month is there twice
        prices = replace(prices, dates=prices.dates[monthly], series={"close": prices.close[monthly]})
        stocks.append(Dataset(ticker, f"Sample: {ticker}", "US dollars", "month", prices, len(prices) // 5))

    with np.load(folder / "goog.npz") as archive:
        table = archive["price_data"]
    series = {key: table[key].astype(float) for key in SERIES if key not in ("adj_close", "turnover")}
    google = Prices("GOOG", table["date"], series)
    recent, final_year = google.between(str(google.dates[-401]), None), google.between("2008-01-01", None)
    sets = tuple(
        Dataset(f"set{k}", f"Sample: GOOG, Set {k}", "US dollars", "day", prices, test)
        for k, prices, test in [(1, recent, 100), (2, google, len(final_year))]
    )
    return Data(False, "the Yahoo Finance prices in matplotlib's sample data", tuple(stocks), sets)
