"""Properties of BP's equations. Training is in test_bp_training.py."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_equal
from scipy.special import expit

from nnfinance import bp, gradcheck
from tests.strategies import arrays, rngs, sizes, slopes

outputs = st.sampled_from(["linear", "sigmoid"])
rates = st.floats(0.01, 1)


@st.composite
def shaped(draw, *shapes, bound=10.0):
    """Draw arrays whose axes are named by letters: "jk" and "km" share k, and 1 is an axis of one."""
    length = {letter: draw(sizes) for letter in sorted(set("".join(shapes)) - {"1"})} | {"1": 1}
    return [draw(arrays([length[letter] for letter in shape], -bound, bound)) for shape in shapes]


@st.composite
def networks(draw, runs=(), bound=3.0):
    """Draw the weights and biases of one to three layers, and a batch x, y of two to four samples."""
    layers = draw(st.lists(st.integers(1, 3), min_size=2, max_size=4))
    m = draw(st.integers(2, 4))
    w = [draw(arrays((*runs, units, below), -bound, bound)) for below, units in pairwise(layers)]
    b = [draw(arrays((*runs, units, 1), -bound, bound)) for units in layers[1:]]
    return w, b, draw(arrays((layers[0], m), -bound, bound)), draw(arrays((layers[-1], m), -bound, bound))


@st.composite
def at_random(draw, strategy):
    """Keep the drawn shapes, with values from a generator. A gradient check cannot decide at Hypothesis's zeros."""
    rng = draw(rngs)

    def refilled(value):
        if isinstance(value, np.ndarray):
            return rng.uniform(-1, 1, value.shape)
        return [refilled(part) for part in value]

    return refilled(draw(strategy))


def flat(w, b):
    return np.concatenate([*w, *b], axis=None)


def cost(w, b, x, y, slope, output):
    return bp.quadratic_cost(bp.forward(w, b, x, slope, output)[-1], y)


def gradient_sums(w, b, x, y, slope, output):
    return bp.backpropagate(w, bp.forward(w, b, x, slope, output), y, slope, output)


@given(arrays(5, -1e308, 1e308) | arrays(5, -800, 800), slopes)
def test_sigmoid_is_the_logistic_function(z, slope):
    assert_allclose(bp.sigmoid(z, slope), expit(slope * z.clip(-1e300, 1e300)), rtol=1e-12, atol=1e-300)
    assert_allclose(bp.sigmoid(z) + bp.sigmoid(-z), 1)


@pytest.mark.parametrize("slope", [1, 3])
def test_sigmoid_does_not_overflow(slope):
    assert_allclose(bp.sigmoid(np.array([-1e308, -710, 710, 1e308]), slope), [0, 0, 1, 1], atol=1e-300)


@given(arrays(5, -100, 100), slopes)
def test_sigmoid_derivative_has_its_closed_form(z, slope):
    bell = slope / 4 / np.cosh(slope * z / 2) ** 2
    assert_allclose(bp.sigmoid_derivative(bp.sigmoid(z, slope), slope), bell, atol=1e-15)


@given(shaped("jk", "km", "j1"), slopes)
def test_a_layer_is_equation_1_unit_by_unit(layer, slope):
    w, a, b = layer
    z = np.array([[sum(w_j * sample) + b_j for sample in a.T] for w_j, (b_j,) in zip(w, b)])
    assert_allclose(bp.weighted_input(w, a, b), z, atol=1e-12)
    assert_allclose(bp.activation(w, a, b, slope), expit(slope * z), atol=1e-12)


@given(networks(), slopes, outputs)
def test_forward_chains_the_layers(network, slope, output):
    w, b, x, _ = network
    a = bp.forward(w, b, x, slope, output)
    assert_equal(a[0], x)
    for cut in range(1, len(w)):  # the top of a network, fed by its bottom, is the whole network
        bottom = bp.forward(w[:cut], b[:cut], x, slope, "sigmoid")
        assert_equal(bottom[:-1] + bp.forward(w[cut:], b[cut:], bottom[-1], slope, output), a)
    assert_allclose(expit(slope * bp.forward(w, b, x, slope, "linear")[-1]), bp.forward(w, b, x, slope, "sigmoid")[-1])


@given(shaped("rjm", "jm"))
def test_quadratic_cost_is_half_the_mean_squared_norm(drawn):
    runs, y = drawn
    expected = [np.mean(np.linalg.norm(y - a, axis=0) ** 2) / 2 for a in runs]
    assert_allclose(bp.quadratic_cost(runs, y), expected, atol=1e-300)
    assert not bp.quadratic_cost(runs, runs).any()


@pytest.mark.gradcheck
@given(at_random(shaped("j1", "j1")), slopes)
def test_output_delta_is_the_cost_gradient_by_z(drawn, slope):
    z, y = drawn
    assert gradcheck.check(lambda z: bp.quadratic_cost(z, y), bp.output_delta(z, y), z).passed
    delta = bp.output_delta(bp.sigmoid(z, slope), y, slope, "sigmoid")
    assert gradcheck.check(lambda z: bp.quadratic_cost(bp.sigmoid(z, slope), y), delta, z).passed


