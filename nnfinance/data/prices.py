"""One instrument's prices, oldest first."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from nnfinance.arrays import Array

Dates = NDArray[np.datetime64]

SERIES = ("open", "high", "low", "close", "adj_close", "volume", "turnover")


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
        rows = slice(first, last)
        return replace(self, dates=self.dates[rows], series={key: v[rows] for key, v in self.series.items()})
