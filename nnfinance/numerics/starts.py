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
    result = W.copy()
    moving = np.full(W.shape[:-2], True)  # over all the starts, while W and `given` keep only those that move
    for _ in range(max_iter):
        before = W
        W = step(W, *given)
        settled = change(W, before) < tol
        if np.count_nonzero(settled):
            result[moving] = W
            moving[moving.copy()] = ~settled
            if settled.all():
                return result, ~moving
            W = W[~settled]
            given = tuple(matrix[~settled] for matrix in given)
    result[moving] = W
    return result, ~moving
