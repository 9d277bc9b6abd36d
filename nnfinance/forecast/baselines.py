"""The simple models that the papers' are measured against."""

import numpy as np

from nnfinance import metrics
from nnfinance.forecast.rows import Forecast, Rows
from nnfinance.forecast.scaling import scaled
from nnfinance.numerics import Array

BASELINES = ("naive", "drift")


def last_price(train: Rows, test: Rows, settings: object = None) -> Forecast:
    """Next price = last price."""
    return Forecast(test.last[None], test.dates, test.actual, test.last)


def drift(train: Rows, test: Rows, settings: object = None) -> Forecast:
    """The last price, grown by the mean training return."""
    growth = np.exp(np.log(train.actual / train.last).mean())
    return Forecast(test.last[None] * growth, test.dates, test.actual, test.last)


def straight_drift(train: Rows, test: Rows, settings: object = None) -> Forecast:
    """The last price, plus the mean training step."""
    step = (train.actual - train.last).mean()
    return Forecast(test.last[None] + step, test.dates, test.actual, test.last)


def linear(train: Rows, test: Rows, settings: object = None) -> Forecast:
    """A linear regression on the models' own inputs."""
    train, test = scaled(train, test)
    return test.forecast(_least_squares(train, test.X))


def rmse_over_linear(train: Rows, fitted: Array) -> float:
    """Give a network's training RMSE as a multiple of a linear regression's. fitted: (runs, rows)"""
    linear_rmse = metrics.rmse(train.y, _least_squares(train, train.X))
    return metrics.rmse(train.y, fitted.mean(axis=0)) / (linear_rmse or 1.0)


def _least_squares(train: Rows, X: Array) -> Array:
    centre = train.X.mean(axis=0)
    slopes = np.linalg.lstsq(train.X - centre, train.y - train.y.mean(), rcond=1e-10)[0]
    return (X - centre) @ slopes + train.y.mean()
