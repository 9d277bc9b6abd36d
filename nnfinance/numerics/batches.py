"""Shuffled mini-batches for a stack of BP networks, laid out in memory so that NumPy is fast on them."""

import numpy as np

from nnfinance.numerics import Array, Indices, Layers, checks
from nnfinance.numerics.samples import Samples


class MiniBatches:
    """Each run's samples in an order of its own, cut into batches.

    NumPy is fastest along the axis that is last in memory. With many tiny networks that should be the axis of runs.
    The shapes that the equations see are the same either way.
    """

    def __init__(self, data: Samples, batch_size: int) -> None:
        checks.settings(batch_size=batch_size)
        self.data = data
        self.runs_last = data.runs >= 15 * max(data.sizes) and batch_size < 20  # where it was timed to be faster
        self.orders = {seed: np.tile(np.arange(data.n), (data.runs_per_seed, 1)) for seed in data.seeds}
        self.x = _Deck(data.x.mT, data.runs, self.runs_last)
        self.y = _Deck(data.y.mT, data.runs, self.runs_last)
        x, y = self._lone(self.x.columns), self._lone(self.y.columns)
        cuts = [slice(start, start + batch_size) for start in range(0, data.n, batch_size)]
        self.batches = [(x[..., cut], y[..., cut]) for cut in cuts]

    def shuffled(self) -> list[tuple[Array, Array]]:
        """Shuffle the samples anew for each run. The batches are good until the next call."""
        for seed, generator in self.data.generators.items():
            generator.permuted(self.orders[seed], axis=-1, out=self.orders[seed])
        order = np.concatenate([self.orders[seed] for seed in self.data.seeds])
        self.x.deal(order)
        self.y.deal(order)
        return self.batches

    def laid_out(self, layers: Layers) -> Layers:
        """Lay out weights or biases as the batches are."""
        if self.runs_last:
            return [layer.transpose(1, 2, 0).copy().transpose(2, 0, 1) for layer in layers]
        return [self._lone(layer) for layer in layers]

    def _lone(self, stack: Array) -> Array:
        """Drop the axis of runs if there is only one, since NumPy is faster without it."""
        return stack if self.data.runs > 1 else stack[0]


class _Deck:
    """Rows that are dealt to every run in an order of its own, always into the same memory."""

    def __init__(self, rows: Array, runs: int, runs_last: bool) -> None:
        """rows: (samples, width), or (runs, samples, width) if each run has its own"""
        n, width = rows.shape[-2:]
        self.runs_last = runs_last
        self.rows = rows.reshape(-1, width)
        self.first_row = np.arange(0, len(self.rows), n)[:, None]  # of each run
        if runs_last:
            self.rows = self.rows.T.copy()
            self.dealt = np.empty((width, n, runs))
            self.columns = self.dealt.transpose(2, 0, 1)  # (runs, width, n)
        else:
            self.dealt = np.empty((runs, n, width))
            self.columns = self.dealt.mT

    def deal(self, order: Indices) -> None:
        """order: (runs, samples). It is all in range, and mode="clip" spares NumPy a copy that it makes to check."""
        if self.runs_last:
            places = np.add(order.T, self.first_row.T, order="C")
            self.rows.take(places, axis=1, out=self.dealt, mode="clip")
        else:
            self.rows.take(order + self.first_row, axis=0, out=self.dealt, mode="clip")
