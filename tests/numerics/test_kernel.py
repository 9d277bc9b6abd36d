import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from nnfinance import kernels
from nnfinance.numerics.kernel import expand, expand_on_centres, fill
from tests.strategies import rngs


@given(rngs, st.sampled_from([kernels.Polynomial(0.5, 3, 1.0), kernels.Gaussian(0.4)]), st.sampled_from([1, 30, 600]))
def test_blocks_add_up_to_the_whole_matrix(rng, kernel, n):
    X, weights = rng.normal(size=(n, 2)), rng.normal(size=n)
    omega = kernel(X, X)
    assert_allclose(kernel.diagonal(X), omega.diagonal())
    assert_allclose(expand(kernel, X, X, weights), omega @ weights, atol=1e-9)
    assert_allclose(expand_on_centres(kernel, X, weights), omega @ weights, atol=1e-9)
    assert np.abs(fill(np.empty((n, n)), kernel, X) - omega).max() < 1e-10
    assert np.abs(np.tril(fill(np.zeros((n, n)), kernel, X, lower=True) - omega)).max() < 1e-10
