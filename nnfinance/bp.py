"""The back-propagation network: ma2021, Eqs. (1)–(7), and liu2011, §2.2.

As on the page, samples are columns: aˡ is (units, samples), wˡ is (units, units below) and bˡ is
(units, 1). Any array may carry a leading axis of independent runs, which then all train at once.
`dot(A, B)` is the matrix product A @ B.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, repeat
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nnfinance.numerics import Array, batches, checks
from nnfinance.numerics.blocks import blocks, dot

Output = Literal["linear", "sigmoid"]


@np.errstate(over="ignore")  # far to the left exp is inf, and 1/inf is the right answer, 0
def sigmoid(z: Array, slope: float = 1.0) -> Array:
    """Squash into (0, 1): ma2021, under Eq. (1), with the slope λ of liu2011, §2.2.

        σ(z) = 1 / (1 + exp(−λz))

    Any shape. ma2021 prints 1 − exp(−z), which has a pole at 0.
    """
    return np.reciprocal(1.0 + np.exp(np.multiply(z, -slope)))


def sigmoid_derivative(a: Array, slope: float = 1.0) -> Array:
    """Give σ′(z) from the activation a = σ(z), which the forward pass has already paid for.

        σ′(z) = λ a (1 − a)

    Any shape.
    """
    derivative = a - a * a
    return derivative if slope == 1 else slope * derivative


def weighted_input(w: Array, a: Array, b: Array) -> Array:
    """Sum what reaches each unit of a layer: ma2021, Eq. (3).

        zˡ = wˡ aˡ⁻¹ + bˡ

    w: (units, below), a: (below, samples), b: (units, 1) -> (units, samples)
    """
    return dot(w, a) + b


def activation(w: Array, a: Array, b: Array, slope: float = 1.0) -> Array:
    """Compute one sigmoid layer: ma2021, Eq. (1) unit by unit and Eq. (2) as a matrix.

        aˡ = σ(wˡ aˡ⁻¹ + bˡ)

    w: (units, below), a: (below, samples), b: (units, 1) -> (units, samples)
    """
    return sigmoid(weighted_input(w, a, b), slope)


def forward(
    w: Sequence[Array], b: Sequence[Array], x: Array, slope: float = 1.0, output: Output = "linear"
) -> list[Array]:
    """Apply Eq. (2) layer by layer. A linear output layer stops at Eq. (3).

    x: (inputs, samples) -> [a¹ = x, a², …, aᴸ]
    """
    a = [x]
    for w_l, b_l in zip(w[:-1], b[:-1]):
        a.append(activation(w_l, a[-1], b_l, slope))
    z = weighted_input(w[-1], a[-1], b[-1])
    a.append(z if output == "linear" else sigmoid(z, slope))
    return a


def quadratic_cost(a: Array, y: Array) -> Array:
    """Measure the misfit: ma2021, Eq. (4), and the error E of liu2011, §2.2.

        C = 1/(2n) Σₓ ‖y(x) − aᴸ(x)‖²

    a, y: (outputs, samples) -> one cost for each run
    """
    return ((y - a) ** 2).sum(axis=(-2, -1)) / (2 * y.shape[-1])


def output_delta(a: Array, y: Array, slope: float = 1.0, output: Output = "linear") -> Array:
    """Start the error δ = ∂Cₓ/∂z at the output: ma2021, after Eq. (4).

        δᴸ = ∇ₐCₓ ⊙ σ′(zᴸ) = (aᴸ − y) ⊙ σ′(zᴸ)

    a, y: (outputs, samples) -> (outputs, samples). A linear unit has derivative 1.
    """
    return a - y if output == "linear" else (a - y) * sigmoid_derivative(a, slope)


def hidden_delta(w_next: Array, delta_next: Array, a: Array, slope: float = 1.0) -> Array:
    """Carry the error back one layer: ma2021, the recursion after Eq. (4).

        δˡ = ((wˡ⁺¹)ᵀ δˡ⁺¹) ⊙ σ′(zˡ)

    w_next: (above, units), delta_next: (above, samples), a: (units, samples) -> (units, samples)
    """
    return dot(w_next.mT, delta_next) * sigmoid_derivative(a, slope)


def weight_gradient(delta: Array, a_below: Array) -> Array:
    """Sum the samples' gradients for one layer's weights: ma2021, after Eq. (4).

        Σₓ ∂Cₓ/∂wˡ = Σₓ δˡ (aˡ⁻¹)ᵀ

    delta: (units, samples), a_below: (below, samples) -> (units, below). The paper prints the transpose.
    """
    return dot(delta, a_below.mT)


def bias_gradient(delta: Array) -> Array:
    """Sum the samples' gradients for one layer's biases: ma2021, after Eq. (4).

        Σₓ ∂Cₓ/∂bˡ = Σₓ δˡ

    delta: (units, samples) -> (units, 1)
    """
    return dot(delta, _ones(delta.shape[-1]))  # several times as fast as a sum along so short an axis


def backpropagate(
    w: Sequence[Array], a: Sequence[Array], y: Array, slope: float = 1.0, output: Output = "linear"
) -> tuple[list[Array], list[Array]]:
    """Sum the gradients of a mini-batch of m samples: the numerator of ma2021, Eq. (5).

        Σⱼ ∇C_Xⱼ / m ≈ ∇C

    a: from `forward`, y: (outputs, m) -> the sums for the weights and for the biases, layer by layer
    """
    delta = [output_delta(a[-1], y, slope, output)]
    for layer in range(len(w) - 1, 0, -1):
        delta.insert(0, hidden_delta(w[layer], delta[0], a[layer], slope))
    return list(map(weight_gradient, delta, a)), list(map(bias_gradient, delta))


def sgd_update(parameter: Array, gradient_sum: Array, rate: float | Array) -> Array:
    """Step downhill: ma2021, Eq. (6) for weights and Eq. (7) for biases, with rate = η/m.

        w → w − (η/m) Σⱼ ∂C_Xⱼ/∂w

    parameter, gradient_sum: one shape -> the same
    """
    return parameter - rate * gradient_sum


def still_training(cost: Array, threshold: float) -> NDArray[np.bool_]:
    """Tell which runs go on: liu2011, §2.2, ends the training once E < threshold.

    cost: (runs,) -> (runs,)
    """
    return cost >= threshold


def hidden_size_ma(inputs: int, outputs: int = 1) -> int:
    """Size the hidden layer by ma2021's rule of thumb, for n inputs and l outputs.

        m = ⌊√(0.43 l n + 0.12 l² + 2.54 n + 0.77 l + 0.35) + 0.51⌋

    The paper's "ln" is l times n, and its m = 3 needs truncation, not rounding.
    """
    return int(math.sqrt(0.43 * outputs * inputs + 0.12 * outputs**2 + 2.54 * inputs + 0.77 * outputs + 0.35) + 0.51)


def hidden_size_liu(inputs: int) -> int:
    """Size the hidden layer by the rule of liu2011, §4.2: 2N + 1 units for N inputs."""
    return 2 * inputs + 1


@dataclass(frozen=True)
class Network:
    """Trained networks, stacked on a leading axis of runs."""

    weights: tuple[Array, ...]
    biases: tuple[Array, ...]
    slope: float
    output: Output
    cost: Array  # each run's final Eq. (4) on the training rows
    epochs: NDArray[np.intp]  # how long each run trained

    def predict_runs(self, X: ArrayLike) -> Array:
        """X: (samples, inputs) -> (runs, samples)"""
        x = checks.matrix("X", X, self.weights[0].shape[-1], stacked=True).mT
        return _outputs(self.weights, self.biases, x, self.slope, self.output)[:, 0]

    def predict(self, X: ArrayLike) -> Array:
        """X: (samples, inputs) -> (samples,), the mean of the runs"""
        return self.predict_runs(X).mean(axis=0)


def fit(
    X: ArrayLike,
    y: ArrayLike,
    hidden: Sequence[int] = (3,),
    eta: float = 0.01,
    batch_size: int = 10,
    epochs: int = 1000,
    runs: int = 1,
    seed: int = 0,
    *,
    slope: float = 1.0,
    output: Output = "linear",
    threshold: float = 0.0,
) -> Network:
    """Train `runs` networks by mini-batch descent, each from its own weights and on its own shuffles.

    X is (samples, inputs) and y is (samples,). To give each run its own data, put an axis of runs before X,
    or before both. A run whose cost falls under `threshold` stops changing. Raises ValueError if a run
    diverges or saturates.
    """
    X, y = checks.matrix("X", X, stacked=True), checks.finite("y", y)
    n = X.shape[-2]
    y = (y if X.ndim == 3 and y.shape == X.shape[:2] else checks.vector("y", y, n))[..., None, :]
    checks.count("batch_size", batch_size)
    checks.count("epochs", epochs)
    checks.positive("eta", eta)
    checks.positive("slope", slope)
    checks.positive("threshold", threshold, or_zero=True)
    if output not in ("linear", "sigmoid"):
        raise ValueError(f"output must be 'linear' or 'sigmoid', not {output!r}")
    sizes, rng = batches.layer_sizes(X, hidden, runs), checks.generator(seed)

    stack = (runs,) if runs > 1 else ()  # a lone network is faster without the leading axis
    w, b = batches.initial(sizes, stack, rng)
    live, trained = np.ones(runs, dtype=bool), np.zeros(runs, dtype=np.intp)

    def cost() -> Array:
        return np.atleast_1d(quadratic_cost(_outputs(w, b, X.mT, slope, output), y))

    with np.errstate(over="ignore", invalid="ignore"):  # a run that diverges is reported below
        for epoch in islice(batches.shuffled_epochs(X, y, batch_size, stack, rng), epochs):
            step = eta if live.all() else eta * live[:, None, None]
            rate = {m: np.asarray(step / m) for m in (batch_size, n % batch_size) if m}  # the last batch may be short
            for x_batch, y_batch in epoch:
                dw, db = backpropagate(w, forward(w, b, x_batch, slope, output), y_batch, slope, output)
                rates = repeat(rate[y_batch.shape[-1]])
                w, b = list(map(sgd_update, w, dw, rates)), list(map(sgd_update, b, db, rates))
            trained += live
            if threshold:
                live &= still_training(cost(), threshold)
                if not live.any():
                    break
        weights, biases = (tuple(layer.reshape(runs, *layer.shape[-2:]) for layer in each) for each in (w, b))
        network = Network(weights, biases, slope, output, cost(), trained)
    _check_learning(network, X, y)
    return network


@lru_cache(maxsize=4)
def _ones(n: int) -> Array:
    return np.ones((n, 1))


def _outputs(w: Sequence[Array], b: Sequence[Array], x: Array, slope: float, output: Output) -> Array:
    """Run the forward pass over many samples, a block at a time, keeping only aᴸ."""
    parts = blocks(x.shape[-1], max(b_l.size for b_l in b))
    return np.concatenate([forward(w, b, x[..., block], slope, output)[-1] for block in parts], axis=-1)


def _check_learning(network: Network, X: Array, y: Array) -> None:
    """Refuse to hand back a network that blew up, or whose sigmoids are stuck so that it predicts one number."""
    remedy = "scale X and y to a standard deviation near 1 (y into 0–1 for a sigmoid output), or lower eta"
    if not (network.cost <= 100 * (1 + np.mean(y**2))).all():
        raise ValueError(f"the BP network diverged; {remedy}")
    some = X.mT[..., :: y.shape[-1] // 500 + 1]
    a = forward(network.weights, network.biases, some, network.slope, network.output)
    flat = a[-1].std(axis=(-2, -1)) < 0.01 * (y - y[..., :1]).std(axis=(-2, -1))
    for layer in a[1:] if network.output == "sigmoid" else a[1:-1]:
        if (sigmoid_derivative(layer[flat]).mean(axis=(-2, -1)) < 0.01).any():
            raise ValueError(f"the BP network saturated and predicts a constant; {remedy}")
