import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

from nnfinance import rhd
from tests.strategies import rngs, sizes


def graded(rng):
    """A mixture whose components are strong, faint and middling, in that order."""
    sources, mixing = rng.normal(size=(300, 3)), rng.uniform(1, 2, size=(4, 3)) * [100, 0.1, 10]
    return sources @ mixing.T + 50, mixing, sources


@given(rngs)
def test_reconstruct_subtracts_just_the_components_left_out(rng):
    X, mixing, sources = graded(rng)
    assert_allclose(rhd.reconstruct(mixing, sources, []), X - 50, atol=1e-10)
    assert_allclose(rhd.reconstruct(mixing, sources, [2]), X - 50 - np.outer(sources[:, 2], mixing[:, 2]), atol=1e-10)


@given(rngs, sizes)
def test_rhd_counts_opposite_moves_and_nothing_else(rng, columns):
    T, A = rng.normal(size=(2, 30, columns))
    assert (rhd.rhd(T, np.exp(T) + 7), rhd.rhd(T, -T), rhd.rhd(T, 0 * T)) == (0, 4, 1)
    assert rhd.rhd(T, A) == pytest.approx(4 * np.mean(np.diff(T, axis=0) * np.diff(A, axis=0) < 0))
    assert rhd.rhd(T[:, 0], T[:, :1]) == 0


@given(rngs)
def test_the_faintest_component_is_the_noise(rng):
    X, mixing, sources = graded(rng)
    expected = [rhd.rhd(X, X - np.outer(sources[:, k], mixing[:, k])) for k in range(3)]
    assert_allclose(rhd.rhd_without_each(X, mixing, sources), expected)
    assert rhd.noise_component(np.array(expected)) == 1


@given(rngs)
def test_tna_orders_the_components_by_strength(rng):
    X, mixing, sources = graded(rng)
    assert rhd.tna_order(X, mixing, sources) == [1, 2, 0]
    assert rhd.rhd_without_each(X, mixing, sources, [0, 1]).tolist() == [np.inf, np.inf, 1]


def test_one_move_is_the_least_that_can_be_compared():
    assert rhd.rhd([1, 2], [2, 1]) == 4
    with pytest.raises(ValueError, match="two rows"):
        rhd.rhd([1], [1])
