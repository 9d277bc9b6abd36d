"""`bp.train`, `bp.fit` and the networks that they give. The equations beneath them are in `test_bp.py`."""

import pickle
import warnings
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.neural_network import MLPRegressor

from nnfinance import bp, gradcheck
from nnfinance.numerics.failures import TrainingFailed
from tests.strategies import lagged, regression, seeds, sizes

X, Y = regression(np.random.default_rng(0))


@given(seeds, st.lists(sizes, min_size=1, max_size=3), st.integers(1, 3))
def test_full_batch_training_matches_scikit_learn(seed, hidden, outputs):
    y = np.column_stack([Y, X[:, 1], Y**2])[:, :outputs].squeeze()
    first, *_, last = bp.train(X, y, hidden, eta=0.1, batch_size=len(X), epochs=6, seed=seed)
    settings = {"solver": "sgd", "alpha": 0, "momentum": 0, "batch_size": len(X), "learning_rate_init": 0.1}
    peer = MLPRegressor(hidden_layer_sizes=hidden, activation="logistic", **settings).partial_fit(X, y)
    for theirs, ours in zip(peer.coefs_ + peer.intercepts_, first.weights + first.biases):
        theirs[...] = ours[0].T.reshape(theirs.shape)
    with warnings.catch_warnings(action="ignore"):
        for _ in range(5):
            peer.partial_fit(X, y)
    assert_allclose(last.predict(X), peer.predict(X), atol=1e-10, strict=True)


def test_train_yields_what_fit_would_give_after_each_epoch():
    networks = list(bp.train(X, Y, epochs=4, runs=2))
    assert [network.epochs.tolist() for network in networks] == [[1, 1], [2, 2], [3, 3], [4, 4]]
    for epochs, network in enumerate(networks, 1):
        fitted = bp.fit(X, Y, epochs=epochs, runs=2)
        assert_array_equal(network.predict_runs(X), fitted.predict_runs(X))
        assert_array_equal(network.cost, fitted.cost)


@pytest.mark.parametrize("runs", [1, 2, 20])
@pytest.mark.parametrize("options", [{}, {"output": "sigmoid", "step": "sum", "threshold": 0.15}])
def test_a_stacked_network_trains_as_it_would_alone(runs, options):
    seeds = [4, 0, 4]
    inputs, targets = np.stack([X, X[::-1], X / 2]), np.stack([Y, Y[::-1], -Y])
    stack = inputs.repeat(runs, axis=0)
    together = bp.fit(stack, targets.repeat(runs, axis=0), epochs=20, runs=runs, seed=seeds, **options)
    alone = [bp.fit(x, y, epochs=20, runs=runs, seed=s, **options) for x, y, s in zip(inputs, targets, seeds)]
    assert_allclose(together.predict_runs(stack), np.vstack([n.predict_runs(x) for n, x in zip(alone, inputs)]))


def test_a_summed_step_is_the_mean_step_times_the_batch():
    assert_allclose(bp.fit(X, Y, eta=0.01, epochs=3, step="sum").predict(X), bp.fit(X, Y, eta=0.1, epochs=3).predict(X))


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


@given(seeds, st.integers(1, 3), st.integers(1, 2), st.floats(0.001, 0.3))
def test_each_run_stops_at_the_first_epoch_whose_whole_cost_is_under_the_threshold(seed, runs, outputs, threshold):
    inputs = np.stack([X / (run + 1) for run in range(runs)])
    targets = inputs[..., :outputs]
    settings = {"eta": 0.1, "epochs": 30, "runs": runs, "seed": seed}
    costs = np.array([network.cost for network in bp.train(inputs, targets, **settings)])
    under = costs < threshold
    expected = np.where(under.any(axis=0), under.argmax(axis=0) + 1, 30)
    assert_array_equal(bp.fit(inputs, targets, threshold=threshold, **settings).epochs, expected)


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


@pytest.mark.gradcheck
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


def test_a_long_input_is_predicted_as_its_parts_are():
    X, y = regression(np.random.default_rng(0))
    model = bp.fit(X, y, epochs=1, runs=2)
    assert_allclose(model.predict_runs(np.tile(X, (500, 1))), np.tile(model.predict_runs(X), 500))


def test_an_unknown_output_is_refused_and_not_taken_for_a_sigmoid():
    with pytest.raises(ValueError, match="output must be one of linear, sigmoid, not 'tanh'"):
        bp.forward([np.ones((1, 1))], [np.ones((1, 1))], np.ones((1, 1)), output="tanh")
    with pytest.raises(ValueError, match="output must be one of"):
        bp.output_delta(np.ones((1, 1)), np.ones((1, 1)), output="Linear")


def test_training_leaves_numpys_error_handling_alone_between_epochs():
    assert [np.geterr() for _ in bp.train(X, Y, epochs=2)] == [np.geterr()] * 2


EDITS = {
    "tanh": (lambda z, slope: np.tanh(z), lambda a, slope: 1 - a**2),
    "ReLU": (lambda z, slope: np.maximum(z, 0), lambda a, slope: 1.0 * (a > 0)),
}


@pytest.fixture(params=EDITS)
def edited_sigmoid(request, monkeypatch):
    sigmoid, derivative = EDITS[request.param]
    monkeypatch.setattr(bp, "sigmoid", sigmoid)
    monkeypatch.setattr(bp, "sigmoid_derivative", derivative)


def test_a_right_edit_of_the_sigmoid_is_not_called_saturated(edited_sigmoid):
    """Every row comes with the targets 1 and −1, so the right forecast is a constant."""
    twice, targets = np.vstack([X[:2], X[:2]]) * 2, [1, 1, -1, -1]
    assert_allclose(bp.fit(twice, targets, (8,), eta=0.05, epochs=300, runs=5).predict_runs(twice), 0, atol=0.01)


def test_an_edited_sigmoid_that_is_stuck_is_still_reported(edited_sigmoid):
    with pytest.raises(TrainingFailed, match="saturated"):
        bp.fit(1000 + X, 1000 + Y, (1,), eta=1e-9, epochs=1, runs=10)


def test_a_failure_keeps_its_cause_on_the_way_back_from_another_process():
    with pytest.raises(TrainingFailed) as failure:
        bp.fit(X, Y, eta=50, threshold=0.01)
    sent = pickle.loads(pickle.dumps(failure.value))
    assert sent.cause == "the BP network diverged"
    assert str(sent) == str(failure.value)


def test_a_run_with_large_targets_does_not_hide_anothers_divergence():
    inputs, targets = np.stack([X, 0 * X]), np.stack([Y, 1e6 * Y])
    with pytest.raises(TrainingFailed, match="diverged"):
        bp.fit(inputs, targets, hidden=(), eta=1.9, batch_size=len(X), epochs=20, runs=2)
