import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from nnfinance.numerics.starts import settle
from tests.strategies import arrays


def distance(W, before):
    return np.abs(W - before).max(axis=(-2, -1))


@given(arrays((5, 1, 2)), arrays((5, 1, 1), 0, 1), st.integers(1, 12))
def test_each_start_of_a_stack_ends_as_it_would_alone(starts, rates, max_iter):
    together, settled = settle(np.multiply, distance, 0.01, max_iter, starts, rates)
    for k, (W, rate) in enumerate(zip(starts, rates)):
        for _ in range(max_iter):
            W, before = W * rate, W
            if distance(W, before) < 0.01:
                break
        assert_array_equal(together[k], W)
        assert settled[k] == (distance(W, before) < 0.01)
