"""Lay out and cut up arrays so that plain NumPy expressions run fast on them."""

from collections.abc import Callable

import numpy as np

from nnfinance.numerics import Array, Indices
from nnfinance.numerics.blocks import BLOCK, blocks


def expect(size: int) -> None:
    """Prepare for many temporary arrays of this size, by making and dropping a larger one that is never written to.

    Linux's allocator then reuses their memory. Otherwise it asks the system for each, which can triple the time.
    """
    np.empty(min(8 * size, 4_000_000))


def as_rows(X: Array) -> Array:
    """Make each column one contiguous row. X: (samples, variables) -> (variables, samples)"""
    expect(X.size)
    return np.ascontiguousarray(X.T)


def blockwise(f: Callable[[Indices], Array], rows: int, columns: int) -> Array:
    """Give f(every row number) a block at a time, joined on the last axis. f holds `columns` values for each row."""
    expect(max(BLOCK, 8 * columns))
    return np.concatenate([f(np.arange(block.start, block.stop)) for block in blocks(rows, columns)], axis=-1)
