import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.svm import SVR

from nnfinance import kernels, svr
from nnfinance.numerics import limits
from nnfinance.numerics.svr import gram
from tests.strategies import arrays, lagged, regression, rngs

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
    assert np.abs(beta).max() <= cost
    assert abs(beta.sum()) <= 1e-7 * cost
    assert (residual[beta < cost] <= epsilon + tol).all()
    assert (residual[beta > -cost] >= -epsilon - tol).all()
    assert (residual[beta > 0] >= epsilon - tol).all()
    assert (residual[beta < 0] <= -epsilon + tol).all()


@given(arrays(3), st.floats(-10, 10))
def test_linear_predictor_is_affine(w, b):
    assert_allclose(svr.linear_predictor(np.vstack([np.zeros(3), np.eye(3)]), w, b), [b, *(w + b)])


@given(arrays(8), st.floats(0, 10))
def test_slack_is_the_distance_to_the_tube(residual, epsilon):
    assert_allclose(svr.slack(residual, epsilon), np.abs(residual - residual.clip(-epsilon, epsilon)))


@given(arrays((6, 2)), arrays(6), arrays(2), st.floats(-10, 10), arrays(6, -0.5, 0.5), costs, epsilons)
def test_any_allowed_beta_bounds_any_plane_from_below(X, y, w, b, shares, cost, epsilon):
    beta = cost * (shares - shares.mean())
    primal = svr.primal_objective(w @ w, svr.slack(X @ w + b - y, epsilon), cost)
    assert svr.dual_objective(beta @ X @ (beta @ X), beta, y, epsilon) <= primal + 1e-9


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


@given(rngs, definite, st.sampled_from([0.01, 1.0]), epsilons)
def test_smo_climbs_the_dual_to_the_answer_of_libsvm(rng, kernel, cost, epsilon):
    X, y = regression(rng, 20)
    omega = kernel(X, X)

    def height(beta):
        return svr.dual_objective(beta @ omega @ beta, beta, y, epsilon)

    climb = [svr.solve_dual(omega, y, cost, epsilon, 1e-7, steps)[0] for steps in range(5)]
    assert np.diff([height(beta) for beta in climb]).min() >= 0
    assert [np.count_nonzero(beta) for beta in climb[:2]] == [0, 2]  # a step moves one pair

    beta, b, converged = svr.solve_dual(omega, y, cost, epsilon, 1e-7, 100_000)
    peer = SVR(kernel="precomputed", C=cost, epsilon=epsilon, tol=1e-8).fit(omega, y)
    assert converged
    assert_allclose(omega @ beta, peer.predict(omega) - peer.intercept_, atol=1e-4)
    xi = svr.slack(omega @ beta + b - y, epsilon)
    assert svr.primal_objective(beta @ omega @ beta, xi, cost) == pytest.approx(height(beta), abs=1e-5)


@given(rngs, definite, st.sampled_from([0, 3, 30]))
def test_newton_finishes_from_wherever_smo_runs_out_of_steps(rng, kernel, steps):
    X, y = regression(rng)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(svr, "solve_dual", lambda *arguments, smo=svr.solve_dual: smo(*arguments[:-1], steps))
        model = svr.fit(X, y, kernel)
    assert model.steps > 0
    assert_kkt(model, X, y, 1.0, 0.1)
    assert_allclose(model.predict(X), svr.fit(X, y, kernel).predict(X), atol=2e-3)


@pytest.mark.parametrize("kernel", [kernels.Gaussian(1 / 3), kernels.Sigmoid(1 / 3)])
def test_smo_needs_no_help_at_the_papers_size(kernel):
    assert svr.fit(*regression(np.random.default_rng(0), 339), kernel).steps == 0


@pytest.mark.parametrize(
    "slip",
    [
        lambda beta, b, converged: (0.9 * beta, b, converged),
        lambda beta, b, converged: (beta, b + 0.001, converged),
        lambda beta, b, converged: (beta, np.nan, converged),
        lambda beta, b, converged: (0 * beta, b, True),
        lambda beta, b, converged: (np.abs(beta), b, False),
    ],
)
def test_newton_does_not_hide_a_wrong_edit_to_smo(slip, monkeypatch):
    monkeypatch.setattr(svr, "solve_dual", lambda *arguments, smo=svr.solve_dual: slip(*smo(*arguments)))
    with pytest.raises(ValueError, match=r"svr\.solve_dual"):
        svr.fit(*regression(np.random.default_rng(0)))


