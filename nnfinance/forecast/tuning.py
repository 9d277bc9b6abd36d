"""Choose a model's setting within the training rows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from nnfinance.forecast.backtest import Model
from nnfinance.forecast.rows import Rows
from nnfinance.numerics import Array

FOLDS = 4
LATEST = 2_000  # rows; on a longer series the older ones are not used to choose


def validation_losses(model: Model, rows: Rows, settings: Any) -> Array:
    """Cut the rows into five stretches, and forecast each of the last four from all that went before it."""
    rows = replace(rows, protocol="levels", offset=0 * rows.y, unit=np.ones(len(rows)))  # so that y is forecast
    edges = np.linspace(0, len(rows), FOLDS + 2).astype(int)[1:]
    folds = [(rows[:start], rows[start:stop]) for start, stop in pairwise(edges)]
    return np.concatenate([(model(train, test, settings).mean - test.y) ** 2 for train, test in folds])


def within_one_standard_error(losses: Array) -> int:
    """Give the first setting whose loss exceeds the best one's by at most a standard error of the difference.

    losses: (settings, rows), most regularised first
    """
    excess = losses - losses[losses.mean(axis=1).argmin()]
    return int(np.argmax(excess.mean(axis=1) <= excess.std(axis=1) / np.sqrt(excess.shape[1])))


def choose(model: Model, rows: Rows, settings: Any, name: str, grid: Sequence[float]) -> float:
    """Pick the setting `name` from the grid, passing over any value that cannot be fitted to these rows."""
    losses = {}
    for value in grid:
        with suppress(ValueError):
            losses[value] = validation_losses(model, rows[-LATEST:], replace(settings, **{name: value}))
    return list(losses)[within_one_standard_error(np.array(list(losses.values())))] if losses else grid[0]
