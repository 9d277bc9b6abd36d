"""Verdicts follow the rule, on planted outcomes."""

from dataclasses import replace
from types import SimpleNamespace as Made

import numpy as np
import pytest

from nnfinance.data.datasets import SETS, STOCKS
from nnfinance.evidence.claims import Case, Claim, judge
from nnfinance.evidence.readings import Outcome, Reading, every_reading
from nnfinance.forecast.rows import Forecast
from nnfinance.studies import liu2011, ma2021
from tests.strategies import dataset

STUDIES = {key: ma2021.Study(dataset(key, 300, 85)) for key in STOCKS}


def planted(misfit=lambda settings, key: 1.0):
    """Every reading of ma2021, with a BP whose training RMSE is so many times a linear regression's."""
    readings = every_reading(ma2021.CHOICES, STUDIES)
    for key in STOCKS:
        for study in (study for reading in readings for study in reading.outcomes[key].studies):
            study.keep("bp", Forecast(None, None, None, None, misfit=misfit(study.settings, key)))
            study.keep("grnn", Forecast(None, None, None, None))
    return readings


def verdict(met, readings=None, models=("bp",), **more):
    """Judge a claim that `met(settings, stock)` on each stock."""
    cases = [Case(key, (key,), models, lambda o, key=key: met(o.studies[0].settings, key)) for key in STOCKS]
    return judge(Claim("", "", cases, **more), readings or planted())


@pytest.mark.parametrize(
    ("met", "word", "sound", "ahead"),
    [
        (lambda s, key: True, "holds", 8, 16),
        (lambda s, key: not s.looks_ahead, "holds", 8, 0),
        (lambda s, key: False, "does not hold", 0, 0),
        (lambda s, key: s.looks_ahead, "does not hold", 0, 16),
        (lambda s, key: s.scaling == "window", "depends", 4, 4),
        (lambda s, key: key == "601988" or s.epochs > 1000, "depends", 4, 8),
        (lambda s, key: key == "601988", "partly holds", 0, 0),
        (lambda s, key: key == "601988" and s.epochs > 1000, "partly holds", 0, 0),
    ],
)
def test_only_sound_readings_decide_and_the_rest_are_counted(met, word, sound, ahead):
    found = verdict(met)
    assert (found.verdict, found.sound, found.looking_ahead) == (word, (sound, 8), (ahead, 16))


def test_a_claim_that_depends_names_the_choice_and_the_count():
    reason = verdict(lambda s, key: s.output == "sigmoid").reason
    assert reason == "Met under 4 of 8 sound readings. It depends on output (linear 0/4, sigmoid 4/4)."


def test_only_readings_that_differ_for_the_models_count():
    found = verdict(lambda s, key: True, models=("grnn",))
    assert (found.sound, found.looking_ahead) == ((1, 1), (1, 1))


def test_an_untrained_networks_cases_are_left_out():
    def untrained(settings, key):
        return settings.output == "sigmoid" and (key == "600519" or settings.epochs == 1000)

    found = verdict(lambda s, key: not untrained(s, key), planted(lambda s, key: 2.01 if untrained(s, key) else 2.0))
    assert (found.verdict, found.sound, found.evidence) == ("holds", (6, 6), "601988 6/6, 000002 6/6, 600519 4/4")


def test_a_case_that_fails_wherever_it_is_tested_is_not_excused_by_being_left_out():
    readings = planted(lambda s, key: 5 if (key, s.output) == ("600519", "sigmoid") else 1)
    found = verdict(lambda s, key: key != "600519", readings)
    assert (found.verdict, found.evidence) == ("partly holds", "601988 8/8, 000002 8/8, 600519 0/4")


def test_one_bad_seed_in_three_does_not_make_a_network_untrained():
    assert verdict(lambda s, key: True, planted(lambda s, key: 9 if s.seed == 0 else 1)).sound == (8, 8)


