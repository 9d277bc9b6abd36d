"""The one backtest, behind both `reproduce` and `compare`."""

from dataclasses import dataclass

import numpy as np

from nnfinance.data.prices import Prices
from nnfinance.forecast import tuning
from nnfinance.forecast.models import Model, Setting
from nnfinance.numerics import Array


@dataclass(frozen=True)
class Forecast:
    """One-step forecasts of the test prices."""

    runs: Array  # (runs, test)
    actual: Array
    last: Array  # the price before each one
    upcoming: float  # for the period after the data
    setting: Setting
    converged: bool  # False if FastICA stopped at its cap

    @property
    def mean(self) -> Array:
        return self.runs.mean(axis=0)


def backtest(model: Model, prices: Prices, test: int, refit: int | None = None, seed: int = 0) -> Forecast:
    """Forecast each of the last `test` prices, and the next one, from what was known a period earlier.

    Scaling, PCA or ICA and the model are fitted on the rows before the test, and again every `refit`
    periods on all rows known by then. The setting is chosen once, at the first fit.
    """
    samples = model.samples(prices)
    rows, setting, pieces, converged = len(samples.X), None, [], True
    step = refit or rows
    for start in range(len(samples.y) - test, rows, step):
        ahead = slice(start, start + step)
        front = model.front(samples.X[:start], seed)
        offset, unit = model.target(samples.y[:start])
        X, y = front.transform(samples.X[:start]), (np.append(samples.y, offset) - offset) / unit
        setting = tuning.choose(model, X, y[:start], seed) if setting is None else setting
        predict = model.fit(X, y[:start], seed, **setting)
        pieces.append(offset + unit * predict(front.transform(samples.X[ahead]), y[ahead]))
        converged &= front.converged
    with np.errstate(over="ignore"):
        runs = samples.to_prices(np.hstack(pieces))
    if not np.isfinite(runs).all():
        raise ValueError("its forecasts are not finite")
    last = samples.last[-test - 1 : -1]
    return Forecast(runs[:, :-1], samples.actual[-test:], last, float(runs[:, -1].mean()), setting or {}, converged)
