import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from statsmodels.nonparametric.kernel_regression import KernelReg

from nnfinance import grnn
from tests.strategies import arrays, regression, rngs

betas = st.floats(0.1, 5)


@given(arrays((3, 6), 0, 100), arrays(6))
def test_output_runs_from_the_mean_to_the_nearest_neighbour(d2, y):
    d2 = d2.round()
    assert_allclose(grnn.output(d2, y, 1e-15), y.mean(), atol=1e-10)
    assert_allclose(grnn.output(d2, y, 1e300), [y[row == row.min()].mean() for row in d2], atol=1e-12)


@given(arrays((4, 2), -2, 2), arrays((8, 2), -2, 2), arrays(8), betas)
def test_static_is_nadaraya_watson_regression(queries, X, y, beta):
    peer = KernelReg(y, X, "cc", "lc", bw=[(2 * beta) ** -0.5] * 2, rng=0)
    assert_allclose(grnn.static(queries, X, y, beta), peer.fit(queries)[0], atol=1e-9)


@given(arrays((8, 2)), arrays(8), st.integers(1, 7), betas)
def test_dynamic_is_static_refitted_on_each_new_row(X, y, first, beta):
    refitted = [grnn.static(X[t : t + 1], X[:t], y[:t], beta)[0] for t in range(first, 8)]
    assert_allclose(grnn.dynamic(X, y[:-1], first, beta), refitted, atol=1e-9)


def without_each(X, y, beta, rows):
    return np.array([grnn.static(X[j : j + 1], np.delete(X, j, axis=0), np.delete(y, j), beta)[0] for j in rows])


@given(arrays((6, 2)), arrays(6), betas)
def test_leave_one_out_really_leaves_the_row_out(X, y, beta):
    rows = np.array([0, 2, 5])
    expected = np.mean((y[rows] - without_each(X, y, beta, rows)) ** 2)
    assert_allclose(grnn.leave_one_out_errors(X, y, np.array([beta]), rows), expected, atol=1e-8)


def test_a_long_series_gives_what_its_rows_give_one_at_a_time():
    X, y = regression(np.random.default_rng(0), 400)
    model, rows = grnn.fit(X[:10], y[:10], 2.0), np.arange(10, 400)
    refitted = [grnn.fit(X[:t], y[:t], 2.0).predict(X[t : t + 1])[0] for t in rows]
    assert_allclose(model.predict_dynamic(X[10:], y[10:]), refitted, atol=1e-12)
    assert_allclose(grnn.static(X, X, y, 2.0), [grnn.static(x[None], X, y, 2.0)[0] for x in X], atol=1e-12)
    errors = (y[rows] - without_each(X, y, 2.0, rows)) ** 2
    assert_allclose(grnn.leave_one_out_errors(X, y, np.array([2.0]), rows), errors.mean())


@given(arrays((3, 2), -1e100, 1e100), arrays(4), st.floats(1e-300, 1e300))
def test_a_forecast_lies_among_the_targets_at_any_scale(queries, y, beta):
    y = y.round(6)
    model = grnn.fit(np.arange(8).reshape(4, 2), y, beta)
    phi = np.append(model.predict(queries), model.predict_dynamic(queries, y[:3]))
    assert y.min() - 1e-12 <= phi.min() <= phi.max() <= y.max() + 1e-12


@given(rngs, st.sampled_from([1e-95, 1e-3, 1e3, 1e95]))
def test_chosen_beta_is_the_best_of_eight_decades_and_follows_the_units(rng, unit):
    X, y = regression(rng, inputs=1)
    beta = grnn.choose_beta(X, y)
    betas = np.append(beta, np.logspace(-3, 5, 25) / X.var())
    chosen, *others = grnn.leave_one_out_errors(X, y, betas, np.arange(60))
    assert chosen == pytest.approx(min(others), rel=1e-9)
    assert grnn.fit(unit * X, unit * y).beta * unit**2 == pytest.approx(beta)


def test_every_weight_underflowing_gives_the_nearest_row():
    assert grnn.fit([[3, 3, 3], [4, 4, 4]], [3, 4], beta=20.0).predict([[7.6, 7.6, 7.6]]) == 4


def test_beta_is_sought_over_eight_decades():
    assert grnn.fit([[-1], [-1], [1], [1]], [0, 1, 0, 1]).beta == pytest.approx(1e-3)  # a twin misleads
    twins = np.repeat([[0, 5], [1e-3, 5], [1, 5]], 2, axis=0)
    assert grnn.fit(twins, [0, 0, 1, 1, 2, 2]).beta == pytest.approx(1e5 / twins[:, 0].var())  # only a twin helps


@pytest.mark.parametrize("n", [1, 3])
def test_rows_that_are_all_alike_give_the_mean(n):
    model = grnn.fit(np.full((n, 2), 0.1), np.arange(n))
    assert (model.beta, *model.predict([[5, 5]])) == (1, (n - 1) / 2)


def test_a_dynamic_forecast_checks_its_input():
    model = grnn.fit([[0, 0], [1, 1]], [0, 1])
    with pytest.raises(ValueError, match=r"^X has 1 columns"):
        model.predict_dynamic([[0]], [0])
    with pytest.raises(ValueError, match=r"^y has 2 values"):
        model.predict_dynamic([[0, 0]], [0, 1])
