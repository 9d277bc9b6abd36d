from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from statsmodels.nonparametric.kernel_regression import KernelReg

from nnfinance import grnn
from tests.strategies import regression, rngs

betas = st.floats(0.1, 5)


@given(rngs)
def test_output_runs_from_the_mean_to_the_nearest_neighbour(rng):
    d2, y = rng.uniform(1, 9, size=(5, 12)), rng.normal(size=12)
    assert_allclose(grnn.output(d2, y, 1e-12), y.mean())
    assert_allclose(grnn.output(d2, y, 1e12), y[d2.argmin(axis=1)])


@given(rngs, betas)
def test_static_is_nadaraya_watson_regression(rng, beta):
    (X, y), queries = regression(rng), rng.normal(size=(5, 3))
    peer = KernelReg(y, X, "ccc", "lc", bw=[(2 * beta) ** -0.5] * 3, rng=0)
    assert_allclose(grnn.static(queries, X, y, beta), peer.fit(queries)[0])


@given(rngs, betas, st.sampled_from([30, 400]))
def test_dynamic_is_static_refitted_on_each_new_row(rng, beta, n):
    X, y = regression(rng, n)
    refitted = [grnn.static(X[t : t + 1], X[:t], y[:t], beta)[0] for t in range(10, n)]
    assert_allclose(grnn.dynamic(X, y[:-1], 10, beta), refitted, atol=1e-12)
    assert_allclose(grnn.fit(X[:10], y[:10], beta).predict_dynamic(X[10:], y[10:]), refitted, atol=1e-12)


@given(rngs, betas)
def test_leave_one_out_really_leaves_the_row_out(rng, beta):
    X, y = regression(rng, 300)
    rho = np.exp(-beta * cdist(X, X, "sqeuclidean")) * (1 - np.eye(300))
    errors = (y - rho @ y / rho.sum(axis=1)) ** 2
    assert_allclose(grnn.leave_one_out_errors(X, y, np.array([beta]), np.arange(20, 300)), errors[20:].mean())


@given(rngs, st.sampled_from([1e-3, 1e3]))
def test_chosen_beta_is_a_minimum_and_follows_the_units(rng, unit):
    X, y = regression(rng, inputs=1)
    beta = grnn.choose_beta(X, y)
    assert grnn.leave_one_out_errors(X, y, beta * np.array([0.1, 1, 10]), np.arange(60)).argmin() == 1
    assert grnn.fit(unit * X, y).beta == pytest.approx(beta / unit**2)


def test_every_weight_underflowing_gives_the_nearest_row():
    assert grnn.fit([[3, 3, 3], [4, 4, 4]], [3, 4], beta=20.0).predict([[7.6, 7.6, 7.6]]) == 4


def test_beta_is_sought_over_eight_decades_in_thirds():
    assert grnn.fit([[-1], [-1], [1], [1]], [0, 1, 0, 1]).beta == pytest.approx(1e-3)  # a twin misleads
    twins = np.repeat([[0, 5], [1e-3, 5], [1, 5]], 2, axis=0)
    assert grnn.fit(twins, [0, 0, 1, 1, 2, 2]).beta == pytest.approx(1e5 / twins[:, 0].var())  # only a twin helps
    X, y = regression(np.random.default_rng(0))
    thirds = 3 * np.log10(grnn.choose_beta(X, y) * np.trace(np.cov(X.T, ddof=0)))
    assert thirds == pytest.approx(round(thirds))


@pytest.mark.parametrize("n", [1, 3])
def test_rows_that_are_all_alike_give_the_mean(n):
    model = grnn.fit(np.full((n, 2), 0.1), np.arange(n))
    assert (model.beta, *model.predict([[5, 5]])) == (1, (n - 1) / 2)


@pytest.mark.parametrize(("n", "step"), [(1000, 1), (1001, 2)])
def test_at_most_a_thousand_evenly_spaced_rows_are_left_out(monkeypatch, n, step):
    monkeypatch.setattr(grnn, "leave_one_out_errors", errors := Mock(return_value=np.zeros(1)))
    grnn.fit(*regression(np.random.default_rng(0), n))
    assert errors.call_args.args[-1].tolist() == list(range(0, n, step))


def test_a_dynamic_forecast_checks_its_input():
    model = grnn.fit([[0, 0], [1, 1]], [0, 1])
    with pytest.raises(ValueError, match=r"^X has 1 columns"):
        model.predict_dynamic([[0]], [0])
    with pytest.raises(ValueError, match=r"^y has 2 values"):
        model.predict_dynamic([[0, 0]], [0, 1])
