"""Properties of Levenberg-Marquardt. Bad input is in test_inputs.py."""

from itertools import islice, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from scipy.optimize import least_squares
from scipy.special import expit

from nnfinance import bp, gradcheck, marquardt
from nnfinance.numerics.failures import TrainingFailed
from nnfinance.numerics.layers import moved
from tests.strategies import lagged, regression, rngs, seeds, slopes
from tests.test_bp import at_random, networks, outputs, shaped

X, Y = regression(np.random.default_rng(0))
dampings = st.floats(0.01, 100)


def as_theta(w, b):
    return np.concatenate([part for layer in zip(w, b) for part in layer], axis=None)


@given(shaped("jm", "km"))
def test_each_column_of_a_layers_jacobian_is_one_samples_gradient(drawn):
    delta, a = drawn
    for sample, column in enumerate(marquardt.layer_jacobian(delta, a).T):
        one = [sample]
        assert_allclose(column, as_theta([bp.weight_gradient(delta[:, one], a[:, one])], [delta[:, one]]))


@pytest.mark.gradcheck
@given(at_random(networks()), slopes, outputs)
def test_the_jacobian_is_the_derivative_of_every_output(network, slope, output):
    w, b, x, _ = network
    J = marquardt.jacobian(w, bp.forward(w, b, x, slope, output), slope, output)
    for entry, column in enumerate(J.T):

        def one_output(step, entry=entry):
            return bp.forward(*moved(w, b, step), x, slope, output)[-1].ravel()[entry]

        assert gradcheck.check(one_output, column, np.zeros(len(J))).passed


@given(networks(), slopes, outputs)
def test_the_normal_equations_hold_bps_gradient_and_a_curvature_that_is_never_negative(network, slope, output):
    w, b, x, y = network
    a = bp.forward(w, b, x, slope, output)
    H, g = marquardt.normal_equations(marquardt.jacobian(w, a, slope, output), (a[-1] - y).ravel())
    assert_allclose(g, as_theta(*bp.backpropagate(w, a, y, slope, output)), atol=1e-9)
    assert_allclose(H, H.T, atol=1e-9)
    assert np.linalg.eigvalsh(H).min() >= -1e-12 * np.trace(H)


@given(shaped("pm", "m", bound=3), dampings)
def test_the_damped_step_is_a_ridge_regression_on_the_errors(drawn, mu):
    J, e = drawn
    with_penalty = np.vstack([J.T, np.sqrt(mu) * np.eye(len(J))])
    ridge = np.linalg.lstsq(with_penalty, np.append(-e, np.zeros(len(J))))[0]
    assert_allclose(marquardt.damped_step(*marquardt.normal_equations(J, e), mu), ridge, atol=1e-9)


@given(shaped("pm", "m", bound=3))
def test_heavy_damping_is_gradient_descent(drawn):
    H, g = marquardt.normal_equations(*drawn)
    assert_allclose(1e10 * marquardt.damped_step(H, g, 1e10), -g, atol=1e-5)


@given(networks(), slopes, outputs)
def test_every_step_lowers_the_cost(network, slope, output):
    w, b, x, y = network
    visited = [(w, b), *islice(marquardt.descend(w, b, x, y, slope, output), 20)]
    costs = [bp.quadratic_cost(bp.forward(*each, x, slope, output)[-1], y) for each in visited]
    assert all(after < before for before, after in pairwise(costs))


@given(rngs)
def test_with_no_hidden_layer_it_converges_to_least_squares(rng):
    X, y = regression(rng)
    design = np.column_stack([X, np.ones(len(X))])
    network = marquardt.fit(X, y, hidden=())
    assert_allclose(network.predict(X), design @ np.linalg.lstsq(design, y)[0], atol=1e-7)
    assert network.epochs[0] < 100


@pytest.mark.parametrize("output", ["linear", "sigmoid"])
@given(seed=seeds)
def test_it_converges_to_the_minimum_that_scipy_finds(output, seed):
    """SciPy gets a network written here, and differentiates it numerically."""

    def predict(theta):
        z = expit(X @ theta[:3] + theta[3]) * theta[4] + theta[5]
        return z if output == "linear" else expit(z)

    truth = np.array([1.0, -2.0, 0.5, 0.3, 3.0, -1.5])
    y = predict(truth) + 0.02 * np.random.default_rng(seed).normal(size=len(X))
    peer = least_squares(lambda theta: predict(theta) - y, truth, method="lm", ftol=1e-14, xtol=1e-14)
    network = marquardt.fit(X, y, hidden=(1,), runs=3, seed=seed, output=output)
    assert_allclose(network.predict_runs(X)[network.cost.argmin()], predict(peer.x), atol=1e-6)


