"""ma2021's argument against market efficiency, tried where the answer is known."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nnfinance import bp, metrics, pca
from nnfinance.data.datasets import Dataset
from nnfinance.forecast.significance import LEVEL, student_cdf
from nnfinance.numerics import Array, checks
from nnfinance.studies.ma2021 import LAGS

WALKS = 100


@dataclass(frozen=True)
class Bias:
    """The mean of eₜ = yₜ − ŷₜ₊₁, and the two-sided p-value of a t-test that it is zero."""

    mean: float
    p_value: float

    @property
    def significant(self) -> bool:
        return self.p_value < LEVEL


def bias(actual: Array, predicted: Array) -> Bias:
    e = metrics.lag_difference(actual, predicted)
    t = e.mean() / e.std(ddof=1) * np.sqrt(len(e))
    return Bias(float(e.mean()), 2 * student_cdf(-abs(t), len(e) - 1))


def on_random_walks(dataset: Dataset, epochs: int, seed: int) -> list[Bias]:
    """Train the paper's network on fair random walks, one on each, as long and as volatile as the stock."""
    close, test = dataset.prices.close, dataset.test
    volatility = metrics.log_return(close[:-test]).std()
    steps = checks.generator(seed).normal(-(volatility**2) / 2, volatility, size=(WALKS, len(close)))
    walks = close[0] * np.exp(steps.cumsum(axis=1))  # the expected next price is exactly the last one
    mean, s = pca.moments(walks[:, :-test])
    windows = sliding_window_view(pca.standardise(walks, mean, s), LAGS + 1, axis=1)
    X, y = windows[..., :-1], windows[..., -1]
    network = bp.fit(X[:, :-test], y[:, :-test], epochs=epochs, runs=WALKS, seed=seed)
    return list(map(bias, walks[:, -test:], mean + s * network.predict_runs(X[:, -test:])))
