"""Choose a model's setting within the training rows."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from nnfinance.errors import Refusal
from nnfinance.forecast.backtest import Model
from nnfinance.forecast.rows import Forecast, Rows, Split
from nnfinance.forecast.scores import p_against
from nnfinance.forecast.significance import LEVEL
from nnfinance.numerics import Array

FOLDS = 4
LATEST = 2_000  # rows; on a longer series the older ones are not used to choose

Grid = Sequence[float]  # the values that a setting may take, most regularised first
# A sweep is like a model, but yields a forecast for each value of a grid, and so can share work between them.
Sweep = Callable[[Rows, Rows, Any, Grid], Iterator[Forecast]]


def one_by_one(model: Model, name: str) -> Sweep:
    """Make the plain sweep, which fits the model afresh for each value of the setting `name`."""

    def sweep(train: Rows, test: Rows, settings: Any, grid: Grid) -> Iterator[Forecast]:
        for value in grid:
            yield model(train, test, replace(settings, **{name: value}))

    return sweep


def folds(rows: Rows) -> list[Split]:
    """Cut the latest rows into five stretches, and pair each of the last four with all that went before it."""
    rows = rows[-LATEST:]
    # Forget the way back to prices, so that a model's forecast is of y itself.
    rows = replace(rows, protocol="levels", offset=np.zeros(len(rows)), unit=np.ones(len(rows)))
    edges = np.linspace(0, len(rows), FOLDS + 2).astype(int)[1:]
    return [(rows[:start], rows[start:stop]) for start, stop in pairwise(edges)]


def validation_errors(sweep: Sweep, rows: Rows, settings: Any, grid: Grid) -> Array:
    """Forecast every fold with each value. The grid ends at the first value that is refused. -> (values, rows)"""
    errors_by_fold = []
    for train, test in folds(rows):
        errors = []
        with suppress(Refusal):
            for forecast in sweep(train, test, settings, grid):
                errors.append(test.y - forecast.mean)
        if not errors:
            return np.empty((0, 0))
        grid = grid[: len(errors)]
        errors_by_fold.append(errors)
    return np.hstack([errors[: len(grid)] for errors in errors_by_fold])


def within_one_standard_error(losses: Array) -> int:
    """Give the first setting whose loss exceeds the best one's by at most a standard error of the difference.

    losses: (settings, rows), most regularised first
    """
    best = losses.mean(axis=1).argmin()
    excess = losses - losses[best]
    standard_error = excess.std(axis=1) / np.sqrt(excess.shape[1])
    return int(np.argmax(excess.mean(axis=1) <= standard_error))


def choose(sweep: Sweep, rows: Rows, settings: Any, grid: Grid) -> tuple[float, bool]:
    """Pick a value, and tell whether it learned anything: whether it beat the mean target by more than chance."""
    errors = validation_errors(sweep, rows, settings, grid)
    if errors.size == 0:
        return grid[0], False
    chosen = within_one_standard_error(errors**2)
    errors_of_the_mean = np.concatenate([test.y - train.y.mean() for train, test in folds(rows)])
    return grid[chosen], p_against(errors[chosen], errors_of_the_mean) < LEVEL