@given(arrays((5, 2)), arrays((7, 2)), arrays(7), st.floats(-10, 10))
def test_kernel_predictor_is_a_plane_in_feature_space(X, centres, beta, b):
    def phi(X):
        return np.column_stack([X[:, 0] ** 2, np.sqrt(2) * X[:, 0] * X[:, 1], X[:, 1] ** 2])

    square = svr.kernel_predictor(X, kernels.Polynomial(1.0, 2), centres, beta, b)
    assert_allclose(square, phi(X) @ (beta @ phi(centres)) + b, atol=1e-8)
    assert_allclose(svr.kernel_predictor(X, kernels.Linear(), centres, beta, b), X @ centres.T @ beta + b, atol=1e-10)


@given(arrays((5, 5)), st.sampled_from([1e-9, 1, 1e9]))
def test_definite_part_leaves_only_a_negative_remainder(square, unit):
    omega = square + square.T
    vectors, values = svr.definite_part(unit * omega)
    assert (values > 0).all()
    assert_allclose(omega @ vectors, vectors * values / unit, atol=1e-9)
    assert np.linalg.eigvalsh(omega - vectors * values / unit @ vectors.T).max() < 1e-9


@given(rngs, definite, st.sampled_from([0.01, 1.0, 10.0]), epsilons)
def test_fit_matches_libsvm(rng, kernel, cost, epsilon):
    (X, y), queries = regression(rng), rng.normal(size=(20, 3))
    peer = SVR(C=cost, epsilon=epsilon, tol=1e-7, **PEERS[kernel]).fit(X, y)
    model = svr.fit(X, y, kernel, cost, epsilon, tol=1e-6)
    # With no row on the tube's edge, a whole range of b is optimal, and LIBSVM may take an end of it.
    shift = 0 if (np.abs(model.beta) % cost > 1e-6).any() else np.mean(peer.predict(X) - model.predict(X))
    assert_allclose(model.predict(queries) + shift, peer.predict(queries), atol=2e-4)
    assert len(set(model.support) ^ set(peer.support_)) <= 1


@given(arrays((8, 2), -3, 3), arrays(8), definite | st.just(kernels.Sigmoid(0.3)), costs, epsilons)
def test_a_fit_meets_the_kkt_conditions_on_any_rows(X, y, kernel, cost, epsilon):
    y = y.round(3)  # a target that is minute beside the cost is refused
    assert_kkt(svr.fit(X, y, kernel, cost, epsilon), X, y, cost, epsilon)


@given(rngs, st.sampled_from([40, 600]), definite, st.lists(st.sampled_from([0.01, 0.1, 1, 10]), max_size=4))
def test_a_path_is_optimal_at_each_cost_in_any_order(rng, n, kernel, costs):
    X, y = regression(rng, n, noise=0.1)
    for cost, model in zip(costs, list(svr.path(X, y, kernel, costs)), strict=True):
        assert_kkt(model, X, y, cost, 0.1)


@pytest.mark.parametrize(
    ("inputs", "noise", "cost"),
    [(1, 0.02, 1.0), (1, 0.3, 100.0), (5, 0.3, 1.0), (5, 0.3, 10.0)],
    ids=["few support vectors", "few on the edge", "many on the edge", "too high a cost for the sketch"],
)
def test_a_long_series_gives_the_answer_of_libsvm(inputs, noise, cost):
    X, y = regression(np.random.default_rng(0), 1_600, inputs, noise)
    model = svr.fit(X, y, cost=cost)
    assert_kkt(model, X, y, cost, 0.1)
    assert_allclose(model.predict(X), SVR(C=cost, gamma="auto", tol=1e-4).fit(X, y).predict(X), atol=3e-3)


def test_a_long_series_evaluates_less_than_its_whole_kernel_matrix():
    entries = []

    class Counted(kernels.Gaussian):
        def __call__(self, U, V):
            entries.append(len(U) * len(V))
            return super().__call__(U, V)

    svr.fit(*regression(np.random.default_rng(0), 3_500, inputs=5), Counted(0.2))
    assert sum(entries) < 3_500**2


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
    monkeypatch.setattr(gram, "CACHE_BYTES", 8 * 600 * 50)  # fewer rows than are on the tube's edge
    assert_allclose(svr.fit(X, y).predict(X), stored.predict(X), atol=1e-4)


@pytest.mark.parametrize("cost", [1.0, 100.0])
def test_raw_prices_converge_in_few_steps(cost):
    X, y = lagged(np.geomspace(80, 800, 430) * np.exp(0.03 * np.random.default_rng(0).normal(size=430)))
    model = svr.fit(X, y, kernels.Linear(), cost)
    assert_kkt(model, X, y, cost, 0.1)
    assert model.steps < 300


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
    assert_allclose(far.predict(X + 1e5) - 1e9, near.predict(X), atol=1e-3)


