from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from nnfinance import gradcheck
from nnfinance.derivatives import every_derivative
from tests.strategies import rngs, seeds

# Not `ids=`: pytest escapes those Greek letters anew at each collection, and mutmut then cannot find the tests.
each_derivative = pytest.mark.parametrize("derivative", [pytest.param(d, id=d.name) for d in every_derivative()])


@pytest.mark.gradcheck
@each_derivative
def test_derivative(derivative):
    assert derivative.check().error <= 1e-6


@pytest.mark.gradcheck
@given(seeds)
def test_every_derivative_at_random_points_and_depths(seed):
    assert [d.name for d in every_derivative(seed) if not d.check()] == []


@each_derivative
def test_each_check_can_fail(derivative):
    gradient = list(derivative.gradient)
    gradient[derivative.by[-1]] = gradient[derivative.by[-1]] * 1.0005
    assert not replace(derivative, gradient=gradient).check()


@given(rngs, st.floats(0.01, 0.5))
def test_central_differences_err_by_h_squared_and_richardson_does_not(rng, h):
    x = rng.normal(size=(2, 2))
    assert_allclose(gradcheck.central_difference(lambda x: (x**3).sum(), x, h), 3 * x**2 + h**2)
    assert_allclose(gradcheck.numerical_gradient(lambda x: (x**4).sum(), x, h), 4 * x**3, atol=1e-10)


@given(st.floats(1e-200, 1e200))
def test_relative_errors_have_no_absolute_floor(size):
    errors = gradcheck.relative_errors(size * np.array([1.0, -2, 0, 0]), size * np.array([2.0, -1, 1, 0]))
    assert_allclose(errors, [0.5, 0.5, 1, 0])


@given(rngs, st.sampled_from([1e-30, 1e-12, 1.0, 1e9]), st.integers(0, 2))
def test_an_error_of_a_twentieth_of_a_percent_is_caught_at_any_scale(rng, scale, wrong):
    x, planted = rng.normal(size=3), 1 + 0.0005 * (np.arange(3) == wrong)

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
    ],
)
def test_misuse_is_named(f, gradient, x, cause):
    with pytest.raises(ValueError, match=cause):
        gradcheck.check(f, gradient, x)


def test_a_result_names_the_worst_coordinate_and_both_values():
    result = gradcheck.check(np.sum, [[1, 1], [4, 2]], np.ones((2, 2)))
    assert str(result) == "FAILED at [1, 0]: analytic 4, numerical 1"
    assert str(replace(result, error=1e-6)).startswith("passed")
    assert not replace(result, error=1.01e-6)


def test_the_step_can_follow_the_scale_of_x():
    def f(x):
        return np.sin(1e4 * x).sum()

    assert not gradcheck.check(f, [1e4 * np.cos(1)], [1e-4])
    assert gradcheck.check(f, [1e4 * np.cos(1)], [1e-4], h=1e-7)


def test_the_step_is_lost_once_its_half_is():
    spacing = np.spacing(1.5)
    assert gradcheck.check(np.sum, [1], [1.5], h=1.1 * spacing)
    with pytest.raises(ValueError, match="raise h"):
        gradcheck.check(np.sum, [1, 1], [1.5, 0], h=0.9 * spacing)
    with pytest.raises(ValueError, match="raise h"):
        gradcheck.check(np.sum, [1], [1.0], h=0.9 * spacing)  # floats are denser below 1 than above
