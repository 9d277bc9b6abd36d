"""The general regression neural network: ma2021, Eq. (9).

It is the RBF network with a centre on every training row, that row's target as its weight, and one β.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nnfinance.kernels import distances_to
from nnfinance.numerics import Array, Indices, checks, limits
from nnfinance.numerics.blocks import blocks
from nnfinance.rbf import basis, weighted_average

LEFT_OUT = 1_000  # the most rows that take a turn at being left out


def output(d2: Array, y: Array, beta: float) -> Array:
    """Average the targets of the rows near each query: ma2021, Eq. (9).

        φ(x) = Σᵢ yᵢ ρ(‖x − xᵢ‖²) / Σᵢ ρ(‖x − xᵢ‖²)

    d2: (queries, rows), y: (rows,) -> (queries,). A row at infinite distance has no say.
    """
    return weighted_average(y[:, None], basis(d2.T, beta))[0]


def static(queries: Array, X: Array, y: Array, beta: float) -> Array:
    """Forecast from the training rows alone: the static GRNN of ma2021, after Eq. (9).

    queries: (queries, inputs), X: (rows, inputs), y: (rows,) -> (queries,)
    """
    distances, forecasts = distances_to(X), []
    for block in blocks(len(queries), len(X)):
        d2 = distances(queries[block])  # it outlives the block, or its memory would go back to the system each time
        forecasts.append(output(d2, y, beta))
    return np.concatenate(forecasts)


def dynamic(X: Array, y: Array, first: int, beta: float) -> Array:
    """Forecast each row from `first` on from all the rows before it: the dynamic GRNN of ma2021, after Eq. (9).

    X: (rows, inputs), y: (rows − 1,), since the last target is never needed -> (rows − first,)
    """
    distances, forecasts = distances_to(X), []
    for block in blocks(len(X) - first, len(X)):
        t = np.arange(first + block.start, first + block.stop)
        d2 = distances(X[t])[:, : t[-1]]
        d2[np.arange(t[-1]) >= t[:, None]] = np.inf
        forecasts.append(output(d2, y[: t[-1]], beta))
    return np.concatenate(forecasts)


def leave_one_out_errors(X: Array, y: Array, betas: Array, rows: Indices) -> Array:
    """Score each β by forecasting each of `rows` from all the other rows.

        mean over j of (yⱼ − φ₋ⱼ(xⱼ))²

    X: (n, inputs), y: (n,), betas: (candidates,) -> (candidates,)
    """
    distances, total = distances_to(X), np.zeros(len(betas))
    for block in blocks(len(rows), len(X)):
        left_out = rows[block]
        d2 = distances(X[left_out])
        d2[np.arange(len(left_out)), left_out] = np.inf
        total += [((y[left_out] - output(d2, y, beta)) ** 2).sum() for beta in betas]
    return total / len(rows)


def choose_beta(X: Array, y: Array) -> float:
    """Pick the β of least leave-one-out error, over eight decades around the scale of X. The paper gives no rule.

    X: (n, inputs), y: (n,)
    """
    variance = (X - X[0]).var(axis=0).sum()
    if variance == 0:
        return 1.0  # every row is equally near, whatever β is
    betas = np.logspace(-3, 5, 25) / variance
    rows = np.arange(0, len(X), -(-len(X) // LEFT_OUT))
    return float(betas[leave_one_out_errors(X, y, betas, rows).argmin()])


@dataclass(frozen=True)
class Network:
    """A GRNN is its training rows and β."""

    X: Array
    y: Array
    beta: float

    def predict(self, X: ArrayLike) -> Array:
        """Forecast statically. X: (samples, inputs) -> (samples,)"""
        return static(checks.matrix("X", X, self.X.shape[1]), self.X, self.y, self.beta)

    def predict_dynamic(self, X: ArrayLike, y: ArrayLike) -> Array:
        """Forecast the rows of X in turn, each joining the network once its target in y is known.

        X: (samples, inputs), y: (samples,) -> (samples,). No forecast reads its own target, or a later one.
        """
        X = checks.matrix("X", X, self.X.shape[1])
        known = checks.vector("y", y, len(X))[:-1]
        return dynamic(np.vstack([self.X, X]), np.concatenate([self.y, known]), len(self.X), self.beta)


def fit(X: ArrayLike, y: ArrayLike, beta: float | None = None) -> Network:
    """Store the rows. Without a β, choose one by leave-one-out."""
    X, y = checks.samples(X, y)
    limits.require("grnn rows", len(X))
    beta = choose_beta(X, y) if beta is None else beta
    checks.positive("beta", beta)
    return Network(X.copy(), y.copy(), beta)
