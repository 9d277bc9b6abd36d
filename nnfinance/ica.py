"""Independent component analysis by FastICA: liu2011, §2.1.

The paper's text has lost its formulas; these are restored from Hyvärinen and Oja (2000). As there,
signals are rows and time runs along the columns: x = As, and y = Wx estimates s.
In the iteration, W may carry a leading axis of independent starts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from numbers import Real
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from nnfinance import pca
from nnfinance.errors import Refusal
from nnfinance.numerics import Array, checks, limits
from nnfinance.numerics.blocks import blocks
from nnfinance.numerics.memory import as_rows, expect
from nnfinance.numerics.starts import Flags, settle

Scheme = Literal["symmetric", "deflation"]
TOL = 1e-6  # a start has settled once its `turn` is smaller
MAX_ITER = 200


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

        H = −∫ p(y) log p(y) dy,   by the trapezoid rule, with 0 log 0 = 0

    p, grid: (points,), the density and where it is given -> a number
    """
    return -float(np.trapezoid(p * np.log(np.where(p > 0, p, 1.0)), grid))


def negentropy(p: Array, grid: Array) -> float:
    """Measure how far a density is from the Gaussian of the same variance: liu2011, §2.1.

        J(y) = H(y_gauss) − H(y),   with H(y_gauss) = ½ log(2πe σ²)

    Samples do not come with a density, which is why FastICA approximates J.
    p, grid: (points,), the density and where it is given -> a number
    """
    variance = np.trapezoid(p * (grid - np.trapezoid(p * grid, grid)) ** 2, grid)
    return float(np.log(2 * np.pi * np.e * variance) / 2) - entropy(p, grid)


@dataclass(frozen=True)
class LogCosh:
    """The contrast G₁(u) = log cosh(a u) / a, with 1 ≤ a ≤ 2: liu2011, §2.1. Any shape."""

    a: float = 1.0

    def __post_init__(self) -> None:
        if not (isinstance(self.a, Real) and 1 <= self.a <= 2):
            raise Refusal(f"a must be from 1 to 2, not {self.a!r}")

    def __call__(self, u: Array) -> Array:
        return (np.logaddexp(self.a * u, -self.a * u) - np.log(2)) / self.a  # cosh itself would overflow

    def derivatives(self, u: Array) -> tuple[Array, Array]:
        """Differentiate G₁ twice.

            g(u) = tanh(a u),   g′(u) = a (1 − g(u)²)

        u: any shape -> g, g′, each of that shape
        """
        g = np.tanh(self.a * u)
        return g, self.a * (1 - g * g)


@dataclass(frozen=True)
class Gauss:
    """The contrast G₂(u) = −exp(−u²/2): liu2011, §2.1. Any shape."""

    def __call__(self, u: Array) -> Array:
        return -np.exp(-0.5 * u * u)

    def derivatives(self, u: Array) -> tuple[Array, Array]:
        """Differentiate G₂ twice.

            g(u) = u exp(−u²/2),   g′(u) = (1 − u²) exp(−u²/2)

        u: any shape -> g, g′, each of that shape
        """
        bell = np.exp(-0.5 * u * u)
        return u * bell, (1 - u * u) * bell


Contrast = LogCosh | Gauss


