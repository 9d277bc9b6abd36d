"""Principal component analysis: liu2011, §2.3.

Variables are rows and observations are columns, the orientation that ICA shares.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nnfinance.errors import Refusal
from nnfinance.numerics import Array, checks, limits, scale
from nnfinance.numerics.memory import as_rows


def moments(x: Array) -> tuple[Array, Array]:
    """Give each variable's mean x̄ and standard deviation s: liu2011, §2.3.

        x̄ = Σₜ xₜ / n,   s = √(Σₜ (xₜ − x̄)² / n)

    A constant variable, one with s ≤ 10⁻¹² |x̄|, gets s = ∞, so that it standardises to zero and not to noise.
    x: (variables, n) -> (variables, 1), (variables, 1)
    """
    x = np.ascontiguousarray(x)  # NumPy then sums in pairs, which keeps the digits of a long mean
    mean = x.mean(axis=1, keepdims=True)
    s = x.std(axis=1, keepdims=True, mean=mean)
    return mean, np.where(s > 1e-12 * np.abs(mean), s, np.inf)


def centre(x: Array, mean: Array) -> Array:
    """Make each variable zero-mean, as liu2011, §2.1, assumes.

        x − x̄

    x: (variables, n), mean: (variables, 1) -> (variables, n)
    """
    return x - mean


def standardise(x: Array, mean: Array, s: Array) -> Array:
    """Put the variables on one scale: liu2011, §2.3.

        (x − x̄) / s

    x: (variables, n), mean, s: (variables, 1) -> (variables, n)
    """
    return centre(x, mean) / s


def covariance(z: Array) -> Array:
    """Give the covariance of centred variables, or the correlation of standardised ones: liu2011, §2.3.

        z zᵀ / n

    z: (variables, n) -> (variables, variables)
    """
    return z @ z.T / z.shape[1]


def signs(vectors: Array) -> Array:
    """Settle the sign that the mathematics leaves open: each column's largest entry is to be positive.

    Of entries that tie to eight digits, the first counts. vectors: (entries, columns) -> ±1: (columns,)
    """
    size = np.abs(vectors)
    leading = (size >= (1 - 1e-8) * size.max(axis=0)).argmax(axis=0)
    return np.sign(vectors[leading, np.arange(vectors.shape[1])])


def eigenpairs(matrix: Array) -> tuple[Array, Array]:
    """Give the eigenvalues of a covariance matrix R, and its unit eigenvectors as columns: liu2011, §2.3.

        R eᵢ = λᵢ eᵢ,   λ₁ ≥ λ₂ ≥ …

    Each eᵢ has its largest entry positive. Directions without variance, λᵢ ≤ 10⁻¹² λ₁, are left out.
    matrix: (variables, variables) -> (rank,), (variables, rank)
    """
    values, vectors = np.linalg.eigh(matrix)
    kept = np.flatnonzero(values > 1e-12 * values[-1])[::-1]
    vectors = vectors[:, kept]
    return values[kept], vectors * signs(vectors)


def components(z: Array, vectors: Array) -> Array:
    """Project on the eigenvectors: liu2011, §2.3.

        Fᵢ = eᵢᵀ z

    z: (variables, n), vectors: (variables, rank) -> (rank, n)
    """
    return vectors.T @ z


def contribution_rates(eigenvalues: Array) -> Array:
    """Give each component's share of the variance: liu2011, §2.3.

        λᵢ / Σⱼ λⱼ

    eigenvalues: (rank,) -> (rank,)
    """
    return eigenvalues / eigenvalues.sum()


def cumulative_rates(eigenvalues: Array) -> Array:
    """Give the share of the first k components: liu2011, §2.3.

        Σᵢ≤ₖ λᵢ / Σⱼ λⱼ

    eigenvalues: (rank,) -> (rank,)
    """
    return np.cumsum(contribution_rates(eigenvalues))


def components_needed(eigenvalues: Array, share: float = 0.85) -> int:
    """Count the components it takes for the cumulative rate to exceed 85%: liu2011, §2.3.

        the least k with Σᵢ≤ₖ λᵢ / Σⱼ λⱼ > share,   or all of them if there is none

    eigenvalues: (rank,) -> a whole number
    """
    return 1 + int(np.count_nonzero(cumulative_rates(eigenvalues)[:-1] <= share))


@dataclass(frozen=True)
class Components:
    """Fitted principal components, largest first, as many as the rank of X. Signs follow `signs`."""

    mean: Array  # (variables, 1)
    scale: Array  # (variables, 1)
    eigenvalues: Array  # (rank,)
    eigenvectors: Array  # (variables, rank)

    @property
    def contribution_rates(self) -> Array:
        return contribution_rates(self.eigenvalues)

    @property
    def cumulative_rates(self) -> Array:
        return cumulative_rates(self.eigenvalues)

    @property
    def needed(self) -> int:
        """How many components the 85% rule keeps."""
        return components_needed(self.eigenvalues)

    def transform(self, X: ArrayLike) -> Array:
        """X: (samples, variables) -> (samples, rank)"""
        x = as_rows(checks.matrix("X", X, len(self.mean)))
        return components(standardise(x, self.mean, self.scale), self.eigenvectors).T


def fit(X: ArrayLike) -> Components:
    """Standardise the columns of X, and find their principal components."""
    X = checks.matrix("X", X)
    limits.require("pca columns", X.shape[1])
    limits.require("pca values", X.size)
    scale.require_visible("X", X)

    x = as_rows(X)
    mean, s = moments(x)
    if np.isinf(s).all():
        raise Refusal("every column of X is constant, so it has no components")
    eigenvalues, eigenvectors = eigenpairs(covariance(standardise(x, mean, s)))
    return Components(mean, s, eigenvalues, eigenvectors)
