import numpy as np
import pytest

from nnfinance.forecast.rows import Forecast
from nnfinance.forecast.scores import score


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


def test_a_winner_must_beat_the_unlisted_baselines_too():
    forecasts = {"naive": forecast(NOISE, 0 * NOISE), "drift": forecast(NOISE, 0 * NOISE)}
    forecasts["model"] = forecast(NOISE, 0.3 * NOISE)
    assert score(forecasts)["model"].beats_naive
    scores = score(forecasts, unlisted=[forecast(NOISE, 0.6 * NOISE)])
    assert list(scores) == ["naive", "drift", "model"]
    assert not scores["model"].beats_naive
