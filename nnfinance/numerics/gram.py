"""Ways to hold the kernel matrix Ωᵢⱼ = K(xᵢ, xⱼ) for the SVR solver.

Each offers `largest()`, its largest entry; `times(v)`, which is Ωv; `subset(rows)`, which is Ω[rows, rows], or Ω for
all the rows; and `solve(ridge, right)`, which solves (Ω + ridge I) v = right.
"""

from dataclasses import dataclass

import numpy as np

from nnfinance.numerics import Array, Indices, limits, symmetric
from nnfinance.numerics.kernel import Kernel, expand, fill

STORED = 3_000  # the most rows for which Ω is kept: 72 MB


def solve_ridge(square: Array, ridge: float, right: Array) -> Array:
    """Solve (square + ridge I) v = right, overwriting `square`."""
    square.flat[:: len(square) + 1] += ridge
    return symmetric.solve(square, right)


@dataclass(frozen=True)
class Stored:
    """Ω itself."""

    omega: Array

    def largest(self) -> float:
        return float(self.omega.diagonal().max())

    def times(self, v: Array) -> Array:
        used = v.nonzero()[0]
        return v @ self.omega if 3 * len(used) > len(v) else v[used] @ self.omega.take(used, axis=0)

    def subset(self, rows: Indices) -> "Stored":
        n = len(self.omega)
        return self if len(rows) == n else Stored(self.omega.take(rows[:, None] * n + rows))

    def solve(self, ridge: float, right: Array) -> Array:
        return solve_ridge(self.omega.copy(), ridge, right)


@dataclass(frozen=True)
class Factored:
    """Ω as φ(X) φ(X)ᵀ. For the linear kernel, φ(X) is X."""

    phi: Array

    def largest(self) -> float:
        return float(np.einsum("ij,ij->i", self.phi, self.phi).max())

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


@dataclass(frozen=True)
class OnDemand:
    """Ω computed afresh each time it is needed, which takes no memory."""

    kernel: Kernel
    X: Array

    def largest(self) -> float:
        return float(self.kernel.diagonal(self.X).max())

    def times(self, v: Array) -> Array:
        return expand(self.kernel, self.X, self.X[v != 0], v[v != 0])

    def subset(self, rows: Indices) -> "Stored | OnDemand":
        if not 0 < len(rows) <= STORED:
            return OnDemand(self.kernel, self.X[rows])
        return Stored(fill(np.empty((len(rows), len(rows))), self.kernel, self.X[rows]))

    def solve(self, ridge: float, right: Array) -> Array:
        n = len(self.X)
        limits.require("svr edge", n)
        return solve_ridge(fill(np.zeros((n, n)), self.kernel, self.X, lower=True), ridge, right)


Gram = Stored | Factored | OnDemand


def of(kernel: Kernel, X: Array) -> Gram:
    """Hold the Ω of a positive definite kernel."""
    return Factored(X) if kernel.linear else OnDemand(kernel, X)
