import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import signal, stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.multitest import multipletests
from statsmodels.tsa.stattools import acf

from nnfinance.forecast.significance import clark_west, holm, newey_west, positive_correlation, student_cdf
from tests.strategies import rngs


@pytest.mark.parametrize("df", [1, 2, 3, 4, 5, 84, 99, 5001])
def test_students_t_matches_scipy(df):
    for t in (-40, -2.5, -0.1, 0, 1.7, 9):
        assert student_cdf(t, df) == pytest.approx(stats.t.cdf(t, df), abs=1e-12)


@given(rngs, st.integers(5, 300))
def test_clark_west_asks_whether_the_forecast_move_explains_the_baselines_error(rng, n):
    baseline, move = rng.normal(size=(2, n))
    peer = stats.ttest_1samp(baseline * move, 0, alternative="greater")
    assert clark_west(baseline - move, baseline) == pytest.approx(peer.pvalue)


@pytest.mark.parametrize("n", [20, 85])
def test_its_size_is_five_percent(n):
    draws = np.random.default_rng(0).standard_t(8, size=(4000, 2, n))
    assert np.mean([clark_west(e - 0.1 * move, e) < 0.05 for e, move in draws]) == pytest.approx(0.05, abs=0.01)


def test_a_loss_difference_that_does_not_vary_is_no_evidence():
    errors = np.random.default_rng(0).normal(size=50)
    for pair in [(errors, errors), (errors - 0.1 / errors, errors), (0 * errors, 0 * errors)]:
        assert clark_west(*pair) == 1


@given(rngs, st.integers(5, 300))
def test_the_correlation_test_matches_scipy(rng, n):
    peer = stats.pearsonr(*rng.normal(size=(2, n)), alternative="greater")
    assert positive_correlation(peer.statistic, n) == pytest.approx(peer.pvalue)


@given(rngs, st.floats(-0.5, 0.95))
def test_newey_west_matches_statsmodels_at_andrews_lags(rng, ar):
    e = signal.lfilter([1], [1, -ar], rng.normal(size=84)) + 0.2
    rho = acf(e, nlags=1)[1]
    lags = int(1.1447 * (84 * 4 * rho**2 / ((1 - rho) ** 2 * (1 + rho) ** 2)) ** (1 / 3))
    peer = OLS(e, np.ones(84)).fit(cov_type="HAC", cov_kwds={"maxlags": lags}, use_t=True)
    assert newey_west(e) == pytest.approx(peer.pvalues[0])


@pytest.mark.parametrize("count", [1, 9])
def test_holm_matches_statsmodels(count):
    p = np.random.default_rng(0).uniform(size=count) ** 3
    assert_allclose(holm(p), multipletests(p, method="holm")[1])
