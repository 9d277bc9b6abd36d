"""Prices whose truth is known, for the tests and for `benchmarks/calibration.py`."""

from dataclasses import replace

import numpy as np

from nnfinance.studies import compare as comparison
from tests.strategies import market


def turbulent(rng, n):
    """A random walk whose volatility clusters: GARCH(1, 1), with fat-tailed shocks."""
    variance, returns = 4e-4, []
    for shock in rng.standard_t(6, size=n) / np.sqrt(1.5):
        returns.append(np.sqrt(variance) * shock)
        variance = 8e-6 + 0.1 * returns[-1] ** 2 + 0.88 * variance
    return replace(market(rng, n), series={"close": 50 * np.exp(np.cumsum(returns))})


WORLDS = {
    "random walk": market,
    "weak drift": lambda rng, n: market(rng, n, drift=0.002),
    "strong drift": lambda rng, n: market(rng, n, drift=0.01),
    "clustered volatility": turbulent,
    "AR(1) of 0.5": lambda rng, n: market(rng, n, ar=0.5),
}


def trial(world, rows, seed, models=None):
    """Hide the last price. Return whether a model won, and the share of the intervals that hold that price."""
    prices = WORLDS[world](np.random.default_rng(seed), rows + 1)
    result = comparison.run(prices, comparison.Options(end=str(prices.dates[-2]), models=models))
    return bool(result.beats_naive), np.mean(
        [low <= prices.close[-1] <= high for low, high in result.intervals.values()]
    )
