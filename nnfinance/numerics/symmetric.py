"""Solve a symmetric linear system. NumPy's own solver ignores the symmetry, and does twice the work."""

import numpy as np

from nnfinance.numerics import Array

SMALL = 256  # unknowns, up to which NumPy's solver is the faster


def solve(A: Array, right: Array, definite: bool = True) -> Array:
    """Solve A x = right by a block Cholesky factorisation, overwriting A.

    Elimination runs from the last row upwards, and the first few rows are left to NumPy. So a `definite` A may
    have a border in front, as Eq. (17) has. Of a large one, only the lower triangle is read.
    A: (n, n), right: (n,) or (n, columns) -> like `right`
    """
    if len(A) <= SMALL or not definite:
        return np.linalg.solve(A, right)
    x = right.copy()
    *later_blocks, first = _blocks_upwards(len(A))
    factors = []
    for rows in later_blocks:
        _eliminate_below(A, x, rows)
        factor = np.linalg.cholesky(A[rows, rows])
        inverse = np.linalg.inv(factor)
        A[rows, : rows.start] = _divide(factor, inverse, A[rows, : rows.start])
        x[rows] = _divide(factor, inverse, x[rows])
        factors.append((rows, factor, inverse))

    _eliminate_below(A, x, first)
    corner = A[first, first]
    x[first] = np.linalg.solve(np.tril(corner) + np.tril(corner, -1).T, x[first])
    for rows, factor, inverse in reversed(factors):
        x[rows] = _divide(factor.T, inverse.T, x[rows] - A[rows, : rows.start] @ x[: rows.start])
    return x


def _blocks_upwards(n: int) -> list[slice]:
    """Cut the rows into about 24 blocks, from the last up. The first rows' block is never under half the usual size."""
    size = min(max(n // 24, 48), 384)  # by timing: smaller blocks slow the products, and larger ones the inverses
    stops = list(range(n, size // 2, -size))
    return [slice(start, stop) for start, stop in zip([*stops[1:], 0], stops)]


def _eliminate_below(A: Array, x: Array, rows: slice) -> None:
    """Take from these rows of A and x what the rows below them, which are already factored, account for."""
    below = A[rows.stop :]
    A[rows, : rows.stop] -= below[:, rows].T @ below[:, : rows.stop]
    x[rows] -= below[:, rows].T @ x[rows.stop :]


def _divide(factor: Array, inverse: Array, B: Array) -> Array:
    """Solve factor Z = B. The inverse is quick, but where it may lose over two digits, a second pass regains them."""
    Z = inverse @ B
    if factor.diagonal().max() > 100 * factor.diagonal().min():
        Z += inverse @ (B - factor @ Z)
    return Z
