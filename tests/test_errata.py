"""The papers' mathematical errors. In each test the printed form fails, and ours holds."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nnfinance import bp, gradcheck, ica, kernels, lssvm, metrics, rhd, svr
from nnfinance.data.prices import Prices
from tests.strategies import mixture, regression

X, Y = regression(np.random.default_rng(0), n=30)
PRICES = 100 + np.random.default_rng(0).normal(size=200).cumsum()


def test_the_printed_sigmoid_has_a_pole():
    z = np.array([-1e-9, 1e-9])
    assert np.abs(1 / (1 - np.exp(-z))).min() > 1e8
    assert_allclose(bp.sigmoid(z), 0.5)


@pytest.mark.gradcheck
def test_the_printed_weight_gradient_is_transposed():
    w, a, y = X[:3], X[3:4].T, X[4:5].T

    def cost(w):
        return bp.quadratic_cost(w @ a, y)

    delta = bp.output_delta(w @ a, y)
    assert not gradcheck.check(cost, a @ delta.T, w)
    assert gradcheck.check(cost, bp.weight_gradient(delta, a), w)


@pytest.mark.gradcheck
def test_the_printed_mini_batch_sum_never_varies_its_sample():
    w, b = [np.ones((1, 3))], [np.zeros((1, 1))]

    def mean_gradient(rows):
        return bp.backpropagate(w, bp.forward(w, b, X[rows].T), Y[None, rows])[0][0] / len(rows)

    def cost(w):
        return bp.quadratic_cost(w @ X.T, Y[None])

    assert not gradcheck.check(cost, mean_gradient([0] * 30), w[0])
    assert gradcheck.check(cost, mean_gradient(range(30)), w[0])


def test_the_printed_svr_has_no_solution_on_noisy_data():
    # No plane has a smaller ‖Xw + b − Y‖ than least squares, and the sum of absolute errors in (11) is larger still.
    least = np.sqrt(np.linalg.lstsq(np.column_stack([X, np.ones(30)]), Y)[1])
    assert least > 0.1
    assert svr.fit(X, Y, kernels.Linear(), epsilon=0.1).duality_gap == pytest.approx(0, abs=1e-3)


def test_i_n_must_be_a_vector_of_ones():
    w = np.ones(3)
    assert (X @ w + 2 * np.eye(30) - Y).shape != Y.shape
    assert_allclose(lssvm.constraint(w, 2, 0 * Y, X, Y), X @ w + 2 * np.ones(30) - Y)


def test_gaussian_features_do_not_fit_in_the_input_space():
    # With m features, Ω = φ(X) φ(X)ᵀ would have rank m at most.
    assert [np.linalg.matrix_rank(kernel(X, X)) for kernel in (kernels.Linear(), kernels.Gaussian())] == [3, 30]


def test_the_printed_weights_have_the_wrong_sign():
    alpha, b = lssvm.solve_dual(kernels.Linear(), X, Y, 2.0)

    def steepest_slope(w, lam):
        return np.abs(np.hstack(lssvm.kkt_conditions(w, b, lam / 2.0, lam, X, Y, 2.0))).max()

    assert min(steepest_slope(lam @ X, lam) for lam in (alpha, -alpha)) > 0.1
    assert steepest_slope(alpha @ X, -alpha) < 1e-10


def test_the_hidden_size_rule_needs_truncation():
    rest = 0.12 + 2.54 * 3 + 0.77 + 0.35
    assert np.sqrt(0.43 * 1 * 3 + rest) + 0.51 == pytest.approx(3.696, abs=1e-3)
    assert [round(np.sqrt(0.43 * ln + rest) + 0.51) for ln in (1 * 3, np.log(3))] == [4, 4]
    assert bp.hidden_size_ma(3) == 3


def test_427_weeks_start_in_2010():
    days = np.arange("2006-01-03", "2018-03-12", dtype="datetime64[D]")
    days = days[np.is_busday(days)]
    prices = Prices("made-up", days, {"close": np.ones(len(days))})
    assert [len(prices.between(start, None).weekly()) for start in ("2006-01-03", "2010-01-04")] == [636, 427]


def test_a_lag_pairs_each_price_with_the_next_forecast():
    lagging = np.roll(PRICES, 1)
    assert metrics.rmse(PRICES[1:], lagging[1:]) > 0.9
    assert not metrics.lag_difference(PRICES, lagging).any()


def test_the_efficiency_argument_cannot_see_skill():
    prices = np.append(PRICES, PRICES[0])
    perfect, useless = prices, np.roll(prices, 1) + 1
    assert [metrics.lag_difference(prices, f).mean() for f in (perfect, useless)] == pytest.approx([0, -1])
    assert metrics.rmse(prices, perfect) == 0 < metrics.rmse(prices, useless)


def test_the_number_of_the_noise_component_is_arbitrary():
    signals = mixture(np.random.default_rng(0))[2]
    fit = ica.fit(signals)
    chosen = []
    for order in ([0, 1, 2], [1, 2, 0]):  # the same model x = As, with other numbers and signs
        mixing, sources = -fit.mixing[:, order], -fit.transform(signals)[:, order]
        k = rhd.noise_component(rhd.rhd_without_each(signals, mixing, sources))
        chosen.append((k, order[k]))
    assert chosen[0][0] != chosen[1][0]
    assert chosen[0][1] == chosen[1][1]


def test_rhd_can_drop_the_price_level():
    t = np.arange(101.0)
    sources, mixing = np.column_stack([t, (-1) ** t]), np.ones((1, 2))
    price = sources @ mixing.T
    assert rhd.noise_component(rhd.rhd_without_each(price, mixing, sources)) == 0
    lost = [metrics.rmse(price, rhd.reconstruct(mixing, sources, [k])) for k in (0, 1)]
    assert lost[0] > 50 * lost[1]
