import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.preprocessing import KernelCenterer

from nnfinance import gradcheck, kernels, lssvm
from nnfinance.numerics.features import features
from tests.strategies import lagged, regression, rngs

gammas = st.sampled_from([0.01, 1.0, 100.0])
LINEAR, GAUSSIAN = kernels.Linear(), kernels.Gaussian(0.4)


@given(rngs, gammas)
def test_the_solution_minimises_equation_14(rng, gamma):
    X, y = regression(rng)
    model = lssvm.fit(X, y, LINEAR, gamma)

    def value(w, b):
        xi = X @ w + b - y
        assert_allclose(lssvm.constraint(w, b, xi, X, y), 0, atol=1e-12)
        return lssvm.objective(w @ w, xi, gamma)

    w = model.alpha @ X
    assert value(w, model.b) == pytest.approx(model.objective)
    assert value(w + 1e-3 * rng.normal(size=3), model.b + 1e-3 * rng.normal()) > model.objective


@pytest.mark.gradcheck
@given(rngs, gammas)
def test_the_lagrangian_is_stationary_at_the_solution(rng, gamma):
    X, y = regression(rng, n=8)
    alpha, b = lssvm.solve_dual(LINEAR, X, y, gamma)
    w, lam = alpha @ X, -alpha
    assert_allclose(np.hstack(lssvm.kkt_conditions(w, b, lam / gamma, lam, X, y, gamma)), 0, atol=1e-9)

    def lagrangian(v):
        return lssvm.lagrangian(v[:3], v[3], v[4:12], v[12:], X, y, gamma)

    assert_allclose(gradcheck.numerical_gradient(lagrangian, np.hstack([w, b, lam / gamma, lam])), 0, atol=1e-8)


@given(rngs, gammas)
def test_the_bordered_system_has_the_blocks_of_equation_17(rng, gamma):
    X, y = regression(rng, n=5)
    system, right = lssvm.bordered_system(GAUSSIAN, X, y, gamma)
    ones = np.ones((5, 1))
    assert_allclose(system, np.block([[0, ones.T], [ones, GAUSSIAN(X, X) + np.eye(5) / gamma]]))
    assert_allclose(right, [0, *y])


@given(rngs, gammas)
def test_the_linear_kernel_is_ridge_regression(rng, gamma):
    (X, y), queries = regression(rng), rng.normal(size=(9, 3))
    assert_allclose(lssvm.fit(X, y, LINEAR, gamma).predict(queries), Ridge(1 / gamma).fit(X, y).predict(queries))


@given(rngs, gammas)
def test_the_predictor_is_kernel_ridge_on_the_centred_kernel(rng, gamma):
    (X, y), queries = regression(rng), rng.normal(size=(9, 3))
    centre = KernelCenterer().fit(GAUSSIAN(X, X)).transform
    peer = KernelRidge(1 / gamma, kernel="precomputed").fit(centre(GAUSSIAN(X, X)), y - y.mean())
    expected = peer.predict(centre(GAUSSIAN(queries, X))) + y.mean()
    assert_allclose(lssvm.fit(X, y, GAUSSIAN, gamma).predict(queries), expected, atol=1e-9)


@given(rngs, gammas, st.just(LINEAR))
def test_equation_14_on_explicit_features_gives_the_answer_of_17(rng, gamma, kernel):
    X, y = regression(rng, n=120, inputs=2)
    primal, dual = lssvm.solve_primal(features(kernel, X, gamma), y, gamma), lssvm.solve_dual(kernel, X, y, gamma)
    assert_allclose(np.hstack(primal), np.hstack(dual), atol=1e-6 * gamma)


def test_a_long_series_of_raw_prices_keeps_its_digits():
    X, y = lagged(3000 + np.cumsum(20 * np.random.default_rng(0).normal(size=20_000)))
    assert_allclose(lssvm.fit(X, y, LINEAR, 100.0).predict(X), Ridge(0.01).fit(X, y).predict(X), atol=1e-4 * y.std())


@pytest.mark.parametrize("gamma", [1e6, 1e12, 1e13, 1e14, 1e15, 4e15, 1e16, 1e17])
def test_a_singular_system_is_right_or_names_gamma(gamma):
    try:
        assert lssvm.fit([[1], [1], [2]], [1, 2, 3], LINEAR, gamma).predict([[1]]) == pytest.approx(1.5, abs=1e-4)
    except ValueError as error:
        assert "gamma" in str(error)
        assert gamma > 1e6


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1, 1), (2.0**10, 1), (2.0**-10, 1), (1, 2.0**30), (1, 2.0**-30)])
def test_what_counts_as_singular_does_not_depend_on_the_units(x_unit, y_unit):
    X, y = x_unit * np.array([[1], [1], [2]]), y_unit * np.array([1, 2, 3])
    assert lssvm.fit(X, y, LINEAR, 1e10 / x_unit**2).predict(X[:1]) == pytest.approx(1.5 * y_unit, rel=1e-4, abs=0)
    with pytest.raises(ValueError, match="singular"):
        lssvm.fit(X, y, LINEAR, 1e13 / x_unit**2)


def test_a_constant_target_is_fitted_exactly():
    assert lssvm.fit([[1], [2], [4]], [0.1] * 3).predict([[3]]) == 0.1


def test_an_indefinite_kernel_gives_a_stationary_point():
    X, y = regression(np.random.default_rng(0), 300)
    model = lssvm.fit(X, y, kernels.Sigmoid(), 10.0)
    assert_allclose(y - model.predict(X), model.alpha / 10, atol=1e-8)


def test_an_exactly_singular_system_names_gamma():
    with pytest.raises(ValueError, match=r"^gamma = 1e\+20 .* singular"):
        lssvm.fit([[0], [1], [1]], [1, 2, 3], LINEAR, 1e20)


def test_one_row_gives_its_own_target():
    assert lssvm.fit([[4]], [7], LINEAR).predict([[9]]) == 7
