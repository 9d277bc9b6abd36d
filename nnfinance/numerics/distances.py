"""Squared distances by one matrix product, for large inputs.

‖u‖² − 2 u·v + ‖v‖² takes half the time of summing (u − v)² on 3 inputs, and an eighth on 20. But it cancels when u
and v are close to each other and far from the origin. So the origin moves into the data, and the close pairs are done
again the slow way.
"""

from functools import cache, wraps

import numpy as np

from nnfinance.numerics import Array
from nnfinance.numerics.blocks import blocks
from nnfinance.numerics.probes import Pairwise, agree

MOST_INPUTS, MOST_ROWS = 3, 1_000  # for which the formula runs as it is printed
CLOSE = 1e-5  # a squared distance under this share of ‖u‖² has lost 5 of its 16 digits


def by_product_if_large(printed: Pairwise) -> Pairwise:
    """Hand large inputs to `by_product`, unless the printed function has been edited to compute something else."""

    @cache
    def is_unedited(inputs: int, code: object) -> bool:
        """The answer is kept for each `code`, since a notebook can swap that in a running function."""
        return agree(printed, by_product, inputs)

    @wraps(printed)
    def distances(U: Array, V: Array) -> Array:
        is_large = V.shape[1] > MOST_INPUTS or max(len(U), len(V)) > MOST_ROWS
        return by_product(U, V) if is_large and is_unedited(V.shape[1], printed.__code__) else printed(U, V)

    return distances


def by_product(U: Array, V: Array) -> Array:
    """U: (m, inputs), V: (n, inputs) -> (m, n)"""
    first_rows = np.sort(V[:3], axis=0)
    origin = first_rows[len(first_rows) // 2, :, None]  # their median, in case one is wild
    u = np.subtract(U.T, origin, order="C")
    v = np.subtract(V.T, origin, order="C")
    u_squared = np.einsum("ij,ij->j", u, u)
    v_squared = np.einsum("ij,ij->j", v, v)
    d2 = np.concatenate([-2 * u, [u_squared, np.ones(len(U))]]).T @ np.concatenate([v, [np.ones(len(V)), v_squared]])

    close = np.flatnonzero(d2 < CLOSE * u_squared[:, None])
    for some in blocks(len(close), V.shape[1]):
        i, j = np.divmod(close[some], len(V))
        difference = U.take(i, axis=0) - V.take(j, axis=0)
        d2.put(close[some], np.einsum("ij,ij->i", difference, difference))
    return d2
