import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import softmax

from nnfinance import grnn, ica, metrics, pca, rbf, rhd
from nnfinance.numerics import scale
from tests.strategies import arrays, regression


@given(arrays((3, 4), 0, 1e4), arrays((3, 1), 0, 100) | st.floats(0, 100))
def test_measuring_from_the_nearest_keeps_every_share_and_makes_the_largest_rho_one(d2, beta):
    rho = rbf.basis(*scale.from_nearest(d2, beta))
    assert (rho.max(axis=0) == 1).all()
    assert_allclose(rho / rho.sum(axis=0), softmax(-beta * d2, axis=0), atol=1e-200)


@given(arrays((6, 2)), st.floats(-1e6, 1e6))
def test_spread_is_the_root_of_the_total_variance_or_one(X, offset):
    X = X.round(3)
    assert scale.spread(X + offset) == pytest.approx(np.sqrt(X.var(axis=0).sum()) if np.ptp(X, axis=0).any() else 1)


@pytest.mark.parametrize("tiny", [1e-101, 1e-160, 1e-320])
def test_values_whose_squares_may_underflow_are_refused(tiny):
    X, y = regression(np.random.default_rng(0))
    X[0] = 0
    for fit in (rbf.fit, grnn.fit):
        with pytest.raises(ValueError, match=r"^X .* scale it up"):
            fit(tiny * X, y)
        with pytest.raises(ValueError, match=r"^y .* scale it up"):
            fit(X, tiny * y)
    for fit in (pca.fit, ica.fit, rhd.denoise):
        with pytest.raises(ValueError, match=r"^X .* scale it up"):
            fit(X * [1, tiny, 1])
    with pytest.raises(ValueError, match="scale it up"):
        metrics.correlation(y, tiny * y)


def test_a_column_of_zeros_or_with_one_tiny_value_is_no_fault():
    assert len(pca.fit([[0, 1e-200], [0, 1]]).eigenvalues) == 1
