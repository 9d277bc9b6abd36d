"""The back-propagation network: ma2021, Eqs. (1)–(7), and liu2011, §2.2.

As on the page, samples are columns: aˡ is (units, samples), wˡ is (units, units below) and bˡ is
(units, 1). Any array may carry a leading axis of independent runs, which then all train at once.
`dot(A, B)` is the matrix product A @ B.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nnfinance.numerics import Array, Indices, checks, failures, layers
from nnfinance.numerics import Layers as Layers
from nnfinance.numerics.batches import MiniBatches
from nnfinance.numerics.blocks import blocks, dot
from nnfinance.numerics.samples import Samples

Output = Literal["linear", "sigmoid"]
Step = Literal["mean", "sum"]


@np.errstate(over="ignore")  # far to the left exp is inf, and 1/inf is the right answer, 0
def sigmoid(z: Array, slope: float = 1.0) -> Array:
    """Squash into (0, 1): ma2021, under Eq. (1), with the slope λ of liu2011, §2.2.

        σ(z) = 1 / (1 + exp(−λz))

    Any shape. ma2021 prints 1 − exp(−z), which has a pole at 0.
    """
    return 1.0 / (1.0 + np.exp(-slope * z))


def sigmoid_derivative(a: Array, slope: float = 1.0) -> Array:
    """Give σ′(z) from the activation a = σ(z), which the forward pass has already paid for.

        σ′(z) = λ a (1 − a)

    Any shape.
    """
    return slope * a * (1.0 - a)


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


def forward(w: Layers, b: Layers, x: Array, slope: float = 1.0, output: Output = "linear") -> list[Array]:
    """Apply Eq. (2) layer by layer. A linear output layer stops at Eq. (3).

        aˡ = σ(wˡ aˡ⁻¹ + bˡ)

    w, b: lists with an array for each layer after the input, output: "linear" or "sigmoid"
    x: (inputs, samples) -> [a¹ = x, a², …, aᴸ]
    """
    a = [x]
    for w_l, b_l in zip(w[:-1], b[:-1]):
        a.append(activation(w_l, a[-1], b_l, slope))
    z = weighted_input(w[-1], a[-1], b[-1])
    a.append(z if _is_linear(output) else sigmoid(z, slope))
    return a


def quadratic_cost(a: Array, y: Array) -> Array:
    """Measure the misfit: ma2021, Eq. (4), and the error E of liu2011, §2.2.

        C = 1/(2n) Σₓ ‖y(x) − aᴸ(x)‖²

    a, y: (outputs, samples) -> a number, or one for each run
    """
    return ((y - a) ** 2).sum(axis=(-2, -1)) / (2 * y.shape[-1])


def output_delta(a: Array, y: Array, slope: float = 1.0, output: Output = "linear") -> Array:
    """Start the error δ = ∂Cₓ/∂z at the output: ma2021, after Eq. (4).

        δᴸ = ∇ₐCₓ ⊙ σ′(zᴸ) = (aᴸ − y) ⊙ σ′(zᴸ)

    a, y: (outputs, samples) -> (outputs, samples). output is "sigmoid", or "linear" with derivative 1.
    """
    return a - y if _is_linear(output) else (a - y) * sigmoid_derivative(a, slope)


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
    return delta.sum(axis=-1, keepdims=True)


def backpropagate(
    w: Layers, a: Layers, y: Array, slope: float = 1.0, output: Output = "linear"
) -> tuple[list[Array], list[Array]]:
    """Sum the gradients of a mini-batch of m samples: the numerator of ma2021, Eq. (5).

        Σⱼ ∇C_Xⱼ / m ≈ ∇C

    w: the list of weights, a: from `forward`, y: (outputs, m) -> lists shaped like w and b, of sums not divided by m
    """
    delta = output_delta(a[-1], y, slope, output)
    dw, db = [weight_gradient(delta, a[-2])], [bias_gradient(delta)]
    for layer in range(len(w) - 1, 0, -1):
        delta = hidden_delta(w[layer], delta, a[layer], slope)
        dw.insert(0, weight_gradient(delta, a[layer - 1]))
        db.insert(0, bias_gradient(delta))
    return dw, db


def sgd_update(parameter: Array, gradient_sum: Array, rate: float | Array) -> Array:
    """Step downhill: ma2021, Eq. (6) for weights and Eq. (7) for biases, with rate = η/m.

        w → w − (η/m) Σⱼ ∂C_Xⱼ/∂w

    parameter, gradient_sum: one shape -> the same
    """
    return parameter - rate * gradient_sum


def train_epoch(
    w: Layers,
    b: Layers,
    batches: Iterable[tuple[Array, Array]],
    eta: float | Array,
    slope: float = 1.0,
    output: Output = "linear",
    step: Step = "mean",
) -> tuple[Layers, Layers]:
    """Take one step for each mini-batch: ma2021, Eqs. (5)–(7).

        w → w − (η/m) Σⱼ ∂C_Xⱼ/∂w,   and likewise b

    With step="sum" the batch's gradient is not divided by m, which stands in for a step on every sample.
    batches: pairs of x: (inputs, m) and y: (outputs, m) -> the new lists w and b
    """
    checks.settings(step=step)
    for x, y in batches:
        a = forward(w, b, x, slope, output)  # (2), (3)
        dw, db = backpropagate(w, a, y, slope, output)  # (5)
        rate = np.asarray(eta / y.shape[-1] if step == "mean" else eta)  # η/m
        w = [sgd_update(w_l, dw_l, rate) for w_l, dw_l in zip(w, dw)]  # (6)
        b = [sgd_update(b_l, db_l, rate) for b_l, db_l in zip(b, db)]  # (7)
    return w, b


def still_training(cost: Array, threshold: float) -> NDArray[np.bool_]:
    """Tell which runs go on: liu2011, §2.2, ends the training once E < threshold.

    cost: (runs,) -> (runs,), True where the training goes on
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
    """Networks in training or trained, stacked on a leading axis of runs."""

    weights: tuple[Array, ...]
    biases: tuple[Array, ...]
    slope: float
    output: Output
    epochs: Indices  # how long each run has trained
    x: Array = field(repr=False)  # the training samples, as columns
    y: Array = field(repr=False)

    def activations(self, x: Array) -> list[Array]:
        """x: (inputs, samples) -> [a¹, …, aᴸ] of every run"""
        return forward(self.weights, self.biases, x, self.slope, self.output)

    @cached_property
    @np.errstate(over="ignore", invalid="ignore")  # a run that diverges is reported by `train`
    def cost(self) -> Array:
        """Each run's Eq. (4) on the training rows."""
        return quadratic_cost(self._last_layer(self.x), self.y)

    def predict_runs(self, X: ArrayLike) -> Array:
        """X: (samples, inputs) -> (runs, samples), or with several outputs (runs, samples, outputs)"""
        a = self._last_layer(checks.matrix("X", X, self.x.shape[-2], stacked=True).mT)
        return a[:, 0] if a.shape[1] == 1 else a.mT

    def predict(self, X: ArrayLike) -> Array:
        """X: (samples, inputs) -> (samples,) or (samples, outputs), the mean of the runs"""
        return self.predict_runs(X).mean(axis=0)

    @np.errstate(over="ignore", invalid="ignore")  # a cost that overflows is a divergence
    def refuse_failure(self) -> None:
        """Raise `TrainingFailed` if a run has diverged, or has saturated so that it predicts one number."""
        failures.refuse_divergence(self.cost, self.y)
        every = self.x.shape[-1] // 500 + 1  # a few hundred samples are enough to tell
        a = self.activations(self.x[..., ::every])
        squashed = a[1:-1] if self.output == "linear" else a[1:]
        failures.refuse_saturation(a[-1], self.y, [sigmoid_derivative(a_l, self.slope) for a_l in squashed])

    def _last_layer(self, x: Array) -> Array:
        """Run the forward pass over many samples, a block at a time, keeping only aᴸ."""
        parts = blocks(x.shape[-1], max(b_l.size for b_l in self.biases))
        return np.concatenate([self.activations(x[..., part])[-1] for part in parts], axis=-1)


