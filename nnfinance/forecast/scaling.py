"""What stands in front of a model: scaling, PCA or ICA. Each is fitted on the rows it is given, and on no others."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnfinance import ica, pca, rhd
from nnfinance.numerics import Array

STARTS = 40


@dataclass(frozen=True)
class Front:
    """A fitted transform of the inputs."""

    transform: Callable[[Array], Array]
    converged: bool = True


def raw(X: Array, seed: int) -> Front:
    return Front(np.asarray)


def standardised(X: Array, seed: int) -> Front:
    mean, s = pca.moments(X.T)
    return Front(lambda X: pca.standardise(X.T, mean, s).T)


def principal(X: Array, seed: int, keep: int | None = None) -> Front:
    """liu2011, §3.1: the first `keep` principal components, or as many as the 85% rule gives, at unit variance."""
    axes = pca.fit(X)
    kept = slice(keep or axes.needed)
    return Front(lambda X: axes.transform(X)[:, kept] / np.sqrt(axes.eigenvalues[kept]))


@dataclass(frozen=True)
class Denoised:
    """One FastICA fit, and the RHD left by omitting each of its components."""

    sources: ica.Sources
    rhd: Array
    noise: int

    def transform(self, X: Array) -> Array:
        return np.delete(self.sources.transform(X), self.noise, axis=1)


def denoise_each_start(X: Array, seed: int, starts: int, scheme: ica.Scheme, contrast: ica.Contrast) -> list[Denoised]:
    fits = []
    for start in range(starts):
        sources = ica.fit(X, seed * STARTS + start, scheme=scheme, contrast=contrast)
        if sources.mixing.shape[1] < 2:
            raise ValueError("the series all move as one, so no component is left once the noise is dropped")
        errors = rhd.rhd_without_each(X, sources.mixing, sources.transform(X))
        fits.append(Denoised(sources, errors, rhd.noise_component(errors)))
    return fits


def denoise(X: Array, seed: int, starts: int = STARTS, scheme: ica.Scheme = "deflation") -> Denoised:
    """liu2011, §3.2, with one addition: of many starts, keep the one whose noise component has the least RHD."""
    return min(denoise_each_start(X, seed, starts, scheme, ica.LogCosh()), key=lambda fit: fit.rhd[fit.noise])


def independent(X: Array, seed: int, starts: int = STARTS, scheme: ica.Scheme = "deflation") -> Front:
    """The independent components, less the noise."""
    best = denoise(X, seed, starts, scheme)
    return Front(best.transform, best.sources.converged)


# A target is scaled as (y − offset) / unit. Each of these gives the offset and the unit.


def raw_target(y: Array) -> tuple[float, float]:
    return 0.0, 1.0


def standardised_target(y: Array) -> tuple[float, float]:
    mean, s = (value.item() for value in pca.moments(y[None]))
    return mean, s if np.isfinite(s) else 1e-12 * (abs(mean) or 1.0)  # a constant is forecast as itself


def sigmoid_target(y: Array) -> tuple[float, float]:
    """Put y in 0.1–0.9, which a sigmoid output unit can reach."""
    unit = float(np.ptp(y)) / 0.8 or 1.0
    return float(y.min()) - 0.1 * unit, unit
