"""Keep squares and exponentials within the range of floats."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nnfinance.errors import Refusal
from nnfinance.numerics import Array, checks

SMALLEST = 1e-100  # the mirror of `checks.LARGEST`: so that no square underflows
LARGEST_EXPONENT = 600  # exp(−600) is as good as zero, and an exp that underflows, from 708 on, is much slower


def require_visible(name: str, values: Array) -> None:
    """Refuse a column so near zero that its variance would underflow, and it would pass for a constant."""
    starts_near_zero = np.abs(values[0]) < SMALLEST  # no other column need be read
    for column in values.T[starts_near_zero]:
        if 0 < np.abs(column).max() < SMALLEST:
            raise Refusal(f"{name} has a column whose values are all smaller than {SMALLEST:g}; scale it up")


def samples(X: ArrayLike, y: ArrayLike, **settings: Any) -> tuple[Array, Array]:
    """Check as `checks.samples` does, for a method that squares the differences between rows."""
    X, y = checks.samples(X, y, **settings)
    require_visible("X", X)
    require_visible("y", y[:, None])
    return X, y


def spread(values: Array) -> float:
    """Give the rows' root mean square distance from their mean, or 1 if they are all alike."""
    variance = (values - values[0]).var(axis=0).sum()  # the subtraction makes it exactly 0 for equal rows
    return float(np.sqrt(variance)) if variance > 0 else 1.0


def from_nearest(d2: Array, beta: Array | float) -> tuple[Array, float]:
    """Give distances and a β under which each sample's ρ = exp(−β d2) are divided by the largest of them.

    That common factor cancels in ma2021's (8) and (9). Without it, far from every centre each ρ underflows,
    leaving 0/0.
    d2: (centres, samples), beta: (centres, 1) or one number
    """
    if isinstance(beta, np.ndarray):
        common = float(beta.max(initial=1.0))  # left for `basis` to multiply by, since β d2 could overflow
        d2 = d2 * (beta / common)
    else:
        common = float(beta)
    excess = d2 - d2.min(axis=-2, keepdims=True)
    largest_excess = LARGEST_EXPONENT / max(common, 1e-300)  # β may be 0
    return excess.clip(0.0, largest_excess, out=excess), common
