"""Lay out and cut up arrays so that plain NumPy expressions run fast on them."""

from collections.abc import Callable

import numpy as np

from nnfinance.numerics import Array, Indices
from nnfinance.numerics.blocks import BLOCK, blocks

MOST_REUSED = 4_000_000  # floats: the allocator never keeps a piece over 32 MiB


def expect(size: int) -> None:
    """Prepare for many temporary arrays of this size, by making and dropping a larger one that is never written to.

    Linux's allocator then reuses their memory. Otherwise it asks the system for each, which can triple the time.
    """
    np.empty(min(8 * size, MOST_REUSED))  # room for eight of them


def as_rows(X: Array) -> Array:
    """Make each column one contiguous row. X: (samples, variables) -> (variables, samples)"""
    expect(X.size)
    return np.ascontiguousarray(X.T)


def blockwise(f: Callable[[Indices], Array], rows: int, columns: int) -> Array:
    """Give f(every row number) a block at a time, joined on the last axis. f holds `columns` values for each row."""
    expect(max(BLOCK, 8 * columns))  # a block has at least eight rows
    pieces = [f(np.arange(block.start, block.stop)) for block in blocks(rows, columns)]
    return np.concatenate(pieces, axis=-1)
