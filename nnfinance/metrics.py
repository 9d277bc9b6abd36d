"""The criteria of ma2021's Table 2 and of liu2011, §4.2 and §4.3. Series have shape (n,), or are one column."""

import numpy as np
from numpy.typing import ArrayLike

from nnfinance import pca
from nnfinance.errors import Refusal
from nnfinance.numerics import Array, checks, scale


def _pair(actual: ArrayLike, predicted: ArrayLike) -> tuple[Array, Array]:
    """Check two series of one length."""
    y = checks.vector("actual", actual)
    return y, checks.vector("predicted", predicted, len(y))


def mse(actual: ArrayLike, predicted: ArrayLike) -> float:
    """Mean squared error, ma2021: mean (y − ŷ)²."""
    y, y_hat = _pair(actual, predicted)
    return float(np.mean((y - y_hat) ** 2))


def mape(actual: ArrayLike, predicted: ArrayLike) -> float:
    """Mean absolute percentage error, ma2021: 100 mean |y − ŷ| / |y|."""
    return 100 * float(np.mean(np.abs(relative_error(actual, predicted))))


def mae(actual: ArrayLike, predicted: ArrayLike) -> float:
    """Mean absolute error, liu2011, §4.2: mean |y − ŷ|."""
    y, y_hat = _pair(actual, predicted)
    return float(np.mean(np.abs(y - y_hat)))


def rmse(actual: ArrayLike, predicted: ArrayLike) -> float:
    """Root mean squared error, liu2011, §4.2: √MSE."""
    return float(np.sqrt(mse(actual, predicted)))


def correlation(actual: ArrayLike, predicted: ArrayLike) -> float:
    """Pearson's r, liu2011, §4.2: the mean product of the two standardised series."""
    both = np.stack(_pair(actual, predicted))
    scale.require_visible("actual or predicted", both.T)
    mean, s = pca.moments(both)
    for name, deviation in zip(("actual", "predicted"), s.ravel()):
        if np.isinf(deviation):  # how `pca.moments` marks a constant
            raise Refusal(f"r is undefined, because {name} is constant")
    r = pca.covariance(pca.standardise(both, mean, s))[0, 1]
    return float(r.clip(-1, 1))  # rounding can carry it just past 1


def log_return(prices: ArrayLike) -> Array:
    """Logarithmic return, liu2011, §4.3: ln Sₜ − ln Sₜ₋₁. (n,) -> (n − 1,)"""
    S = checks.vector("prices", prices)
    if S.min() <= 0:
        raise Refusal("the log return is undefined, because prices has a value at or below zero")
    return np.diff(np.log(S))


def relative_error(actual: ArrayLike, predicted: ArrayLike) -> Array:
    """Relative error, liu2011, §4.3: (Sₜ − Ŝₜ) / Sₜ. (n,), (n,) -> (n,)"""
    S, S_hat = _pair(actual, predicted)
    if np.abs(S).min() < scale.SMALLEST:
        raise Refusal("relative errors and MAPE are undefined, because actual has a zero")
    return (S - S_hat) / S


def lag_difference(actual: ArrayLike, predicted: ArrayLike) -> Array:
    """The series of ma2021's Figure 3: eₜ = yₜ − ŷₜ₊₁. (n,), (n,) -> (n − 1,)

    It leaves out yₜ₊₁, the value being forecast, so it is not a forecast error.
    """
    y, y_hat = _pair(actual, predicted)
    return y[:-1] - y_hat[1:]