@given(seeds)
def test_train_yields_what_fit_would_give_after_each_step(seed):
    yielded = list(marquardt.train(X, Y, iterations=3, runs=2, seed=seed))
    assert [network.epochs.tolist() for network in yielded] == [[1, 1], [2, 2], [3, 3]]
    for steps, network in enumerate(yielded, 1):
        assert_equal(network.weights, marquardt.fit(X, Y, iterations=steps, runs=2, seed=seed).weights)


@pytest.mark.parametrize("runs", [1, 2])
@pytest.mark.parametrize("hidden", [(), (3,)])
def test_a_stacked_network_trains_exactly_as_it_would_alone(runs, hidden):
    stack_seeds = [4, 0, 4]
    inputs, targets = np.stack([X, X[::-1], X / 2]), np.stack([Y, Y[::-1], -Y])
    stack = marquardt.fit(inputs.repeat(runs, axis=0), targets.repeat(runs, axis=0), hidden, 20, runs, stack_seeds)
    alone = [marquardt.fit(x, y, hidden, 20, runs, seed) for x, y, seed in zip(inputs, targets, stack_seeds)]
    assert_array_equal(stack.weights[0], np.concatenate([network.weights[0] for network in alone]))
    assert_array_equal(stack.epochs, np.concatenate([network.epochs for network in alone]))


def test_it_starts_from_bps_weights(monkeypatch):
    monkeypatch.setattr(bp, "sgd_update", lambda parameter, gradient, rate: parameter)
    monkeypatch.setattr(marquardt, "damped_step", lambda H, g, mu: 0 * g)
    start = marquardt.fit(X, Y, runs=2, seed=[5, 6])
    assert_equal(start.weights, bp.fit(X, Y, epochs=1, runs=2, seed=[5, 6]).weights)
    assert not start.epochs.any()


def test_it_fits_several_outputs_through_several_layers():
    targets = np.column_stack([np.sin(X[:, 0]), X[:, 1] * X[:, 2]])
    assert_allclose(marquardt.fit(X, targets, hidden=(6, 4)).predict(X), targets, atol=0.05)


def test_a_singular_curvature_is_mended_by_more_damping():
    twins = np.column_stack([X[:, 0], X[:, 0]]) * 1e7
    assert_allclose(marquardt.fit(twins, twins[:, 0], hidden=()).predict(twins), twins[:, 0], atol=1e-3)


def test_an_edit_to_bps_sigmoid_counts(monkeypatch):
    monkeypatch.setattr(bp, "sigmoid", lambda z, slope: np.maximum(z, 0))
    monkeypatch.setattr(bp, "sigmoid_derivative", lambda a, slope: 1.0 * (a > 0))
    assert marquardt.fit(X, np.abs(X[:, 0]), hidden=(6,)).cost < 1e-12


@given(seeds)
def test_raw_prices_are_fitted_well_or_reported_with_the_remedy(seed):
    X, y = lagged(np.geomspace(80, 800, 200) * np.exp(0.02 * np.random.default_rng(0).normal(size=200)))
    try:
        network = marquardt.fit(X, y, iterations=20, seed=seed)
    except TrainingFailed as failure:
        assert "saturated" in failure.cause
        assert failure.remedy.startswith("scale X and y")
        assert "eta" not in failure.remedy
    else:
        assert 2 * network.cost < 0.11 * y.var()


def test_a_poor_local_minimum_on_scaled_data_does_not_end_the_other_runs():
    y = 3 * expit(X @ [1.0, -2.0, 0.5])
    costs = marquardt.fit(X, y, hidden=(1,), iterations=3, runs=100).cost
    assert costs.min() < 0.01 * y.var() < 0.2 * y.var() < costs.max()


@pytest.mark.parametrize(("unit", "offset"), [(0.01, 0), (1e-4, 0), (1e-4, 1)])
def test_tiny_inputs_are_fitted_as_well_as_any(unit, offset):
    x = np.linspace(-1, 1, 40)
    X, y = offset + unit * x[:, None], np.sin(3 * x)
    assert np.abs(marquardt.fit(X, y, hidden=(5,)).predict(X) - y).max() < 0.01


def test_a_target_that_a_sigmoid_cannot_reach_is_refused_as_bp_refuses_it():
    X = np.linspace(-2, 2, 40)[:, None]
    for fit in (bp.fit, marquardt.fit):
        with pytest.raises(TrainingFailed, match=r"saturated and predicts a constant.*nnfinance gradcheck"):
            fit(X, 5 + np.sin(2 * X[:, 0]), output="sigmoid")
