"""The general regression neural network: ma2021, Eq. (9).

It is the RBF network with a centre on every training row, that row's target as its weight, and one β.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nnfinance import kernels
from nnfinance.numerics import Array, Indices, checks, limits, scale
from nnfinance.numerics.memory import blockwise
from nnfinance.rbf import basis, weighted_average

LEFT_OUT = 1_000  # the most rows that take a turn at being left out


def output(d2: Array, y: Array, beta: float) -> Array:
    """Average the targets of the rows near each query: ma2021, Eq. (9).

        φ(x) = Σᵢ yᵢ ρᵢ / Σᵢ ρᵢ,   ρᵢ = exp(−β ‖x − xᵢ‖²)

    d2: (queries, rows), holding ‖x − xᵢ‖², y: (rows,) -> (queries,). A row at infinite distance has no say.
    """
    return weighted_average(y[:, None], basis(*scale.from_nearest(d2.T, beta)))[0]


def static(queries: Array, X: Array, y: Array, beta: float) -> Array:
    """Forecast from the training rows alone: the static GRNN of ma2021, after Eq. (9).

        φ(x) = Σᵢ yᵢ exp(−β ‖x − xᵢ‖²) / Σᵢ exp(−β ‖x − xᵢ‖²),   for each query x

    queries: (queries, inputs), X: (rows, inputs), y: (rows,) -> (queries,)
    """
    return blockwise(lambda block: output(kernels.squared_distances(queries[block], X), y, beta), len(queries), len(X))


def dynamic(X: Array, y: Array, first: int, beta: float) -> Array:
    """Forecast each row from `first` on from all the rows before it: the dynamic GRNN of ma2021, after Eq. (9).

        φ(xₜ) = Σ_{i<t} yᵢ exp(−β ‖xₜ − xᵢ‖²) / Σ_{i<t} exp(−β ‖xₜ − xᵢ‖²),   t = first, first + 1, …

    X: (rows, inputs), y: (rows − 1,), since the last target is never needed -> (rows − first,)
    """

    def forecast(block: Indices) -> Array:
        t = first + block
        i = np.arange(t[-1])  # the rows before the block's last
        d2 = kernels.squared_distances(X[t], X[: len(i)])
        d2[i >= t[:, None]] = np.inf
        return output(d2, y[: len(i)], beta)

    return blockwise(forecast, len(X) - first, len(X))


def leave_one_out_errors(X: Array, y: Array, betas: Array, rows: Indices) -> Array:
    """Score each β by forecasting each of `rows` from all the other rows.

        mean over j in rows of (yⱼ − φ₋ⱼ(xⱼ))²,   where φ₋ⱼ is Eq. (9) without row j

    X: (n, inputs), y: (n,), betas: (candidates,), rows: row numbers -> (candidates,)
    """

    def errors(block: Indices) -> Array:
        j = rows[block]
        d2 = kernels.squared_distances(X[j], X)
        d2[np.arange(len(j)), j] = np.inf
        return np.array([y[j] - output(d2, y, beta) for beta in betas])

    return np.mean(blockwise(errors, len(rows), len(X)) ** 2, axis=1)


def choose_beta(X: Array, y: Array) -> float:
    """Pick the β of least leave-one-out error, over eight decades around the scale of X. The paper gives no rule.

    X: (n, inputs), y: (n,)
    """
    if (X[0] == X).all():
        return 1.0  # every row is equally near, whatever β is
    betas = np.logspace(-3, 5, 25) / scale.spread(X) ** 2  # three to a decade
    rows = np.arange(0, len(X), math.ceil(len(X) / LEFT_OUT))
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
    X, y = scale.samples(X, y)
    limits.require("grnn rows", len(X))
    beta = choose_beta(X, y) if beta is None else beta
    checks.settings(beta=beta)
    return Network(X.copy(order="F"), y.copy(), beta)  # "F": each input's column in one piece of memory
