"""What SVR and LS-SVM need of any kernel: its checks, and its matrix and sums a block at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nnfinance.errors import Refusal
from nnfinance.numerics import Array, checks, limits, probes
from nnfinance.numerics.blocks import blocks
from nnfinance.numerics.memory import expect

SIDE = 256  # of a square block that stays in the processor's cache
HEIGHT = 64  # of a wide one


class Kernel(ABC):
    """K(u, v) for each pair of rows. U: (m, inputs), V: (n, inputs) -> (m, n)"""

    @abstractmethod
    def __call__(self, U: Array, V: Array) -> Array: ...

    @property
    def definite(self) -> bool:
        """Whether K is an inner product, so that every kernel matrix is positive semi-definite.

        This is declared, since no trial could prove it. An edit to `__call__` must keep it true.
        """
        return True

    def is_linear(self, inputs: int) -> bool:
        """Whether K(u, v) is u·v, so that φ(x) is x itself."""
        return probes.agree(self, DotProduct(), inputs)

    def diagonal(self, X: Array) -> Array:
        """K(xᵢ, xᵢ). X: (n, inputs) -> (n,)"""
        if self.is_linear(X.shape[1]):
            return np.einsum("ij,ij->i", X, X)
        anywhere = probes.tried(self, X.shape[1]).diagonal()
        if (anywhere == anywhere[0]).all():  # as for any kernel of the distance alone
            return np.full(len(X), anywhere[0])
        pieces = [X[start : start + HEIGHT] for start in range(0, len(X), HEIGHT)]  # only their diagonals are of use
        return np.concatenate([self(piece, piece).diagonal() for piece in pieces])


class DotProduct(Kernel):
    """u·v, for features of our own making. They must not follow an edit to `kernels.Linear`."""

    def __call__(self, U: Array, V: Array) -> Array:
        return U @ V.T


@dataclass(frozen=True)
class Origin:
    """The point from which a fit measures X and y."""

    x: Array
    y: float

    def restore(self, b: float, weights: Array, X: Array) -> float:
        """Give the b for rows in their own units, from the b and the rows' weights found on the moved X."""
        return float(b + self.y - weights @ X @ self.x)


def prepare(method: str, kernel: Kernel, X: Array, y: Array) -> tuple[Array, Array, Origin]:
    """Check the kernel and the size, and move the origin into the data, so that raw prices keep their digits.

    The rows' weights sum to zero, so moving y changes only b, and with the linear kernel so does moving X.
    Return the moved copies of X and y, and their origin.
    """
    if not isinstance(kernel, Kernel):
        raise Refusal(f"kernel must be one such as kernels.Linear() or kernels.Gaussian(gamma=1.0), not {kernel!r}")
    linear = kernel.is_linear(X.shape[1])
    limits.require(_limit_on_rows(method, linear, kernel.definite), len(X))
    expect(len(X) ** 2)
    if linear:
        origin = Origin(np.ones(len(X)) @ X / len(X), y[0])  # the mean: X.mean(axis=0) is slow on few columns
        moved: Array = X - origin.x
    else:
        origin = Origin(np.zeros(X.shape[1]), y[0])
        moved = X.copy()
    with np.errstate(over="ignore"):
        if not np.abs(kernel.diagonal(moved)).max() <= checks.LARGEST:
            raise Refusal("the kernel overflows on X; scale X to a standard deviation near 1")
    return moved, y - origin.y, origin


def _limit_on_rows(method: str, linear: bool, definite: bool) -> str:
    if method == "lssvm":
        return "lssvm rows"
    if linear:
        return "svr rows, linear"
    return "svr rows" if definite else "svr rows, indefinite"


def fill(omega: Array, kernel: Kernel, X: Array, *, lower: bool = False) -> Array:
    """Write kernel(X, X) into `omega`, or if `lower`, only the blocks that cover its lower triangle."""
    for rows, columns in _lower_tiles(len(X)):
        block = kernel(X[rows], X[columns])
        omega[rows, columns] = block
        if rows != columns and not lower:
            omega[columns, rows] = block.T
    return omega


def expand(kernel: Kernel, X: Array, centres: Array, weights: Array) -> Array:
    """Give kernel(X, centres) @ weights, without holding the whole matrix. X: (m, inputs) -> (m,)"""
    total = np.zeros(len(X))
    for some, rows in tiles(len(centres), len(X)):
        total[rows] += kernel(X[rows], centres[some]) @ weights[some]
    return total


def expand_on_centres(kernel: Kernel, centres: Array, weights: Array) -> Array:
    """Give kernel(centres, centres) @ weights. The matrix is symmetric, so most blocks serve twice."""
    total = np.zeros(len(centres))
    for rows, columns in _lower_tiles(len(centres)):
        block = kernel(centres[rows], centres[columns])
        total[rows] += block @ weights[columns]
        if rows != columns:
            total[columns] += weights[rows] @ block
    return total


def tiles(rows: int, columns: int) -> Iterator[tuple[slice, slice]]:
    """Yield the rows and columns of blocks that cover a matrix. They are wide enough for `distances.by_product`."""
    for i in range(0, rows, HEIGHT):
        for some_columns in blocks(columns, min(HEIGHT, rows - i)):
            yield slice(i, i + HEIGHT), some_columns


def _lower_tiles(n: int) -> Iterator[tuple[slice, slice]]:
    """Yield the rows and columns of the square blocks that cover the lower triangle of an (n, n) matrix."""
    for i in range(0, n, SIDE):
        for j in range(0, i + 1, SIDE):
            yield slice(i, i + SIDE), slice(j, j + SIDE)
