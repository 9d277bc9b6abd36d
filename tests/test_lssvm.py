import tracemalloc

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.preprocessing import KernelCenterer

from nnfinance import gradcheck, kernels, lssvm
from tests.strategies import arrays, lagged, regression, rngs

gammas = st.sampled_from([0.01, 1.0, 100.0])
LINEAR, GAUSSIAN, CUBIC = kernels.Linear(), kernels.Gaussian(0.4), kernels.Polynomial(1 / 3, 3, 1.0)


def plain_predictions(kernel, X, y, gamma):
    """Solve Eq. (17) with none of the package's shortcuts."""
    if kernel is LINEAR:  # here (17) itself loses digits that (14) keeps
        return Ridge(1 / gamma).fit(X, y).predict(X)
    omega = np.exp(-kernel.gamma * cdist(X, X, "sqeuclidean")) if kernel is GAUSSIAN else kernel(X, X)
    solution = np.linalg.solve(*lssvm.bordered_system(lambda U, V: omega, X, y, gamma))
    return omega @ solution[1:] + solution[0]


@given(arrays((6, 2)), arrays(6), gammas, arrays(3, -1, 1))
def test_the_solution_minimises_equation_14(X, y, gamma, move):
    model = lssvm.fit(X, y, LINEAR, gamma)

    def value(w, b):
        xi = X @ w + b - y
        assert_allclose(lssvm.constraint(w, b, xi, X, y), 0, atol=1e-12)
        return lssvm.objective(w @ w, xi, gamma)

    w = model.alpha @ X
    assert value(w, model.b) == pytest.approx(model.objective, abs=1e-7)
    assert value(w + move[:2], model.b + move[2]) >= model.objective - 1e-6


@pytest.mark.gradcheck
@given(arrays((4, 2), -3, 3), arrays(4), gammas, arrays(11))
def test_the_lagrangian_is_stationary_at_the_solution(X, y, gamma, elsewhere):
    def arguments(v):
        return v[:2], v[2], v[3:7], v[7:], X, y, gamma

    alpha, b = lssvm.solve_dual(LINEAR, X, y, gamma)
    solution = np.hstack([alpha @ X, b, -alpha / gamma, -alpha])
    assert_allclose(np.hstack(lssvm.kkt_conditions(*arguments(solution))), 0, atol=1e-8)
    for point in (solution, elsewhere):
        slopes = gradcheck.numerical_gradient(lambda v: lssvm.lagrangian(*arguments(v)), point)
        assert_allclose(np.hstack(lssvm.kkt_conditions(*arguments(point))), slopes, atol=1e-4)


@given(arrays((5, 2)), arrays(5), arrays(5), st.floats(-10, 10), gammas)
def test_the_bordered_system_has_the_blocks_of_equation_17(X, y, alpha, b, gamma):
    """Its rows are what is left of (16), with w = Xᵀα and ξ = −α/γ."""
    system, right = lssvm.bordered_system(LINEAR, X, y, gamma)
    _, by_b, _, by_lambda = lssvm.kkt_conditions(alpha @ X, b, -alpha / gamma, -alpha, X, y, gamma)
    assert_allclose(system @ [b, *alpha] - right, [-by_b, *by_lambda], atol=1e-10)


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


@given(arrays((6, 3), -3, 3), arrays(6), gammas)
def test_equation_14_on_explicit_features_gives_the_answer_of_17(phi, y, gamma):
    primal, dual = lssvm.solve_primal(phi, y, gamma), lssvm.solve_dual(LINEAR, phi, y, gamma)
    assert_allclose(np.hstack(primal), np.hstack(dual), atol=1e-8 * gamma)


