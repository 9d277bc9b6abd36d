"""Prices whose truth is known, for the tests and for `benchmarks/calibration.py`."""

from dataclasses import replace

import numpy as np

from nnfinance.comparison import run as comparison
from tests.strategies import market


def with_returns(rng, returns):
    """Give these log returns all six daily series."""
    prices = market(rng, len(returns))
    factor = 50 * np.exp(np.cumsum(returns)) / prices.close
    return replace(prices, series={key: v if key == "volume" else v * factor for key, v in prices.series.items()})


def turbulent(rng, n):
    """A random walk whose volatility clusters: GARCH(1, 1), with fat-tailed shocks."""
    variance, returns = 4e-4, []
    for shock in rng.standard_t(4, size=n) / np.sqrt(2):
        returns.append(np.sqrt(variance) * shock)
        variance = 8e-6 + 0.1 * returns[-1] ** 2 + 0.88 * variance
    return with_returns(rng, returns)


def planted(signal):
    """Make a world whose returns, in percent, are zₜ = signal(zₜ₋₁, zₜ₋₂) + noise of deviation 1."""

    def world(rng, n):
        z = rng.normal(size=n)
        for t in range(2, n):
            z[t] += signal(z[t - 1], z[t - 2])
        return with_returns(rng, z / 100)

    return world


WALKS = {
    "plain walk": market,
    "drifting walk": lambda rng, n: market(rng, n, drift=0.004),
    "heavy-tailed, clustered walk": turbulent,
}
WORLDS = WALKS | {
    "AR(1) of 0.1": planted(lambda a, b: 0.1 * a),
    "AR(1) of 0.2": planted(lambda a, b: 0.2 * a),
    "sine": planted(lambda a, b: 0.9 * np.sin(2 * a)),
    "product": planted(lambda a, b: 1.2 * np.tanh(a) * np.tanh(b)),
}


def trial(world, rows, seed, models=None, protocol="changes"):
    """Hide the last price, and compare. Give the winners, whether each interval holds that price, and the ratios."""
    prices = WORLDS[world](np.random.default_rng(seed), rows + 1)
    result = comparison.run(prices, comparison.Options(protocol, end=str(prices.dates[-2]), models=models))
    covers = [low <= prices.close[-1] <= high for low, high in filter(None, result.intervals.values())]
    return result.beats_naive, covers, {s.model: s.ratio for s in result.scores}
