"""Squared distances by one matrix product, without the cancellation that this usually brings.

‖u‖² − 2 u·v + ‖v‖² takes half the time of summing (u − v)² on 3 inputs, and an eighth on 20. But it cancels when u
and v are close to each other and far from the origin. So the origin moves into the data, and the close pairs are done
again the slow way.
"""

from collections.abc import Callable

import numpy as np

from nnfinance.numerics import Array
from nnfinance.numerics.blocks import blocks

CLOSE = 1e-5  # a squared distance under this share of ‖u‖² has lost 5 of its 16 digits


def distances_to(V: Array, first: int = 3) -> Callable[[Array], Array]:
    """Prepare ‖u − v‖² against the rows of V: (n, inputs), as a function of U: (m, inputs) -> (m, n).

    The origin is the median of V's `first` rows, in case one is wild. No later row affects another's rounding.
    """
    first_rows = np.sort(V[:first], axis=0)
    origin = first_rows[len(first_rows) // 2]
    right = _with_norms(V, origin)  # its columns are [v, 1, ‖v‖²]

    def distances(U: Array) -> Array:
        left = _with_norms(U, origin)
        left[:-2] *= -2.0
        left[-2] = left[-1]
        left[-1] = 1.0  # now its columns are [−2u, ‖u‖², 1]
        d2 = left.T @ right
        close = np.flatnonzero(d2 < CLOSE * left[-2, :, None])
        for some in blocks(len(close), V.shape[1]):
            i, j = np.divmod(close[some], len(V))
            difference = U.take(i, axis=0) - V.take(j, axis=0)
            d2.put(close[some], np.einsum("ij,ij->i", difference, difference))
        return d2

    return distances


def _with_norms(X: Array, origin: Array) -> Array:
    """Give a column [x, 1, ‖x‖²] for each row, with x measured from `origin`. X: (n, inputs) -> (inputs + 2, n)"""
    columns = np.empty((X.shape[1] + 2, len(X)))
    moved = np.subtract(X.T, origin[:, None], out=columns[:-2])
    columns[-2] = 1.0
    np.einsum("ij,ij->j", moved, moved, out=columns[-1])
    return columns
