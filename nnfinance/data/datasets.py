"""The series that the two studies run on: the papers' own, the sample that ships with matplotlib, or a user's file."""

import logging
from dataclasses import dataclass, replace
from datetime import date
from os import PathLike
from pathlib import Path

import numpy as np

from nnfinance.data import flaws, sources
from nnfinance.data.prices import SERIES, Prices, as_day
from nnfinance.data.reader import ReadOptions, read_prices
from nnfinance.data.text import counted, printable
from nnfinance.errors import Refusal
from nnfinance.numerics import checks, limits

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

FEWEST_TO_TRAIN, FEWEST_TO_TEST = 30, 10  # rows


@dataclass(frozen=True, repr=False)
class Dataset:
    """A series, and how many of its last prices are the test."""

    key: str
    title: str
    unit: str  # of the prices, or "" if it is unknown
    period: str  # what one row is, such as "day"
    prices: Prices
    test: int
    sample: bool = False  # True if it only stands in for a paper's series
    published: bool = False  # True if these are the very rows on which a paper's published values rest
    history: Prices | None = None  # the longer series that these rows were cut from
    notes: tuple[str, ...] = ()  # what a reader of any result on it must know

    def __repr__(self) -> str:
        first, last = self.prices.dates[[0, -1]]
        return f"{self.title}: {len(self.prices):,} {self.period}s from {first} to {last}, the last {self.test} to test"

    def ending(self, end: str | date) -> "Dataset":
        """Give a period of as many rows as this one, to train and to test, that ends on this date."""
        history = self.history or self.prices
        name = f"the sample's {history.name}" if self.sample else history.name
        known = _until(history, end, name)
        if len(known) < len(self.prices):
            raise Refusal(
                f"{name} has {len(known):,} {self.period}s up to {end}, and the period needs {len(self.prices):,}; "
                f"the earliest end is {history.dates[len(self.prices) - 1]}"
            )
        prices = known.take(slice(-len(self.prices), None))
        if prices.dates[-1] == self.prices.dates[-1]:
            return self
        title = f"{self.title.partition(', ')[0]}, {prices.dates[0]} to {prices.dates[-1]}"
        return replace(self, title=title, prices=prices, published=False)


def load(
    key: str, data: str | PathLike[str] | None = None, end: str | date | None = None, download: bool = False
) -> Dataset:
    """Give "601988", "000002" or "600519" of ma2021, or "set1" or "set2" of liu2011.

    The files are looked for in the folder `data`, then in NNFINANCE_DATA, then in the cache. With none, this
    warns and gives a stand-in from matplotlib's sample prices. With an `end`, the period is as long as the
    paper's, and ends then. `download` fetches the files into the cache, unless they are there.
    """
    checks.one_of("the dataset", key, KEYS)
    return read(key, locate(data, download), end)


def locate(data: str | PathLike[str] | None = None, download: bool = False) -> Path | None:
    """Give the checked folder of the papers' data, or warn that there is none."""
    folder = sources.locate(Path(data) if data else None, download)
    if folder is None:
        log.warning("Using sample prices. To fetch the papers' data, give --download, or in Python download=True.")
    return folder


def read(key: str, folder: Path | None, end: str | date | None = None) -> Dataset:
    """Cut a paper's period out of its file in a checked folder. With no folder, give the stand-in."""
    if key in SETS:
        dataset = _index(key, folder) if folder else _sample_index(key)
    else:
        dataset = _stock(key, folder) if folder else _sample_stock(key)
    return dataset if end is None else dataset.ending(end)


