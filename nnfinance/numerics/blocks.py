"""Blocks that fit in the processor's cache, and a matrix product that is quick on small arrays."""

from collections.abc import Iterator

import numpy as np

from nnfinance.numerics import Array

BLOCK = 2**16  # the entries of a temporary matrix that stays in the processor's cache
FEWEST_ROWS = 8  # of a block, however wide, since a matrix product is slow on fewer


def blocks(rows: int, columns: int) -> Iterator[slice]:
    """Cut a (rows, columns) computation into slices of rows, so that it is never held whole."""
    step = max(BLOCK // max(columns, 1), FEWEST_ROWS)
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def dot(A: Array, B: Array) -> Array:
    """Give A @ B, by the call that has the least overhead. On a mini-batch, overhead is most of the time."""
    if A.ndim == 2 == B.ndim:
        return A.dot(B)
    if A.shape[-1] == 1:  # a column times a row needs no sum
        return A * B
    if A.ndim == 3 == B.ndim and A.strides[0] == B.strides[0] == A.itemsize:  # the runs are last in memory
        return np.einsum("rij,rjk->rik", A, B)
    return A @ B
