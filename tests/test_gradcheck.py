import re
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from nnfinance import bp, gradcheck
from tests.strategies import arrays, rngs

pytestmark = pytest.mark.gradcheck


@given(arrays((2, 2), -3, 3), st.floats(0.01, 0.5))
def test_central_differences_err_by_h_squared_and_richardson_does_not(x, h):
    assert_allclose(gradcheck.central_difference(lambda x: (x**3).sum(), x, h), 3 * x**2 + h**2)
    assert_allclose(gradcheck.numerical_gradient(lambda x: (x**4).sum(), x, h), 4 * x**3, atol=1e-10)


@given(st.floats(1e-200, 1e200))
def test_relative_errors_have_no_absolute_floor(size):
    errors = gradcheck.relative_errors(size * np.array([1.0, -2, 0, 0]), size * np.array([2.0, -1, 1, 0]))
    assert_allclose(errors, [0.5, 0.5, 1, 0])


@given(arrays(3, -3, 3), st.sampled_from([1e-30, 1e-12, 1.0, 1e9]), st.integers(0, 2))
def test_an_error_of_a_twentieth_of_a_percent_is_caught_at_any_scale(x, scale, wrong):
    planted = 1 + 0.0005 * (np.arange(3) == wrong)

    def f(x):
        return scale * np.exp(x).sum()

    assert gradcheck.check(f, lambda x: scale * np.exp(x), x).passed
    result = gradcheck.check(f, lambda x: scale * np.exp(x) * planted, x)
    assert (result.passed, result.where) == (False, (wrong,))
    assert result.error == pytest.approx(0.0005, rel=0.01)


def test_a_small_coordinate_cannot_hide_behind_a_large_one():
    weights = np.array([1.0, 1e-5])
    assert gradcheck.check(lambda x: weights @ x, weights, [0.3, 0.4])
    assert not gradcheck.check(lambda x: weights @ x, weights * [1, 1.0005], [0.3, 0.4])


@pytest.mark.parametrize(
    ("f", "gradient", "x", "cause"),
    [
        (np.sin, np.cos, [1, 2], "one number"),
        (np.sum, np.ones((3, 2)), np.ones((2, 3)), "transposed"),
        (np.sum, [np.nan], [1], "gradient holds NaN"),
        (lambda x: np.nan, [1], [1], "f near x"),
        (np.sum, [1], [1e20], "raise h"),
        (lambda x: 0.0, [np.ones(2)], [np.ones(2), np.ones(3)], "1 arrays, but x has 2"),
        (lambda x: 0.0, [np.ones(2), np.ones(2)], [np.ones(2), np.ones(3)], r"gradient\[1\].*should be \(3,\)"),
    ],
)
def test_misuse_is_named(f, gradient, x, cause):
    with pytest.raises(ValueError, match=cause):
        gradcheck.check(f, gradient, x)


def test_a_result_names_the_worst_coordinate_both_values_and_the_count():
    result = gradcheck.check(np.sum, [[1, 1], [4, 2]], np.ones((2, 2)))
    assert str(result) == "FAILED at [1, 0]: analytic 4, numerical 1; 2 of 4 coordinates fail."


@pytest.mark.parametrize(
    ("slip", "hint"),
    [
        (lambda g: -g, "sign is flipped"),
        (lambda g: g.T, "transpose"),
        (lambda g: 2 * g, "2 times"),
        (lambda g: -g / 4, "-0.25 times"),
    ],
)
def test_a_common_slip_is_pointed_out(slip, hint):
    x = np.array([[0.3, -1.0], [0.7, 0.2]])
    assert hint in str(gradcheck.check(lambda x: np.sin(x).sum(), slip(np.cos(x)), x))


@pytest.mark.parametrize("gradient", [[1.0, 5.0], [0.0, 0.0], [1.0, 0.0]])
def test_any_other_slip_gets_no_hint(gradient):
    result = gradcheck.check(lambda x: x @ [1, 2], gradient, [0.3, 0.4])
    assert (result.passed, result.hint) == (False, "")


def test_the_tolerance_can_be_chosen():
    verdicts = [gradcheck.check(np.sum, [1.0005], [0.3], tolerance=tolerance).passed for tolerance in (1e-3, 1e-4)]
    assert verdicts == [True, False]
    with pytest.raises(ValueError, match="tolerance"):
        gradcheck.check(np.sum, [1], [0.3], tolerance=0)