def from_file(path: str | PathLike[str], end: str | date | None = None) -> Dataset:
    """Take a user's prices as they are, but for any adjusted close. The last fifth is the test."""
    try:
        prices = read_prices(path).adjusted()
    except Refusal as error:
        if " --" not in str(error):
            raise
        remedy = "Give such options to `nnfinance read FILE ... > clean.csv` first, and then use clean.csv"
        raise Refusal(f"{str(error).rstrip('.')}. {remedy}") from None
    for note in prices.notes:
        log.info(note)

    name = printable(prices.name)
    if end is not None:
        prices = _until(prices, end, name)
    limits.require("study prices", len(prices))
    if len(prices) < 5 * FEWEST_TO_TEST:
        raise Refusal(f"{name} gives {len(prices)} prices, and at least {5 * FEWEST_TO_TEST} are needed")
    if prices.close.min() <= 0:
        day = prices.dates[prices.close <= 0][-1]
        raise Refusal(f"{name} has closes at or below zero, the last on {day}; returns and MAPE need positive ones")

    title = name if end is None else f"{name}, {prices.dates[0]} to {prices.dates[-1]}"
    spikes = prices.dates[flaws.spikes(prices.close)]
    notes = (flaws.SPIKES_KEPT.format(counted(spikes)),) if len(spikes) else ()
    return Dataset("file", title, "", _period(prices), replace(prices, name=name), round(len(prices) / 5), notes=notes)


def _until(prices: Prices, end: str | date, name: str) -> Prices:
    """Keep the prices up to a date, which must not lie past them."""
    day = as_day("--end", end)
    if np.datetime64(day) > prices.dates[-1]:
        raise Refusal(f"--end {day} lies past the data: {name} ends on {prices.dates[-1]}")
    return prices.between(None, day)


def _period(prices: Prices) -> str:
    """Name the usual gap between rows."""
    days = np.median(np.diff(prices.dates).astype(int))
    for name, fewest, most in [("day", 1, 3), ("week", 6, 8), ("month", 28, 31)]:
        if fewest <= days <= most:
            return name
    return "period"


def _index(key: str, folder: Path) -> Dataset:
    start, test = SETS[key]
    history = replace(read_prices(folder / "sh000001.day"), name="Shanghai Composite")
    prices = history.between(start, "2009-11-30")
    title = f"{history.name}, Set {key[-1]}"
    return Dataset(key, title, "points", "day", prices, test, published=True, history=history)


def _stock(key: str, folder: Path) -> Dataset:
    name, exchange, _ = STOCKS[key]
    columns = [("date", "datetime64[D]"), ("close", float)]
    days = np.loadtxt(folder / f"{key}.{exchange}.csv", columns, delimiter=",", skiprows=1, usecols=(0, 5))
    calendar = np.arange(days["date"][0], days["date"][-1] + np.timedelta64(1, "D"))
    sundays = calendar[np.is_busday(calendar, weekmask="Sun")]
    latest = np.searchsorted(days["date"], sundays, side="right") - 1  # a week without trading repeats the last
    history = Prices(name, sundays, {"close": days["close"][latest]})
    prices = history.between("2010-01-04", "2018-03-11")  # ma2021 prints 2006 for 2010
    return Dataset(key, f"{name} ({key})", "yuan", "week", prices, 85, published=True, history=history)


def _sample_file(name: str) -> Path:
    from matplotlib import get_data_path  # slow to import, and only the sample needs it

    return Path(get_data_path(), "sample_data", name)


def _sample_stock(key: str) -> Dataset:
    ticker = STOCKS[key][2]
    prices = read_prices(_sample_file("Stocks.csv"), ReadOptions(column=ticker, encoding="utf-8"))
    monthly = prices.dates == prices.dates.astype("datetime64[M]")  # the last month is there twice
    prices = Prices(ticker, prices.dates[monthly], {"close": prices.close[monthly]})
    return Dataset(ticker, f"Sample: {ticker}", "US dollars", "month", prices, len(prices) // 5, sample=True)


def _sample_index(key: str) -> Dataset:
    """Shape Google's days, which have no turnover, like liu2011's sets."""
    with np.load(_sample_file("goog.npz")) as archive:
        table = archive["price_data"]
    series = {name: table[name].astype(float) for name in SERIES if name not in ("adj_close", "turnover")}
    history = Prices("GOOG", table["date"], series)
    if key == "set1":
        prices = history.take(slice(-401, None))
        test = 100
    else:
        prices = history
        test = len(history.between("2008-01-01", None))
    return Dataset(key, f"Sample: GOOG, Set {key[-1]}", "US dollars", "day", prices, test, sample=True, history=history)
