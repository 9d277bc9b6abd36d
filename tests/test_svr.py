import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.svm import SVR

from nnfinance import kernels, svr
from nnfinance.numerics import gram, svr_solver
from tests.strategies import lagged, regression, rngs

PEERS = {
    kernels.Linear(): {"kernel": "linear"},
    kernels.Gaussian(0.4): {"kernel": "rbf", "gamma": 0.4},
    kernels.Polynomial(0.3, 2, 1.0): {"kernel": "poly", "gamma": 0.3, "degree": 2, "coef0": 1.0},
}
definite = st.sampled_from(list(PEERS))
costs = st.sampled_from([0.01, 1.0, 100.0])
epsilons = st.sampled_from([0.0, 0.1, 0.5])


def assert_kkt(model, X, y, cost, epsilon):
    residual, beta, tol = y - model.predict(X), model.beta, 1.01e-4 * y.std() + 1e-12
    assert model.converged
    assert np.abs(beta).max() <= cost
    assert abs(beta.sum()) <= 1e-7 * cost
    assert (residual[beta < cost] <= epsilon + tol).all()
    assert (residual[beta > -cost] >= -epsilon - tol).all()
    assert (residual[beta > 0] >= epsilon - tol).all()
    assert (residual[beta < 0] <= -epsilon + tol).all()


@given(rngs)
def test_linear_predictor_is_affine(rng):
    w, b = rng.normal(size=3), rng.normal()
    assert_allclose(svr.linear_predictor(np.vstack([np.zeros(3), np.eye(3)]), w, b), [b, *(w + b)])


@given(rngs, epsilons)
def test_slack_is_the_distance_to_the_tube(rng, epsilon):
    residual = rng.normal(size=20)
    assert_allclose(svr.slack(residual, epsilon), np.abs(residual - residual.clip(-epsilon, epsilon)))


@given(rngs, definite, costs, epsilons)
def test_the_duality_gap_is_positive_and_closes_at_the_solution(rng, kernel, cost, epsilon):
    X, y = regression(rng)
    model, omega = svr.fit(X, y, kernel, cost, epsilon, tol=1e-7), kernel(X, X)

    def gap(beta):
        w_squared, xi = beta @ omega @ beta, svr.slack(omega @ beta + model.b - y, epsilon)
        return svr.primal_objective(w_squared, xi, cost) - svr.dual_objective(w_squared, beta, y, epsilon)

    assert -1e-8 * cost < gap(model.beta) < 1e-5 * cost
    assert model.duality_gap == pytest.approx(gap(model.beta), abs=1e-7 * cost)
    assert gap(rng.permutation(model.beta)) > 1e-3 * cost


@given(rngs)
def test_kernel_predictor_is_a_plane_in_feature_space(rng):
    X, centres, beta = rng.normal(size=(5, 2)), rng.normal(size=(7, 2)), rng.normal(size=7)

    def phi(X):
        return np.column_stack([X[:, 0] ** 2, np.sqrt(2) * X[:, 0] * X[:, 1], X[:, 1] ** 2])

    square = svr.kernel_predictor(X, kernels.Polynomial(1.0, 2), centres, beta, 0.7)
    assert_allclose(square, phi(X) @ (beta @ phi(centres)) + 0.7)
    assert_allclose(svr.kernel_predictor(X, kernels.Linear(), centres, beta, 0.7), X @ centres.T @ beta + 0.7)


@given(rngs)
def test_definite_part_leaves_only_a_negative_remainder(rng):
    omega = kernels.Sigmoid()(*[rng.normal(size=(15, 3))] * 2)
    vectors, values = svr.definite_part(omega)
    assert values.min() > 0
    assert_allclose(omega @ vectors, vectors * values, atol=1e-10)
    assert np.linalg.eigvalsh(omega - vectors * values @ vectors.T).max() < 1e-10


