import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from scipy.stats import pearsonr
from sklearn import metrics as peer

from nnfinance import metrics
from tests.strategies import rngs


@given(rngs)
def test_criteria_match_scikit_learn_and_scipy(rng):
    y, y_hat = rng.normal(size=(2, 15))
    assert metrics.mse(y, y_hat) == pytest.approx(peer.mean_squared_error(y, y_hat))
    assert metrics.rmse(y, y_hat) == pytest.approx(peer.root_mean_squared_error(y, y_hat))
    assert metrics.mae(y, y_hat) == pytest.approx(peer.mean_absolute_error(y, y_hat))
    assert metrics.mape(y, y_hat) == pytest.approx(100 * peer.mean_absolute_percentage_error(y, y_hat))
    assert metrics.correlation(y, y_hat) == pytest.approx(pearsonr(y, y_hat).statistic)


@given(rngs)
def test_log_returns_and_relative_errors_rebuild_the_prices(rng):
    S, S_hat = rng.lognormal(size=(2, 10))
    assert_allclose(S[0] * np.exp(metrics.log_return(S).cumsum()), S[1:])
    assert_allclose(S * (1 - metrics.relative_error(S, S_hat)), S_hat)


@given(rngs)
def test_lag_difference_is_the_forecast_move_with_its_sign_turned(rng):
    y, move = rng.normal(size=10), rng.normal(size=9)
    assert_allclose(metrics.lag_difference(y, [0, *(y[:-1] + move)]), -move)


def test_a_column_never_broadcasts_against_a_vector():
    assert metrics.mse([1, 2, 3], [[1], [2], [3]]) == 0


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: metrics.mape([0, 1], [0.1, 1]), "actual has a zero"),
        (lambda: metrics.correlation([1, 2], [14.62, 14.62]), "predicted is constant"),
        (lambda: metrics.correlation([14.62, 14.62], [1, 2]), "actual is constant"),
        (lambda: metrics.log_return([1, 0]), "at or below zero"),
    ],
)
def test_undefined_values_are_errors(call, cause):
    with pytest.raises(ValueError, match=f"undefined.*{cause}"):
        call()


def test_rounding_never_carries_r_beyond_one():
    for y in np.random.default_rng(0).normal(size=(30, 15)):
        assert 1 - 1e-12 < metrics.correlation(y, y) <= 1
        assert -1 <= metrics.correlation(y, -y) < -1 + 1e-12
