"""Iterate from many starts at once."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from nnfinance.numerics import Array

Flags = NDArray[np.bool_]


def settle(
    step: Callable[..., Array], change: Callable[..., Array], tol: float, max_iter: int, W: Array, *given: Array
) -> tuple[Array, Flags]:
    """Repeat W ← step(W, *given) until change(W, the W before) < tol. Return W, and whether it did settle.

    The matrices may have a leading axis of starts. Each then stops on its own, and costs nothing afterwards.
    """
    result, moving = W.copy(), np.full(W.shape[:-2], True)
    for _ in range(max_iter):
        W, before = step(W, *given), W
        if np.count_nonzero(stop := change(W, before) < tol):
            result[moving], moving[moving.copy()] = W, ~stop
            if stop.all():
                return result, ~moving
            W, given = W[~stop], tuple(matrix[~stop] for matrix in given)
    result[moving] = W
    return result, ~moving
