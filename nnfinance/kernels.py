"""The four kernels of ma2021's Table 3, K(u, v) = φ(u)·φ(v). Our copy lacks the list, so these are LIBSVM's four.

A kernel takes two sets of rows, U: (m, inputs) and V: (n, inputs), and gives the (m, n) matrix of K(uᵢ, vⱼ).
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from nnfinance.numerics import Array, checks
from nnfinance.numerics.blocks import blocks


def distances_to(V: Array) -> Callable[[Array], Array]:
    """Prepare `squared_distances(·, V)`, for when many blocks of rows are measured against one V."""
    # ‖u‖² − 2 u·v + ‖v‖² is one fast matrix product, but it cancels when u and v are close to each other and
    # far from the origin. So the origin moves into the data, and the close pairs are done again the slow way.
    origin, right = V[0, :, None], np.ones((V.shape[1] + 2, len(V)))
    v = np.subtract(V.T, origin, out=right[:-2])
    right[-1] = np.einsum("ij,ij->j", v, v)
    v *= -2.0

    def distances(U: Array) -> Array:
        left = np.ones((len(right), len(U)))
        u = np.subtract(U.T, origin, out=left[:-2])
        left[-2] = np.einsum("ij,ij->j", u, u)
        d2 = left.T @ right
        close = np.flatnonzero(d2 < 1e-5 * left[-2, :, None])
        if len(close):
            i, j = np.divmod(close, len(V))
            difference = U.take(i, axis=0) - V.take(j, axis=0)
            d2.put(close, np.einsum("ij,ij->i", difference, difference))
        return d2

    return distances


def squared_distances(U: Array, V: Array) -> Array:
    """Measure every row of U against every row of V: the argument of ρ in ma2021, Eqs. (8) and (9).

        ‖u − v‖²

    U: (m, inputs), V: (n, inputs) -> (m, n)
    """
    return distances_to(V)(U)


class Kernel(ABC):
    """What SVR and LS-SVM need of a kernel."""

    @abstractmethod
    def __call__(self, U: Array, V: Array) -> Array: ...

    @property
    def definite(self) -> bool:
        """Whether K is an inner product, so that every kernel matrix is positive semi-definite."""
        return True

    def diagonal(self, X: Array) -> Array:
        """K(xᵢ, xᵢ). X: (n, inputs) -> (n,)"""
        return np.concatenate([self(X[i : i + 128], X[i : i + 128]).diagonal() for i in range(0, len(X), 128)])

    def expand(self, X: Array, centres: Array, coefficients: Array) -> Array:
        """Σᵢ cᵢ K(centreᵢ, x), without holding the whole matrix. X: (m, inputs) -> (m,)"""
        total = np.zeros(len(X))
        for start in range(0, len(centres), 512):
            some = slice(start, start + 512)
            for rows in blocks(len(X), len(centres[some])):
                total[rows] += self(X[rows], centres[some]) @ coefficients[some]
        return total


@dataclass(frozen=True)
class Linear(Kernel):
    """K(u, v) = u·v"""

    def __call__(self, U: Array, V: Array) -> Array:
        return U @ V.T

    def diagonal(self, X: Array) -> Array:
        return np.einsum("ij,ij->i", X, X)


@dataclass(frozen=True)
class Polynomial(Kernel):
    """K(u, v) = (γ u·v + c)ᵈ"""

    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    def __post_init__(self) -> None:
        checks.positive("gamma", self.gamma)
        checks.count("degree", self.degree)
        checks.finite("coef0", self.coef0)

    def __call__(self, U: Array, V: Array) -> Array:
        base = self.gamma * U @ V.T + self.coef0
        return reduce(np.multiply, [base] * self.degree)  # ** takes a slow path for negative bases

    @property
    def definite(self) -> bool:
        return self.coef0 >= 0


@dataclass(frozen=True)
class Gaussian(Kernel):
    """K(u, v) = exp(−γ ‖u − v‖²)"""

    gamma: float = 1.0

    def __post_init__(self) -> None:
        checks.positive("gamma", self.gamma)

    def __call__(self, U: Array, V: Array) -> Array:
        exponent = squared_distances(U, V)
        exponent *= -self.gamma
        return np.exp(exponent, out=exponent)

    def diagonal(self, X: Array) -> Array:
        return np.ones(len(X))


@dataclass(frozen=True)
class Sigmoid(Kernel):
    """K(u, v) = tanh(γ u·v + c), which is not an inner product of any φ."""

    gamma: float = 1.0
    coef0: float = 0.0

    def __post_init__(self) -> None:
        checks.positive("gamma", self.gamma)
        checks.finite("coef0", self.coef0)

    def __call__(self, U: Array, V: Array) -> Array:
        return np.tanh(self.gamma * U @ V.T + self.coef0)

    @property
    def definite(self) -> bool:
        return False


def check(kernel: Kernel, X: Array) -> float:
    """Refuse what is not a kernel, or overflows on these rows. Return the largest |K(xᵢ, xᵢ)|."""
    if not isinstance(kernel, Kernel):
        raise ValueError(f"kernel must be one such as kernels.Linear() or kernels.Gaussian(gamma=1.0), not {kernel!r}")
    with np.errstate(over="ignore"):
        largest = float(np.abs(kernel.diagonal(X)).max())
    if not largest <= checks.LARGEST:
        raise ValueError("the kernel overflows on X; scale X to a standard deviation near 1")
    return largest
