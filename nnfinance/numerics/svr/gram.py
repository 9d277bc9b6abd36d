"""Ways to hold the kernel matrix Ωᵢⱼ = K(xᵢ, xⱼ), also called the Gram matrix, for the SVR solver.

Each offers `times(v)`, which is Ωv; `subset(rows)`, which is Ω[rows, rows]; and `solve(ridge, right)`, which solves
(Ω + ridge I) v = right.
"""

from dataclasses import dataclass

import numpy as np

from nnfinance.numerics import Array, Indices, limits, symmetric
from nnfinance.numerics.blocks import blocks
from nnfinance.numerics.kernel import Kernel, expand, expand_on_centres, fill, tiles

MOST_COPIED = 2_000  # rows of a subset that is copied out of the cache, which takes up to 64 MB more
MOSTLY_DISTINCT = 0.98  # with a smaller share of distinct rows, the copies are merged
CACHE_BYTES = 200_000_000  # the most that is kept of Ω, which is also LIBSVM's default in scikit-learn


@dataclass(frozen=True)
class Stored:
    """Ω itself."""

    omega: Array

    def times(self, v: Array) -> Array:
        return v @ self.omega

    def subset(self, rows: Indices) -> "Stored":
        return Stored(self.omega[np.ix_(rows, rows)])

    def solve(self, ridge: float | Array, right: Array) -> Array:
        return solve_ridge(self.omega.copy(), ridge, right)


@dataclass(frozen=True)
class Factored:
    """Ω as φ(X) φ(X)ᵀ. For the linear kernel, φ(X) is X."""

    phi: Array

    def times(self, v: Array) -> Array:
        return self.phi @ (v @ self.phi)

    def subset(self, rows: Indices) -> "Factored":
        return Factored(self.phi.take(rows, axis=0))

    def solve(self, ridge: float, right: Array) -> Array:
        """Take the system in the rows or, by Woodbury's identity, in the features, whichever are fewer."""
        phi = self.phi
        if len(phi) <= phi.shape[1]:
            return solve_ridge(phi @ phi.T, ridge, right)
        return (right - phi @ solve_ridge(phi.T @ phi, ridge, phi.T @ right)) / ridge


class Cached:
    """Ω computed as it is needed. The rows of each subset are kept, since the solver is about to use them again."""

    def __init__(self, kernel: Kernel, X: Array) -> None:
        self.kernel = kernel
        self.X = X
        capacity = min(len(X), CACHE_BYTES // (8 * len(X)))
        self.cache = np.empty((capacity, len(X)))  # memory that is never written is never taken
        self.place = np.full(len(X), -1)  # of each row of Ω in the cache, or −1

    def times(self, v: Array) -> Array:
        kept = self.place >= 0
        used = v != 0
        total = _sum_of_rows(self.cache, self.place[kept & used], v[kept & used])
        missing = used & ~kept
        if missing.any():  # Ω is symmetric, so the missing rows' entries in the kept rows' columns are known too
            known = self.cache[: np.count_nonzero(kept)] @ (v * missing)
            total[kept] += known[self.place[kept]]
            total[missing] += expand_on_centres(self.kernel, self.X[missing], v[missing])
            rest = ~used & ~kept
            total[rest] += expand(self.kernel, self.X[rest], self.X[missing], v[missing])
        return total

    def subset(self, rows: Indices) -> "Stored | Cached":
        self._keep(rows[: len(self.cache)])
        if len(rows) <= min(len(self.cache), MOST_COPIED):
            return Stored(self.cache[np.ix_(self.place[rows], rows)])
        return Cached(self.kernel, self.X[rows])

    def solve(self, ridge: float | Array, right: Array) -> Array:
        n = len(self.X)
        limits.require("svr edge", n)
        return solve_ridge(fill(np.zeros((n, n)), self.kernel, self.X, lower=True), ridge, right)

    def _keep(self, rows: Indices) -> None:
        """Bring these rows of Ω into the cache: in empty places while they last, and then in those of other rows."""
        missing = rows[self.place[rows] < 0]
        others = self.place >= 0
        empty = np.arange(np.count_nonzero(others), len(self.cache))
        others[rows] = False
        evicted = np.flatnonzero(others)[: max(len(missing) - len(empty), 0)]
        self.place[missing] = np.append(empty, self.place[evicted])[: len(missing)]
        self.place[evicted] = -1
        for some, columns in tiles(len(missing), len(self.X)):
            self.cache[self.place[missing[some]], columns] = self.kernel(self.X[missing[some]], self.X[columns])


@dataclass(frozen=True)
class Repeated:
    """The Ω of rows that are copies of fewer distinct ones, as a penny stock's returns are."""

    distinct: Stored | Cached  # the Ω of those
    original: Indices  # for each row, which of them it is a copy of

    def times(self, v: Array) -> Array:
        return self.distinct.times(np.bincount(self.original, v).astype(float))[self.original]

    def subset(self, rows: Indices) -> "Repeated":
        kept, original = np.unique(self.original[rows], return_inverse=True)
        return Repeated(self.distinct.subset(kept), original)

    def solve(self, ridge: float, right: Array) -> Array:
        """Solve for the sum of v over each row's copies, and then share that out. right: (rows, columns)"""
        copies = np.bincount(self.original)

        def means(columns: Array) -> Array:
            return np.column_stack([np.bincount(self.original, column) / copies for column in columns.T])

        equal = means(right)
        shares = self.distinct.solve(ridge / copies, equal) / copies[:, None]
        unequal = (right - equal[self.original]) / ridge  # this part sums to 0 over the copies, but for rounding
        return unequal + (shares - means(unequal))[self.original]


Gram = Stored | Factored | Cached | Repeated


def of(kernel: Kernel, X: Array) -> Gram:
    """Hold the Ω of a positive definite kernel."""
    if kernel.is_linear(X.shape[1]):
        return Factored(X)
    rounded = np.round(X / (np.abs(X).max() or 1.0), 13)  # so that rounding errors do not tell two copies apart
    if len(np.unique(rounded[:, 0])) < MOSTLY_DISTINCT * len(X):  # a quick test, which spares most series the next
        _, distinct, original = np.unique(rounded, axis=0, return_index=True, return_inverse=True)
        if len(distinct) < MOSTLY_DISTINCT * len(X):
            return Repeated(Cached(kernel, X[distinct]), original.ravel())
    return Cached(kernel, X)


def solve_ridge(square: Array, ridge: float | Array, right: Array) -> Array:
    """Solve (square + ridge I) v = right, overwriting `square`."""
    square.flat[:: len(square) + 1] += ridge
    return symmetric.solve(square, right)


def _sum_of_rows(matrix: Array, rows: Indices, weights: Array) -> Array:
    """Give weights @ matrix[rows], without copying all those rows at once."""
    total = np.zeros(matrix.shape[1])
    for block in blocks(len(rows), matrix.shape[1]):
        total += weights[block] @ matrix.take(rows[block], axis=0)
    return total
