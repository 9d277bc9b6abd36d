"""Solve a symmetric linear system. Machinery: NumPy's own solver ignores the symmetry, and does twice the work."""

import numpy as np

from nnfinance.numerics import Array

SMALL = 160  # unknowns, up to which NumPy's solver is the faster


def solve(A: Array, right: Array, definite: bool = True) -> Array:
    """Solve A x = right by a block Cholesky factorisation, overwriting A.

    Elimination runs from the last row upwards, and the first few rows are left to NumPy. So a `definite` A may
    have a border in front, as Eq. (17) has. Of a large one, only the lower triangle is read.
    A: (n, n), right: (n,) or (n, columns) -> like `right`
    """
    if len(A) <= SMALL or not definite:
        return np.linalg.solve(A, right)
    x, stop, size, done = right.copy(), len(A), min(max(len(A) // 24, 48), 384), []
    while True:
        start = stop - size if stop > 1.5 * size else 0
        rows, below = slice(start, stop), slice(stop, None)
        A[rows, :stop] -= A[below, rows].T @ A[below, :stop]
        x[rows] -= A[below, rows].T @ x[below]
        if start == 0:
            break
        factor = np.linalg.cholesky(A[rows, rows])
        inverse = np.linalg.inv(factor)
        A[rows, :start], x[rows] = divide(factor, inverse, A[rows, :start]), divide(factor, inverse, x[rows])
        done.append((rows, factor, inverse))
        stop = start
    x[:stop] = np.linalg.solve(np.where(np.tri(stop), A[rows, rows], A[rows, rows].T), x[:stop])
    for rows, factor, inverse in reversed(done):
        x[rows] = divide(factor.T, inverse.T, x[rows] - A[rows, : rows.start] @ x[: rows.start])
    return x


def divide(factor: Array, inverse: Array, B: Array) -> Array:
    """Solve factor Z = B. The inverse is quick, but a near-singular one loses digits; a second pass regains them."""
    Z = inverse @ B
    if factor.diagonal().max() > 100 * factor.diagonal().min():
        Z += inverse @ (B - factor @ Z)
    return Z
