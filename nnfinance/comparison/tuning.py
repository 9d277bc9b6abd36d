"""Choose a model's setting within the training rows."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from nnfinance.forecast.backtest import Model
from nnfinance.forecast.rows import Forecast, Rows, Split
from nnfinance.forecast.scores import p_against
from nnfinance.forecast.significance import LEVEL
from nnfinance.numerics import Array

FOLDS = 4
LATEST = 2_000  # rows; on a longer series the older ones are not used to choose

Grid = Sequence[float]  # the values that a setting may take, most regularised first
# A path is a model that yields a forecast for each value of a grid, and so can share work between them.
Path = Callable[[Rows, Rows, Any, Grid], Iterator[Forecast]]


def one_by_one(model: Model, name: str) -> Path:
    """Make the plain path, which fits the model afresh for each value of the setting `name`."""
    return lambda train, test, settings, grid: (model(train, test, replace(settings, **{name: v})) for v in grid)


def folds(rows: Rows) -> list[Split]:
    """Cut the latest rows into five stretches, and pair each of the last four with all that went before it."""
    rows = rows[-LATEST:]
    rows = replace(rows, protocol="levels", offset=0 * rows.y, unit=np.ones(len(rows)))  # so that y is forecast
    edges = np.linspace(0, len(rows), FOLDS + 2).astype(int)[1:]
    return [(rows[:start], rows[start:stop]) for start, stop in pairwise(edges)]


def validation_errors(path: Path, rows: Rows, settings: Any, grid: Grid) -> Array:
    """Forecast every fold with each value, up to the first value that cannot be fitted. -> (values, rows)"""
    errors = []
    for train, test in folds(rows):
        forecasts = []
        with suppress(ValueError):
            for forecast in path(train, test, settings, grid):
                forecasts.append(forecast.mean)
        if not (grid := grid[: len(forecasts)]):
            return np.empty((0, 0))
        errors.append(test.y - forecasts)
    return np.hstack([each[: len(grid)] for each in errors])


def within_one_standard_error(losses: Array) -> int:
    """Give the first setting whose loss exceeds the best one's by at most a standard error of the difference.

    losses: (settings, rows), most regularised first
    """
    excess = losses - losses[losses.mean(axis=1).argmin()]
    return int(np.argmax(excess.mean(axis=1) <= excess.std(axis=1) / np.sqrt(excess.shape[1])))


def choose(path: Path, rows: Rows, settings: Any, grid: Grid) -> tuple[float, bool]:
    """Pick a value, and tell whether it learned anything: whether it beat the mean target by more than chance."""
    errors = validation_errors(path, rows, settings, grid)
    if not errors.size:
        return grid[0], False
    best = within_one_standard_error(errors**2)
    of_the_mean = np.concatenate([test.y - train.y.mean() for train, test in folds(rows)])
    return grid[best], p_against(errors[best], of_the_mean) < LEVEL
