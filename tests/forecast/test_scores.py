import numpy as np
import pytest

from nnfinance.comparison import intervals
from nnfinance.forecast.rows import Forecast
from nnfinance.forecast.scores import detectable, score


def forecast(returns, called):
    last = np.full(len(returns), 100.0)
    return Forecast(last * np.exp(np.atleast_2d(called)), np.arange(len(last)), last * np.exp(returns), last)


def scored(returns, drift, **calls):
    """Score forecasts of these log returns, each given as the log returns it calls."""
    calls = {"naive": 0 * returns, "drift": drift + 0 * returns} | calls
    return score({name: forecast(returns, called) for name, called in calls.items()})


NOISE = 0.02 * np.random.default_rng(0).normal(size=200)


def test_a_model_that_knows_something_wins():
    scores = scored(NOISE, 0.0, oracle=[0.4 * NOISE, 0.6 * NOISE], contrary=-NOISE)
    assert [name for name, s in scores.items() if s.beats_naive] == ["oracle"]
    assert scores["oracle"].ratio == pytest.approx(0.5, abs=0.01)
    assert scores["oracle"].spread["mape"] == pytest.approx(scores["naive"].mape * np.std([0.6, 0.4], ddof=1), rel=0.01)
    assert [s.hit_rate for s in scores.values()] == [None, None, 1, 0]


def test_finding_only_the_drift_is_not_a_win():
    scores = scored(NOISE + 0.03, 0.03, half=0.02 + 0 * NOISE)
    assert scores["half"].ratio < 0.7
    assert not scores["half"].beats_naive


def test_nor_is_being_the_drift_forecast_but_for_rounding():
    assert scored(NOISE + 0.03, 0.01, twin=0.010001 + 0 * NOISE)["twin"].p_value == 1


def test_p_is_adjusted_for_the_number_of_models():
    call = 0.1 * NOISE + 0.4 * np.roll(NOISE, 1)
    alone = scored(NOISE, 0.0, a=call)["a"].p_value
    assert scored(NOISE, 0.0, a=call, b=-NOISE, c=-NOISE)["a"].p_value == pytest.approx(min(3 * alone, 1))
    assert alone < 1 / 3


def test_the_conformal_quantile_counts_the_value_to_come():
    quantiles = [intervals.conformal_quantile(np.arange(n, 0, -1.0), 0.9) for n in (8, 9, 19, 20)]
    assert quantiles == [np.inf, 9, 18, 19]


@pytest.mark.parametrize("rows", [100, 1000])
def test_a_signal_of_the_detectable_size_is_found_four_times_in_five(rows):
    rho, draws = detectable(rows, 1), 0.01 * np.random.default_rng(0).normal(size=(300, 2, rows))
    p = [scored(rho * a + np.sqrt(1 - rho**2) * b, 0.0, model=rho * a)["model"].p_value for a, b in draws]
    assert np.mean(np.less(p, 0.05)) == pytest.approx(0.8, abs=0.06)
    assert detectable(rows, 9) > rho


def test_a_model_is_astray_if_its_errors_or_its_next_step_are_mostly_bias():
    volatility, last = np.full(len(NOISE) + 1, 0.02), 100 * np.exp(NOISE[-1])
    sound, biased = forecast(NOISE, -0.01 * NOISE), forecast(NOISE, 0 * NOISE - 0.05)
    assert not intervals.astray(sound, 1.001 * last, volatility)
    assert intervals.astray(sound, 0.95 * last, volatility)
    assert intervals.astray(biased, last, volatility)
    assert not intervals.astray(forecast(NOISE, 0.5 * NOISE), 0.98 * last, volatility)  # bold, but with reason