def test_a_list_of_arrays_is_checked_array_by_array():
    def f(layers):
        return (layers[0] ** 2).sum() * layers[1]

    layers = [np.array([[1.0, 2.0]]), 3.0]
    assert gradcheck.check(f, lambda layers: [2 * layers[0] * layers[1], 5.0], layers)
    result = gradcheck.check(f, [np.array([[3.0, 6.0]]), 5.0], layers)
    assert result.failed == ((0, 0, 0), (0, 0, 1))
    assert result.hint.startswith("In array 0: Every value is 0.5 times")


def kinked_network(rng, samples, huber):
    """A 6-13-1 ReLU network's cost, its gradient, and a random point."""
    x, y = rng.normal(size=(6, samples)), rng.normal(size=(1, samples))
    layers = [rng.normal(size=shape) for shape in [(13, 6), (13, 1), (1, 13), (1, 1)]]

    def forward(w, b, v, c):
        a = np.maximum(w @ x + b, 0)
        error = v @ a + c - y
        return a, error, error.clip(-1, 1) if huber else error

    def cost(layers):
        _, error, pull = forward(*layers)
        return np.mean(pull * (error - pull / 2))

    a, _, pull = forward(*layers)
    delta = layers[2].T @ pull * (a > 0)
    sums = [delta @ x.T, delta.sum(axis=1, keepdims=True), pull @ a.T, pull.sum(keepdims=True)]
    return cost, [total / samples for total in sums], layers


@pytest.mark.parametrize("huber", [False, True])
@pytest.mark.parametrize("samples", [32, 300])
@pytest.mark.parametrize("seed", range(2))
def test_kinks_nearby_neither_fail_a_right_gradient_nor_hide_a_wrong_one(seed, samples, huber):
    cost, gradient, layers = kinked_network(np.random.default_rng(seed), samples, huber)
    assert gradcheck.check(cost, gradient, layers)
    gradient[0][4, 2] *= 1.0005
    assert gradcheck.check(cost, gradient, layers).failed == ((0, 4, 2),)


@pytest.mark.parametrize(("slope", "passed"), [(0, True), (0.5, True), (1, True), (-1, False), (2, False)])
def test_on_a_kink_any_slope_between_the_two_sides_is_undecidable(slope, passed):
    result = gradcheck.check(lambda x: np.maximum(x, 0).sum(), [slope, 1], [0.0, 0.7])
    assert (result.passed, "1 of 2 coordinates undecidable" in str(result)) == (passed, passed)


@given(rngs, st.sampled_from([0.0, 1e-3, 1.0]))
def test_at_a_minimum_a_right_gradient_does_not_fail_and_a_wrong_one_does(rng, noise):
    X = rng.normal(size=(20, 3))
    y = X @ [1, -2, 0] + noise * rng.normal(size=20)
    w = np.linalg.lstsq(X, y)[0]
    gradient = 2 * X.T @ (X @ w - y)
    assert not gradcheck.check(lambda w: ((X @ w - y) ** 2).sum(), gradient, w).failed
    assert len(gradcheck.check(lambda w: ((X @ w - y) ** 2).sum(), gradient + 1e-8, w).failed) == 3


@pytest.mark.parametrize("wrong", [0.0, 2e-10, -1e-10])
def test_a_wrong_tiny_gradient_of_a_large_function_fails(wrong):
    assert gradcheck.check(lambda x: 1 + 1e-10 * x.sum(), [wrong], [0.3]).failed


def test_a_check_that_decides_nothing_does_not_pass():
    result = gradcheck.check(lambda x: 1e6 + 1e-12 * x.sum(), [5e-12], [0.3])
    assert (result.passed, result.failed, str(result).split()[0]) == (False, (), "UNDECIDED:")


@pytest.mark.parametrize(
    ("f", "slope", "x"), [(lambda x: np.sin(1e4 * x), 1e4 * np.cos(1), 1e-4), (np.log, 1e4, 1e-4), (np.sqrt, 50, 1e-4)]
)
def test_the_step_shortens_where_f_bends_fast_or_ends(f, slope, x):
    assert gradcheck.check(f, slope, x)
    assert gradcheck.check(f, 1.0005 * slope, x).failed


def sigmoid_network(rng, sizes, x):
    """A sigmoid network's cost as a function of its weights, its gradient, and a random point."""
    y = rng.normal(size=(1, x.shape[1]))
    w = [rng.normal(size=(units, below)) for below, units in pairwise(sizes)]
    b = [np.zeros((units, 1)) for units in sizes[1:]]

    def cost(w):
        return x.shape[1] * bp.quadratic_cost(bp.forward(w, b, x)[-1], y)

    return cost, bp.backpropagate(w, bp.forward(w, b, x), y)[0], w


