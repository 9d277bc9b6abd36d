"""Scaling, fitted on the training rows and applied to the test rows too."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np

from nnfinance import pca
from nnfinance.forecast.rows import Rows, Split
from nnfinance.numerics import Array

Scale = Literal["standard", "range"]  # to mean 0 and deviation 1, or into 0.1–0.9, which a sigmoid can reach


def rows_to_fit_on(train: Array, test: Array, look_ahead: bool) -> Array:
    """Give the rows that a scaling, PCA or ICA may see."""
    return np.concatenate([train, test]) if look_ahead else train


def transformed(train: Rows, test: Rows, transform: Callable[[Array], Array]) -> Split:
    """Replace the inputs X by transform(X), in both sets of rows."""
    return replace(train, X=transform(train.X)), replace(test, X=transform(test.X))


def offset_and_unit(x: Array, scale: Scale) -> tuple[Array, Array]:
    """Give what to subtract from each variable, and what to divide it by. A constant's unit is ∞.

    x: (variables, n) -> (variables, 1), (variables, 1)
    """
    mean, s = pca.moments(x)
    if scale == "standard":
        return mean, s
    unit = np.ptp(x, axis=1, keepdims=True) / 0.8
    return x.min(axis=1, keepdims=True) - 0.1 * unit, np.where(np.isinf(s), s, unit)


def scaled(
    train: Rows, test: Rows, inputs: Scale = "standard", target: Scale = "standard", look_ahead: bool = False
) -> Split:
    """Scale each input, and the target."""
    offsets, units = offset_and_unit(rows_to_fit_on(train.X, test.X, look_ahead).T, inputs)
    train, test = transformed(train, test, lambda X: pca.standardise(X.T, offsets, units).T)

    offsets_y, units_y = offset_and_unit(rows_to_fit_on(train.y, test.y, look_ahead)[None], target)
    offset, unit = offsets_y.item(), units_y.item()
    if np.isinf(unit):  # a constant target: with a tiny unit, it is forecast as itself
        unit = 1e-12 * (abs(offset) or 1.0)
    return train.with_target(offset, unit), test.with_target(offset, unit)


def by_window(rows: Rows) -> Rows:
    """Divide each sample by the mean of its own inputs, so that a record price looks like any other."""
    level = rows.X.mean(axis=1)
    return replace(rows, X=rows.X / level[:, None]).with_target(0.0, level)
