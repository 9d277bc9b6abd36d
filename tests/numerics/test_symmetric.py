import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from nnfinance import kernels, lssvm
from nnfinance.numerics import symmetric
from tests.strategies import regression, rngs


@given(rngs, st.integers(200, 450), st.sampled_from([(), (2,)]))
def test_a_bordered_system_is_solved_as_numpy_solves_it(rng, n, columns):
    system, _ = lssvm.bordered_system(kernels.Gaussian(0.3), *regression(rng, n), gamma=1e4)
    right = rng.normal(size=(n + 1, *columns))
    expected = np.linalg.solve(system, right)
    assert_allclose(symmetric.solve(system, right), expected, atol=1e-8 * np.abs(expected).max())


@given(rngs)
def test_a_nearly_singular_system_is_left_with_as_small_a_residual(rng):
    system, right = lssvm.bordered_system(kernels.Gaussian(0.5), *regression(rng, 300, inputs=2), gamma=1e10)
    ours, numpys = symmetric.solve(np.tril(system), right), np.linalg.solve(system, right)
    assert np.linalg.norm(system @ ours - right) < 4 * np.linalg.norm(system @ numpys - right)
