"""An interval for the next price, from a model's own out-of-sample errors."""

import math
from itertools import accumulate

import numpy as np

from nnfinance import metrics
from nnfinance.forecast.rows import Forecast
from nnfinance.forecast.scores import log_errors
from nnfinance.numerics import Array

COVERAGE = 0.9
MEMORY = 0.94  # the weight that recent volatility keeps from one period to the next
ASTRAY = 1.2  # times the last price's error; beyond it, over 30% of a model's squared error is its own bias


def recent_volatility(close: Array, test: int) -> Array:
    """Give the volatility known before each test period and before the next one. -> (test + 1,)

    A tenth of the training variance is mixed in, so that a quiet spell cannot bring it to zero.
    """
    squares = metrics.log_return(close) ** 2
    usual = squares[:-test].mean()
    recent = list(accumulate(squares.tolist(), lambda v, s: MEMORY * v + (1 - MEMORY) * s, initial=usual))
    return np.sqrt(0.9 * np.array(recent[-test - 1 :]) + 0.1 * usual + 1e-12)


def conformal_quantile(values: Array, coverage: float) -> float:
    """Give the ⌈(n + 1) × coverage⌉-th smallest value. One more like them is at most that with that chance."""
    rank = math.ceil(round((len(values) + 1) * coverage, 9))
    return float(np.sort(values)[rank - 1]) if rank <= len(values) else math.inf


def interval(forecast: Forecast, upcoming: float, volatility: Array) -> tuple[float, float]:
    """Bracket the next price: past log errors, in units of the volatility of their day, at today's volatility."""
    width = conformal_quantile(np.abs(log_errors(forecast)) / volatility[:-1], COVERAGE) * volatility[-1]
    factor = math.exp(min(width, 50.0))
    return upcoming / factor, upcoming * factor


def astray(forecast: Forecast, upcoming: float, volatility: Array) -> bool:
    """Tell whether a model of levels has lost the price, as one does outside its training range.

    Its errors are then bias, which volatility does not scale, so they give no interval. Either they have been
    well over the last price's, or the model's next step would be, if it is wrong.
    """
    errors, moves = log_errors(forecast) / volatility[:-1], np.log(forecast.actual / forecast.last) / volatility[:-1]
    step = math.log(upcoming / forecast.actual[-1]) / volatility[-1]
    own, usual = np.mean(errors**2), np.mean(moves**2)
    return bool(own > ASTRAY**2 * usual or (own >= usual and usual + step**2 > ASTRAY**2 * usual))
