"""How `compare` trains its four BP networks, which differ only in their inputs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from nnfinance import bp
from nnfinance.comparison.tuning import Grid
from nnfinance.forecast.networks import BP, Fit
from nnfinance.forecast.rows import Forecast, Rows, Split
from nnfinance.forecast.scaling import scaled

SMALLEST_BATCH = 32  # rows, roughly
MOST_BATCHES = 16  # in an epoch, so that an epoch takes about as many steps on a short fold as on all the rows


@dataclass(frozen=True)
class Training:
    """These settings were chosen on simulated series.

    At the papers' rates a network stays linear for thousands of steps. Steep sigmoids bend within hundreds.
    """

    epochs: int = 0
    hidden: int = 8
    eta: float = 0.3
    slope: float = 4.0
    runs: int = 1
    seed: int = 0

    def fit(self, train: Rows) -> Fit:
        batches = min(math.ceil(len(train) / SMALLEST_BATCH), MOST_BATCHES)
        return partial(
            bp.fit,
            hidden=(self.hidden,),
            eta=self.eta,
            batch_size=math.ceil(len(train) / batches),
            epochs=self.epochs,
            slope=self.slope,
            runs=self.runs,
            seed=self.seed,
        )


def standardised(train: Rows, test: Rows, settings: object) -> Split:
    return scaled(train, test)


def forecast(train: Rows, test: Rows, settings: Training) -> Forecast:
    """After 0 epochs this forecasts the mean, as RBF does with one centre, and not what random weights would."""
    if settings.epochs == 0:
        return test.forecast(np.full(len(test), train.y.mean()))
    return BP(standardised)(train, test, settings)


def sweep(train: Rows, test: Rows, settings: Training, epochs: Grid) -> Iterator[Forecast]:
    """Give what `forecast` would after each number of epochs, from one training."""
    if 0 in epochs:
        yield forecast(train, test, replace(settings, epochs=0))
    longest = BP(standardised).task(train, test, replace(settings, epochs=int(epochs[-1])))
    networks = bp.train(longest.train.X, longest.train.y, **longest.fit.keywords)
    for epoch, network in enumerate(networks, start=1):
        if epoch in epochs:
            yield longest.test.forecast(network.predict_runs(longest.test.X))
