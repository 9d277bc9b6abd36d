"""Turn prices into samples, under either protocol.

On `levels`, as in the papers, prices predict the next price. On `changes`, log changes predict the next log return.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nnfinance import metrics
from nnfinance.data.prices import Prices
from nnfinance.numerics import Array

Protocol = Literal["levels", "changes"]

DAILY = ("open", "close", "high", "low", "volume", "turnover")  # liu2011's order
AMOUNTS = ("volume", "turnover")


@dataclass(frozen=True)
class Samples:
    """One row for each forecast. X and `last` have one row more than y: the period still to come."""

    protocol: Protocol
    X: Array
    y: Array
    last: Array  # the price when the forecast is made
    actual: Array  # the price that followed

    def to_prices(self, predicted: Array) -> Array:
        """Turn predictions of y for the last rows of X into prices."""
        return predicted if self.protocol == "levels" else self.last[-predicted.shape[-1] :] * np.exp(predicted)


def lagged(prices: Prices, protocol: Protocol, lags: int = 3) -> Samples:
    """ma2021's inputs: the last few closes, or their log returns."""
    series = prices.close if protocol == "levels" else metrics.log_return(prices.close)
    return _samples(protocol, sliding_window_view(series, lags), prices.close)


def daily(prices: Prices, protocol: Protocol) -> Samples:
    """liu2011's inputs: the period's open, close, high, low, volume and turnover, those that exist.

    On changes, a price is taken over the previous close, and volume and turnover over their previous values.
    """
    columns = []
    for key, values in daily_series(prices).items():
        if protocol == "changes":
            before = values if key in AMOUNTS else prices.close
            values = np.log(np.divide(values[1:], before[:-1], out=np.ones(len(values) - 1), where=before[:-1] > 0))
        columns.append(values)
    return _samples(protocol, np.column_stack(columns), prices.close)


def daily_series(prices: Prices) -> dict[str, Array]:
    """Fill gaps and zeros from what was known that day: a price from the close, an amount from the last one."""
    filled = {}
    for key in (key for key in DAILY if key in prices.series):
        known = prices.series[key] > 0
        values = np.where(known, prices.series[key], 0.0 if key in AMOUNTS else prices.close)
        filled[key] = values[np.maximum.accumulate(np.arange(len(values)) * known)] if key in AMOUNTS else values
    return filled


def _samples(protocol: Protocol, X: Array, close: Array) -> Samples:
    last = close[-len(X) :]
    return Samples(protocol, X, last[1:] if protocol == "levels" else metrics.log_return(last), last, last[1:])
