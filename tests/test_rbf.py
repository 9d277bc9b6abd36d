import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.special import softmax

from nnfinance import rbf
from nnfinance.gradcheck import numerical_gradient
from tests.strategies import arrays, regression, rngs


def parameters(*runs, reach=1.0):
    """Draw w, c and β for three centres in two dimensions."""
    return st.tuples(arrays((*runs, 3, 1)), arrays((*runs, 3, 2), -reach, reach), arrays((*runs, 3, 1), 0, 2 * reach))


def equation_8(X, w, c, beta):
    return (w * softmax(-beta * cdist(c, X, "sqeuclidean"), axis=0)).sum(axis=0)


def assert_gradient(f, gradient, x):
    assert_allclose(gradient, numerical_gradient(f, x), rtol=1e-6, atol=1e-7)


@given(arrays((4, 2)), parameters(2, reach=10))
def test_output_is_equation_8_for_each_run(X, theta):
    assert_allclose(rbf.centre_distances(X, theta[1])[1], cdist(theta[1][1], X, "sqeuclidean"), atol=1e-300)
    assert_allclose(rbf.output(X, *theta)[:, 0], [equation_8(X, *run) for run in zip(*theta)], atol=1e-8)


@given(arrays((3, 4), 0, 10), arrays((3, 1), 0.1, 10))
def test_rho_is_one_at_a_centre_and_halves_at_equal_steps_of_squared_distance(d2, beta):
    assert (rbf.basis(0 * d2, beta) == 1).all()
    assert_allclose(rbf.basis(d2 + np.log(2) / beta, beta), rbf.basis(d2, beta) / 2)


@given(arrays((3, 1)), arrays((3, 4), 1e-3, 1), arrays(4, 1e-100, 1e100))
def test_the_average_ignores_a_common_factor_in_rho(w, rho, factor):
    expected = [np.average(w[:, 0], weights=column) for column in rho.T]
    assert_allclose(rbf.weighted_average(w, factor * rho)[0], expected, atol=1e-12)


def test_every_weight_underflowing_gives_the_nearest_centre():
    c, w = np.array([[3.0] * 3, [4.0] * 3]), np.array([[3.0], [4.0]])
    assert rbf.output(np.full((1, 3), 7.6), w, c, np.full((2, 1), 20.0)) == 4


@given(arrays((4, 2), -1e100, 1e100), arrays((3, 1)), arrays((3, 2), -1e100, 1e100), arrays((3, 1), 0, 1e300))
def test_output_lies_among_the_weights_at_any_scale(X, w, c, beta):
    phi = rbf.output(X, w, c, beta)
    assert w.min() - 1e-12 <= phi.min() <= phi.max() <= w.max() + 1e-12


@pytest.mark.gradcheck
@given(arrays((3, 4), -3, 3), arrays((1, 4)), arrays((3, 1)))
def test_deltas_are_derivatives_by_the_weights_and_exponents(exponent, y, w):
    def cost(w, exponent):
        return np.mean((y - rbf.weighted_average(w, np.exp(exponent))) ** 2) / 2

    phi = rbf.weighted_average(w, np.exp(exponent))
    e = rbf.weight_delta(phi, y, np.exp(exponent))
    assert_gradient(lambda w: cost(w, exponent), e.sum(axis=1, keepdims=True), w)
    assert_gradient(lambda exponent: cost(w, exponent), rbf.exponent_delta(e, w, phi), exponent)


@pytest.mark.gradcheck
@given(arrays((4, 2)), arrays((3, 4)), parameters())
def test_centre_and_width_gradients_are_the_chain_rule(X, delta, theta):
    _, c, beta = theta

    def f(c, beta):
        return -(delta * beta * cdist(c, X, "sqeuclidean")).sum()

    assert_gradient(lambda c: f(c, beta), rbf.centre_gradient(delta, X, c, beta), c)
    assert_gradient(lambda beta: f(c, beta), rbf.width_gradient(delta, cdist(c, X, "sqeuclidean")), beta)


