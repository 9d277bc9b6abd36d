"""How strong a signal must be for `compare` to find it."""

import math
from statistics import NormalDist

import numpy as np

from nnfinance.forecast.significance import LEVEL
from nnfinance.numerics import Array

POWER = 0.8  # the chance of finding it


def clustering(returns: Array) -> float:
    """Give mean(r²ₜ r²ₜ₋₁) / mean(r²)², which is 1 if the volatility is steady, and more if large moves come together.

    It multiplies the variance of anything estimated from the products rₜ rₜ₋₁, as both a fit and the test are.
    """
    squares = (returns - returns.mean()) ** 2
    if not squares.any():
        return 1.0
    return max(float(np.mean(squares[1:] * squares[:-1]) / squares.mean() ** 2), 1.0)


def detectable(returns: Array, test: int, lags: int, models: int) -> float:
    """Give the correlation ρ of forecast and actual returns that is found about four times in five.

        ρ² / (1 + ρ²) = clustering × (t² / test rows + lags / training rows)

    t is what Clark and West's statistic must average, to clear the level of one model among so many. The second term
    is what a linear model loses by having to estimate a weight for each lag.
    """
    normal = NormalDist()
    t = normal.inv_cdf(1 - LEVEL / max(models, 1)) + normal.inv_cdf(POWER)
    inflation = max(clustering(returns), clustering(returns[-test:]))
    share = inflation * (t**2 / test + lags / (len(returns) - test))
    return math.sqrt(share / (1 - share)) if share < 0.5 else 1.0  # a correlation is at most 1