@given(rngs, definite, st.sampled_from([0.01, 1.0, 10.0]), epsilons)
def test_fit_matches_libsvm(rng, kernel, cost, epsilon):
    (X, y), queries = regression(rng), rng.normal(size=(20, 3))
    peer = SVR(C=cost, epsilon=epsilon, tol=1e-7, **PEERS[kernel]).fit(X, y)
    model = svr.fit(X, y, kernel, cost, epsilon, tol=1e-6)
    # With no row on the tube's edge, a whole range of b is optimal, and LIBSVM may take an end of it.
    least, greatest = svr_solver.bias_bounds(model.beta, y - kernel(X, X) @ model.beta, cost, epsilon)
    assert model.b == pytest.approx((least + greatest) / 2, abs=1e-9)
    shift = np.clip(peer.intercept_, least, greatest) - model.b
    assert_allclose(model.predict(queries) + shift, peer.predict(queries), atol=2e-4)
    assert len(set(model.support) ^ set(peer.support_)) <= 1


@pytest.mark.parametrize("seed", range(60))
def test_kkt_conditions_hold_on_awkward_data(seed):
    rng = np.random.default_rng(seed)
    X, y = regression(rng, rng.choice([1, 2, 3, 12, 150, 900]), rng.integers(1, 5), noise=rng.choice([0, 0.05, 1]))
    X, y = [(X, y), (X.round(), y.round()), (X, 1e3 * y + 1e4), (X, np.ones_like(y))][seed % 4]
    kernel = [*PEERS, kernels.Sigmoid(0.3)][rng.integers(4)]
    cost, epsilon = 10.0 ** rng.integers(-2, 3), rng.choice([0, 0.1, 1])
    assert_kkt(svr.fit(X, y, kernel, cost, epsilon), X, y, cost, epsilon)


def test_a_kernel_matrix_too_large_to_keep_gives_the_same_answer(monkeypatch):
    X, y = regression(np.random.default_rng(0), 600)
    stored = svr.fit(X, y)
    monkeypatch.setattr(gram, "STORED", 20)
    assert_allclose(svr.fit(X, y).predict(X), stored.predict(X), atol=1e-4)


@pytest.mark.parametrize("cost", [1.0, 100.0])
def test_raw_prices_converge_in_few_steps(cost):
    X, y = lagged(np.geomspace(80, 800, 430) * np.exp(0.03 * np.random.default_rng(0).normal(size=430)))
    model = svr.fit(X, y, kernels.Linear(), cost)
    assert_kkt(model, X, y, cost, 0.1)
    assert model.steps < 300


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_definite_part_drops_what_is_rounding_at_any_scale(scale):
    assert_allclose(svr.definite_part(scale * np.diag([-1, 0, 1e-13, 1e-11]))[1], [scale * 1e-11])
    assert svr.definite_part(np.zeros((2, 2)))[1].size == 0


@pytest.mark.parametrize("kernel", [kernels.Linear(), kernels.Gaussian(0.4), kernels.Sigmoid(0.3)])
@pytest.mark.parametrize("unit", [2.0**-20, 2.0**20])
def test_the_tolerance_follows_the_units_of_y(kernel, unit):
    X, y = regression(np.random.default_rng(0))
    scaled, plain = svr.fit(X, unit * y, kernel, unit, unit * 0.1), svr.fit(X, y, kernel)
    assert_allclose(scaled.predict(X) / unit, plain.predict(X), atol=1e-9)
    assert scaled.steps == plain.steps


@pytest.mark.parametrize("kernel", [kernels.Linear(), kernels.Sigmoid()])
def test_a_kernel_that_is_zero_everywhere_gives_the_median(kernel):
    model = svr.fit(np.zeros((5, 2)), [9, 1, 2, 3, 50], kernel, epsilon=0)
    assert_allclose(model.predict([[0, 0]]), 3, atol=0.01)


def test_only_the_support_vectors_are_kept():
    X, y = regression(np.random.default_rng(0))
    model = svr.fit(X, y, epsilon=0.5)
    assert_allclose(model.centres, X[model.support])
    assert_allclose(model.coefficients, model.beta[model.support])


def test_a_linear_kernel_keeps_its_digits_far_from_the_origin():
    X, y = regression(np.random.default_rng(0))
    far, near = svr.fit(X + 1e5, y + 1e9, kernels.Linear()), svr.fit(X, y, kernels.Linear())
    assert far.converged
    assert_allclose(far.predict(X + 1e5) - 1e9, near.predict(X), atol=1e-3)
