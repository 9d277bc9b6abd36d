import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from nnfinance import gradcheck, rbf
from nnfinance.numerics import scale
from tests.strategies import regression, rngs, sizes


def parameters(rng, centres=4, inputs=2, runs=()):
    shape = (*runs, centres)
    return rng.normal(size=(*shape, 1)), rng.normal(size=(*shape, inputs)), rng.uniform(0.2, 1, size=(*shape, 1))


def as_printed(X, w, c, beta):
    rho = np.exp(-beta * cdist(c, X, "sqeuclidean"))
    return (w * rho).sum(axis=0) / rho.sum(axis=0)


@given(rngs, sizes, sizes)
def test_output_is_equation_8_for_each_run(rng, centres, inputs):
    X, (w, c, beta) = rng.normal(size=(6, inputs)), parameters(rng, centres, inputs, runs=(2,))
    assert_allclose(rbf.centre_distances(X, c)[1], cdist(c[1], X, "sqeuclidean"))
    assert_allclose(rbf.output(X, w, c, beta)[:, 0], [as_printed(X, *run) for run in zip(w, c, beta)])


@given(rngs, st.floats(0, 1e4))
def test_the_average_ignores_a_common_factor_in_rho(rng, shift):
    d2, (w, _, beta) = rng.uniform(0, 5, size=(4, 3)), parameters(rng)
    rho = rbf.basis(*scale.from_nearest(d2 + shift / beta, beta))
    assert_allclose(rho.max(axis=0), 1)
    expected = [np.average(w[:, 0], weights=np.exp(-beta[:, 0] * column)) for column in d2.T]
    assert_allclose(rbf.weighted_average(w, rho)[0], expected)


def test_every_weight_underflowing_gives_the_nearest_centre():
    c, w = np.array([[3.0] * 3, [4.0] * 3]), np.array([[3.0], [4.0]])
    assert rbf.output(np.full((1, 3), 7.6), w, c, np.full((2, 1), 20.0)) == 4


@given(rngs)
def test_deltas_are_derivatives_by_the_weights_and_exponents(rng):
    exponent, y, w = rng.normal(size=(4, 5)), rng.normal(size=(1, 5)), rng.normal(size=(4, 1))

    def cost(w, exponent):
        return np.mean((y - rbf.weighted_average(w, np.exp(exponent))) ** 2) / 2

    phi = rbf.weighted_average(w, np.exp(exponent))
    e = rbf.weight_delta(phi, y, np.exp(exponent))
    assert gradcheck.check(lambda w: cost(w, exponent), e.sum(axis=1, keepdims=True), w)
    assert gradcheck.check(lambda exponent: cost(w, exponent), rbf.exponent_delta(e, w, phi), exponent)
    assert_allclose(rbf.weight_delta(phi, np.stack([y, phi]), np.exp(exponent)), [e, 0 * e])  # a target for each run


@given(rngs)
def test_centre_and_width_gradients_are_the_chain_rule(rng):
    X, delta, (_, c, beta) = rng.normal(size=(5, 2)), rng.normal(size=(4, 5)), parameters(rng)

    def f(c, beta):
        return -(delta * beta * cdist(c, X, "sqeuclidean")).sum()

    assert gradcheck.check(lambda c: f(c, beta), rbf.centre_gradient(delta, X, c, beta), c)
    assert gradcheck.check(lambda beta: f(c, beta), rbf.width_gradient(delta, cdist(c, X, "sqeuclidean")), beta)


@given(rngs)
def test_gradients_vanish_at_a_perfect_fit_and_only_there(rng):
    X, theta = rng.normal(size=(9, 2)), parameters(rng)
    y = as_printed(X, *theta)[None]
    assert all(np.abs(g).max() < 1e-14 for g in rbf.gradients(X, y, *theta))
    assert_allclose(rbf.gradients(X, y - 1, *theta)[0].sum(), 1)


@given(st.floats(1e-200, 1e200), st.floats(1e-3, 1))
def test_rprop_reads_only_the_signs(size, step):
    gradient, previous = size * np.array([1.0, -1, 1, 1]), size * np.array([1.0, -1, -1, 0])
    assert_allclose(rbf.rprop_step(np.full(4, step), gradient, previous), step * np.array([1.2, 1.2, 0.5, 1]))


def test_fit_trains_all_three_kinds_of_parameter():
    X, y = regression(np.random.default_rng(0), n=150, inputs=2, noise=0)
    early, late = (rbf.fit(X, y, centres=6, epochs=epochs, runs=3) for epochs in (1, 100))
    for name in ("weights", "centres", "beta"):
        assert (getattr(early, name) != getattr(late, name)).all()
    assert_allclose(late.cost, ((late.predict_runs(X) - y) ** 2).mean(axis=1) / 2)
    assert_allclose(late.predict(X), late.predict_runs(X).mean(axis=0))
    assert late.cost.max() < 0.025 * y.var()  # over 95% of the variance is explained


@given(rngs, st.sampled_from([2.0**-10, 2.0**10]))
def test_fit_does_not_depend_on_the_units(rng, unit):
    X, y = regression(rng)
    scaled = rbf.fit(unit * X, y / unit, centres=3, epochs=10).predict(unit * X)
    assert_allclose(scaled * unit, rbf.fit(X, y, centres=3, epochs=10).predict(X), atol=1e-9)


def test_training_starts_a_hundredth_of_a_scale_from_distinct_rows_and_their_local_means():
    X, y = regression(np.random.default_rng(0), n=12)
    X += [0, 5, 50]
    model, spread = rbf.fit(X, y, centres=8, epochs=1), np.sqrt(np.trace(np.cov(X.T, ddof=0)))
    rows = cdist(model.centres[0], X).argmin(axis=1)
    assert len(set(rows)) == 8
    assert_allclose(np.abs(model.centres[0] - X[rows]), spread / 100)
    assert_allclose(np.abs(np.log(model.beta * spread**2 / 8)), 1 / 100)
    assert_allclose(np.abs(model.weights[0, :, 0] - as_printed(X[rows], y[:, None], X, 8 / spread**2)), y.std() / 100)


def test_steps_grow_tenfold_at_most_and_pause_before_turning_back():
    X = np.random.default_rng(0).normal(size=(30, 1))
    y = np.sign(X[:, 0])  # a jump keeps the widths shrinking
    path = [np.log(rbf.fit(X, y, centres=4, epochs=epochs).beta) for epochs in range(1, 25)]
    moves = np.diff(path, axis=0).round(12)
    assert np.abs(moves).max() == 0.1
    assert (moves == 0).any()
    assert (moves[1:] * moves[:-1] >= 0).all()


@pytest.mark.parametrize("n", [1, 3])
def test_rows_that_are_all_alike_give_the_mean_and_a_unit_width(n):
    model = rbf.fit(np.full((n, 2), 0.1), np.arange(n), centres=1, epochs=1)
    assert_allclose(model.predict([[5, 5]]), (n - 1) / 2, atol=0.01)
    assert_allclose(model.beta, 1, rtol=0.02)
