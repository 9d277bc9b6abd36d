"""What the BP equations are started from and fed with. Machinery: both papers leave it open."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from nnfinance.numerics import Array, checks, limits


def layer_sizes(X: Array, hidden: Sequence[int], runs: int) -> list[int]:
    """Give the size of every layer, once the job is known to make sense and to fit in memory."""
    if np.ndim(hidden) != 1:
        raise ValueError(f"hidden must list the layers' sizes, such as (3,), not {hidden!r}")
    for units in hidden:
        checks.count("hidden", units)
    checks.count("runs", runs)
    if X.ndim == 3 and len(X) != runs:
        raise ValueError(f"X holds inputs for {len(X)} runs, but runs is {runs}")
    sizes = [X.shape[-1], *hidden, 1]
    limits.require("bp activations", runs * X.shape[-2] * sum(sizes))
    limits.require("bp weights", runs * sum(map(math.prod, pairwise(sizes))))
    return sizes


def initial(sizes: Sequence[int], stack: tuple[int, ...], rng: np.random.Generator) -> tuple[list[Array], list[Array]]:
    """Draw weights of variance 1/inputs, which leaves a unit on standardised data unsaturated. Biases are 0."""
    w: list[Array] = [rng.normal(scale=below**-0.5, size=(*stack, units, below)) for below, units in pairwise(sizes)]
    return w, [np.zeros((*stack, units, 1)) for units in sizes[1:]]


def shuffled_epochs(
    X: Array, y: Array, size: int, stack: tuple[int, ...], rng: np.random.Generator
) -> Iterator[list[tuple[Array, Array]]]:
    """Shuffle the samples anew for each run and epoch, and cut them into mini-batches of columns."""
    n, rows = X.shape[-2], np.ascontiguousarray(X).reshape(-1, X.shape[-1])
    order, own = np.tile(np.arange(n), (*stack, 1)), n * np.arange(math.prod(stack))[:, None]
    while True:
        rng.permuted(order, axis=-1, out=order)
        x = rows.take(order + own if X.ndim == 3 else order, axis=0).mT
        target = y.take(order + own if y.ndim == 3 else order)[..., None, :]
        yield [(x[..., i : i + size], target[..., i : i + size]) for i in range(0, n, size)]
