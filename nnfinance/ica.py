"""Independent component analysis by FastICA: liu2011, §2.1.

The paper's text has lost its formulas; these are restored from Hyvärinen and Oja (2000). As there,
signals are rows and time runs along the columns: x = As, and y = Wx estimates s.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from nnfinance import pca
from nnfinance.numerics import Array, checks, limits

Scheme = Literal["symmetric", "deflation"]


def mix(A: Array, s: Array) -> Array:
    """Form the observed signals from the sources: the model of liu2011, §2.1.

        x = A s

    A: (signals, sources), s: (sources, n) -> (signals, n)
    """
    return A @ s


def separate(W: Array, x: Array) -> Array:
    """Estimate the sources: liu2011, §2.1.

        y = W x

    W: (sources, signals), x: (signals, n) -> (sources, n)
    """
    return W @ x


def whitening_matrix(eigenvalues: Array, eigenvectors: Array) -> Array:
    """Give the V that makes z = Vx uncorrelated with unit variances, so that only a rotation is left to find.

        V = Λ^(−1/2) Uᵀ,   where the covariance of x is U Λ Uᵀ

    eigenvalues: (rank,), eigenvectors: (signals, rank) -> (rank, signals)
    """
    return (eigenvectors / np.sqrt(eigenvalues)).T


def entropy(p: Array, grid: Array) -> float:
    """Measure the information in a density: liu2011, §2.1.

        H = −∫ p(y) log p(y) dy

    p, grid: (points,), the density and where it is given
    """
    return -float(np.trapezoid(p * np.log(np.where(p > 0, p, 1.0)), grid))


def negentropy(p: Array, grid: Array) -> float:
    """Measure how far a density is from the Gaussian of the same variance: liu2011, §2.1.

        J(y) = H(y_gauss) − H(y),   with H(y_gauss) = ½ log(2πe σ²)

    p, grid: (points,). Samples do not come with a density, which is why FastICA approximates J.
    """
    variance = np.trapezoid(p * (grid - np.trapezoid(p * grid, grid)) ** 2, grid)
    return float(np.log(2 * np.pi * np.e * variance) / 2) - entropy(p, grid)


@dataclass(frozen=True)
class LogCosh:
    """The contrast G₁(u) = log cosh(a u) / a, with 1 ≤ a ≤ 2: liu2011, §2.1. Any shape."""

    a: float = 1.0

    def __post_init__(self) -> None:
        if not 1 <= self.a <= 2:
            raise ValueError(f"a must be from 1 to 2, not {self.a!r}")

    def __call__(self, u: Array) -> Array:
        return (np.logaddexp(self.a * u, -self.a * u) - np.log(2)) / self.a  # cosh itself would overflow

    def derivatives(self, u: Array) -> tuple[Array, Array]:
        """Give g = G′ = tanh(a u), and the mean along the last axis of g′ = a (1 − g²)."""
        g = np.tanh(u if self.a == 1 else self.a * u)
        return g, self.a * (1.0 - np.vecdot(g, g) / u.shape[-1])


@dataclass(frozen=True)
class Gauss:
    """The contrast G₂(u) = −exp(−u²/2): liu2011, §2.1. Any shape."""

    def __call__(self, u: Array) -> Array:
        return -np.exp(-0.5 * u * u)

    def derivatives(self, u: Array) -> tuple[Array, Array]:
        """Give g = G′ = u exp(−u²/2), and the mean along the last axis of g′ = (1 − u²) exp(−u²/2)."""
        G = self(u)
        g = -u * G
        return g, -(G.sum(axis=-1) + np.vecdot(u, g)) / u.shape[-1]


Contrast = LogCosh | Gauss


def gaussian_mean(G: Contrast) -> float:
    """Give E G(ν) for a standard normal ν, by Gauss-Hermite quadrature."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(200)
    return float(weights @ G(nodes) / weights.sum())


def contrast_negentropy(y: Array, G: Contrast) -> Array:
    """Approximate negentropy, up to a constant factor, with one contrast: liu2011, §2.1.

        J(y) ∝ [E G(y) − E G(ν)]²

    y: (sources, n), of mean 0 and variance 1 -> (sources,)
    """
    return (G(y).mean(axis=-1) - gaussian_mean(G)) ** 2


def approximate_negentropy(y: Array, terms: dict[Contrast, float]) -> Array:
    """Approximate negentropy with several contrasts Gᵢ and positive constants kᵢ: liu2011, §2.1.

        J(y) ≈ Σᵢ kᵢ [E Gᵢ(y) − E Gᵢ(ν)]²

    y: (sources, n), of mean 0 and variance 1 -> (sources,)
    """
    return np.sum([k * contrast_negentropy(y, G) for G, k in terms.items()], axis=0)


