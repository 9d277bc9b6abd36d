"""What BP's equations are started from and fed with, and the signs that they failed. Both papers leave this open."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nnfinance.errors import Refusal
from nnfinance.numerics import Array, Indices, checks, limits
from nnfinance.numerics.blocks import blocks
from nnfinance.numerics.memory import expect

if TYPE_CHECKING:
    from nnfinance.bp import Network

REMEDY = "scale X and y to a standard deviation near 1 (y into 0–1 for a sigmoid output), or lower eta"


class _Deck:
    """Rows that are dealt to every run in an order of its own, always into the same memory."""

    def __init__(self, rows: Array, runs: int, swarm: bool) -> None:
        n, width = rows.shape[-2:]
        self.swarm, self.rows = swarm, rows.reshape(-1, width).T.copy() if swarm else rows.reshape(-1, width)
        self.first = np.arange(0, rows.size // width, n)[:, None]  # where each run's own rows begin
        self.dealt = np.empty((width, n, runs) if swarm else (runs, n, width))
        self.columns = self.dealt.transpose(2, 0, 1) if swarm else self.dealt.mT  # (runs, width, n)

    def deal(self, order: Indices) -> None:
        """order: (runs, n)"""
        places = np.add(order.T, self.first.T, order="C") if self.swarm else order + self.first
        self.rows.take(places, axis=1 if self.swarm else 0, out=self.dealt, mode="clip")


class Samples:
    """The checked samples, as columns, and the random draws of every run.

    Each seed has a generator of its own, so its runs get the same draws whichever others train beside them.
    """

    def __init__(
        self, X: ArrayLike, y: ArrayLike, hidden: Sequence[int], batch_size: int, runs: int, seed: int | Sequence[int]
    ) -> None:
        X, y = checks.matrix("X", X, stacked=True), checks.finite("y", y)
        checks.settings(batch_size=batch_size, runs=runs)
        if np.ndim(hidden) != 1:
            raise Refusal(f"hidden must list the layers' sizes, such as (3,), not {hidden!r}")
        for units in hidden:
            checks.count("hidden", units)
        self.seeds: list[Any] = np.ravel(seed).tolist() or [None]
        self.runs, self.each, n = runs * len(self.seeds), runs, X.shape[-2]
        if X.ndim == 3 and len(X) != self.runs:
            raise Refusal(f"X holds inputs for {len(X)} runs, but runs is {self.runs}")
        y = y[..., None] if y.shape in ((n,), X.shape[:-1]) else y
        if y.shape[:-1] not in ((n,), X.shape[:-1]):
            raise Refusal(f"y must have shape ({n},) or ({n}, outputs), one row for each sample, not {y.shape}")
        self.sizes = [X.shape[-1], *hidden, y.shape[-1]]
        limits.require("bp activations", self.runs * n * sum(self.sizes))
        limits.require("bp weights", self.runs * sum(map(math.prod, pairwise(self.sizes))))

        expect(self.runs * n * max(self.sizes))
        self.x, self.y = X.copy().mT, y.copy().mT
        self.generators = {seed: checks.generator(seed) for seed in self.seeds}
        self.orders = {seed: np.tile(np.arange(n), (runs, 1)) for seed in self.seeds}
        # NumPy is fastest along the axis that is last in memory. With many tiny networks, that should be the runs.
        self.swarm = self.runs >= 15 * max(self.sizes) and batch_size < 20
        self.decks = [_Deck(rows, self.runs, self.swarm) for rows in (self.x.mT, self.y.mT)]
        x, y = (self._lone(deck.columns) for deck in self.decks)
        self.batches = [(x[..., i : i + batch_size], y[..., i : i + batch_size]) for i in range(0, n, batch_size)]

    def initial_weights(self) -> tuple[Sequence[Array], Sequence[Array]]:
        """Draw weights of variance 1/inputs, which leaves a unit on standardised data unsaturated. Biases are 0."""
        w = []
        for below, units in pairwise(self.sizes):
            drawn = {s: rng.normal(0, below**-0.5, (self.each, units, below)) for s, rng in self.generators.items()}
            layer = np.concatenate([drawn[seed] for seed in self.seeds])
            w.append(layer.transpose(1, 2, 0).copy().transpose(2, 0, 1) if self.swarm else self._lone(layer))
        return w, [np.zeros_like(w_l[..., :1]) for w_l in w]

    def mini_batches(self) -> list[tuple[Array, Array]]:
        """Shuffle the samples anew for each run. The batches are good until the next call."""
        for seed, rng in self.generators.items():
            rng.permuted(self.orders[seed], axis=-1, out=self.orders[seed])
        order = np.concatenate([self.orders[seed] for seed in self.seeds])
        for deck in self.decks:
            deck.deal(order)
        return self.batches

    def _lone(self, stack: Array) -> Array:
        return stack if self.runs > 1 else stack[0]  # a lone network is faster without the leading axis


def only(live: NDArray[np.bool_], eta: float) -> float | Array:
    """Give a learning rate that is zero for the runs that have stopped."""
    return eta if live.all() else eta * live[:, None, None]


def stacked(layers: Sequence[Array]) -> tuple[Array, ...]:
    """Give a lone network its axis of runs."""
    return tuple(layer if layer.ndim == 3 else layer[None] for layer in layers)


def last_layer(network: "Network", x: Array) -> Array:
    """Run the forward pass over many samples, a block at a time, keeping only aᴸ."""
    parts = blocks(x.shape[-1], max(b.size for b in network.biases))
    return np.concatenate([network.activations(x[..., part])[-1] for part in parts], axis=-1)


def cost_up_to(threshold: float, network: "Network") -> Array:
    """Give each run's cost or, if an eighth of the samples alone take every run past the threshold, that part of it."""
    n = network.y.shape[-1]
    some = slice(7 * n // 8, n)
    part = replace(network, x=network.x[..., some], y=network.y[..., some]).cost * (n - some.start) / n
    return part if part.min() >= threshold else network.cost


def refuse_overflow(network: "Network") -> None:
    if not np.abs(network.biases[-1]).max() < checks.LARGEST:
        raise Refusal(f"the BP network diverged; {REMEDY}")


def refuse_failure(network: "Network") -> None:
    """Refuse a network that blew up, or whose sigmoids are stuck so that it predicts one number."""
    y = network.y
    if not (network.cost <= 100 * y.shape[-2] * (1 + np.mean(y**2))).all():
        raise Refusal(f"the BP network diverged; {REMEDY}")
    a = network.activations(network.x[..., :: y.shape[-1] // 500 + 1])
    flat = (a[-1].std(axis=-1) < 0.01 * (y - y[..., :1]).std(axis=-1)).all(axis=-1)
    for layer in a[1:] if network.output == "sigmoid" else a[1:-1]:
        if ((network.slope * layer * (1 - layer))[flat].mean(axis=(-2, -1)) < 0.01).any():
            raise Refusal(f"the BP network saturated and predicts a constant; {REMEDY}")
