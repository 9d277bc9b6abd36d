"""Turn prices into samples, under either protocol.

On `levels`, as in the papers, prices predict the next price. On `changes`, log changes predict the next log return.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nnfinance import metrics
from nnfinance.data.prices import AMOUNTS, Prices
from nnfinance.forecast.rows import LevelsOrChanges, Rows
from nnfinance.numerics import Array

DAILY = ("open", "close", "high", "low", "volume", "turnover")  # liu2011's order


def lagged(prices: Prices, protocol: LevelsOrChanges, lags: int = 3) -> Rows:
    """ma2021's inputs: the last few closes, or their log returns."""
    series = prices.close if protocol == "levels" else metrics.log_return(prices.close)
    return _rows(protocol, sliding_window_view(series, lags), prices)


def daily(prices: Prices, protocol: LevelsOrChanges) -> Rows:
    """liu2011's inputs: the period's open, close, high, low, volume and turnover, those that exist.

    On changes, a price is taken over the previous close, and volume and turnover over their previous values.
    """
    columns = []
    for key, values in daily_series(prices).items():
        if protocol == "changes":
            before = values if key in AMOUNTS else prices.close
            ratios = np.divide(values[1:], before[:-1], out=np.ones(len(values) - 1), where=before[:-1] > 0)
            values = np.log(ratios)
        columns.append(values)
    return _rows(protocol, np.column_stack(columns), prices)


def daily_series(prices: Prices) -> dict[str, Array]:
    """Fill gaps and zeros from what was known that day: a price from the close, an amount from the last one."""
    filled = {}
    for key in DAILY:
        if key not in prices.series:
            continue
        values = prices.series[key]
        known = values > 0
        if key in AMOUNTS:
            last_known = np.maximum.accumulate(np.where(known, np.arange(len(values)), 0))
            filled[key] = np.where(known, values, 0.0)[last_known]
        else:
            filled[key] = np.where(known, values, prices.close)
    return filled


def _rows(protocol: LevelsOrChanges, X: Array, prices: Prices) -> Rows:
    """Give each row of X but the last, which has none yet, the close that followed it."""
    close = prices.close[-len(X) :]
    n = len(X) - 1
    y = close[1:] if protocol == "levels" else metrics.log_return(close)
    return Rows(
        X=X[:-1],
        y=y,
        dates=prices.dates[-n:],
        actual=close[1:],
        last=close[:-1],
        offset=np.zeros(n),
        unit=np.ones(n),
        protocol=protocol,
    )
