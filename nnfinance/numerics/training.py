"""What a BP network is trained on and started from, and the signs that its training failed."""

from collections.abc import Sequence, Sized
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nnfinance.errors import Refusal
from nnfinance.numerics import Array, checks, limits
from nnfinance.numerics.memory import expect

Layers = Sequence[Array]

SCALE = "scale X and y to a standard deviation near 1 (y into 0–1 for a sigmoid output)"
SCALE_OR_SLOW_DOWN = f"{SCALE}, or lower eta"


class TrainingFailed(Refusal):
    """A network diverged or saturated. A caller that did the scaling itself can put its own remedy after `cause`."""

    def __init__(self, cause: str, remedy: str = SCALE_OR_SLOW_DOWN) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause}; {self.remedy}"


class Samples:
    """The checked samples, as columns, with the sizes of the layers and a random generator for each seed.

    A seed's runs draw only from its generator, so they get the same draws whichever others train beside them.
    """

    def __init__(self, X: ArrayLike, y: ArrayLike, hidden: Sequence[int], runs: int, seed: int | Sequence[int]) -> None:
        X = checks.matrix("X", X, stacked=True)
        y = _targets(y, X)
        checks.settings(runs=runs, hidden=hidden)
        seeds: Any = seed if isinstance(seed, Sized) and np.iterable(seed) else [seed]
        if len(seeds) == 0:
            raise Refusal("seed is an empty list; give at least one")
        self.runs_per_seed = int(runs)
        self.runs = self.runs_per_seed * len(seeds)
        if X.ndim == 3 and len(X) != self.runs:
            raise Refusal(f"X holds inputs for {len(X)} runs, but runs is {self.runs}")

        self.n = X.shape[-2]
        self.outputs = y.shape[-1]
        self.sizes = [X.shape[-1], *map(int, hidden), self.outputs]
        self.parameters = sum((below + 1) * units for below, units in pairwise(self.sizes))  # of one network
        limits.require("bp activations", self.runs * self.n * sum(self.sizes))
        limits.require("bp weights", self.runs * sum(below * units for below, units in pairwise(self.sizes)))
        for each in seeds:
            checks.settings(seed=each)

        expect(self.runs * self.n * max(self.sizes))
        self.x, self.y = X.copy().mT, y.copy().mT
        self.seeds = [int(each) for each in seeds]
        self.generators = {seed: checks.generator(seed) for seed in self.seeds}

    def initial_weights(self) -> tuple[Layers, Layers]:
        """Draw weights of variance 1/inputs, which leaves a unit on standardised data unsaturated. Biases are 0."""
        w = []
        for below, units in pairwise(self.sizes):
            shape = (self.runs_per_seed, units, below)
            drawn = {seed: generator.normal(0, below**-0.5, shape) for seed, generator in self.generators.items()}
            w.append(np.concatenate([drawn[seed] for seed in self.seeds]))
        b = [np.zeros((self.runs, units, 1)) for units in self.sizes[1:]]
        return w, b

    def of_run(self, run: int) -> tuple[Array, Array]:
        """Give one run's x: (inputs, samples) and y: (outputs, samples)."""
        x = self.x[run] if self.x.ndim == 3 else self.x
        y = self.y[run] if self.y.ndim == 3 else self.y
        return np.ascontiguousarray(x), np.ascontiguousarray(y)


def _targets(y: ArrayLike, X: Array) -> Array:
    """Check that y has a row for each row of X, and give a single output its own axis."""
    y = checks.finite("y", y)
    n = X.shape[-2]
    row_shapes = [(n,), X.shape[:-1]]  # shared by the runs, or each run's own
    if y.shape in row_shapes:
        return y[..., None]
    if y.shape[:-1] in row_shapes:
        return y
    raise Refusal(f"y must have shape ({n},) or ({n}, outputs), one row for each sample, not {y.shape}")


