"""Verdicts follow the numbers: with the numbers that the papers describe, their claims hold."""

from types import SimpleNamespace as Made

import numpy as np
import pytest
from scipy import stats

from nnfinance.studies import claims, efficiency, liu2011

RNG = np.random.default_rng(0)
LAST = 100 + RNG.normal(size=100)
ACTUAL = LAST * np.exp(0.02 * RNG.normal(size=100))


def stock(errors, forecast, deviation):
    both = ("mse", "mape")
    runs = {
        "run_mean": dict.fromkeys(both, 1),
        "spread": dict.fromkeys(both, deviation),
        "beats_naive": deviation < 0.05,
    }
    scores = {model: Made(model=model, mse=e, mape=e, rmse=e, **runs) for model, e in errors.items()}
    levels = Made(scores=scores, forecasts={"bp": Made(actual=ACTUAL, last=LAST, mean=forecast)})
    return Made(dataset=Made(prices=Made(name="X")), levels=levels)


def index(errors, share, forecast):
    scores = {model: Made(model=model, mae=e, rmse=e, r=1 - e / 100) for model, e in zip(liu2011.THREE, errors)}
    forecasts = dict.fromkeys(liu2011.THREE, Made(actual=ACTUAL, last=np.roll(ACTUAL, 1), mean=forecast))
    return Made(
        levels=Made(scores=scores, forecasts=forecasts), inputs=Made(components=Made(cumulative_rates=[0, share]))
    )


ERRORS = {"bp": 1, "svr-linear": 1.05, "svr": 1.2, "rbf": 2, "lssvm": 2, "grnn": 3, "grnn-static": 4}
ERRORS |= {"svr-polynomial": 4, "svr-sigmoid": 4, "naive": 4}
AS_CLAIMED = stock(ERRORS, ACTUAL + 1, 0.01)
OPPOSITE = stock({model: 10 - error for model, error in ERRORS.items()}, LAST, 0.2)


def verdicts(found):
    return {claim.verdict for claim in found}


def test_ma2021s_verdicts_follow_the_numbers():
    fair, fooled = [efficiency.Bias(0, 0.5)] * 10, [efficiency.Bias(1, 0.001)] * 10
    assert verdicts(claims.of_ma2021([AS_CLAIMED] * 3, fair)) == {"holds"}
    assert verdicts(claims.of_ma2021([OPPOSITE] * 3, fooled)) == {"does not hold"}
    assert verdicts(claims.of_ma2021([AS_CLAIMED, OPPOSITE], fair)[:-2]) == {"partly holds"}
    assert claims.of_ma2021([AS_CLAIMED], fooled)[-1].verdict == "does not hold"


def test_liu2011s_verdicts_follow_the_numbers():
    lagging, erratic = np.roll(ACTUAL, 1), ACTUAL + RNG.normal(size=100)
    assert verdicts(claims.of_liu2011([index([9, 8, 5], 0.995, lagging), index([7, 6, 5], 0.995, lagging)])) == {
        "holds"
    }
    assert verdicts(claims.of_liu2011([index([5, 6, 7], 0.98, erratic)] * 2)) == {"does not hold"}


def test_the_bias_is_a_one_sample_t_test():
    assert efficiency.bias(ACTUAL, LAST).p_value == pytest.approx(stats.ttest_1samp(ACTUAL[:-1] - LAST[1:], 0).pvalue)
