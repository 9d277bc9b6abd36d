"""Squared distances by one matrix product, without the cancellation that this usually brings."""

from collections.abc import Callable

import numpy as np

from nnfinance.numerics import Array
from nnfinance.numerics.blocks import blocks


def distances_to(V: Array, first: int = 3) -> Callable[[Array], Array]:
    """Prepare ‖u − v‖² against the rows of V: (n, inputs), as a function of U: (m, inputs) -> (m, n).

    The origin is the median of V's `first` rows, in case one is wild. No later row affects another's rounding.
    """
    # ‖u‖² − 2 u·v + ‖v‖² is one fast matrix product, but it cancels when u and v are close to each other and
    # far from the origin. So the origin moves into the data, and the close pairs are done again the slow way.
    origin = np.sort(V[:first], axis=0)[len(V[:first]) // 2, :, None]
    right = np.ones((V.shape[1] + 2, len(V)))
    v = np.subtract(V.T, origin, out=right[:-2])
    right[-1] = np.einsum("ij,ij->j", v, v)
    v *= -2.0

    def distances(U: Array) -> Array:
        left = np.ones((len(right), len(U)))
        u = np.subtract(U.T, origin, out=left[:-2])
        left[-2] = np.einsum("ij,ij->j", u, u)
        d2 = left.T @ right
        close = np.flatnonzero(d2 < 1e-5 * left[-2, :, None])
        for some in blocks(len(close), V.shape[1]):
            i, j = np.divmod(close[some], len(V))
            difference = U.take(i, axis=0) - V.take(j, axis=0)
            d2.put(close[some], np.einsum("ij,ij->i", difference, difference))
        return d2

    return distances
