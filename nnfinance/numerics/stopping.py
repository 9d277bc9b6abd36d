"""A quick way to see that a network's cost is still above the threshold that would end its training."""

import numpy as np

from nnfinance.numerics import Array
from nnfinance.numerics.training import Samples


class WorstSamples:
    """The few samples that each run fitted worst, when all were last looked at.

    No sample's cost is negative, so their part of the cost is a floor under the whole. While that floor is above the
    threshold, the other samples need no forward pass. On prices it nearly always is, which saves a third of the time.
    """

    def __init__(self, data: Samples) -> None:
        self.data = data
        self.count = data.n // 32 + 1  # of normal errors, the worst 1 in 32 hold a fifth of the cost
        self.share = self.count / data.n
        self.x, self.y = data.x[..., : self.count], data.y[..., : self.count]

    def choose(self, predicted: Array) -> None:
        """Pick them anew. predicted: (runs, outputs, samples)"""
        errors = np.abs(predicted - self.data.y).sum(axis=1, keepdims=True)
        worst = np.argpartition(errors, -self.count)[..., -self.count :]
        x, y = np.array(self.data.x, ndmin=3, copy=None), np.array(self.data.y, ndmin=3, copy=None)
        self.x, self.y = np.take_along_axis(x, worst, axis=-1), np.take_along_axis(y, worst, axis=-1)
