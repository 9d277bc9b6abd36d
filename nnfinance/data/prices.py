"""One instrument's prices, oldest first."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from nnfinance.numerics import Array, Indices

Dates = NDArray[np.datetime64]

SERIES = ("open", "high", "low", "close", "adj_close", "volume", "turnover")
AMOUNTS = ("volume", "turnover")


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
        return replace(self, dates=self.dates[rows], series={key: v[rows] for key, v in self.series.items()})

    def adjusted(self) -> "Prices":
        """Make the adjusted close the close, where there is one, and move open, high and low by the same factor."""
        if "adj_close" not in self.series:
            return self
        known = np.isfinite(self.series["adj_close"])
        series = {key: values[known] for key, values in self.series.items()}
        close = series.pop("adj_close")
        factor = close / np.where(series["close"] > 0, series["close"], np.nan)
        series |= {key: series[key] * factor for key in ("open", "high", "low") if key in series} | {"close": close}
        notes = ["Using the adjusted close, with any open, high and low adjusted alike."]
        if not known.all():
            notes.append(f"Rows with no adjusted close dropped: {np.count_nonzero(~known):,}.")
        return Prices(self.name, self.dates[known], series, (*self.notes, *notes))

    def weekly(self) -> "Prices":
        """Gather the days into weeks that end on Sunday, each dated by its last trading day."""
        week = np.busday_offset(self.dates, 0, roll="forward", weekmask="Sun")
        first = np.unique(week, return_index=True)[1]
        last = np.append(first[1:], len(self)) - 1

        def bar(key: str, values: Array) -> Array:
            if key in AMOUNTS:
                return np.add.reduceat(np.nan_to_num(values), first)
            if key in ("high", "low"):
                return (np.fmax if key == "high" else np.fmin).reduceat(np.where(values > 0, values, np.nan), first)
            return values[first if key == "open" else last]

        return replace(self, dates=self.dates[last], series={key: bar(key, v) for key, v in self.series.items()})
