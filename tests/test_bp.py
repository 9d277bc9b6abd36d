import warnings
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from scipy.special import expit
from sklearn.neural_network import MLPRegressor

from nnfinance import bp, gradcheck
from tests.strategies import lagged, regression, rngs, seeds, sizes, slopes

outputs = st.sampled_from(["linear", "sigmoid"])
layer_sizes = st.lists(sizes, min_size=2, max_size=5)


def network(rng, layers, runs=()):
    w = [rng.normal(size=(*runs, units, below)) for below, units in pairwise(layers)]
    return w, [rng.normal(size=(*runs, units, 1)) for units in layers[1:]]


@given(st.floats(-200, 200), slopes)
def test_sigmoid_is_the_logistic_function(z, slope):
    assert bp.sigmoid(z, slope) == pytest.approx(expit(slope * z), rel=1e-12, abs=0)
    assert bp.sigmoid(z) + bp.sigmoid(-z) == pytest.approx(1)


@pytest.mark.parametrize("slope", [1, 3])
def test_sigmoid_does_not_overflow(slope):
    assert_allclose(bp.sigmoid(np.array([-1e308, -710, 710, 1e308]), slope), [0, 0, 1, 1], atol=1e-300)


@given(st.floats(-5, 5), slopes)
def test_sigmoid_derivative_has_its_closed_form(z, slope):
    assert bp.sigmoid_derivative(bp.sigmoid(z, slope), slope) == pytest.approx(slope / 4 / np.cosh(slope * z / 2) ** 2)


@given(rngs, sizes, sizes, slopes)
def test_a_layer_is_equation_1_unit_by_unit(rng, units, below, slope):
    w, a, b = rng.normal(size=(units, below)), rng.normal(size=(below, 1)), rng.normal(size=(units, 1))
    z = np.array([[sum(w[j, k] * a[k, 0] for k in range(below)) + b[j, 0]] for j in range(units)])
    assert_allclose(bp.weighted_input(w, a, b), z)
    assert_allclose(bp.activation(w, a, b, slope), expit(slope * z))


@given(rngs, layer_sizes, slopes, outputs)
def test_forward_chains_the_layers(rng, layers, slope, output):
    (w, b), x = network(rng, layers), rng.normal(size=(layers[0], 4))
    a = bp.forward(w, b, x, slope, output)
    assert [len(layer) for layer in a] == layers
    for i in range(len(w)):
        z = w[i] @ a[i] + b[i]
        assert_allclose(a[i + 1], z if output == "linear" and i == len(w) - 1 else expit(slope * z))


@given(rngs, sizes, sizes)
def test_quadratic_cost_is_half_the_mean_squared_norm(rng, units, n):
    a, y = rng.normal(size=(2, units, n)), rng.normal(size=(units, n))
    assert_allclose(bp.quadratic_cost(a, y), [np.mean(np.linalg.norm(y - run, axis=0) ** 2) / 2 for run in a])
    assert_allclose(bp.quadratic_cost(a, np.stack([y, a[1]])), [bp.quadratic_cost(a[0], y), 0])  # a target for each run


@given(rngs, slopes)
def test_output_delta_is_the_cost_gradient_by_z(rng, slope):
    z, y = rng.normal(size=(2, 3, 1))
    assert gradcheck.check(lambda z: bp.quadratic_cost(z, y), bp.output_delta(z, y), z)
    delta = bp.output_delta(expit(slope * z), y, slope, "sigmoid")
    assert gradcheck.check(lambda z: bp.quadratic_cost(expit(slope * z), y), delta, z)


@given(rngs, sizes, slopes)
def test_hidden_delta_is_the_chain_rule(rng, above, slope):
    w, delta, z = rng.normal(size=(above, 3)), rng.normal(size=(above, 2)), rng.normal(size=(3, 2))
    carried = bp.hidden_delta(w, delta, expit(slope * z), slope)
    assert gradcheck.check(lambda z: (delta * (w @ expit(slope * z))).sum(), carried, z)


@given(rngs, sizes, sizes, sizes)
def test_layer_gradients_sum_over_the_samples(rng, units, below, m):
    delta, a = rng.normal(size=(units, m)), rng.normal(size=(below, m))
    assert_allclose(bp.weight_gradient(delta, a), sum(np.outer(delta[:, j], a[:, j]) for j in range(m)))
    assert_allclose(bp.bias_gradient(delta), delta.sum(axis=1, keepdims=True))


