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


def clark_west(errors: Array, baseline: Array) -> float:
    """Give the one-sided p-value that a model with errors e improves on a baseline that it contains, with errors e_b.

        d = e_b² − e² + (e_b − e)²,   t = mean(d) / √(var(d)/n)

    The last term gives back what the model loses merely by estimating its parameters (Clark and West 2007).
    If d does not vary beyond rounding there is nothing to test, and the result is 1: no evidence.
    """
    d, n = baseline**2 - errors**2 + (baseline - errors) ** 2, len(errors)
    if d.std() <= 1e-10 * np.mean(errors**2 + baseline**2):
        return 1.0
    return student_cdf(-float(d.mean() / d.std(ddof=1)) * math.sqrt(n), n - 1)


def positive_correlation(r: float, n: int) -> float:
    """Give the one-sided p-value of Pearson's r over n pairs, from t = r √((n − 2) / (1 − r²))."""
    return student_cdf(-r * math.sqrt((n - 2) / max(1 - r * r, 1e-300)), n - 2)


def newey_west(e: Array) -> float:
    """Give the two-sided p-value that an autocorrelated series has mean zero.

        var(mean) = (1/n) Σ_{|k|≤L} (1 − |k|/(L + 1)) cov(eₜ, eₜ₋ₖ)

    The number of lags L grows with the series' lag-1 autocorrelation, by the rule of Andrews (1991).
    """
    n, centred = len(e), e - e.mean()
    covariances = np.correlate(centred, centred, "full")[n - 1 :] / n
    rho = covariances[1] / covariances[0]
    lags = min(int(1.1447 * (n * (2 * rho / (1 - rho**2)) ** 2) ** (1 / 3)), n - 1)
    variance = 2 * covariances[: lags + 1] @ np.linspace(1, 0, lags + 1, endpoint=False) - covariances[0]
    return 2 * student_cdf(-abs(float(e.mean())) / math.sqrt(variance / n), n - 1)


def holm(p: Array) -> Array:
    """Adjust p-values for their number, so that the chance of even one false winner stays under the level."""
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1.0)
    return adjusted
