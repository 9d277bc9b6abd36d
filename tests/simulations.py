"""Prices whose truth is known, for the tests and for `benchmarks/calibration.py`."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from nnfinance import metrics
from nnfinance.comparison import run
from tests.strategies import market


def with_returns(rng, returns):
    """Give these log returns all six daily series."""
    prices = market(rng, len(returns))
    factor = 50 * np.exp(np.cumsum(returns)) / prices.close
    scaled = {name: values * factor for name, values in prices.series.items() if name != "volume"}
    return replace(prices, series=prices.series | scaled)


def straight(rng, rows):
    """A random walk whose steps are equal in money, and not in percent, and drift by 0.2 of their deviation."""
    close = 50 + np.cumsum(0.2 + rng.normal(size=rows + 1))
    return with_returns(rng, metrics.log_return(close))


def turbulent(rng, rows):
    """A random walk whose volatility clusters: GARCH(1, 1), with heavy-tailed shocks."""
    variance = 4e-4
    returns = []
    for shock in rng.standard_t(4, size=rows) / np.sqrt(2):
        returns.append(np.sqrt(variance) * shock)
        variance = 8e-6 + 0.1 * returns[-1] ** 2 + 0.88 * variance
    return with_returns(rng, returns)


def with_signal(noise, signal):
    """Give zₜ = signal(zₜ₋₁, zₜ₋₂) + noiseₜ."""
    z = noise.tolist()
    for t in range(2, len(z)):
        z[t] += signal(z[t - 1], z[t - 2])
    return np.array(z)


def planted(signal, rng, rows):
    """Prices whose returns, in percent, are a signal plus noise of deviation 1."""
    return with_returns(rng, with_signal(rng.normal(size=rows), signal) / 100)


WALKS = {
    "plain walk": market,
    "drifting walk": partial(market, drift=0.004),
    "walk with a straight-line drift": straight,
    "heavy-tailed, clustered walk": turbulent,
}
WORLDS = WALKS | {
    "AR(1) of 0.1": partial(planted, lambda last, before: 0.1 * last),
    "AR(1) of 0.2": partial(planted, lambda last, before: 0.2 * last),
    "sine": partial(planted, lambda last, before: 0.9 * np.sin(2 * last)),
    "product": partial(planted, lambda last, before: 1.2 * np.tanh(last) * np.tanh(before)),
}


@dataclass(frozen=True)
class Outcome:
    winners: list[str]
    covered: list[bool]  # for each interval that was given, whether it held the next price
    ratios: dict[str, float]


def trial(world, rows, seed, models=None, protocol="changes"):
    """Hide the last price, and compare the models on the rest."""
    prices = WORLDS[world](np.random.default_rng(seed), rows + 1)
    result = run.run(prices, run.Options(protocol, end=str(prices.dates[-2]), spikes="keep", models=models))
    covered = [low <= prices.close[-1] <= high for low, high in filter(None, result.intervals.values())]
    return Outcome(result.beats_naive, covered, {score.model: score.ratio for score in result.scores})


def missed_signal_trial(walk, rows, seed):
    """Ask what signal could have been missed on a walk, and add an AR(1) of that size. Give it, and if it is found."""
    rng = np.random.default_rng(seed)
    prices = WALKS[walk](rng, rows)
    options = run.Options(spikes="keep", models="linear")
    size = min(run.run(prices, options).could_miss, 0.9)  # at 1, the returns themselves would wander off
    returns = with_signal(metrics.log_return(prices.close), lambda last, before: size * last)
    return size, bool(run.run(with_returns(rng, returns), options).beats_naive)