@given(rngs, layer_sizes, outputs)
def test_mini_batch_gradients_add_up_to_the_whole(rng, layers, output):
    (w, b), x, y = network(rng, layers), rng.normal(size=(layers[0], 6)), rng.normal(size=(layers[-1], 6))

    def sums(batch):
        dw, db = bp.backpropagate(w, bp.forward(w, b, x[:, batch], output=output), y[:, batch], output=output)
        return np.concatenate(dw + db, axis=None)

    assert_allclose(sums(slice(0, 2)) + sums(slice(2, 6)), sums(slice(None)), atol=1e-12)


@given(rngs, layer_sizes, slopes, outputs)
def test_stacked_runs_do_not_mix(rng, layers, slope, output):
    (w, b), x, y = network(rng, layers, (3,)), rng.normal(size=(layers[0], 5)), rng.normal(size=(layers[-1], 5))
    dw, db = bp.backpropagate(w, bp.forward(w, b, x, slope, output), y, slope, output)
    w1, b1 = [layer[1] for layer in w], [layer[1] for layer in b]
    dw1, db1 = bp.backpropagate(w1, bp.forward(w1, b1, x, slope, output), y, slope, output)
    for stacked, alone in zip(dw + db, dw1 + db1):
        assert_allclose(stacked[1], alone, atol=1e-12)


@given(rngs, st.floats(0.01, 1))
def test_sgd_update_shrinks_a_quadratic_by_the_rate(rng, rate):
    w = rng.normal(size=4)  # the gradient of ½‖w‖² is w
    assert_allclose(bp.sgd_update(w, w, rate), (1 - rate) * w, atol=1e-15)


@given(st.floats(1e-6, 1))
def test_training_ends_only_under_the_threshold(threshold):
    assert bp.still_training(threshold * np.array([0.99, 1, 1.01]), threshold).tolist() == [False, True, True]


@given(st.integers(1, 400), st.integers(1, 60))
def test_hidden_size_rules(inputs, outputs):
    radicand = (43 * outputs * inputs + 12 * outputs**2 + 254 * inputs + 77 * outputs + 35) / 100
    m = bp.hidden_size_ma(inputs, outputs)
    assert (m - 0.51) ** 2 <= radicand < (m + 0.49) ** 2
    assert bp.hidden_size_liu(inputs + 1) - bp.hidden_size_liu(inputs) == 2


def test_hidden_sizes_are_those_of_the_papers():
    assert bp.hidden_size_ma(3) == 3
    assert [bp.hidden_size_liu(n) for n in (6, 2, 5)] == [13, 5, 11]


@given(seeds, st.lists(sizes, min_size=1, max_size=3))
def test_full_batch_training_matches_scikit_learn(seed, hidden):
    X, y = regression(np.random.default_rng(seed), n=20)
    first, later = (bp.fit(X, y, hidden, eta=0.1, batch_size=20, epochs=e, seed=seed) for e in (1, 6))
    settings = {"solver": "sgd", "alpha": 0, "momentum": 0, "batch_size": 20, "learning_rate_init": 0.1}
    peer = MLPRegressor(hidden_layer_sizes=hidden, activation="logistic", **settings).partial_fit(X, y)
    for theirs, ours in zip(peer.coefs_ + peer.intercepts_, first.weights + first.biases):
        theirs[...] = ours[0].T.reshape(theirs.shape)
    with warnings.catch_warnings(action="ignore"):
        for _ in range(5):
            peer.partial_fit(X, y)
    assert_allclose(later.predict(X), peer.predict(X), atol=1e-10)


@pytest.mark.parametrize("output", ["linear", "sigmoid"])
def test_fit_learns_and_reports_its_cost(output):
    X, y = regression(np.random.default_rng(0), n=101, noise=0)
    y = 0.5 + y / 5
    model = bp.fit(X, y, (6,), eta=0.3, epochs=150, runs=3, slope=2, output=output)
    runs = model.predict_runs(X)
    assert runs.shape == (3, 101)
    assert_allclose(model.predict(X), runs.mean(axis=0))
    assert_allclose(model.cost, ((runs - y) ** 2).mean(axis=1) / 2)
    assert model.cost.max() < 0.05 * y.var()
    assert len(set(model.cost)) == 3