def rate_per_run(live: NDArray[np.bool_], eta: float) -> float | Array:
    """Give a learning rate that is zero for the runs that have stopped."""
    return eta if live.all() else eta * live[:, None, None]


def with_axis_of_runs(layers: Layers) -> tuple[Array, ...]:
    """Give a lone network's layers the leading axis that a stack of networks has."""
    return tuple(layer if layer.ndim == 3 else layer[None] for layer in layers)


def one_run(w: Layers, b: Layers, run: int) -> tuple[Layers, Layers]:
    """Take one network out of a stack."""
    return [w_l[run] for w_l in w], [b_l[run] for b_l in b]


def all_runs(networks: Sequence[tuple[Layers, Layers]]) -> tuple[tuple[Array, ...], tuple[Array, ...]]:
    """Stack the w and b of several networks on a leading axis of runs."""
    weights, biases = zip(*networks)
    return tuple(np.array(layer) for layer in zip(*weights)), tuple(np.array(layer) for layer in zip(*biases))


def moved(w: Layers, b: Layers, step: Array) -> tuple[Layers, Layers]:
    """Add a vector to one network. It lists each layer's weights, row by row, and then that layer's biases."""
    new_w, new_b = [], []
    for w_l, b_l in zip(w, b):
        new_w.append(w_l + step[: w_l.size].reshape(w_l.shape))
        step = step[w_l.size :]
        new_b.append(b_l + step[: b_l.size].reshape(b_l.shape))
        step = step[b_l.size :]
    return new_w, new_b


def refuse_overflow(biases: Array) -> None:
    """Stop a training whose numbers have run away. The output's biases show it, and are few enough to check often."""
    if not np.abs(biases).max() < checks.LARGEST:
        raise TrainingFailed("the BP network diverged")


def refuse_divergence(cost: Array, y: Array) -> None:
    """Refuse a cost a hundred times worse than an untrained network's, whose outputs are of the order of 1."""
    untrained = (1 + y**2).sum(axis=-2).mean(axis=-1)
    if not (cost <= 100 * untrained).all():
        raise TrainingFailed("the BP network diverged")


def refuse_saturation(predicted: Array, y: Array, derivatives: Layers) -> None:
    """Refuse a run that predicts one number because a whole layer sits where σ′ is nearly 0, and so cannot learn.

    predicted: (runs, outputs, samples), derivatives: σ′ of each sigmoid layer, (runs, units, samples)
    """
    constant = (predicted.std(axis=-1) < 0.01 * _deviation(y)).all(axis=-1)
    for derivative in derivatives:
        stuck = np.abs(derivative).mean(axis=(-2, -1)) < 0.01  # the logistic's σ′ is 0.25 at its steepest
        if (constant & stuck).any():
            raise TrainingFailed("the BP network saturated and predicts a constant")


def refuse_poor_fit_to_large_values(cost: float, x: Array, y: Array) -> None:
    """Refuse a converged network that explains a tenth less of the variance than a line does, if the data is unscaled.

    On scaled data such a fit is only an unlucky local minimum, which the network's cost shows.
    x: (inputs, samples), y: (outputs, samples)
    """
    largest_rms = np.sqrt(np.mean(np.vstack([x, y]) ** 2, axis=-1).max())
    variance = (_deviation(y) ** 2).sum()
    if largest_rms < 10 or variance == 0:
        return
    design = np.vstack([x - x.mean(axis=-1, keepdims=True), np.ones(x.shape[-1])]).T
    residuals = y.T - design @ np.linalg.lstsq(design, y.T)[0]
    squared_error = 2 * cost
    if squared_error > (residuals**2).mean(axis=0).sum() + 0.1 * variance:
        raise TrainingFailed("the BP network saturated and fits worse than a straight line", SCALE)


def _deviation(y: Array) -> Array:
    """Give each output's standard deviation. The subtraction makes a constant's exactly 0."""
    return (y - y[..., :1]).std(axis=-1)
