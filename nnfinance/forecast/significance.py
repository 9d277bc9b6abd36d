"""Is one forecast really better than another?"""

import math
from collections.abc import Sequence

import numpy as np

from nnfinance.numerics import Array

LEVEL = 0.05


def student_cdf(t: float, df: int) -> float:
    """Give P(T ≤ t) for Student's t. With whole degrees of freedom it is a finite series in θ = arctan(t/√df)."""
    theta = math.atan(t / math.sqrt(df))
    sin, cos = math.sin(theta), math.cos(theta)
    j = np.arange(1, df // 2)
    if df == 1:
        above_half = theta / math.pi
    elif df % 2 == 1:
        series = 1 + np.cumprod(2 * j / (2 * j + 1) * cos**2).sum()
        above_half = (theta + sin * cos * series) / math.pi
    else:
        series = 1 + np.cumprod((2 * j - 1) / (2 * j) * cos**2).sum()
        above_half = sin * series / 2
    return float(np.clip(0.5 + above_half, 0.0, 1.0))


def clark_west(errors: Array, baseline: Array) -> float:
    """Give the one-sided p-value that a model with errors e improves on a baseline that it contains, with errors e_b.

        d = e_b² − e² + (e_b − e)²,   t = mean(d) / √(var(d)/n)

    The last term gives back what the model loses merely by estimating its parameters (Clark and West 2007).
    If d does not vary beyond rounding there is nothing to test, and the result is 1: no evidence.
    """
    d = baseline**2 - errors**2 + (baseline - errors) ** 2
    n = len(d)
    if d.std() <= 1e-10 * np.mean(errors**2 + baseline**2):
        return 1.0
    return student_cdf(-float(d.mean() / d.std(ddof=1)) * math.sqrt(n), n - 1)


def against_chance(value: float, by_chance: Sequence[float]) -> float:
    """Give the p-value of a statistic among the values that chance gave it: the share of them that are as large.

    The statistic counts among them, so that the share is never 0.
    """
    as_large = sum(other >= value for other in by_chance)
    return (1 + as_large) / (1 + len(by_chance))


def holm(p: Array) -> Array:
    """Adjust p-values for their number, so that the chance of even one false winner stays under the level."""
    order = np.argsort(p)
    multiplied = p[order] * np.arange(len(p), 0, -1)  # the smallest of m by m, the next by m − 1, and so on
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(multiplied), 1.0)
    return adjusted