@pytest.mark.parametrize("threshold", [0, 0.1])
def test_a_stack_of_one_run_is_the_lone_network(threshold):
    X, y = regression(np.random.default_rng(0))
    lone, stacked = (bp.fit(*data, epochs=30, threshold=threshold) for data in [(X, y), (X[None], y[None])])
    assert_allclose(stacked.predict(X), lone.predict(X))
    assert_allclose([stacked.cost, stacked.epochs], [lone.cost, lone.epochs])


def test_a_run_stops_changing_at_the_threshold():
    X, y = regression(np.random.default_rng(0), noise=0)
    settings = {"eta": 0.1, "runs": 6, "threshold": 0.04}
    model = bp.fit(X, y, epochs=500, **settings)
    assert model.cost.max() < 0.04
    assert model.epochs.min() < model.epochs.max() < 500
    run = model.epochs.argmin()
    at_the_time = bp.fit(X, y, epochs=model.epochs[run], **settings)
    assert_array_equal(at_the_time.predict_runs(X)[run], model.predict_runs(X)[run])
    assert bp.fit(X, y, epochs=model.epochs[run] - 1, **settings).cost[run] >= 0.04


@pytest.mark.parametrize("own_targets", [False, True])
def test_each_run_can_have_its_own_data(own_targets):
    X, y = regression(np.random.default_rng(0))
    stack = np.stack([X, X[:, ::-1] / 2])
    targets = np.stack([y, -y if own_targets else y])
    together = bp.fit(stack, targets if own_targets else y, epochs=5, runs=2).predict_runs(stack)
    for run, inputs in enumerate(stack):
        assert_allclose(together[run], bp.fit(inputs, targets[run], epochs=5, runs=2).predict_runs(inputs)[run])


@pytest.mark.parametrize("settings", [{"eta": 0.1}, {"eta": 0.01}, {"eta": 5.0}, {"output": "sigmoid"}])
def test_raw_prices_are_reported_with_the_remedy(settings):
    X, y = lagged(np.geomspace(80, 800, 200) * np.exp(0.02 * np.random.default_rng(0).normal(size=200)))
    with pytest.raises(ValueError, match=r"(diverged|saturated).*scale X and y"):
        bp.fit(X, y, epochs=50, **settings)


def test_a_target_with_nothing_to_learn_is_not_mistaken_for_saturation():
    X = np.random.default_rng(0).normal(size=(40, 2))
    assert_allclose(bp.fit(X, np.full(40, 0.3), eta=0.1, epochs=300).predict(X), 0.3, atol=0.05)


def test_the_hidden_size_rule_holds_at_every_small_size():
    n, outputs = np.mgrid[1:60, 1:12]
    m = np.vectorize(bp.hidden_size_ma)(n, outputs)
    radicand = 4300 * outputs * n + 1200 * outputs**2 + 25400 * n + 7700 * outputs + 3500
    assert ((100 * m - 51) ** 2 <= radicand).all()
    assert (radicand < (100 * m + 49) ** 2).all()


def test_the_default_is_a_slope_of_one_and_a_linear_output():
    rng = np.random.default_rng(0)
    (w, b), x, y = network(rng, [2, 3, 1]), rng.normal(size=(2, 4)), rng.normal(size=(1, 4))
    a = bp.forward(w, b, x, 1.0, "linear")
    assert_equal(bp.forward(w, b, x), a)
    assert_equal(bp.activation(w[0], x, b[0]), a[1])
    assert_equal(bp.backpropagate(w, a, y), bp.backpropagate(w, a, y, 1.0, "linear"))
    assert_equal(bp.hidden_delta(w[1], y, a[1]), bp.hidden_delta(w[1], y, a[1], 1.0))
    assert_equal(bp.output_delta(a[2], y, output="sigmoid"), bp.output_delta(a[2], y, 1.0, "sigmoid"))
    assert (bp.sigmoid(1.0), bp.sigmoid_derivative(0.5)) == pytest.approx((expit(1), 0.25))


@pytest.mark.parametrize("output", ["linear", "sigmoid"])
def test_a_full_batch_epoch_steps_down_the_gradient_of_the_cost(output):
    X, y = regression(np.random.default_rng(0), n=10)
    first, second = (bp.fit(X, y, eta=0.1, epochs=e, slope=1.5, output=output) for e in (1, 2))

    def cost(w):
        return np.mean((replace(first, weights=(w, first.weights[1])).predict(X) - y) ** 2) / 2

    assert gradcheck.check(cost, (first.weights[0] - second.weights[0]) / 0.1, first.weights[0])


