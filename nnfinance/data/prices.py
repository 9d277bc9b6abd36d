"""One instrument's prices, oldest first."""

from dataclasses import dataclass, replace
from datetime import date, datetime

import numpy as np
from numpy.typing import NDArray

from nnfinance.errors import Refusal
from nnfinance.numerics import Array, Indices

Dates = NDArray[np.datetime64]

SERIES = ("open", "high", "low", "close", "adj_close", "volume", "turnover")
BAR = ("open", "high", "low")  # the prices that go with a close
AMOUNTS = ("volume", "turnover")
FRIDAY, SUNDAY = 4, 6  # Monday is 0


def as_day(option: str, value: str | date) -> str:
    """Check the date that a user gave for an option, and write it as `Prices.between` takes it, with no time of day."""
    try:
        return str(datetime.fromisoformat(str(value)).date())
    except ValueError:
        raise Refusal(f"{option} must be a date such as 2019-03-04, not {value!r}") from None


@dataclass(frozen=True)
class Prices:
    """Rising `dates`, and those of `SERIES` that exist, in that order.

    The close is always there and always finite; a gap in another series is NaN. Prices that came
    without dates have their row numbers instead. `notes` says what was dropped or assumed on the way in.
    """

    name: str
    dates: Dates
    series: dict[str, Array]
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.dates)

    @property
    def close(self) -> Array:
        return self.series["close"]

    def between(self, start: str | None, end: str | None) -> "Prices":
        """Keep the rows from `start` to `end`, both included; None leaves that side open."""
        first = np.searchsorted(self.dates, np.datetime64(start)) if start else 0
        last = np.searchsorted(self.dates, np.datetime64(end), side="right") if end else len(self)
        return self.take(slice(first, last))

    def take(self, rows: slice | Indices) -> "Prices":
        """Keep these rows of the dates and of every series."""
        series = {name: values[rows] for name, values in self.series.items()}
        return replace(self, dates=self.dates[rows], series=series)

    def adjusted(self) -> "Prices":
        """Make the adjusted close the close, where there is one, and move open, high and low by the same factor."""
        if "adj_close" not in self.series:
            return self
        known = self.take(np.flatnonzero(np.isfinite(self.series["adj_close"])))
        series = dict(known.series)
        series["close"] = series.pop("adj_close")
        factor = series["close"] / np.where(known.close > 0, known.close, np.nan)
        for name in series.keys() & BAR:
            series[name] = series[name] * factor
        notes = ["Using the adjusted close, with any open, high and low adjusted alike."]
        if len(known) < len(self):
            notes.append(f"Rows with no adjusted close dropped: {len(self) - len(known):,}.")
        return Prices(self.name, known.dates, series, (*self.notes, *notes))

    def weekly(self) -> "Prices":
        """Gather the days into weeks that end at the market's weekend, each dated by its last trading day."""
        weekend = [False] * 7
        weekend[_weekend_day(self.dates)] = True
        week_ends = np.busday_offset(self.dates, 0, roll="forward", weekmask=weekend)
        first_days = np.unique(week_ends, return_index=True)[1]
        last_days = np.append(first_days[1:], len(self)) - 1

        series = {}
        for name, values in self.series.items():
            if name in AMOUNTS:
                series[name] = np.add.reduceat(np.nan_to_num(values), first_days)
            elif name in ("high", "low"):
                extreme = np.fmax if name == "high" else np.fmin
                series[name] = extreme.reduceat(np.where(values > 0, values, np.nan), first_days)  # 0 marks a gap
            elif name == "open":
                series[name] = values[first_days]
            else:
                series[name] = values[last_days]
        return replace(self, dates=self.dates[last_days], series=series)


def weekday_counts(dates: Dates) -> Indices:
    """Count the Mondays, the Tuesdays and so on."""
    days_since_a_monday = (dates - np.datetime64("1970-01-05")).astype("timedelta64[D]").astype(np.int64)
    return np.bincount(days_since_a_monday % 7, minlength=7)


def _weekend_day(dates: Dates) -> int:
    """Give the quietest day of the week, the last of several, or Sunday if the market trades on all seven."""
    counts = weekday_counts(dates)
    if counts.min() > counts.max() / 10:
        return SUNDAY
    return int(np.flatnonzero(counts == counts.min())[-1])
