"""Lay out and cut up arrays so that plain NumPy expressions run fast on them."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from nnfinance.numerics import Array, Indices, checks
from nnfinance.numerics.blocks import blocks

# Linux's allocator returns freed memory to the system, and asks for it again, until it has seen one large array freed.
# That can triple the time of a loop that makes temporary arrays. This one is never written to, so it costs nothing.
np.empty(4_000_000)


def as_rows(X: ArrayLike, width: int | None = None) -> Array:
    """Check X, and make each of its columns one contiguous row. X: (samples, variables) -> (variables, samples)"""
    return np.ascontiguousarray(checks.matrix("X", X, width).T)


def blockwise(f: Callable[[Indices], Array], rows: int, columns: int) -> Array:
    """Give f(every row number) a block at a time, joined on the last axis. f holds `columns` values for each row."""
    return np.concatenate([f(np.arange(block.start, block.stop)) for block in blocks(rows, columns)], axis=-1)
