"""What SVR and LS-SVM need of any kernel: its checks, and its matrix and sums a block at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from nnfinance.errors import Refusal
from nnfinance.numerics import Array, checks, limits
from nnfinance.numerics.blocks import blocks
from nnfinance.numerics.memory import expect

SIDE = 256  # of a square block that stays in the processor's cache


class Kernel(ABC):
    """K(u, v) for each pair of rows. U: (m, inputs), V: (n, inputs) -> (m, n)"""

    linear = False  # whether φ(x) is x itself

    @abstractmethod
    def __call__(self, U: Array, V: Array) -> Array: ...

    @property
    def definite(self) -> bool:
        """Whether K is an inner product, so that every kernel matrix is positive semi-definite."""
        return True

    def diagonal(self, X: Array) -> Array:
        """K(xᵢ, xᵢ). X: (n, inputs) -> (n,)"""
        return np.concatenate([self(X[i : i + 64], X[i : i + 64]).diagonal() for i in range(0, len(X), 64)])


def prepare(method: str, kernel: Kernel, X: Array, y: Array) -> tuple[Array, Array, Callable[[float, Array], float]]:
    """Check the kernel and the size, and move the origin into the data, so that raw prices keep their digits.

    The rows' weights sum to zero, so moving y changes only b, and with the linear kernel so does moving X.
    Return the new X and y, and the function that moves b back, given the weights.
    """
    if not isinstance(kernel, Kernel):
        raise Refusal(f"kernel must be one such as kernels.Linear() or kernels.Gaussian(gamma=1.0), not {kernel!r}")
    kind = ", linear" if kernel.linear else "" if kernel.definite else ", indefinite"
    limits.require(f"svr rows{kind}" if method == "svr" else "lssvm rows", len(X))
    expect(len(X) ** 2)
    origin = np.ones(len(X)) @ X / len(X) if kernel.linear else np.zeros(X.shape[1])
    moved = X - origin if kernel.linear else X.copy()
    with np.errstate(over="ignore"):
        if not np.abs(kernel.diagonal(moved)).max() <= checks.LARGEST:
            raise Refusal("the kernel overflows on X; scale X to a standard deviation near 1")
    return moved, y - y[0], lambda b, weights: float(b + y[0] - weights @ moved @ origin)


def fill(omega: Array, kernel: Kernel, X: Array, *, lower: bool = False) -> Array:
    """Write kernel(X, X) into `omega`, or if `lower`, only the blocks that cover its lower triangle."""
    for i in range(0, len(X), SIDE):
        for j in range(0, i + 1, SIDE):
            omega[i : i + SIDE, j : j + SIDE] = block = kernel(X[i : i + SIDE], X[j : j + SIDE])
            if j < i and not lower:
                omega[j : j + SIDE, i : i + SIDE] = block.T
    return omega


def expand(kernel: Kernel, X: Array, centres: Array, weights: Array) -> Array:
    """Give kernel(X, centres) @ weights, without holding the whole matrix. X: (m, inputs) -> (m,)"""
    total = np.zeros(len(X))
    for start in range(0, len(centres), 2 * SIDE):
        some = slice(start, start + 2 * SIDE)
        for rows in blocks(len(X), len(centres[some])):
            total[rows] += kernel(X[rows], centres[some]) @ weights[some]
    return total
