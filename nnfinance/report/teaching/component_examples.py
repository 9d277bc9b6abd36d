"""Made-up mixtures of known sources, for PCA, ICA and RHD."""

from dataclasses import dataclass

import numpy as np

from nnfinance import ica, pca, rhd
from nnfinance.numerics import Array, checks


@dataclass(frozen=True)
class Unmixing:
    """Two sources, their mixture, and what PCA and ICA make of it. Each array is (samples, 2)."""

    sources: Array
    mixture: Array
    principal: Array  # rescaled to a variance of 1
    independent: Array
    converged: bool


def unmixing(distribution: str, seed: int) -> Unmixing:
    rng = checks.generator(seed)
    size = (1200, 2)
    if distribution == "uniform":
        sources = rng.uniform(-1, 1, size)
    elif distribution == "laplace":
        sources = rng.laplace(0, 1, size)
    else:
        sources = rng.normal(0, 1, size)
    X = ica.mix(np.array([[1.0, 0.7], [0.3, 1.0]]), sources.T).T
    axes = pca.fit(X)
    found = ica.fit(X, seed)
    return Unmixing(sources, X, axes.transform(X) / np.sqrt(axes.eigenvalues), found.transform(X), found.converged)


def denoising(noise: float, seed: int) -> tuple[Array, Array, list[Array]]:
    """Mix two waves with noise of that size.

    Give the first 100 steps of the three signals, of their components, and of the signals rebuilt without each.
    """
    t = np.arange(5000)
    sine = np.sin(t / 9)
    triangle = np.abs(t % 22 - 11) / 5 - 1
    sources = np.stack([sine, triangle, checks.generator(seed).laplace(0, noise, len(t))])
    X = ica.mix(np.array([[1.5, 0.5, 1.0], [1.0, -0.6, 0.6], [0.8, 0.3, -1.0]]), sources).T
    model = ica.fit(X, seed)
    found = model.transform(X[:100])
    return X[:100], found, [rhd.reconstruct(model.mixing, found, [k]) + model.mean.T for k in range(3)]
