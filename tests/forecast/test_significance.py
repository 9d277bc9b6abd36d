import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.tsa.stattools import diebold_mariano_test

from nnfinance.forecast.significance import diebold_mariano, holm, student_cdf
from tests.strategies import rngs


@pytest.mark.parametrize("df", [1, 2, 3, 4, 5, 84, 99, 5001])
def test_students_t_matches_scipy(df):
    for t in (-40, -2.5, -0.1, 0, 1.7, 9):
        assert student_cdf(t, df) == pytest.approx(stats.t.cdf(t, df), abs=1e-12)


@given(rngs, st.integers(5, 300))
def test_diebold_mariano_matches_statsmodels(rng, n):
    errors, rival = rng.normal(size=(2, n))
    peer = diebold_mariano_test(np.zeros(n), errors, rival, lags=0, harvey_adj=True)
    statistic, p = diebold_mariano(errors, rival)
    assert statistic == pytest.approx(peer.statistic)
    assert p == pytest.approx(peer.pvalue / 2 if statistic < 0 else 1 - peer.pvalue / 2)


@pytest.mark.parametrize("n", [20, 85])
def test_its_size_is_five_percent(n):
    errors = np.random.default_rng(0).standard_t(8, size=(4000, 2, n))
    assert np.mean([diebold_mariano(*pair)[1] < 0.05 for pair in errors]) == pytest.approx(0.05, abs=0.01)


def test_a_loss_difference_that_does_not_vary_is_no_evidence():
    errors = np.random.default_rng(0).normal(size=50)
    for pair in [(errors, errors), (errors, np.sqrt(errors**2 + 0.1)), (0 * errors, 0 * errors)]:
        assert diebold_mariano(*pair) == (0, 1)


@given(rngs, st.integers(1, 9))
def test_holm_matches_statsmodels(rng, count):
    p = rng.uniform(size=count) ** 3
    assert_allclose(holm(p), multipletests(p, method="holm")[1])
