import numpy as np
import pytest
from hypothesis import assume, given
from numpy.testing import assert_allclose
from scipy.stats import pearsonr
from sklearn import metrics as peer

from nnfinance import metrics
from tests.strategies import arrays


@given(arrays(6), arrays(6))
def test_criteria_match_scikit_learn_and_scipy(y, y_hat):
    assert metrics.mse(y, y_hat) == pytest.approx(peer.mean_squared_error(y, y_hat))
    assert metrics.rmse(y, y_hat) == pytest.approx(peer.root_mean_squared_error(y, y_hat))
    assert metrics.mae(y, y_hat) == pytest.approx(peer.mean_absolute_error(y, y_hat))
    if np.abs(y).min() > 1e-9:  # nearer zero, scikit-learn changes the divisor
        assert metrics.mape(y, y_hat) == pytest.approx(100 * peer.mean_absolute_percentage_error(y, y_hat))
    assume(min(np.ptp(y), np.ptp(y_hat)) > 1e-3)
    assert metrics.correlation(y, y_hat) == pytest.approx(pearsonr(y, y_hat).statistic, abs=1e-9)


@given(arrays(6, 1e-3, 1e3), arrays(6, 1e-3, 1e3))
def test_log_returns_and_relative_errors_rebuild_the_prices(S, S_hat):
    assert_allclose(S[0] * np.exp(metrics.log_return(S).cumsum()), S[1:])
    assert_allclose(S * (1 - metrics.relative_error(S, S_hat)), S_hat)


@given(arrays(6), arrays(5))
def test_lag_difference_is_the_forecast_move_with_its_sign_turned(y, move):
    assert_allclose(metrics.lag_difference(y, [0, *(y[:-1] + move)]), -move, atol=1e-12)


def test_a_column_never_broadcasts_against_a_vector():
    assert metrics.mse([1, 2, 3], [[1], [2], [3]]) == 0


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: metrics.mape([0, 1], [0.1, 1]), "actual has a zero"),
        (lambda: metrics.mape([1e-308, 1], [10, 1]), "actual has a zero"),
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