def test_with_no_sound_reading_a_claim_is_not_judged():
    assert verdict(lambda s, key: True, planted(lambda s, key: 1 if s.looks_ahead else 5)).verdict == "not judged"


def test_a_test_that_finds_nothing_is_only_no_evidence():
    assert "no evidence on 85 rows" in verdict(lambda s, key: False, is_test=True).reason


class Told(Made):
    """A study whose scores are given."""

    def __getitem__(self, model):
        return self.bp


RNG = np.random.default_rng(0)
CLOSE = 100 * np.exp(0.02 * RNG.normal(size=101).cumsum())
LAST, ACTUAL = CLOSE[:-1], CLOSE[1:]


def forecast(prices):
    return Forecast(prices[None], None, ACTUAL, LAST)


def verdicts(paper, told):
    outcomes = {}
    for key, study in told.items():
        study = Told(
            **vars(study), MODELS=paper.Study.MODELS, PAPER="", settings=paper.Settings(), data=STUDIES["601988"].data
        )
        outcomes[key] = Outcome([study], study)
    return {judge(claim, [Reading((), (), outcomes)]).verdict for claim in paper.CLAIMS}


def stock(errors, spread, predicted, walks):
    runs = {"run_mean": {"mse": 1, "mape": 1}, "spread": {"mse": spread, "mape": spread}, "beats_naive": spread < 0.05}
    scores = {model: Made(mse=e, mape=e, **runs) for model, e in errors.items()}
    return Made(scores=scores, bp=forecast(predicted), walks=[forecast(walks)] * 10)


def test_ma2021s_claims_hold_with_the_numbers_that_it_describes_and_fail_with_their_opposites():
    errors = {"bp": 1, "svr-linear": 1.05, "svr": 1.2, "rbf": 2, "lssvm": 2.1, "grnn": 3, "grnn-static": 4}
    errors |= {"svr-polynomial": 4, "svr-sigmoid": 4}
    each = dict.fromkeys(STOCKS, errors) | {"600519": errors | {"lssvm": 1.9}}
    skilled, fair, biased = ACTUAL + 5, LAST + np.resize([1, -1, 0.5, -0.5], 100), LAST + 5 + RNG.normal(size=100)
    assert verdicts(ma2021, {key: stock(e, 0.01, skilled, fair) for key, e in each.items()}) == {"holds"}
    opposite = {key: {model: 10 - error for model, error in e.items()} for key, e in each.items()}
    told = {key: stock(e, 0.2, 2 * LAST - ACTUAL, biased) for key, e in opposite.items()}
    assert verdicts(ma2021, told) == {"does not hold"}

    control = Outcome([told := Told(**vars(stock(errors, 0.01, skilled, biased)))], told)
    assert not ma2021.shows_inefficiency(control)  # a test that fair walks pass too shows nothing


def index(errors, share, volatile):
    scores = {model: Made(mae=e, rmse=e, r=1 - e / 100) for model, e in zip(liu2011.THREE, errors)}
    components = Made(cumulative_rates=[0, share])
    return Made(scores=scores, bp=forecast(LAST), components=components, on_volatile_days=lambda model: volatile)


def test_liu2011s_claims_hold_with_the_numbers_that_it_describes_and_fail_with_their_opposites():
    assert verdicts(liu2011, {"set1": index([9, 8, 5], 0.995, 0.6), "set2": index([7, 6, 5], 0.995, 0.6)}) == {"holds"}
    assert verdicts(liu2011, dict.fromkeys(SETS, index([5, 6, 7], 0.98, 0.4))) == {"does not hold"}


def test_the_last_price_errs_most_on_volatile_days():
    study = liu2011.Study(dataset(rows=300, test=100))
    assert study.largest(study.returns).sum() == 10
    assert study.on_volatile_days("naive") >= 0.9
    study.keep("bp", replace(study.naive, runs=study.naive.actual[None] * (1 + 1e-4 / np.abs(study.returns))))
    assert study.on_volatile_days("bp") == 0
