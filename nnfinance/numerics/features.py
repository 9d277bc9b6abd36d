"""An explicit φ(X) for a kernel, so that Eq. (14) can be solved as it stands. Machinery: neither paper discusses it."""

import numpy as np

from nnfinance.numerics import Array
from nnfinance.numerics.kernel import Kernel

TOLERANCE = 1e-4  # how far Eq. (17) may be from holding, as a share of the errors ξ
MOST_ENTRIES = 80_000_000  # of φ(X): 640 MB
CANDIDATES = 128  # rows tried as pivots at a time


def features(kernel: Kernel, X: Array, gamma: float) -> Array | None:
    """Find a narrow φ(X) that gives LS-SVM the answer of Eq. (17), or None. X: (n, inputs) -> (n, rank)

    This is a pivoted Cholesky factor. Each column explains one more row exactly, and smooth kernels on few
    inputs run out of things to explain long before they run out of rows. Leaving out E = Ω − φφᵀ puts (17)
    off by ‖Eα‖ ≤ γ trace(E) ‖ξ‖, so that is what has to be small, and rounding counts towards it.
    """
    if kernel.linear:
        return X if X.shape[1] < len(X) else None
    unexplained, max_rank = kernel.diagonal(X), min(len(X) // 4, MOST_ENTRIES // len(X))
    small, total = TOLERANCE / gamma, unexplained.sum()
    if not kernel.definite or 10 * np.finfo(float).eps * total > small:
        return None
    phi, rank = np.empty((max_rank, len(X))), 0  # memory that is never written is never taken
    while unexplained.sum() > small:
        # Each digit costs more columns than the one before, so a factor that is behind now will not catch up.
        if unexplained.sum() > total * (small / total) ** (rank / max_rank):
            return None
        # Candidates are spread over the rows in proportion to what is unexplained; the worst row is one of them.
        mass = np.cumsum(unexplained)
        marks = (np.arange(CANDIDATES) + 0.5) * (mass[-1] / CANDIDATES)
        rows = np.union1d(np.searchsorted(mass, marks), [unexplained.argmax()])
        known = phi[:rank, rows]
        pivots, factor = _pivots(kernel(X[rows], X[rows]) - known.T @ known, 1e-3 * unexplained.max())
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
