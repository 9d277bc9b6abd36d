"""An interval for the next price, from a model's own out-of-sample errors."""

import math

import numpy as np

from nnfinance import metrics
from nnfinance.forecast.rows import Forecast
from nnfinance.forecast.scores import log_errors
from nnfinance.numerics import Array

COVERAGE = 0.9
MEMORY = 0.94  # the weight that recent volatility keeps from one period to the next
ASTRAY = 1.2  # times the last price's error; beyond it, over 30% of a model's squared error is its own bias
LEAST_VARIANCE = 1e-12  # so that errors can be divided by the volatility of a price that never moves
WIDEST = 50.0  # in log price, so that an interval's ends stay finite


def recent_volatility(close: Array, test: int) -> Array:
    """Give the volatility known before each test period and before the next one. -> (test + 1,)

    A tenth of the training variance is mixed in, so that a quiet spell cannot bring it to zero.
    """
    squares = metrics.log_return(close) ** 2
    usual = float(squares[:-test].mean())
    recent = [usual]
    for square in squares.tolist():
        recent.append(MEMORY * recent[-1] + (1 - MEMORY) * square)
    return np.sqrt(0.9 * np.array(recent[-test - 1 :]) + 0.1 * usual + LEAST_VARIANCE)


def conformal_quantile(values: Array, coverage: float) -> float:
    """Give the ⌈(n + 1) × coverage⌉-th smallest of n values.

    A further value of the same kind stays at or under it with a chance of at least `coverage`.
    """
    rank = math.ceil(round((len(values) + 1) * coverage, 9))  # a rounding error must not add a rank
    return float(np.sort(values)[rank - 1]) if rank <= len(values) else math.inf


def interval(forecast: Forecast, upcoming: float, volatility: Array) -> tuple[float, float]:
    """Measure each past log error in the volatility of its day, and scale the usual one to today's volatility."""
    errors = np.abs(log_errors(forecast)) / volatility[:-1]
    width = conformal_quantile(errors, COVERAGE) * volatility[-1]
    factor = math.exp(min(width, WIDEST))
    return upcoming / factor, upcoming * factor


def astray(forecast: Forecast, upcoming: float, volatility: Array) -> bool:
    """Tell whether a model of levels has lost the price, as one does outside its training range.

    Its errors are then bias, which volatility does not scale, so they give no interval.
    """
    errors = log_errors(forecast) / volatility[:-1]
    moves = np.log(forecast.actual / forecast.last) / volatility[:-1]  # the last price's errors
    mse = np.mean(errors**2)
    last_price_mse = np.mean(moves**2)
    too_much = ASTRAY**2 * last_price_mse
    if mse > too_much:
        return True
    # It may be just leaving the price. If it has shown no skill, the step that it now calls for is bias too.
    step = math.log(upcoming / forecast.actual[-1]) / volatility[-1]
    return bool(mse >= last_price_mse and last_price_mse + step**2 > too_much)
