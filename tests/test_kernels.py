import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise

from nnfinance import kernels
from tests.strategies import rngs, sizes

definite = st.sampled_from([kernels.Linear(), kernels.Polynomial(0.5, 3, 1.0), kernels.Gaussian(0.4)])


@given(rngs, sizes, st.sampled_from([0, 1e4, 1e8]))
def test_squared_distances_hold_their_digits_far_from_the_origin(rng, inputs, far):
    U, V = rng.normal(size=(7, inputs)), rng.normal(size=(9, inputs))
    U[3:] += far
    V[4:] += far
    V[-1] = U[-1]
    assert_allclose(kernels.squared_distances(U, V), cdist(U, V, "sqeuclidean"), rtol=1e-9)
    assert_allclose(kernels.distances_to(V)(U[:2]), cdist(U[:2], V, "sqeuclidean"), rtol=1e-9)


def test_distances_do_not_cancel():
    assert kernels.squared_distances(np.array([[1e8 + 1, 1e8]]), np.array([[1e8, 1e8 + 1]])) == 2


@given(rngs, sizes, st.floats(0.1, 2), st.floats(-1, 1), sizes)
def test_the_four_kernels_match_scikit_learn(rng, inputs, gamma, c, degree):
    U, V = rng.normal(size=(4, inputs)), rng.normal(size=(6, inputs))
    assert_allclose(kernels.Linear()(U, V), pairwise.linear_kernel(U, V))
    assert_allclose(kernels.Polynomial(gamma, degree, c)(U, V), pairwise.polynomial_kernel(U, V, degree, gamma, c))
    assert_allclose(kernels.Gaussian(gamma)(U, V), pairwise.rbf_kernel(U, V, gamma))
    assert_allclose(kernels.Sigmoid(gamma, c)(U, V), pairwise.sigmoid_kernel(U, V, gamma, c))


@given(rngs, st.sampled_from([kernels.Sigmoid(), kernels.Polynomial(1.0, 2, -1.0), kernels.Polynomial()]) | definite)
def test_definite_says_whether_eigenvalues_can_be_negative(rng, kernel):
    X = rng.normal(size=(40, 3))
    values = np.linalg.eigvalsh(kernel(X, X))
    assert kernel.definite == (values[0] > -1e-10 * values[-1])


def test_the_defaults_are_those_of_libsvm_for_one_input():
    assert kernels.Polynomial() == kernels.Polynomial(gamma=1, degree=3, coef0=0)
    assert kernels.Gaussian() == kernels.Gaussian(gamma=1)
    assert kernels.Sigmoid() == kernels.Sigmoid(gamma=1, coef0=0)
