"""The walkthrough's pictures show what the text says of them, under any setting that they accept."""

import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nnfinance import bp
from nnfinance.errors import Refusal
from nnfinance.report.teaching import bp_examples, curve_examples
from nnfinance.report.teaching.pictures import PICTURES

SETTINGS = [(name, setting) for name, draw in PICTURES.items() for setting in inspect.signature(draw).parameters]


def titles(name, **settings):
    return [ax.get_title() for ax in PICTURES[name](**settings).axes]


def contents(picture):
    """Give all the text and all the lines' points."""
    text = [each.get_text() for ax in picture.axes for each in ax.texts]
    return text, [line.get_xydata().tolist() for ax in picture.axes for line in ax.lines]


@pytest.mark.parametrize(("name", "setting"), SETTINGS)
def test_each_setting_changes_its_picture(name, setting):
    draw = PICTURES[name]
    default = inspect.signature(draw).parameters[setting].default
    other = {"beta": 2.0, "sources": "laplace"}.get(setting) or default + 1
    assert contents(draw(**{setting: other})) != contents(draw())


@pytest.mark.parametrize(("name", "setting"), SETTINGS)
def test_a_bad_setting_is_refused_by_name(name, setting):
    huge = [] if setting == "seed" else [10**12, 10**400]
    for value in ["many", float("nan"), -1e9, [1], *huge]:
        with pytest.raises(Refusal, match=setting):
            PICTURES[name](**{setting: value})


def test_the_sweep_has_the_numbers_worked_on_paper():
    sweep = bp_examples.on_paper(x=2, y=1)
    assert (sweep.z, sweep.a, sweep.cost) == ([0, 2], [0.5, 2], 0.5)
    assert (sweep.delta, sweep.dw, sweep.db) == ([1, 1], [2, 0.5], [1, 1])


def test_the_units_add_up_to_the_network():
    X, _, network = bp_examples.fitted_curve(hidden=3, seed=0)
    total = bp_examples.unit_parts(network, X[:, 0]).sum(axis=0) + network.biases[-1].item()
    assert_allclose(total, network.predict(X))


def test_descent_shows_a_rate_too_small_one_that_arrives_and_one_too_large():
    assert [title.splitlines()[1] for title in titles("teach_descent")[:4]] == [
        "Too small: not there yet",
        "Arrives in 23 steps",
        "Too large: overshoots",
        "Arrives in 3 steps",
    ]


def test_no_rate_is_called_too_small_above_one_that_arrives_or_too_large_below_it():
    surface = bp_examples.cost_surface()
    outcomes = [bp_examples.outcome(bp_examples.descent_path(eta), surface) for eta in np.geomspace(1e-4, 5000, 60)]
    order = [["Too sma", "Arrives", "Too lar"].index(outcome[:7]) for outcome in outcomes]
    assert order == sorted(order)


@pytest.mark.parametrize("seed", range(3))
def test_the_large_network_overfits_and_the_small_one_does_not(seed):
    small, large = bp_examples.overfitting([2, 20], rows=20, seed=seed)[2]
    assert large.training[-1] < small.training[-1]
    assert large.test[-1] > 1.5 * min(large.test)
    assert small.test[-1] < 1.5 * min(small.test)


def test_the_shares_sum_to_one_and_weigh_the_values_into_the_forecast():
    before, after = curve_examples.rbf_training(*curve_examples.noisy_sine(0), centres=4, epochs=100)
    assert after.cost < before.cost / 2
    for network in (before, after):
        assert_allclose(network.shares.sum(axis=0), 1)
        assert_allclose(network.values @ network.shares, network.curve, atol=1e-12)


def test_titles_claim_only_what_was_done():
    assert "leave-one-out" in titles("teach_grnn")[1]
    assert titles("teach_grnn", beta=2) == ["β = 0.02", "β = 2", "β = 200"]
    assert "independent" not in titles("teach_ica", sources="gaussian")[-1]
    assert titles("teach_tube", epsilon=10)[0] == "SVR with ε = 10 keeps 0 of 30 rows"


def test_an_edit_to_an_equation_shows_in_the_picture(monkeypatch):
    monkeypatch.setattr(bp, "sigmoid_derivative", lambda a, slope=1.0: np.ones_like(a))
    assert "$\\delta^2$ = 4" in contents(PICTURES["teach_backprop"]())[0]
