"""Hypothesis draws seeds and sizes; NumPy turns them into well-scaled arrays."""

import numpy as np
from hypothesis import strategies as st

seeds = st.integers(0, 2**32 - 1)
rngs = seeds.map(np.random.default_rng)
sizes = st.integers(1, 5)
slopes = st.floats(0.3, 3)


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