@settings(max_examples=settings().max_examples // 2)
@given(
    st.sampled_from([LINEAR, GAUSSIAN, CUBIC]),
    st.sampled_from([1, 3]),
    st.sampled_from([0, 30]),
    st.sampled_from([0, 30, 1000]),
    st.sampled_from([0.01, 100, 1e5, 1e9]),
)
@example(CUBIC, 3, 30, 0, 100)
@example(CUBIC, 3, 0, 1000, 100)
@example(GAUSSIAN, 1, 0, 0, 1e9)
@example(GAUSSIAN, 1, 30, 1000, 1e5)
def test_a_long_series_gives_the_plain_answer_or_names_gamma(kernel, inputs, offset, wild, gamma):
    X, y = regression(np.random.default_rng(0), 1_001, inputs)
    X[0, 0] = wild
    X += offset
    try:
        model = lssvm.fit(X, y, kernel, gamma)
    except ValueError as error:
        assert "lower gamma, or scale X" in str(error)
        assert gamma > 100 or (kernel is CUBIC and offset + wild > 0)
    else:
        assert_allclose(model.predict(X), plain_predictions(kernel, X, y, gamma), atol=1e-3 * y.std())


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


def test_only_a_kernel_without_few_features_meets_the_limit_on_equation_17():
    X, y = regression(np.random.default_rng(0), 20_001, inputs=1)
    assert np.std(lssvm.fit(X, y, GAUSSIAN).predict(X) - y) == pytest.approx(0.2, abs=0.01)
    with pytest.raises(ValueError, match=r"is 20,001, over the limit of 20,000; fit on the latest rows"):
        lssvm.fit(X, y, kernels.Sigmoid())


@given(rngs, st.sampled_from([GAUSSIAN, CUBIC]), st.sampled_from([1, 2]), gammas, st.sampled_from([0.01, 1.0]))
def test_a_long_series_predicts_the_full_sum_near_the_data_and_far_from_it(rng, kernel, inputs, gamma, noise):
    X, y = regression(rng, 1_200, inputs, noise)
    model = lssvm.fit(X, y, kernel, gamma)
    queries = rng.normal(size=(300, inputs)) * np.geomspace(0.1, 30, 300)[:, None]
    full_sum = kernel(queries, X) @ model.alpha + model.b
    assert_allclose(model.predict(queries), full_sum, rtol=0, atol=1e-4 * y.std())
    sums, error_bounds = model.plane.apply(queries)
    assert (np.abs(sums + model.b - full_sum) <= error_bounds).all()


def test_predicting_a_long_series_takes_few_kernel_values_for_each_row():
    entries = []

    class Counted(kernels.Gaussian):
        def __call__(self, U, V):
            entries.append(len(U) * len(V))
            return super().__call__(U, V)

    walk = np.random.default_rng(0).normal(size=25_003).cumsum()
    X, y = lagged(walk / walk.std())
    held_out = np.arange(len(y)) % 5 == 0
    model = lssvm.fit(X[~held_out], y[~held_out], Counted(1 / 3))
    entries.clear()
    assert_allclose(model.predict(X[held_out]), y[held_out], atol=6 / walk.std())
    assert sum(entries) < 200 * held_out.sum()


def test_no_later_query_changes_a_prediction_on_a_long_series():
    rng = np.random.default_rng(0)
    model = lssvm.fit(*regression(rng, 1_200, inputs=1), GAUSSIAN)
    queries = rng.normal(size=(50, 1))
    changed = np.vstack([queries[:1], 10 * queries[1:]])
    assert model.predict(changed)[0] == model.predict(queries)[0]


def test_more_columns_than_rows_take_no_more_memory_than_the_rows_need():
    X, y = regression(np.random.default_rng(0), 1001, inputs=3000)
    tracemalloc.start()
    model = lssvm.fit(X, y, LINEAR)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * X.nbytes
    assert_allclose(y - model.predict(X), model.alpha / 100, atol=1e-10)


def test_an_edit_to_the_top_row_of_equation_17_counts_up_to_a_thousand_rows(monkeypatch):
    def edited(*arguments, printed=lssvm.bordered_system):
        system, right = printed(*arguments)
        system[0, 1::2] = 0  # only every second α need sum to zero
        return system, right

    monkeypatch.setattr(lssvm, "bordered_system", edited)
    assert lssvm.fit(*regression(np.random.default_rng(0), 1_000)).alpha[1::2].sum() == pytest.approx(0, abs=1e-8)
