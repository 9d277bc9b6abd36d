import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise

from nnfinance import kernels, lssvm, svr
from nnfinance.numerics import distances
from tests.strategies import arrays, regression, rngs, sizes

ALL = [kernels.Linear(), kernels.Polynomial(0.5, 3, 1.0), kernels.Gaussian(0.4), kernels.Sigmoid(0.3, -0.5)]


@st.composite
def two_sets_of_rows(draw):
    inputs = draw(sizes)  # over 3 take the leaner route to their distances
    return draw(arrays((draw(sizes), inputs))), draw(arrays((draw(sizes), inputs)))


@given(two_sets_of_rows(), st.sampled_from([0, 1e4, 1e8, -1e90]), sizes, sizes)
def test_squared_distances_hold_their_digits_far_from_the_origin(rows, far, i, j):
    U, V = rows
    U[i - 1 :] += far
    V[j - 1 :] += far
    assert_allclose(kernels.squared_distances(U, V), cdist(U, V, "sqeuclidean"), rtol=1e-9, atol=1e-300)


def test_distances_do_not_cancel():
    assert kernels.squared_distances(np.array([[1e8 + 1, 1e8]]), np.array([[1e8, 1e8 + 1]])) == 2


@given(two_sets_of_rows(), st.floats(0.1, 2), st.floats(-1, 1), sizes)
def test_the_four_kernels_match_scikit_learn(rows, gamma, c, degree):
    for ours, theirs in [
        (kernels.Linear(), pairwise.linear_kernel(*rows)),
        (kernels.Polynomial(gamma, degree, c), pairwise.polynomial_kernel(*rows, degree, gamma, c)),
        (kernels.Gaussian(gamma), pairwise.rbf_kernel(*rows, gamma)),
        (kernels.Sigmoid(gamma, c), pairwise.sigmoid_kernel(*rows, gamma, c)),
    ]:
        assert_allclose(ours(*rows), theirs, atol=1e-11)


@given(two_sets_of_rows(), st.sampled_from(ALL))
def test_a_kernel_is_symmetric_and_knows_its_diagonal(rows, kernel):
    U, V = rows
    assert_allclose(kernel(U, V), kernel(V, U).T, atol=1e-11)
    assert_allclose(kernel.diagonal(U), kernel(U, U).diagonal(), atol=1e-11)


@given(rngs, st.sampled_from([*ALL, kernels.Polynomial(1.0, 2, -1.0), kernels.Polynomial()]))
def test_definite_says_whether_eigenvalues_can_be_negative(rng, kernel):
    X = rng.normal(size=(40, 3))
    values = np.linalg.eigvalsh(kernel(X, X))
    assert kernel.definite == (values[0] > -1e-10 * values[-1])


@pytest.mark.parametrize(
    ("kernel", "value"), [(kernels.Polynomial(), 8), (kernels.Gaussian(), np.exp(-1)), (kernels.Sigmoid(), np.tanh(2))]
)
def test_the_defaults_are_those_of_libsvm_for_one_input(kernel, value):
    assert kernel(np.array([[1.0]]), np.array([[2.0]])) == pytest.approx(value)


def test_a_huge_degree_is_refused_before_any_power_is_taken():
    with pytest.raises(ValueError, match="degree is 1,000,000,000, over the limit of 20; use a lower one"):
        kernels.Polynomial(degree=10**9)


@pytest.mark.parametrize("rows", [60, 1_200])
@pytest.mark.parametrize("fit", [svr.fit, lssvm.fit])
def test_an_edit_to_the_linear_kernel_counts_at_every_size(fit, rows, monkeypatch):
    X, y = regression(np.random.default_rng(0), rows)
    sigmoid = svr.fit(X[:60], y[:60], kernels.Sigmoid()).predict(X)
    monkeypatch.setattr(kernels.Linear, "__call__", lambda self, U, V: (U @ V.T + 1) ** 2)
    assert_allclose(
        fit(X, y, kernels.Linear()).predict(X), fit(X, y, kernels.Polynomial(1, 2, 1)).predict(X), atol=1e-6
    )
    assert_allclose(svr.fit(X[:60], y[:60], kernels.Sigmoid()).predict(X), sigmoid)


def test_a_gaussian_times_nine_is_nine_times_the_gamma_on_a_long_series(monkeypatch):
    X, y = regression(np.random.default_rng(0), 1_500, inputs=1)
    expected = lssvm.fit(X, y, gamma=900).predict(X)
    monkeypatch.setattr(kernels.Gaussian, "__call__", lambda *given, usual=kernels.Gaussian.__call__: 9 * usual(*given))
    assert_allclose(lssvm.fit(X, y, gamma=100).predict(X), expected, atol=1e-3)


@pytest.mark.parametrize("shape", [(5, 2), (5, 6), (1_001, 2)])
def test_an_edited_distance_is_never_handed_to_the_leaner_route(shape):
    X = np.random.default_rng(0).normal(size=shape)
    edited = distances.by_product_if_large(lambda U, V: cdist(U, V, "cityblock"))
    assert_allclose(edited(X, X), cdist(X, X, "cityblock"))
