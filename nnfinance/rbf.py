"""The radial basis function network: ma2021, Eq. (8), with weights, centres and widths all trained.

We call βᵢ the width, though a larger one is narrower. Samples are rows of X.
Any parameter may carry a leading axis of independent runs.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nnfinance import kernels
from nnfinance.bp import quadratic_cost
from nnfinance.errors import Refusal
from nnfinance.numerics import Array, Indices, checks, limits, scale
from nnfinance.numerics.memory import as_rows, blockwise, expect

# Rprop's steps, on data of spread 1.
FIRST_STEP = 0.01
LONGEST_STEP = 0.1


def centre_distances(X: Array, centres: Array) -> Array:
    """Measure each sample against each centre of each run: ‖x − cᵢ‖² in ma2021, Eq. (8).

    X: (samples, inputs), centres: (centres, inputs) -> (centres, samples)
    """
    of_every_run = centres.reshape(-1, X.shape[1])
    return kernels.squared_distances(of_every_run, X).reshape(*centres.shape[:-1], len(X))


def basis(d2: Array, beta: Array | float) -> Array:
    """Weigh each centre by its nearness to each sample: ma2021, under Eqs. (8) and (9).

        ρᵢ(x) = exp(−βᵢ ‖x − cᵢ‖²)

    d2: (centres, samples), holding ‖x − cᵢ‖², beta: (centres, 1) or one number -> (centres, samples)
    """
    return np.exp(-beta * d2)


def weighted_average(values: Array, rho: Array) -> Array:
    """Average the centres' values under the weights ρ: ma2021, Eqs. (8) and (9).

        φ(x) = Σᵢ wᵢ ρᵢ / Σᵢ ρᵢ

    values: (centres, 1), rho: (centres, samples) -> (1, samples)
    """
    return values.mT @ rho / rho.sum(axis=-2, keepdims=True)


def weight_delta(phi: Array, y: Array, rho: Array) -> Array:
    """Share out each sample's error among the centres. Summed over the samples, this is ∂C/∂wᵢ.

        eᵢ(x) = (φ(x) − y) ρᵢ / (n Σⱼ ρⱼ),   for n samples

    phi, y: (1, samples), rho: (centres, samples) -> (centres, samples)
    """
    return rho * ((phi - y) / (y.shape[-1] * rho.sum(axis=-2, keepdims=True)))


def exponent_delta(e: Array, w: Array, phi: Array) -> Array:
    """Give ∂C/∂(log ρᵢ) for each sample: raising ρᵢ draws φ towards wᵢ.

        δᵢ(x) = eᵢ(x) (wᵢ − φ(x))

    e: (centres, samples), w: (centres, 1), phi: (1, samples) -> (centres, samples)
    """
    return e * (w - phi)


def centre_gradient(delta: Array, X: Array, centres: Array, beta: Array) -> Array:
    """Differentiate the cost under ma2021's Eq. (8) by the centres.

        ∂C/∂cᵢ = 2βᵢ Σₓ δᵢ(x) (x − cᵢ)

    delta: (centres, samples), X: (samples, inputs), beta: (centres, 1) -> (centres, inputs)
    """
    return 2 * beta * (delta @ X - delta.sum(axis=-1, keepdims=True) * centres)


def width_gradient(delta: Array, d2: Array) -> Array:
    """Differentiate the cost under ma2021's Eq. (8) by the widths.

        ∂C/∂βᵢ = −Σₓ δᵢ(x) ‖x − cᵢ‖²

    delta, d2: (centres, samples) -> (centres, 1)
    """
    return -np.vecdot(delta, d2)[..., None]


def output(X: Array, w: Array, centres: Array, beta: Array) -> Array:
    """Evaluate the network: ma2021, Eq. (8).

        φ(x) = Σᵢ wᵢ ρᵢ / Σᵢ ρᵢ,   ρᵢ = exp(−βᵢ ‖x − cᵢ‖²)

    X: (samples, inputs), w, beta: (centres, 1), centres: (centres, inputs) -> (1, samples)
    """
    return weighted_average(w, basis(*scale.from_nearest(centre_distances(X, centres), beta)))


def gradients(X: Array, y: Array, w: Array, centres: Array, beta: Array) -> tuple[Array, Array, Array]:
    """Differentiate the cost after ma2021's Eq. (8) by the weights, the centres and the widths.

        C = 1/(2n) Σₓ (y − φ(x))²,   ∂C/∂wᵢ = Σₓ eᵢ(x),   ∂C/∂cᵢ and ∂C/∂βᵢ from δᵢ(x)

    X: (samples, inputs), y: (1, samples), w, beta: (centres, 1), centres: (centres, inputs)
    -> ∂C/∂w, ∂C/∂c, ∂C/∂β, each shaped like its parameter
    """
    d2 = centre_distances(X, centres)
    rho = basis(*scale.from_nearest(d2, beta))
    phi = weighted_average(w, rho)
    e = weight_delta(phi, y, rho)
    delta = exponent_delta(e, w, phi)
    return e.sum(axis=-1, keepdims=True), centre_gradient(delta, X, centres, beta), width_gradient(delta, d2)


def rprop_step(step: Array, gradient: Array, previous: Array) -> Array:
    """Lengthen a parameter's step while its gradient keeps its sign, and halve it when the sign turns.

        step × 1.2 if gradient × previous > 0,   step × 0.5 if it is < 0,   and step if it is 0

    This is Rprop (Riedmiller and Braun 1993). ma2021 says only that the parameters "are selected by
    decreasing C", and no one learning rate suits weights, centres and widths alike. All one shape.
    """
    agreement = np.sign(gradient) * np.sign(previous)
    return step * np.where(agreement > 0, 1.2, np.where(agreement < 0, 0.5, 1.0))


def descend(X: Array, y: Array, w: Array, c: Array, beta: Array, epochs: int) -> tuple[Array, Array, Array]:
    """Lower the cost by Rprop, on X and y of spread 1. Shapes as in `gradients` -> w, c, beta"""
    theta = np.concatenate([w, np.log(beta), c], axis=-1)  # steps in log β keep each width positive
    step = np.full_like(theta, FIRST_STEP)
    previous = np.zeros_like(theta)
    expect(w.size * len(X))
    for _ in range(epochs):
        dw, dc, dbeta = gradients(X, y, w, c, beta)
        gradient = np.concatenate([dw, dbeta, dc], axis=-1)
        step = np.minimum(rprop_step(step, gradient, previous), LONGEST_STEP)
        overshot = np.sign(gradient) == -np.sign(previous)
        gradient = np.where(overshot, 0.0, gradient)  # such a parameter pauses for one epoch
        theta = theta - step * np.sign(gradient)
        previous = gradient
        w, log_beta, c = theta[..., :1], theta[..., 1:2], theta[..., 2:]
        beta = np.exp(log_beta.clip(-100, 100))  # so that β stays finite
    return w, c, beta


@dataclass(frozen=True)
class Network:
    """Trained networks, stacked on a leading axis of runs."""

    weights: Array  # (runs, centres, 1)
    centres: Array  # (runs, centres, inputs)
    beta: Array  # (runs, centres, 1)
    cost: Array  # each run's final cost on the training rows

    def predict_runs(self, X: ArrayLike) -> Array:
        """X: (samples, inputs) -> (runs, samples)"""
        X = checks.matrix("X", X, self.centres.shape[-1])

        def predict_rows(rows: Indices) -> Array:
            return output(X[rows], self.weights, self.centres, self.beta)[:, 0]

        return blockwise(predict_rows, len(X), self.weights.size)

    def predict(self, X: ArrayLike) -> Array:
        """X: (samples, inputs) -> (samples,), the mean of the runs"""
        return self.predict_runs(X).mean(axis=0)


def fit(X: ArrayLike, y: ArrayLike, centres: int = 10, seed: int = 0, *, epochs: int = 100, runs: int = 1) -> Network:
    """Train `runs` networks, each starting with its centres on rows drawn at random, by full-batch descent."""
    X, y = scale.samples(X, y, centres=centres, epochs=epochs, runs=runs)
    if centres > len(X):
        raise Refusal(f"centres is {centres:,}, over the limit of {len(X):,}; there cannot be more than rows in X")
    limits.require("rbf activations", int(runs) * len(X) * int(centres))
    rng = checks.generator(seed)

    x_unit, y_unit = scale.spread(X), scale.spread(y)  # training in these units is the same at any scale
    z = (as_rows(X).T - X[0]) / x_unit
    target = (y - y[0])[None] / y_unit
    c = np.stack([z[rng.choice(len(z), centres, replace=False)] for _ in range(runs)])
    beta = np.full((runs, centres, 1), float(centres))  # the more centres, the narrower each
    w = weighted_average(target.T, basis(centre_distances(z, c), beta).mT).mT  # the mean target around each centre
    if centres == 1:  # φ is then a constant, and the mean is the best one
        w = np.full_like(w, target.mean())
    else:
        w, c, beta = descend(z, target, w, c, beta, epochs)

    cost = quadratic_cost(output(z, w, c, beta), target)
    return Network(y[0] + y_unit * w, X[0] + x_unit * c, beta / x_unit**2, cost * y_unit**2)
