"""Choose a model's setting within the training rows."""

from contextlib import suppress
from itertools import pairwise

import numpy as np

from nnfinance.forecast.models import Model, Setting
from nnfinance.numerics import Array

FOLDS = 4
LATEST = 2_000  # rows; on a longer series the older ones are not used to choose


def validation_losses(model: Model, setting: Setting, X: Array, y: Array, seed: int) -> Array:
    """Cut the rows into five stretches, and forecast each of the last four from all that went before it."""
    edges = np.linspace(0, len(y), FOLDS + 2).astype(int)[1:]
    losses = []
    for start, stop in pairwise(edges):
        offset, shift = X[:start].mean(axis=0), y[:start].mean()
        predict = model.fit(X[:start] - offset, y[:start] - shift, seed, **setting)
        actual = y[start:stop] - shift
        losses.append((predict(X[start:stop] - offset, actual).mean(axis=0) - actual) ** 2)
    return np.concatenate(losses)


def within_one_standard_error(losses: Array) -> int:
    """Give the first setting whose loss exceeds the best one's by at most a standard error of the difference.

    losses: (settings, rows), most regularised first
    """
    excess = losses - losses[losses.mean(axis=1).argmin()]
    return int(np.argmax(excess.mean(axis=1) <= excess.std(axis=1) / np.sqrt(excess.shape[1])))


def choose(model: Model, X: Array, y: Array, seed: int) -> Setting:
    """Pick from `model.settings`, passing over any that cannot be fitted to these rows."""
    tried, losses = [], []
    for setting in model.settings if model.settings[1:] else ():
        with suppress(ValueError):
            losses.append(validation_losses(model, setting, X[-LATEST:], y[-LATEST:], seed))
            tried.append(setting)
    return tried[within_one_standard_error(np.array(losses))] if tried else model.settings[0]
