"""What the tests draw: arrays of values for the equations, and seeds for the made-up data that models are fitted to."""

import os
from itertools import accumulate

import numpy as np
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from nnfinance.data.datasets import Dataset
from nnfinance.data.prices import Prices

if "MUTANT_UNDER_TEST" in os.environ:  # mutmut asks only whether a test fails, so shrinking would be wasted
    settings.register_profile("mutation", settings(), phases=[Phase.explicit, Phase.generate])
    settings.load_profile("mutation")

seeds = st.integers(0, 2**32 - 1)
rngs = seeds.map(np.random.default_rng)
sizes = st.integers(1, 5)
slopes = st.floats(0.3, 3)


def arrays(shape, low=-10.0, high=10.0):
    """Draw the values themselves, so that zeros, ties and the bounds all come up, and a failure shrinks."""
    return hnp.arrays(float, shape, elements=st.floats(low, high, allow_subnormal=False))


def regression(rng, n=60, inputs=3, noise=0.2):
    X = rng.normal(size=(n, inputs))
    return X, np.sin(X[:, 0]) + 0.3 * X[:, -1] + noise * rng.normal(size=n)


def lagged(prices, lags=3):
    return np.lib.stride_tricks.sliding_window_view(prices, lags)[:-1], prices[lags:]


def mixture(rng, n=3000):
    """Three non-Gaussian sources, a well-conditioned mixing matrix, and their mixture."""
    sources = np.column_stack([rng.uniform(-1, 1, n), rng.laplace(size=n), np.sign(rng.normal(size=n))])
    mixing = np.linalg.qr(rng.normal(size=(3, 3)))[0] @ np.diag([1.0, 2.0, 3.0])
    return sources, mixing, sources @ mixing.T + [5.0, -20.0, 100.0]


def market(rng, n=120, drift=0.0, ar=0.0):
    """Made-up daily prices with all six series."""
    returns = np.array(list(accumulate(0.02 * rng.normal(size=n), lambda before, new: ar * before + new)))
    close = 50 * np.exp(np.cumsum(returns + drift))
    opening, volume = close * np.exp(0.01 * rng.normal(size=n)), rng.lognormal(12, 0.4, n)
    high = np.maximum(opening, close) * (1 + 0.01 * rng.exponential(size=n))
    low = np.minimum(opening, close) / (1 + 0.01 * rng.exponential(size=n))
    series = {"open": opening, "high": high, "low": low, "close": close, "volume": volume}
    series["turnover"] = volume * rng.uniform(low, high)
    return Prices("made-up", np.busday_offset("2020-01-06", np.arange(n)), series)


def dataset(key="made-up", rows=70, test=12, seed=0):
    return Dataset(key, key, "yuan", "day", market(np.random.default_rng(seed), rows), test)
