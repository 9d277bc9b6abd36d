"""Small made-up examples for the walkthrough's pictures."""

import numpy as np

from nnfinance import bp, gradcheck, grnn, ica, kernels, lssvm, pca, rhd, svr
from nnfinance.numerics import Array, checks

GRID = np.linspace(-1, 8, 400)
EPSILON = 0.25


def difference_errors() -> tuple[Array, dict[str, Array]]:
    """Give step sizes, and the relative error of three estimates of σ′(1) at each."""
    z, steps = np.array(1.0), np.logspace(-13, 0, 105)
    exact = bp.sigmoid_derivative(bp.sigmoid(z))
    estimates = {
        "One-sided": (bp.sigmoid(z + steps) - bp.sigmoid(z)) / steps,
        "Central": np.array([gradcheck.central_difference(bp.sigmoid, z, h) for h in steps]),
        "Two central, combined": np.array([gradcheck.numerical_gradient(bp.sigmoid, z, h) for h in steps]),
    }
    return steps, {name: gradcheck.relative_errors(exact, estimate) for name, estimate in estimates.items()}


def noisy_sine(seed: int) -> tuple[Array, Array]:
    rng = checks.generator(seed)
    x = np.sort(rng.uniform(0, 2 * np.pi, 30))
    return x[:, None], np.sin(x) + 0.2 * rng.normal(size=30)


def grnn_curves(X: Array, y: Array) -> dict[float, Array]:
    """Fit with too small a β, the leave-one-out choice, and too large a one."""
    networks = [grnn.fit(X, y, beta) for beta in (0.05, None, 1000.0)]
    return {network.beta: network.predict(GRID[:, None]) for network in networks}


def machines(X: Array, y: Array) -> tuple[Array, svr.Machine, lssvm.Machine]:
    """Plant one outlier, and fit SVR and LS-SVM with the same kernel. Return the changed targets too."""
    y, kernel = y + 3 * (np.arange(len(y)) == len(y) // 2), kernels.Gaussian(0.5)
    return y, svr.fit(X, y, kernel, cost=3.0, epsilon=EPSILON), lssvm.fit(X, y, kernel, gamma=10.0)


def unmixing(seed: int) -> dict[str, Array]:
    """Mix two uniform sources, and give what PCA and ICA make of the mixture. Each is (samples, 2)."""
    sources = checks.generator(seed).uniform(-1, 1, size=(1200, 2))
    X = ica.mix(np.array([[1.0, 0.7], [0.3, 1.0]]), sources.T).T
    axes = pca.fit(X)
    principal = axes.transform(X) / np.sqrt(axes.eigenvalues)
    return {"sources": sources, "mixture": X, "pca": principal, "ica": ica.fit(X, seed).transform(X)}


def denoising(seed: int) -> tuple[Array, Array, list[Array]]:
    """Mix two waves and faint noise. Give a stretch of the signals, of their components, and rebuilt without each."""
    t = np.arange(5000)
    sources = np.stack([np.sin(t / 9), np.abs(t % 22 - 11) / 5 - 1, checks.generator(seed).laplace(0, 0.008, len(t))])
    X = ica.mix(np.array([[1.5, 0.5, 1.0], [1.0, -0.6, 0.6], [0.8, 0.3, -1.0]]), sources).T
    model = ica.fit(X, seed)
    found = model.transform(X[:100])
    return X[:100], found, [rhd.reconstruct(model.mixing, found, [k]) + model.mean.T for k in range(3)]