@pytest.mark.gradcheck
@given(at_random(shaped("jk", "j1", "k1")), slopes)
def test_hidden_delta_is_the_chain_rule(drawn, slope):
    w, delta, z = drawn
    carried = bp.hidden_delta(w, delta, bp.sigmoid(z, slope), slope)
    assert gradcheck.check(lambda z: (delta * (w @ bp.sigmoid(z, slope))).sum(), carried, z).passed


@given(shaped("jm", "km"))
def test_layer_gradients_sum_over_the_samples(drawn):
    delta, a = drawn
    assert_allclose(bp.weight_gradient(delta, a), sum(map(np.outer, delta.T, a.T)), atol=1e-12)
    # A bias is a weight on an input that is always 1.
    assert_allclose(bp.bias_gradient(delta), bp.weight_gradient(delta, np.ones_like(a[:1])), atol=1e-12)


@given(networks(), slopes, outputs)
def test_mini_batch_gradients_add_up_to_the_whole(network, slope, output):
    w, b, x, y = network
    first, rest = (flat(*gradient_sums(w, b, x[:, j], y[:, j], slope, output)) for j in (slice(1), slice(1, None)))
    assert_allclose(first + rest, flat(*gradient_sums(*network, slope, output)), atol=1e-10)


@pytest.mark.gradcheck
@given(at_random(networks()), slopes, outputs)
def test_a_full_batch_epoch_is_one_step_down_the_gradient_of_the_cost(network, slope, output):
    w, b, x, y = network
    dw, db = gradient_sums(*network, slope, output)
    gradient = [total / x.shape[1] for total in dw + db]
    n = len(w)
    assert gradcheck.check(lambda wb: cost(wb[:n], wb[n:], x, y, slope, output), gradient, w + b).passed
    stepped = bp.train_epoch(w, b, [(x, y)], 0.1, slope, output)
    assert_allclose(flat(*stepped), flat(w, b) - 0.1 * flat(gradient, []), atol=1e-12)


@given(networks(), rates, slopes, outputs)
def test_an_epoch_takes_its_batches_in_turn_and_leaves_its_arguments_alone(network, eta, slope, output):
    w, b, x, y = network
    before = flat(w, b)
    batches = [(x, y), (x[:, :1], y[:, :1])]
    halfway = bp.train_epoch(w, b, batches[:1], eta, slope, output)
    whole = bp.train_epoch(w, b, iter(batches), eta, slope, output)
    assert_equal(flat(*whole), flat(*bp.train_epoch(*halfway, batches[1:], eta, slope, output)))
    assert_equal(flat(w, b), before)


@given(networks(), rates, outputs)
def test_repeating_a_batch_doubles_a_summed_step_and_not_a_mean_one(network, eta, output):
    w, b, x, y = network

    def move(times, step):
        batch = np.tile(x, times), np.tile(y, times)
        return flat(*bp.train_epoch(w, b, [batch], eta, output=output, step=step)) - flat(w, b)

    assert_allclose(move(2, "mean"), move(1, "mean"), atol=1e-10)
    assert_allclose(move(2, "sum"), 2 * x.shape[1] * move(1, "mean"), atol=1e-10)


@given(networks(runs=(2,)), slopes, outputs)
def test_stacked_runs_do_not_mix(network, slope, output):
    w, b, x, y = network
    stacked_w, stacked_b = bp.train_epoch(w, b, [(x, y)], 0.1, slope, output)
    alone = bp.train_epoch([w_l[1] for w_l in w], [b_l[1] for b_l in b], [(x, y)], 0.1, slope, output)
    assert_allclose(flat([w_l[1] for w_l in stacked_w], [b_l[1] for b_l in stacked_b]), flat(*alone), atol=1e-10)


@given(arrays(4), rates)
def test_sgd_update_shrinks_a_quadratic_by_the_rate(w, rate):
    assert_allclose(bp.sgd_update(w, w, rate), (1 - rate) * w, atol=1e-14)  # the gradient of ½‖w‖² is w


@given(arrays(4, 0, 1e6))
def test_training_ends_only_under_the_threshold(costs):
    assert bp.still_training(costs, costs.min()).all()
    assert not bp.still_training(costs, np.nextafter(costs.max() + 1e-300, np.inf)).any()


@given(st.integers(1, 400), st.integers(1, 60))
def test_hidden_size_rules(inputs, outputs):
    radicand = 4300 * outputs * inputs + 1200 * outputs**2 + 25400 * inputs + 7700 * outputs + 3500  # exact, × 100²
    m = bp.hidden_size_ma(inputs, outputs)
    assert (100 * m - 51) ** 2 <= radicand < (100 * m + 49) ** 2
    assert divmod(bp.hidden_size_liu(inputs), 2) == (inputs, 1)  # two units for each input, and one more


def test_hidden_sizes_are_those_of_the_papers():
    assert bp.hidden_size_ma(3) == 3
    assert [bp.hidden_size_liu(n) for n in (6, 2, 5)] == [13, 5, 11]
