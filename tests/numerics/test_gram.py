import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from nnfinance import kernels
from nnfinance.numerics.svr import gram
from tests.strategies import rngs

N = 40


def small_cache(kernel, X):
    cached = gram.Cached(kernel, X)
    cached.cache = cached.cache[:12]
    return cached


@given(rngs, st.lists(st.integers(1, N), min_size=1, max_size=6))
def test_every_way_to_hold_omega_gives_its_products_and_solves_its_subsets(rng, sizes):
    X = rng.normal(size=(N, 3))
    original = np.arange(N) % 25
    X = X[original]
    omega = X @ X.T
    repeated = gram.Repeated(gram.Stored(omega[:25, :25]), original)
    for held in (gram.Stored(omega), gram.Factored(X), small_cache(kernels.Linear(), X), repeated):
        for size in sizes:
            rows = rng.choice(N, size, replace=False)
            right = rng.normal(size=(size, 2))
            expected = np.linalg.solve(omega[np.ix_(rows, rows)] + 0.5 * np.eye(size), right)
            assert_allclose(held.subset(rows).solve(0.5, right), expected, atol=1e-10)
            sparse = rng.normal(size=N) * (rng.random(N) < size / N)
            assert_allclose(held.times(sparse), omega @ sparse, atol=1e-10)
