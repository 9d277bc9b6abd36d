"""Is one forecast really better than another?"""

import math

import numpy as np

from nnfinance.numerics import Array

LEVEL = 0.05


def student_cdf(t: float, df: int) -> float:
    """Give P(T ≤ t) for Student's t. With whole degrees of freedom it is a finite series in θ = arctan(t/√df)."""
    theta, odd = math.atan(t / math.sqrt(df)), df % 2
    j = np.arange(1, df // 2)
    series = (df > 1) + np.cumprod((2 * j - 1 + odd) / (2 * j + odd) * math.cos(theta) ** 2).sum()
    inner = math.sin(theta) * float(series)
    return min(max(0.5 + ((theta + math.cos(theta) * inner) / math.pi if odd else inner / 2), 0.0), 1.0)


def diebold_mariano(errors: Array, rival_errors: Array) -> tuple[float, float]:
    """Test whether `errors` are the smaller, by squared loss. Return the statistic and the one-sided p-value.

        d = e² − e²_rival,   DM = √((n − 1)/n) · mean(d) / √(var(d)/n)

    The first factor, and Student's t with n − 1 degrees of freedom, are the small-sample correction of
    Harvey, Leybourne and Newbold for one-step forecasts. If d does not vary beyond rounding there is
    nothing to test, and the result is (0, 1): no evidence.
    """
    d, n = errors**2 - rival_errors**2, len(errors)
    if d.std() <= 1e-10 * np.mean(errors**2 + rival_errors**2):
        return 0.0, 1.0
    statistic = math.sqrt((n - 1) / n) * float(d.mean() / np.sqrt(d.var() / n))
    return statistic, student_cdf(statistic, n - 1)


def holm(p: Array) -> Array:
    """Adjust p-values for their number, so that the chance of even one false winner stays under the level."""
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1.0)
    return adjusted
