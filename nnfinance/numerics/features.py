"""An explicit φ(X) for a kernel, so that Eq. (14) can be solved as it stands. Machinery: neither paper discusses it."""

import numpy as np

from nnfinance.kernels import Kernel, Linear
from nnfinance.numerics import Array

TOLERANCE = 1e-10  # how far φ(X) φ(X)ᵀ may be from Ω, relative to Ω's largest entry
CANDIDATES = 128  # rows tried as pivots at a time


def features(kernel: Kernel, X: Array, max_rank: int) -> Array | None:
    """Find an explicit φ(X) with φ(X) φ(X)ᵀ = Ω, or None if it needs over `max_rank` columns.

    This is a pivoted Cholesky factor. Each column explains one more row exactly, and smooth kernels
    on few inputs run out of things to explain long before they run out of rows. X: (n, inputs) -> (n, rank)
    """
    if isinstance(kernel, Linear):
        return X
    unexplained = kernel.diagonal(X)
    small, total = TOLERANCE * unexplained.max(), unexplained.sum()
    phi, rank = np.empty((max_rank, len(X))), 0  # memory that is never written is never taken
    while (worst := unexplained.max()) > small:
        # Each digit costs more columns than the one before, so a factor that is behind now will not catch up.
        if unexplained.sum() > total * TOLERANCE ** (rank / max_rank):
            return None
        # Candidates are spread over the rows in proportion to what is unexplained; the worst row is one of them.
        mass = np.cumsum(unexplained)
        marks = (np.arange(CANDIDATES) + 0.5) * (mass[-1] / CANDIDATES)
        rows = np.union1d(np.searchsorted(mass, marks), [unexplained.argmax()])
        known = phi[:rank, rows]
        pivots, factor = _pivots(kernel(X[rows], X[rows]) - known.T @ known, max(small / 2, 1e-3 * worst))
        if not 0 < len(pivots) <= max_rank - rank:
            return None
        new = phi[rank : rank + len(pivots)]
        residual = kernel(X[rows[pivots]], X)
        residual -= np.matmul(known[:, pivots].T, phi[:rank], out=new)
        np.matmul(np.linalg.inv(factor), residual, out=new)
        unexplained = np.maximum(unexplained - np.einsum("ij,ij->j", new, new), 0.0)
        rank += len(pivots)
    return phi[:rank].T


def _pivots(residual: Array, floor: float) -> tuple[list[int], Array]:
    """Factor a small matrix, largest pivot first, down to `floor`. Return the pivots and their triangular factor."""
    diagonal, factor, pivots = residual.diagonal().copy(), np.empty_like(residual), list[int]()
    while diagonal[pivot := int(diagonal.argmax())] > floor:
        k = len(pivots)
        factor[k] = (residual[pivot] - factor[:k, pivot] @ factor[:k]) / diagonal[pivot] ** 0.5
        diagonal -= factor[k] ** 2
        pivots.append(pivot)
    return pivots, factor[: len(pivots), pivots].T