def train(
    X: ArrayLike,
    y: ArrayLike,
    hidden: Sequence[int] = (3,),
    eta: float = 0.01,
    batch_size: int = 10,
    epochs: int = 1000,
    runs: int = 1,
    seed: int | Sequence[int] = 0,
    *,
    slope: float = 1.0,
    output: Output = "linear",
    step: Step = "mean",
    threshold: float = 0.0,
) -> Iterator[Network]:
    """Train `runs` networks, each from its own weights and on its own shuffles, and yield them after each epoch.

    X is (samples, inputs), and y is (samples,) or (samples, outputs). To give each run its own data, put an
    axis of runs before X, or before both. With a list of seeds, each gives `runs` networks that train as they
    would alone. A run whose cost falls under `threshold` stops changing. Raises ValueError if a run diverges,
    or ends saturated.
    """
    checks.settings(eta=eta, epochs=epochs, slope=slope, output=output, threshold=threshold)
    data = Samples(X, y, hidden, runs, seed)
    batches = MiniBatches(data, batch_size)
    w, b = map(batches.laid_out, data.initial_weights())
    live = np.ones(data.runs, dtype=bool)  # the runs that have not reached the threshold
    trained = np.zeros(data.runs, dtype=np.intp)  # each run's epochs so far
    for _ in range(epochs):
        with np.errstate(over="ignore", invalid="ignore"):  # a run that diverges is reported next
            w, b = train_epoch(w, b, batches.shuffled(), layers.rate_per_run(live, eta), slope, output, step)
        failures.refuse_overflow(b[-1])
        trained = trained + live
        weights, biases = layers.with_axis_of_runs(w), layers.with_axis_of_runs(b)
        network = Network(weights, biases, slope, output, trained, data.x, data.y)
        yield network
        if threshold:
            live = live & still_training(network.cost, threshold)
            if not live.any():
                break
    network.refuse_failure()


def fit(
    X: ArrayLike,
    y: ArrayLike,
    hidden: Sequence[int] = (3,),
    eta: float = 0.01,
    batch_size: int = 10,
    epochs: int = 1000,
    runs: int = 1,
    seed: int | Sequence[int] = 0,
    *,
    slope: float = 1.0,
    output: Output = "linear",
    step: Step = "mean",
    threshold: float = 0.0,
) -> Network:
    """Give the last network of `train`, which explains the arguments."""
    networks = train(
        X, y, hidden, eta, batch_size, epochs, runs, seed, slope=slope, output=output, step=step, threshold=threshold
    )
    return deque(networks, maxlen=1)[0]


def _is_linear(output: Output) -> bool:
    """Tell the two kinds of output apart, and refuse any other word. The full check is too slow for every batch."""
    if output not in ("linear", "sigmoid"):
        checks.settings(output=output)
    return output == "linear"
