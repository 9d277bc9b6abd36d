"""A narrow φ(X) with φφᵀ ≈ Ω, by the pivoted Cholesky factorisation. Neither paper discusses it.

A *pivot* is a row of X. Each pivot adds one feature, after which its own kernel values are explained exactly.
Smooth kernels on few inputs run out of things to explain long before they run out of rows.
"""

from dataclasses import dataclass

import numpy as np

from nnfinance.numerics import Array, Indices
from nnfinance.numerics.blocks import blocks
from nnfinance.numerics.kernel import Kernel

CANDIDATES = 128  # rows tried as pivots at a time; half or twice as many take about as long
OVERSHOOT = 30  # with less, a last small batch is often needed
LEAST_PIVOT = 1e-4  # as a share of the largest in its batch, so that inverting the batch's factor loses few digits


@dataclass(frozen=True)
class Batch:
    """Some pivots, and what it takes to compute their features for any row."""

    pivots: Array  # (pivots, inputs)
    earlier: Array  # their own values of the earlier batches' features: (pivots, earlier features)
    inverse: Array  # of the Cholesky factor of what those leave unexplained among the pivots

    def add_features(self, kernel: Kernel, X: Array, features: Array, unexplained: Array) -> None:
        """Fill in this batch's rows of `features`, which is φ(X)ᵀ, and take what they explain off `unexplained`."""
        count, first = self.earlier.shape
        for rows in blocks(len(X), count):
            residual = kernel(X[rows], self.pivots)
            residual -= features[:first, rows].T @ self.earlier.T
            new = np.matmul(self.inverse, residual.T, out=features[first : first + count, rows])
            unexplained[rows] -= np.einsum("ij,ij->j", new, new)
        np.maximum(unexplained, 0.0, out=unexplained)


class Factor:
    """A φ(X) that grows by a batch of features at a time."""

    def __init__(self, kernel: Kernel, X: Array, max_rank: int) -> None:
        self.kernel = kernel
        self.X = X
        self.unexplained = kernel.diagonal(X)  # the diagonal of Ω − φφᵀ
        self.batches: list[Batch] = []
        self.rank = 0
        self._features = np.empty((max_rank, len(X)))  # memory that is never written is never taken

    @property
    def phi(self) -> Array:
        """(n, rank)"""
        return self._features[: self.rank].T

    def grow(self, aim: float) -> bool:
        """Add a batch of features, and tell whether there were any to add and room for them.

        `aim` is the total that may be left unexplained. The batch goes only a little further than that needs.
        """
        rows = self._candidates()
        X, earlier = self.X[rows], self.phi[rows]
        residual = self.kernel(X, X) - earlier @ earlier.T
        room = len(self._features) - self.rank
        still_to_shrink = aim / float(self.unexplained.sum())
        floor = float(self.unexplained.max()) * max(still_to_shrink / OVERSHOOT, LEAST_PIVOT)
        chosen, triangle = _largest_first(residual, floor, room)
        if not chosen:
            return False
        batch = Batch(X[chosen], earlier[chosen], np.linalg.inv(triangle))
        batch.add_features(self.kernel, self.X, self._features, self.unexplained)
        self.batches.append(batch)
        self.rank += len(chosen)
        return True

    def _candidates(self) -> Indices:
        """Spread the candidates over the rows in proportion to what is unexplained, and add the worst row."""
        running_total = np.cumsum(self.unexplained)
        marks = (np.arange(CANDIDATES) + 0.5) * (running_total[-1] / CANDIDATES)
        return np.union1d(np.searchsorted(running_total, marks), [self.unexplained.argmax()])


def _largest_first(square: Array, floor: float, most: int) -> tuple[list[int], Array]:
    """Factor a small matrix, largest pivot first, down to `floor`. Return the pivots and their triangular factor."""
    diagonal = square.diagonal().copy()
    columns = np.empty_like(square)
    pivots: list[int] = []
    for k in range(min(most, len(square))):
        pivot = int(diagonal.argmax())
        if diagonal[pivot] <= floor:
            break
        columns[k] = (square[pivot] - columns[:k, pivot] @ columns[:k]) / diagonal[pivot] ** 0.5
        diagonal -= columns[k] ** 2
        pivots.append(pivot)
    return pivots, columns[: len(pivots), pivots].T
