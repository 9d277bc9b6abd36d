"""The series that the two studies run on: the papers' own, or the sample that ships with matplotlib."""

import logging
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from nnfinance.data import sources
from nnfinance.data.prices import SERIES, Prices
from nnfinance.data.reader import ReadOptions, read_prices
from nnfinance.numerics import checks

log = logging.getLogger(__name__)

# ma2021's stocks: the name, the exchange, and the sample's stand-in.
STOCKS = {
    "601988": ("Bank of China", "SH", "IBM"),
    "000002": ("Vanke A", "SZ", "AAPL"),
    "600519": ("Kweichow Moutai", "SH", "MSFT"),
}
# liu2011's periods: the first day, and the number of test days.
SETS = {"set1": ("2008-04-11", 100), "set2": ("2000-01-04", 221)}
KEYS = (*STOCKS, *SETS)


@dataclass(frozen=True)
class Dataset:
    """A series, and how many of its last prices are the test."""

    key: str
    title: str
    unit: str
    period: str
    prices: Prices
    test: int
    sample: bool = False  # True if it only stands in for a paper's series


def load(key: str, data: str | PathLike[str] | None = None) -> Dataset:
    """Give "601988", "000002" or "600519" of ma2021, or "set1" or "set2" of liu2011.

    The files are looked for in the folder `data`, then in NNFINANCE_DATA, then in the cache. With none, this
    warns and gives a stand-in from matplotlib's sample prices.
    """
    checks.one_of("the dataset", key, KEYS)
    return read(key, locate(data))


def locate(data: str | PathLike[str] | None = None, download: bool = False) -> Path | None:
    """Give the checked folder of the papers' data, or warn that there is none."""
    folder = sources.locate(Path(data) if data else None, download)
    if folder is None:
        log.warning("Using sample prices. To fetch the papers' data, give --download to reproduce, figure or table.")
    return folder


def read(key: str, folder: Path | None) -> Dataset:
    """Cut a paper's period out of its file in a checked folder. With no folder, give the stand-in."""
    if folder is None:
        return _sample(key)
    if key in SETS:
        start, test = SETS[key]
        index = read_prices(folder / "sh000001.day").between(start, "2009-11-30")
        return Dataset(key, f"Shanghai Composite, Set {key[-1]}", "points", "day", index, test)
    name, exchange, _ = STOCKS[key]
    days = np.loadtxt(folder / f"{key}.{exchange}.csv", "M8[D],f8", delimiter=",", skiprows=1, usecols=(0, 5))
    sundays = np.arange("2010-01-10", "2018-03-12", 7, dtype="datetime64[D]")  # ma2021 prints 2006 for 2010
    latest = np.searchsorted(days["f0"], sundays, side="right") - 1  # a week without trading repeats the last
    return Dataset(key, f"{name} ({key})", "yuan", "week", Prices(name, sundays, {"close": days["f1"][latest]}), 85)


def _sample(key: str) -> Dataset:
    """Shape matplotlib's sample prices like the papers' data. Google's days have no turnover."""
    from matplotlib import get_data_path

    folder = Path(get_data_path(), "sample_data")
    if key in STOCKS:
        ticker = STOCKS[key][2]
        prices = read_prices(folder / "Stocks.csv", ReadOptions(column=ticker))
        monthly = prices.dates == prices.dates.astype("datetime64[M]")  # the last month is there twice
        prices = Prices(ticker, prices.dates[monthly], {"close": prices.close[monthly]})
        return Dataset(ticker, f"Sample: {ticker}", "US dollars", "month", prices, len(prices) // 5, sample=True)

    with np.load(folder / "goog.npz") as archive:
        table = archive["price_data"][-401 if key == "set1" else 0 :]
    series = {name: table[name].astype(float) for name in SERIES if name not in ("adj_close", "turnover")}
    google = Prices("GOOG", table["date"], series)
    test = 100 if key == "set1" else len(google.between("2008-01-01", None))
    return Dataset(key, f"Sample: GOOG, Set {key[-1]}", "US dollars", "day", google, test, sample=True)
