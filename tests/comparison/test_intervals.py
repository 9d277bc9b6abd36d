import numpy as np
import pytest

from nnfinance.comparison import intervals
from nnfinance.comparison.run import detectable
from tests.forecast.test_scores import NOISE, forecast, scored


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