@pytest.mark.gradcheck
@given(arrays((4, 2), -1, 1), arrays((1, 4)), parameters())
def test_gradients_are_those_of_the_cost(X, y, theta):
    def cost(w, c, beta):
        return np.mean((y - rbf.output(X, w, c, beta)) ** 2) / 2

    w, c, beta = theta
    dw, dc, dbeta = rbf.gradients(X, y, w, c, beta)
    assert_gradient(lambda w: cost(w, c, beta), dw, w)
    assert_gradient(lambda c: cost(w, c, beta), dc, c)
    assert_gradient(lambda beta: cost(w, c, beta), dbeta, beta)


@given(arrays(4, 1e-3, 1), arrays(4, 1e-200, 1e200), arrays(4, 1e-200, 1e200))
def test_rprop_reads_only_the_signs(step, size, size_before):
    gradient, previous = size * [1, -1, 1, 1], size_before * [1, -1, -1, 0]
    assert_allclose(rbf.rprop_step(step, gradient, previous), step * [1.2, 1.2, 0.5, 1])


@given(rngs)
def test_descent_takes_a_short_step_against_each_gradient_and_ends_at_a_lower_cost(rng):
    X, y = regression(rng, inputs=2)
    start = w, c, beta = rng.normal(size=(3, 1)), X[:3], np.ones((3, 1))
    new_w, new_c, new_beta = rbf.descend(X, y[None], *start, epochs=1)
    for move, gradient in zip([new_w - w, new_c - c, np.log(new_beta / beta)], rbf.gradients(X, y[None], *start)):
        assert_allclose(move, -rbf.FIRST_STEP * np.sign(gradient))

    after_1, after_50 = (np.mean((y - rbf.output(X, *rbf.descend(X, y[None], *start, n))) ** 2) for n in (1, 50))
    assert after_50 < 0.8 * after_1


def test_fit_trains_all_three_kinds_of_parameter():
    X, y = regression(np.random.default_rng(0), n=150, inputs=2, noise=0)
    early, late = (rbf.fit(X, y, centres=6, epochs=epochs, runs=3) for epochs in (1, 100))
    for name in ("weights", "centres", "beta"):
        assert (getattr(early, name) != getattr(late, name)).all()
    assert_allclose(late.cost, ((late.predict_runs(X) - y) ** 2).mean(axis=1) / 2)
    assert_allclose(late.predict(X), late.predict_runs(X).mean(axis=0))
    assert late.cost.max() < 0.025 * y.var()  # over 95% of the variance is explained


units = st.sampled_from([1e-95, 1e-3, 1.0, 1e3, 1e95])


@given(rngs, units, units)
def test_fit_does_not_depend_on_the_units(rng, x_unit, y_unit):
    X, y = regression(rng)
    scaled = rbf.fit(x_unit * (X + 5), y_unit * y, centres=3, epochs=10).predict(x_unit * (X + 5))
    assert_allclose(scaled / y_unit, rbf.fit(X, y, centres=3, epochs=10).predict(X), atol=1e-9)


@given(arrays((5, 2)), arrays(5))
def test_one_centre_gives_the_mean(X, y):
    X, y = X.round(6), y.round(6)
    assert_allclose(rbf.fit(X, y, centres=1).predict(X + 1), y.mean(), atol=1e-12)


def test_rows_that_are_all_alike_give_the_mean():
    assert_allclose(rbf.fit(np.full((3, 2), 0.1), [0, 1, 5], centres=2).predict([[5, 5]]), 2)


def test_the_width_of_a_centre_that_has_no_say_cannot_overflow():
    X, y = np.array([[0.0], [1.0]]), np.array([[0.0, 0.0]])
    w, c, beta = np.array([[1e3], [2e3]]), np.array([[0.0], [100.0]]), np.array([[1.0], [5e307]])
    assert np.isfinite(rbf.output(X, *rbf.descend(X, y, w, c, beta, epochs=30))).all()
