"""Rearrange the weights and biases of a stack of BP networks."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nnfinance.numerics import Array, Layers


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