@given(rngs, definite, st.sampled_from([0, 100, 1e6]), st.sampled_from([3, 30]), st.sampled_from([0, 7]))
def test_outliers_and_offsets_give_the_optimum(rng, kernel, offset, wild, row):
    X, y = regression(rng, 550)
    X[row, 0] = wild
    X += 0 if isinstance(kernel, kernels.Polynomial) else offset
    assert_kkt(svr.fit(X, y + offset, kernel), X, y + offset, 1.0, 0.1)


@pytest.mark.parametrize("wild", [1e3, 1e6, 1e9])
@pytest.mark.parametrize("n", [200, 600])
def test_a_target_pulls_no_harder_for_being_further_outside_the_tube(n, wild):
    X, y = regression(np.random.default_rng(0), n)
    near, far = (svr.fit(X, np.append(y[:-1], last)).predict(X) for last in (10, wild))
    assert_allclose(far, near, atol=1e-3)


def test_targets_that_tie_up_to_rounding_do_not_tighten_the_tolerance():
    X, y = np.array([[0.0], [1], [1], [2], [0]]), np.array([0, 1e-3, 1e-12, 0, 2e-12])
    assert_kkt(svr.fit(X, y, kernels.Linear(), 100, 0), X, y, 100, 0)


def test_running_out_of_steps_is_an_error():
    with pytest.raises(ValueError, match="did not converge within max_steps = 2; scale X"):
        svr.fit(*regression(np.random.default_rng(0), 600), cost=100.0, max_steps=2)


def test_a_cubic_on_inputs_near_100_says_to_scale_and_that_advice_works():
    X, y = regression(np.random.default_rng(0), 40, inputs=1)
    cubic = kernels.Polynomial(0.96, 3)
    with pytest.raises(ValueError, match="lower the kernel's degree, scale X"):
        svr.fit(X + 100, y, cubic, max_steps=500)
    assert_kkt(svr.fit(X, y, cubic, max_steps=500), X, y, 1.0, 0.1)


def test_a_cubic_with_one_cell_near_100_gives_the_optimum():
    X, y = regression(np.random.default_rng(2), 40)
    X[0, 0] += 100
    assert_kkt(svr.fit(X, y, kernels.Polynomial(0.96, 3)), X, y, 1.0, 0.1)


def test_a_long_unscaled_series_with_few_support_vectors_is_still_solved():
    X, y = regression(np.random.default_rng(0), 900, noise=0.05)
    assert_kkt(svr.fit(100 + 30 * X, y, kernels.Polynomial(1 / 3, 2, 1.0), 100, 1.0), 100 + 30 * X, y, 100, 1.0)


def test_too_many_rows_on_the_edge_are_refused():
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match=r"tube's edge is [\d,]+, over the limit of 10,000; lower cost"):
        svr.fit(rng.normal(size=(14_000, 20)), rng.normal(size=14_000), kernels.Gaussian(1.0), 100)


def test_many_support_vectors_are_allowed_if_few_are_on_the_edge(monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "svr edge", ("rows on the edge", 500, ""))
    X, y = regression(np.random.default_rng(0), 2_400, inputs=1)
    assert len(svr.fit(X, y).support) > 1_000


@pytest.mark.parametrize("rows", [1_500, 30_000])
def test_repeated_rows_are_solved_with_the_kernel_matrix_of_the_distinct_ones(rows, monkeypatch):
    sizes = []
    solve = gram.solve_ridge
    monkeypatch.setattr(gram, "solve_ridge", lambda square, *rest: sizes.append(len(square)) or solve(square, *rest))
    X, y = lagged(np.round(0.7 * np.random.default_rng(0).normal(size=rows + 3)))
    assert_kkt(svr.fit(X, y), X, y, 1.0, 0.1)
    assert max(sizes) <= len(np.unique(X, axis=0))


def test_the_returns_of_a_penny_stock_are_solved_at_a_high_cost():
    """Thousands of copies lie on the tube's edge together, which multiplies any rounding in their β."""
    close = np.round(0.5 * np.exp(0.01 * np.random.default_rng(0).normal(size=8_004).cumsum()), 2)
    returns = np.diff(np.log(close))
    X, y = lagged(returns / returns.std())
    assert_kkt(svr.fit(X, y, cost=100, max_steps=400), X, y, 100, 0.1)
