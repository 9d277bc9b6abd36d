import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.stats.multitest import multipletests

from nnfinance.forecast.significance import against_chance, clark_west, holm, student_cdf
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


def test_a_value_that_chance_gave_is_significant_one_time_in_twenty():
    draws = np.random.default_rng(0).normal(size=(4000, 100))
    p = [against_chance(value, others) for value, *others in draws]
    assert np.mean(np.less_equal(p, 0.05)) == pytest.approx(0.05, abs=0.01)
    assert min(p) == 1 / 100


@pytest.mark.parametrize("count", [1, 9])
def test_holm_matches_statsmodels(count):
    p = np.random.default_rng(0).uniform(size=count) ** 3
    assert_allclose(holm(p), multipletests(p, method="holm")[1])
