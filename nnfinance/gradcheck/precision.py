"""Tell whether numbers were computed in float32 or float16, whose rounding would pass for a wrong gradient."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from nnfinance.numerics import Array

FULL = "float64"
COARSE = ("float16", "float32")


def of_values(values: ArrayLike) -> str:
    """Name the precision in which the values are stored."""
    stored = np.asarray(values).dtype.name
    return stored if stored in COARSE else FULL


@np.errstate(all="ignore")  # a point nearby may lie outside the domain of f, or the range of a short type
def of_function(f: Callable[[Array], float], x: Array, h: float) -> str:
    """Name the precision in which f computes near x, whatever type it returns. x: (coordinates,)"""
    returned = of_values(f(x.copy()))
    if returned != FULL:
        return returned
    reach = np.where(x == 0, h, np.minimum(h, np.abs(x) / 10))  # so that a tiny parameter does not saturate f
    # Unlike x, these points use all of float64's digits.
    points = x + np.random.default_rng(0).uniform(-reach, reach, (4, len(x)))
    values = np.array([f(point.copy()) for point in points], dtype=float)
    if not np.ptp(values) > 1e-9 * np.abs(values).max():  # so flat an f would ignore the last digits in any precision
        return FULL
    for coarse in COARSE:
        rounds_its_result = np.array_equal(values.astype(coarse), values)
        rounds_its_argument = np.array_equal([f(point) for point in points.astype(coarse).astype(float)], values)
        if rounds_its_result or rounds_its_argument:
            return coarse
    if sum(_rounds_on_the_way(f, x, point) for point in points) >= 3:  # one may happen to cross a rounding
        return "float32"
    return FULL


def _rounds_on_the_way(f: Callable[[Array], float], x: Array, point: Array) -> bool:
    """Tell whether f ignores a nudge to a point near x that float64 would feel, to judge by the slope from x."""
    share = 1e-8  # of the way from x
    nudged = point + share * (point - x)
    value = f(point.copy())
    felt = share * abs(value - f(x.copy())) > 10 * np.spacing(abs(value))
    return bool(felt and (nudged != point).all() and f(nudged) == value)


def epsilon(precision: str) -> float:
    """Give the gap between 1 and the next number."""
    return float(np.finfo(precision).eps)