@cache
def gaussian_mean(G: Contrast) -> float:
    """Give E G(ν) for a standard normal ν, by Gauss-Hermite quadrature."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(200)
    return float(weights @ G(nodes) / weights.sum())


def contrast_negentropy(y: Array, G: Contrast) -> Array:
    """Approximate negentropy with one contrast, taking the constant factor as 1: liu2011, §2.1.

        J(y) ∝ [E G(y) − E G(ν)]²,   where E G(ν) is `gaussian_mean(G)`

    y: (sources, n), of mean 0 and variance 1 -> (sources,)
    """
    return (G(y).mean(axis=-1) - gaussian_mean(G)) ** 2


def approximate_negentropy(y: Array, terms: dict[Contrast, float]) -> Array:
    """Approximate negentropy with several contrasts Gᵢ and positive constants kᵢ: liu2011, §2.1.

        J(y) ≈ Σᵢ kᵢ [E Gᵢ(y) − E Gᵢ(ν)]²

    y: (sources, n), of mean 0 and variance 1, terms: {Gᵢ: kᵢ} -> (sources,)
    """
    return np.sum([k * contrast_negentropy(y, G) for G, k in terms.items()], axis=0)


def fixed_point_step(W: Array, z: Array, G: Contrast) -> Array:
    """Move each row w towards an extremum of E G(w·z): the FastICA step of liu2011, §2.1.

        w ← E[z g(w·z)] − E[g′(w·z)] w,   where g, g′ = G.derivatives(w·z), and E is the mean over the n samples

    W: (sources, rank), z: (rank, n), white -> (sources, rank)
    """
    g, g_prime = G.derivatives(separate(W, z))
    return (g @ z.T - g_prime.sum(axis=-1, keepdims=True) * W) / z.shape[1]


def stabilised_step(W: Array, z: Array, G: Contrast, mu: float) -> Array:
    """Go only the share μ of the way to FastICA's step w⁺, which calms an iteration that cycles: Hyvärinen (1999).

        w ← μ w⁺ + (1 − μ) (w·w⁺) w

    W: (sources, rank), z: (rank, n), white -> (sources, rank)
    """
    rows = W.reshape(-1, len(z))  # of every start, in one matrix
    step = fixed_point_step(rows, z, G).reshape(W.shape)
    if mu == 1:
        return step
    return mu * step + (1 - mu) * np.vecdot(W, step)[..., None] * W


def deflate(w: Array, found: Array) -> Array:
    """Take out of w what lies along the rows already found, and give it unit length.

        w ← w − Σⱼ (w·wⱼ) wⱼ,   w ← w / ‖w‖

    w: (1, rank), found: (sources so far, rank), orthonormal -> (1, rank)
    """
    w = w - (w @ found.mT) @ found
    return w / np.sqrt(w @ w.mT)


def decorrelate(W: Array) -> Array:
    """Make all the rows orthonormal at once, favouring none.

        W ← (W Wᵀ)^(−1/2) W = U Vᵀ,   where W = U S Vᵀ

    W: (rank, rank) -> (rank, rank)
    """
    U, _, Vt = np.linalg.svd(W)
    return U @ Vt


def turn(W: Array, before: Array) -> Array:
    """Measure the last step: the largest 1 − |cos| between a row and its former self. A flip of sign is no change."""
    return 1 - np.abs(np.vecdot(W, before)).min(axis=-1)


def symmetric(W: Array, z: Array, G: Contrast, tol: float, max_iter: int, mu: float = 1.0) -> tuple[Array, Flags]:
    """Find all the sources together, starting from W: (rank, rank). Return the rotation, and whether it settled."""

    def step(W: Array) -> Array:
        return decorrelate(stabilised_step(W, z, G, mu))

    return settle(step, turn, tol, max_iter, decorrelate(W))


def deflation(W: Array, z: Array, G: Contrast, tol: float, max_iter: int, mu: float = 1.0) -> tuple[Array, Flags]:
    """Find the sources one by one, starting from W: (rank, rank). Return the rotation, and whether all settled."""

    def step(w: Array, found: Array) -> Array:
        return deflate(stabilised_step(w, z, G, mu), found)

    found = W[..., :0, :]  # no rows yet
    converged = np.full(W.shape[:-2], True)
    *starts, last = np.split(W, W.shape[-2], axis=-2)
    for start in starts:
        w, settled = settle(step, turn, tol, max_iter, deflate(start, found), found)
        found = np.concatenate([found, w], axis=-2)
        converged = converged & settled
    return np.concatenate([found, deflate(last, found)], axis=-2), converged  # the last row has no freedom left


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
        x = as_rows(checks.matrix("X", X, len(self.mean)))
        return separate(self.unmixing, pca.centre(x, self.mean)).T


def whiten(X: ArrayLike) -> tuple[pca.Components, Array, Array]:
    """Give the principal axes of X, its whitening matrix V, and the white signals z = V (x − x̄)."""
    X = checks.matrix("X", X)
    limits.require("ica columns", X.shape[1])
    axes = pca.fit(X)
    V = whitening_matrix(axes.eigenvalues, axes.eigenvectors) / axes.scale.T
    return axes, V, separate(V, pca.centre(as_rows(X), axes.mean))


def arrange(axes: pca.Components, V: Array, rotation: Array, converged: Flags) -> Sources:
    """Turn a rotation of the white signals into W and A, in the order and with the signs that `Sources` states."""
    A = (axes.eigenvectors * np.sqrt(axes.eigenvalues)) @ rotation.T  # to the standardised columns
    largest_first = np.argsort(-(A * A).sum(axis=0))
    sort_and_sign = np.diag(pca.signs(A))[:, largest_first]  # a matrix that reorders and flips the columns of A
    units = np.where(np.isinf(axes.scale), 0.0, axes.scale)  # no source acts on a constant column
    return Sources(axes.mean, sort_and_sign.T @ rotation @ V, units * A @ sort_and_sign, bool(converged))


def fit(
    X: ArrayLike,
    seed: int = 0,
    *,
    scheme: Scheme = "symmetric",
    contrast: Contrast | None = None,
    tol: float = TOL,
    max_iter: int = MAX_ITER,
) -> Sources:
    """Standardise and whiten the columns of X, then rotate them from a random start.

    The default contrast is G₁. For the scheme and starts that ICA-BP uses, see `rhd.denoise`.
    """
    checks.settings(scheme=scheme, tol=tol, max_iter=max_iter)
    G = LogCosh() if contrast is None else contrast
    if not isinstance(G, Contrast):
        raise Refusal(f"contrast must be ica.LogCosh() or ica.Gauss(), not {G!r}")

    axes, V, z = whiten(X)
    rotate = symmetric if scheme == "symmetric" else deflation
    rotation, converged = rotate(_random_start(seed, len(z)), z, G, tol, max_iter)
    return arrange(axes, V, rotation, converged)


def fit_each(
    X: ArrayLike, seeds: Sequence[int], scheme: Scheme, mu: float = 1.0, tol: float = TOL
) -> Iterator[Sources]:
    """Give `fit` for each seed, whitening only once. Steps damped by μ get more iterations and a finer tolerance."""
    checks.settings(scheme=scheme)
    checks.positive("mu", mu)
    limits.require("starts", len(seeds))
    tol = tol * mu**2  # a step μ times as long has μ² times the `turn`
    max_iter = round(MAX_ITER / mu)

    axes, V, z = whiten(X)
    rotate = symmetric if scheme == "symmetric" else deflation
    expect(len(seeds) * z.size)
    for block in blocks(len(seeds), z.shape[1]):
        starts = np.stack([_random_start(seed, len(z)) for seed in seeds[block]])
        rotations, flags = rotate(starts, z, LogCosh(), tol, max_iter, mu)
        for rotation, converged in zip(rotations, flags):
            yield arrange(axes, V, rotation, converged)


def _random_start(seed: int, rank: int) -> Array:
    return checks.generator(seed).standard_normal((rank, rank))
