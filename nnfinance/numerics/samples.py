"""What a BP network is trained on and started from."""

from collections.abc import Sequence, Sized
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nnfinance.errors import Refusal
from nnfinance.numerics import Array, Layers, checks, limits
from nnfinance.numerics.memory import expect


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