@pytest.mark.parametrize("seed", range(20))
def test_a_wrong_layer_that_saturation_hides_never_passes(seed):
    rng = np.random.default_rng(seed)
    cost, (first, last), w = sigmoid_network(rng, [3, 3, 1], 100 + rng.normal(size=(3, 20)))
    result = gradcheck.check(cost, [-first, last], w)
    assert not result.passed
    assert result.failed or re.search("UNDECIDED: .* array 0 .* zero, or saturation", str(result))


def test_a_deep_network_passes_only_with_its_first_layer_right():
    rng = np.random.default_rng(0)
    cost, (first, *rest), w = sigmoid_network(rng, [2, 3, 3, 3, 1], rng.normal(size=(2, 5)))
    assert gradcheck.check(cost, [first, *rest], w).passed
    assert not gradcheck.check(cost, [-first, *rest], w).passed


@pytest.mark.parametrize(
    ("slopes", "passed"),
    [([1, 0, 0, 0], True), ([0, 0, 0, 0], False), ([1, 1e-20, 0, 0], True), ([1, 1e-20, 1e-20, 0], False)],
)
def test_every_array_needs_half_confirmed_of_the_coordinates_that_are_not_zero(slopes, passed):
    def f(arrays):
        return arrays[0].sum() + arrays[1] @ slopes

    result = gradcheck.check(f, [np.ones(9), np.array(slopes)], [np.ones(9), np.ones(4)])
    assert (result.passed, result.failed) == (passed, ())
    assert result.unconfirmed == (() if passed else ("array 1",))


def test_one_number_is_no_evidence_of_a_constant_factor():
    assert gradcheck.check(np.sin, 0.9, 0.3).hint == ""


def sines(x):
    return 3 + np.sin(x.astype(np.float32)).sum()


def sines_as_float(x):
    return float(sines(x))


def sines_summed_in_float64(x):
    return 3 + np.sin(x.astype(np.float32)).sum(dtype=float) / 1.000000001


def sines_rounded_on_the_way(x):
    return 3 + np.sin(x).astype(np.float32).sum(dtype=float) / 1.000000001


@pytest.mark.parametrize("f", [sines_rounded_on_the_way, sines, sines_as_float, sines_summed_in_float64])
@pytest.mark.parametrize("centre", [0, 100])
@given(rng=rngs)
def test_single_precision_is_named_and_is_not_mistaken_for_a_wrong_gradient(f, centre, rng):
    x = centre + rng.normal(size=4)
    result = gradcheck.check(f, np.cos, x)
    assert not result.failed
    assert "float32" in str(result)
    assert "another point" not in str(result)
    assert gradcheck.check(f, -np.cos(x), x).failed


def test_a_gradient_in_single_precision_is_allowed_its_rounding():
    x = np.array([0.3, 0.7, 1.0001], dtype=np.float32)
    result = gradcheck.check(lambda x: (x**3 / 3 - x).sum(), x * x - 1, x)
    assert result.passed
    assert "float32" in str(result)


TINY = {
    "a unit on a raw volume": (bp.sigmoid, lambda z: bp.sigmoid_derivative(bp.sigmoid(z)), 0.5),
    "the same from zero": (bp.sigmoid, lambda z: bp.sigmoid_derivative(bp.sigmoid(z)), 0.0),
    "a rational function": (lambda z: 1 / (1 + z), lambda z: -1 / (1 + z) ** 2, 1.0),
    "an exponential": (lambda z: 1e4 + np.exp(z), np.exp, 1.0),
    "a logarithm": (np.log, lambda z: 1 / z, 1.0),
    "a wiggle that long steps miss": (lambda z: z * np.exp(-z * z), lambda z: (1 - 2 * z * z) * np.exp(-z * z), 0.0),
}


@pytest.mark.parametrize("others", [0, 3])
@pytest.mark.parametrize("scale", [1e5, 1e7, 1e9, 1e15])
@pytest.mark.parametrize("name", TINY)
def test_the_gradient_by_a_tiny_parameter_passes_if_right_and_not_if_a_hundredth_off(name, scale, others):
    g, slope, z = TINY[name]
    x = np.append(z / scale, np.ones(others))

    def check(factor):
        gradient = np.append(factor * scale * slope(z), 2 * x[1:])
        return gradcheck.check(lambda x: g(scale * x[0]) + x[1:] @ x[1:], gradient, x)

    assert check(1).passed and not check(1).undecided
    assert not check(1.01).passed
