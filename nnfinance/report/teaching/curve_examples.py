"""RBF, GRNN, SVR and LS-SVM, each fitted to the same made-up noisy sine."""

from dataclasses import dataclass

import numpy as np

from nnfinance import bp, grnn, kernels, lssvm, rbf, svr
from nnfinance.numerics import Array, checks

ROWS = 30
GRID = np.linspace(-1, 7.3, 400)  # a little wider than the rows' range, 0 to 2π


def noisy_sine(seed: int) -> tuple[Array, Array]:
    """-> X: (ROWS, 1), in rising order, y: (ROWS,)"""
    rng = checks.generator(seed)
    x = np.sort(rng.uniform(0, 2 * np.pi, ROWS))
    return x[:, None], np.sin(x) + 0.2 * rng.normal(size=ROWS)


@dataclass(frozen=True)
class Centres:
    """An RBF network at one moment of its training."""

    positions: Array  # (centres,)
    values: Array  # (centres,)
    shares: Array  # (centres, GRID)
    curve: Array  # (GRID,)
    cost: float


def rbf_training(X: Array, y: Array, centres: int, epochs: int) -> tuple[Centres, Centres]:
    """Give a network before and after training. It starts with β = 1 and its centres on rows spread through X."""
    rows = np.linspace(0, len(X) - 1, centres).astype(int)
    w = y[rows, None]
    c = X[rows]
    beta = np.ones((centres, 1))
    trained = rbf.descend(X, y[None], w, c, beta, epochs)
    return _centres(X, y, w, c, beta), _centres(X, y, *trained)


def _centres(X: Array, y: Array, w: Array, c: Array, beta: Array) -> Centres:
    # A network whose values are 1 at one centre and 0 at the others forecasts that centre's share.
    shares = np.concatenate([rbf.output(GRID[:, None], only[:, None], c, beta) for only in np.eye(len(c))])
    curve = rbf.output(GRID[:, None], w, c, beta)[0]
    cost = bp.quadratic_cost(rbf.output(X, w, c, beta), y[None])
    return Centres(c[:, 0], w[:, 0], shares, curve, float(cost))


def grnn_networks(X: Array, y: Array, beta: float | None) -> list[grnn.Network]:
    """Fit with β, or else the leave-one-out choice, and with a hundredth of it and a hundred times it."""
    middle = grnn.fit(X, y, beta)
    return [grnn.fit(X, y, middle.beta / 100), middle, grnn.fit(X, y, middle.beta * 100)]


def with_outlier(y: Array, height: float) -> Array:
    """Raise the middle target."""
    y = y.copy()
    y[len(y) // 2] += height
    return y


def machines(X: Array, y: Array, epsilon: float) -> tuple[svr.Machine, lssvm.Machine]:
    """Fit SVR and LS-SVM with the same kernel."""
    kernel = kernels.Gaussian(0.5)
    return svr.fit(X, y, kernel, cost=3.0, epsilon=epsilon), lssvm.fit(X, y, kernel, gamma=10.0)
