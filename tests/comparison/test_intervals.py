import numpy as np

from nnfinance.comparison import intervals
from tests.forecast.test_scores import NOISE, forecast


def test_the_conformal_quantile_counts_the_value_to_come():
    quantiles = [intervals.conformal_quantile(np.arange(n, 0, -1.0), 0.9) for n in (8, 9, 19, 20)]
    assert quantiles == [np.inf, 9, 18, 19]


def test_a_model_is_astray_if_its_errors_or_its_next_step_are_mostly_bias():
    volatility = np.full(len(NOISE) + 1, 0.02)
    last = 100 * np.exp(NOISE[-1])
    sound = forecast(NOISE, -0.01 * NOISE)
    biased = forecast(NOISE, np.full(len(NOISE), -0.05))
    assert not intervals.astray(sound, 1.001 * last, volatility)
    assert intervals.astray(sound, 0.95 * last, volatility)
    assert intervals.astray(biased, last, volatility)
    assert not intervals.astray(forecast(NOISE, 0.5 * NOISE), 0.98 * last, volatility)  # bold, but with reason
