"""Loops that spare memory and work: over blocks of rows, and over the starts that are still moving."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from nnfinance.numerics import Array, Indices
from nnfinance.numerics.blocks import blocks

Flags = NDArray[np.bool_]


def blockwise(f: Callable[[Indices], Array], rows: int, columns: int) -> Array:
    """Give f(every row number) a block at a time, joined on the last axis. f holds `columns` values for each row."""
    return np.concatenate([f(np.arange(block.start, block.stop)) for block in blocks(rows, columns)], axis=-1)


def settle(
    step: Callable[..., Array], change: Callable[..., Array], tol: float, max_iter: int, W: Array, *given: Array
) -> tuple[Array, Flags]:
    """Repeat W ← step(W, *given) until change(W, the W before) < tol. Return W, and whether it did settle.

    The matrices may have a leading axis of starts. Each then stops on its own, and costs nothing afterwards.
    """
    result, moving = W.copy(), np.full(W.shape[:-2], True)
    for _ in range(max_iter):
        W, before = step(W, *given), W
        if (stop := change(W, before) < tol).any():
            result[moving], moving[moving.copy()] = W, ~stop
            if stop.all():
                return result, ~moving
            W, given = W[~stop], tuple(matrix[~stop] for matrix in given)
    result[moving] = W
    return result, ~moving
