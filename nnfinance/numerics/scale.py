"""Keep squares and exponentials within the range of floats."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nnfinance.errors import Refusal
from nnfinance.numerics import Array, checks

SMALLEST = 1e-100  # the mirror of `checks.LARGEST`: so that no square underflows


def require_visible(name: str, values: Array) -> None:
    """Refuse a column so near zero that its variance would underflow, and it would pass for a constant."""
    doubtful = np.abs(values[0]) < SMALLEST  # the first row nearly always settles it
    if np.count_nonzero(doubtful) and any(0 < np.abs(column).max() < SMALLEST for column in values.T[doubtful]):
        raise Refusal(f"{name} has a column whose values are all smaller than {SMALLEST:g}; scale it up")


def samples(X: ArrayLike, y: ArrayLike, **settings: Any) -> tuple[Array, Array]:
    """Check as `checks.samples` does, for a method that squares the differences between rows."""
    X, y = checks.samples(X, y, **settings)
    require_visible("X", X)
    require_visible("y", y[:, None])
    return X, y


def spread(values: Array) -> float:
    """Give the rows' root mean square distance from their mean, or 1 if they are all alike."""
    return float(np.sqrt((values - values[0]).var(axis=0).sum())) or 1.0


def from_nearest(d2: Array, beta: Array | float) -> tuple[Array, float]:
    """Give distances and a β under which each sample's ρ = exp(−β d2) are divided by the largest of them.

    That common factor cancels in ma2021's (8) and (9). Without it, far from every centre each ρ underflows,
    leaving 0/0. No ρ is left under exp(−600), which is as good as zero, and much faster.
    d2: (centres, samples), beta: (centres, 1) or one number
    """
    if isinstance(beta, np.ndarray):
        common = beta.max(initial=1.0)  # held back, since β d2 could overflow
        d2, beta = d2 * (beta / common), common
    excess = d2 - d2.min(axis=-2, keepdims=True)
    return excess.clip(0.0, 600 / max(float(beta), 1e-300), out=excess), float(beta)