def fixed_point_step(W: Array, z: Array, G: Contrast) -> Array:
    """Move each row w towards an extremum of E G(w·z): the FastICA step of liu2011, §2.1.

        w ← E[z g(w·z)] − E[g′(w·z)] w

    W: (sources, rank), z: (rank, n), white -> (sources, rank)
    """
    g, mean_g_prime = G.derivatives(separate(W, z))
    return g @ z.T / z.shape[1] - mean_g_prime[:, None] * W


def deflate(w: Array, found: Array) -> Array:
    """Take out of w what lies along the rows already found, and give it unit length.

        w ← w − Σⱼ (w·wⱼ) wⱼ,   w ← w / ‖w‖

    w: (1, rank), found: (sources so far, rank), orthonormal -> (1, rank)
    """
    w = w - (w @ found.T) @ found
    return w / np.sqrt(w @ w.T)


def decorrelate(W: Array) -> Array:
    """Make all the rows orthonormal at once, favouring none.

        W ← (W Wᵀ)^(−1/2) W = U Vᵀ,   where W = U S Vᵀ

    W: (rank, rank) -> (rank, rank)
    """
    U, _, Vt = np.linalg.svd(W)
    return U @ Vt


def turn(W: Array, before: Array) -> float:
    """Measure the last step: the largest 1 − |cos| between a row and its former self. A flip of sign is no change."""
    return 1.0 - float(np.abs(np.vecdot(W, before)).min())


def symmetric(W: Array, z: Array, G: Contrast, tol: float, max_iter: int) -> tuple[Array, bool]:
    """Find all the sources together, starting from W: (rank, rank). Return the rotation, and whether it settled."""
    W = decorrelate(W)
    for _ in range(max_iter):
        W, before = decorrelate(fixed_point_step(W, z, G)), W
        if turn(W, before) < tol:
            return W, True
    return W, False


def deflation(W: Array, z: Array, G: Contrast, tol: float, max_iter: int) -> tuple[Array, bool]:
    """Find the sources one by one, starting from W: (rank, rank). Return the rotation, and whether all settled."""
    found, converged = W[:0], True
    for start in W:
        w = deflate(start[None], found)
        for _ in range(max_iter if len(found) < len(W) - 1 else 0):  # the last row has no freedom left
            w, before = deflate(fixed_point_step(w, z, G), found), w
            if turn(w, before) < tol:
                break
        else:
            converged &= len(found) == len(W) - 1
        found = np.concatenate([found, w])
    return found, converged


@dataclass(frozen=True)
class Sources:
    """Fitted independent components of unit variance, as many as the rank of X.

    They are ordered by their share of the standardised columns' variance, largest first, and signed so
    that each one's largest effect on a standardised column is positive.
    """

    mean: Array  # (signals, 1)
    unmixing: Array  # W: (sources, signals), in the units of X
    mixing: Array  # A: (signals, sources), in the units of X
    converged: bool  # False if the iteration stopped at max_iter

    def transform(self, X: ArrayLike) -> Array:
        """X: (samples, signals) -> (samples, sources)"""
        return separate(self.unmixing, pca.centre(checks.matrix("X", X, len(self.mean)).T, self.mean)).T


def fit(
    X: ArrayLike,
    seed: int = 0,
    *,
    scheme: Scheme = "symmetric",
    contrast: Contrast | None = None,
    tol: float = 1e-6,
    max_iter: int = 200,
) -> Sources:
    """Standardise and whiten the columns of X, then rotate them from a random start.

    The default contrast is G₁. For the scheme and starts that ICA-BP uses, see `forecast.scaling.denoise`.
    """
    X, G = checks.matrix("X", X), LogCosh() if contrast is None else contrast
    limits.require("ica columns", X.shape[1])
    checks.positive("tol", tol)
    checks.count("max_iter", max_iter)
    if scheme not in ("symmetric", "deflation"):
        raise ValueError(f"scheme must be 'symmetric' or 'deflation', not {scheme!r}")
    if not isinstance(G, Contrast):
        raise ValueError(f"contrast must be ica.LogCosh() or ica.Gauss(), not {G!r}")

    axes = pca.fit(X)
    V = whitening_matrix(axes.eigenvalues, axes.eigenvectors) / axes.scale.T
    z = separate(V, pca.centre(X.T, axes.mean))
    start = checks.generator(seed).standard_normal((len(V), len(V)))
    rotation, converged = (symmetric if scheme == "symmetric" else deflation)(start, z, G, tol, max_iter)

    A = (axes.eigenvectors * np.sqrt(axes.eigenvalues)) @ rotation.T  # to the standardised columns
    arrange = np.diag(pca.signs(A))[:, np.argsort(-(A * A).sum(axis=0))]
    units = np.where(np.isinf(axes.scale), 0.0, axes.scale)
    return Sources(axes.mean, arrange.T @ rotation @ V, units * A @ arrange, converged)