def test_every_batch_takes_one_step_of_eta_however_short():
    X, y = np.ones((7, 2)), np.ones(7)  # all rows are alike, so all batches have one mean gradient
    in_threes, whole = bp.fit(X, y, batch_size=3, epochs=2), bp.fit(X, y, batch_size=7, epochs=6)
    assert_allclose(in_threes.predict(X), whole.predict(X))
    assert_array_equal(in_threes.epochs, np.array([2], dtype=np.intp), strict=True)


def test_one_run_may_keep_its_leading_axis():
    X, y = regression(np.random.default_rng(0))
    assert_allclose(bp.fit(X[None], y[None], epochs=3).predict(X), bp.fit(X, y, epochs=3).predict(X))


def test_a_long_input_is_predicted_as_its_parts_are():
    X, y = regression(np.random.default_rng(0))
    model = bp.fit(X, y, epochs=1, runs=2)
    assert_allclose(model.predict_runs(np.tile(X, (500, 1))), np.tile(model.predict_runs(X), 500))


def refusal(x, y, gains, cost=0.0, slope=1.0, output="linear"):
    """Give the word with which the networks `gain · σ(slope · x)` are refused, if they are."""
    gains = np.reshape(gains, (-1, 1, 1))
    weights, biases = (np.ones_like(gains), gains), (0 * gains, 0 * gains)
    model = bp.Network(weights, biases, slope, output, np.full(len(gains), cost), np.ones(len(gains)))
    try:
        bp._check_learning(model, np.array(x)[:, None], np.array(y)[..., None, :])
    except ValueError as error:
        return str(error).split()[3].rstrip(";")
    return None


def test_diverged_means_a_hundred_times_the_scale_of_y():
    verdicts = [refusal([0.0, 1], [3.0, -3], [1.0], cost) for cost in (1000.0, 1000.1, np.nan)]
    assert verdicts == [None, "diverged", "diverged"]  # 1000 = 100 (1 + 3²)


@pytest.mark.parametrize(
    ("z", "gains", "verdict"),
    [
        (4.6, [0.2], "saturated"),  # σ′ is 0.0099, and the output varies 0.0098 times as much as y
        (4.5, [0.2], None),  # σ′ is 0.0109
        (4.6, [0.21], None),  # the output varies 0.0103 times as much as y
        (4.6, [9.0, 0.2, 9.0], "saturated"),
    ],
)
def test_saturated_means_that_both_the_output_and_the_sigmoids_are_flat(z, gains, verdict):
    assert refusal([-z / 2, z / 2], [90.0, 110], gains, slope=2.0) == verdict


def test_one_live_row_in_25_is_just_enough():
    verdicts = [refusal([0.0] + [99.0] * (n - 1), np.arange(n), [0.0]) for n in (25, 26)]
    assert verdicts == [None, "saturated"]  # σ′ is ¼ on that row and 0 on the rest


def test_saturation_is_judged_run_by_run_and_layer_by_layer():
    assert refusal([-9.0, 9], [[0.0, 1], [0, 1000]], [1.0, 99]) is None
    assert refusal([-9.0, 9], [[0.0, 1], [0, 1000]], [99.0, 6]) == "saturated"
    assert refusal([0.0, 0], [0.0, 1], [1.0, 20], output="sigmoid") == "saturated"  # only the second run's output
    assert refusal([0.0, 0], [0.0, 1], [1.0, 20]) is None
    assert refusal([9.0, 9], [0.0, 1], [1.0], output="sigmoid") == "saturated"  # only the hidden layer
    assert refusal([-9.0, 9], [0.0, 3], [0.1], output="sigmoid") == "saturated"
    assert refusal([9.0] * 3, [0.1] * 3, [0.0]) is None  # a constant is the right answer


def test_saturation_is_judged_on_fewer_than_500_evenly_spaced_rows():
    def with_one_live_row(n, row):
        return refusal(np.where(np.arange(n) == row, -9.0, 9.0), [np.arange(n) % 2.0], [1.0])

    assert [with_one_live_row(499, 1), with_one_live_row(500, 2), with_one_live_row(500, 1)] == [
        None,
        None,
        "saturated",
    ]
