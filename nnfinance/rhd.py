"""Finding the noise component by testing and acceptance (TnA): liu2011, §3.2.

The formulas are restored from Lu, Lee and Chiu (2009). Time runs along the first axis, as in `ica.fit`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nnfinance import ica
from nnfinance.errors import Refusal
from nnfinance.numerics import Array, checks, limits
from nnfinance.numerics.memory import as_rows

STARTS = 40


def reconstruct(mixing: Array, sources: Array, without: Sequence[int]) -> Array:
    """Rebuild the centred signals with some components left out: liu2011, §3.2.

        X̂₍ₖ₎ = Σ_{i≠k} aᵢ yᵢ,   where aᵢ is a column of the mixing matrix and yᵢ a source

    mixing: (signals, sources), sources: (n, sources), without: the numbers k, from 0 -> (n, signals)
    """
    kept = [i for i in range(mixing.shape[1]) if i not in without]
    return ica.mix(mixing[:, kept], sources.T[kept]).T


def directions(x: Array) -> NDArray[np.int8]:
    """Mark each move as up, flat or down: liu2011, §3.2.

        sign(xₜ₊₁ − xₜ)

    x: (n, signals) -> 1, 0 or −1: (n − 1, signals)
    """
    up, down = x[1:] > x[:-1], x[1:] < x[:-1]
    return up.astype(np.int8) - down


def rhd(original: ArrayLike, reconstructed: ArrayLike) -> float:
    """Count disagreements on the direction of each move: the relative Hamming distance of liu2011, §3.2.

        RHD = 1/(N − 1) Σₜ [sign(xₜ₊₁ − xₜ) − sign(x̂ₜ₊₁ − x̂ₜ)]²,   x original and x̂ reconstructed

    Both (n,) or (n, signals), which are averaged. From 0, always alike, to 4, always opposite.
    """
    x = np.atleast_1d(checks.finite("original", original))
    x_hat = np.atleast_1d(checks.finite("reconstructed", reconstructed))
    x, x_hat = x.reshape(len(x), -1), x_hat.reshape(len(x_hat), -1)
    if x.shape != x_hat.shape or len(x) < 2:
        raise Refusal(f"original and reconstructed need one shape and two rows, not {x.shape} and {x_hat.shape}")
    return float(np.mean((directions(x) - directions(x_hat)) ** 2))


def rhd_without_each(X: Array, mixing: Array, sources: Array, dropped: Sequence[int] = ()) -> Array:
    """Test each component by leaving it out, along with those already `dropped`: liu2011, Table 3.

        RHD(X, X̂₍ₖ₎),   for each k

    X: (n, signals), mixing: (signals, sources), sources: (n, sources) -> (sources,), infinite where dropped
    """
    errors = np.full(mixing.shape[1], np.inf)
    for k in range(len(errors)):
        if k not in dropped:
            errors[k] = rhd(X, reconstruct(mixing, sources, [*dropped, k]))
    return errors


def noise_component(errors: Array) -> int:
    """Accept as noise the component whose omission gives the least RHD: liu2011, §3.2.

        k* = argminₖ RHD(X, X̂₍ₖ₎)

    errors: (sources,), from `rhd_without_each` -> k*, counted from 0
    """
    return int(errors.argmin())


def tna_order(X: Array, mixing: Array, sources: Array) -> list[int]:
    """Order all the components, noisiest first, by repeating the test on the rest. liu2011 stops after one.

        next in order = argminₖ RHD(X, X̂ without k and those already in order)

    X: (n, signals), mixing: (signals, sources), sources: (n, sources) -> a list of the components' numbers
    """
    order: list[int] = []
    left = list(range(mixing.shape[1]))
    while left:
        errors = rhd_without_each(X, mixing, sources, order)
        order.append(left.pop(noise_component(errors[left])))
    return order


@dataclass(frozen=True)
class Denoised:
    """Independent components, and which of them is the noise."""

    sources: ica.Sources
    rhd: Array  # (sources,), left by omitting each component
    order: list[int]  # the components, noisiest first

    @property
    def noise(self) -> int:
        return self.order[0]

    def transform(self, X: ArrayLike, dropped: int = 1) -> Array:
        """Give the components less the noisiest. X: (samples, signals) -> (samples, sources − dropped)"""
        return np.delete(self.sources.transform(X), self.order[:dropped], axis=1)


def denoise(
    X: ArrayLike, seed: int = 0, starts: int = STARTS, scheme: ica.Scheme = "deflation", tol: float = 1e-4
) -> Denoised:
    """Run FastICA from many starts, and keep the one whose noise has the least RHD. liu2011, §3.2, runs it once.

    Only starts that converged count. While none has, the step is halved, down to a sixteenth.
    X: (samples, signals), tol: as for `ica.fit`
    """
    checks.settings(seed=seed, starts=starts, scheme=scheme, tol=tol)
    limits.require("starts", starts)
    X = as_rows(checks.matrix("X", X)).T  # each series in one piece of memory, which is faster for `directions`

    # Different seeds share no start, and with fewer than the usual starts, a seed keeps its first ones.
    first = int(seed) * max(int(starts), STARTS)
    for mu in (1, 1 / 2, 1 / 4, 1 / 8, 1 / 16):
        fits = list(ica.fit_each(X, range(first, first + int(starts)), scheme, mu, tol))
        converged = [fit for fit in fits if fit.converged]
        if converged:
            fits = converged
            break
    if fits[0].mixing.shape[1] < 2:
        raise Refusal("the series all move as one, so no component is left once the noise is dropped")

    tests = [rhd_without_each(X, fit.mixing, fit.transform(X)) for fit in fits]
    best = np.argmin([errors[noise_component(errors)] for errors in tests])
    return Denoised(fits[best], tests[best], tna_order(X, fits[best].mixing, fits[best].transform(X)))
