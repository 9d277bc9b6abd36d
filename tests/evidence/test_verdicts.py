"""Planted scores, for which the right verdict is known."""

from itertools import product

import pytest

from nnfinance.evidence import claims
from nnfinance.evidence.readings import READINGS, SEEDS
from nnfinance.evidence.trials import select
from nnfinance.evidence.verdicts import judge

SERIES = {"ma2021": ["601988", "000002", "600519"], "liu2011": ["set1", "set2"]}
# Errors for which everything that the papers claim is true.
ERRORS = {
    "ma2021": {"bp": 1, "svr-linear": 1.1, "svr": 1.2, "rbf": 2, "lssvm": 2, "grnn": 3, "grnn-static": 4}
    | {"svr-polynomial": 4, "svr-sigmoid": 4},
    "liu2011": {"ica-bp": 1, "pca-bp": 2, "bp": 3, "naive": 4},
}
MEASURES = {"beats_naive": True, "lead": 0.5, "lead_p": 0.01, "bias_p": 0.01, "e_negative": 0.7}
MEASURES |= {"two_components": 0.995, "volatile_ratio": 2}


def as_claimed(paper):
    entries = []
    for reading, key, seed, model in product(READINGS[paper], SERIES[paper], range(SEEDS), ERRORS[paper]):
        error = ERRORS[paper][model] / (2 if key == "set2" else 1)
        entry = {"paper": paper, "dataset": key, "reading": reading.name, "seed": seed, "model": model, "r": 1 / error}
        entries.append(entry | dict.fromkeys(["mse", "mape", "mae", "rmse"], error) | MEASURES)
    return entries


def verdict_on(text, entries):
    paper = entries[0]["paper"]
    (claim,) = [claim for claim in claims.CLAIMS[paper] if claim.text.startswith(text)]
    return judge(paper, claim, READINGS[paper], claims.under_each_reading(paper, entries))


def spoiled(paper, change, **where):
    entries = as_claimed(paper)
    for entry in select(entries, **where):
        entry |= change
    return entries


def test_every_claim_holds_if_the_scores_are_as_claimed():
    verdicts = claims.verdicts(as_claimed("ma2021") + as_claimed("liu2011"))
    assert [(each.verdict, each.moves_with_the_seed) for each in verdicts] == [("holds", False)] * 16


@pytest.mark.parametrize(
    ("paper", "claim", "where", "change", "verdict"),
    [
        ("ma2021", "BP is the best", {"model": "bp", "dataset": "000002"}, {"mape": 1.5}, "does not hold"),
        ("ma2021", "GRNN is the worst", {"model": "rbf", "dataset": "600519"}, {"mse": 3}, "does not hold"),
        ("ma2021", "SVR is second", {"model": "svr"}, {"mse": 1.05}, "does not hold"),
        ("ma2021", "SVR is second", {"model": "svr"}, {"mse": 2.5}, "does not hold"),
        ("ma2021", "Every MAPE", {"model": "grnn", "dataset": "000002"}, {"mape": 5.1}, "does not hold"),
        ("ma2021", "All five have", {"model": "rbf", "dataset": "000002"}, {"beats_naive": False}, "no evidence"),
        ("ma2021", "The linear kernel", {"model": "svr-sigmoid"}, {"mse": 1}, "does not hold"),
        ("ma2021", "BP beats linear", {"model": "svr-linear"}, {"mse": 0.9}, "does not hold"),
        ("ma2021", "Dynamic GRNN", {"model": "grnn-static"}, {"mape": 2}, "does not hold"),
        ("ma2021", "BP is stable", {"model": "bp", "seed": 0}, {"mse": 1.2}, "does not hold"),
        ("ma2021", "BP only seems", {"reading": "ours, by window"}, {"lead_p": 0.2}, "no evidence"),
        ("ma2021", "BP's bias", {"reading": "ours, by window"}, {"bias_p": 0.2}, "no evidence"),
        ("liu2011", "Two principal", {"dataset": "set2"}, {"two_components": 0.98}, "does not hold"),
        ("liu2011", "ICA-BP is the best", {"model": "ica-bp", "dataset": "set1"}, {"r": 0.1}, "does not hold"),
        ("liu2011", "PCA-BP beats BP", {"model": "bp", "reading": "ours, 40 starts"}, {"mae": 0.1}, "depends"),
        ("liu2011", "ICA-BP's lead", {"model": "ica-bp", "dataset": "set2"}, {"rmse": 9}, "does not hold"),
        ("liu2011", "The errors are", {"model": "bp"}, {"volatile_ratio": 0.9}, "does not hold"),
    ],
)
def test_a_claim_is_judged_whole(paper, claim, where, change, verdict):
    assert verdict_on(claim, spoiled(paper, change, **where)).verdict == verdict


def test_the_reading_that_looks_ahead_is_counted_and_decides_nothing():
    verdict = verdict_on("BP is the best", spoiled("ma2021", {"mse": 9}, model="bp", reading="ours, shuffled"))
    assert (verdict.verdict, verdict.sound, verdict.looking_ahead) == ("holds", (4, 4), (0, 1))


def test_the_reason_names_the_choice_that_decides():
    entries = as_claimed("ma2021")
    for entry in select(entries, model="bp"):
        if "one scale" in entry["reading"]:
            entry["mse"] = 9
    verdict = verdict_on("BP is the best", entries)
    assert verdict.verdict == "depends"
    assert verdict.reason == "BP is best on all 3 stocks only when each window is scaled by its own mean."


@pytest.mark.parametrize(
    ("bad_seeds", "verdict", "moves"), [(0, "holds", False), (4, "holds", True), (5, "does not hold", True)]
)
def test_the_median_seed_decides_and_a_close_call_is_marked(bad_seeds, verdict, moves):
    entries = as_claimed("liu2011")
    for entry in select(entries, model="pca-bp"):
        if entry["seed"] < bad_seeds:
            entry["rmse"] = 1000
    found = verdict_on("PCA-BP beats BP", entries)
    assert (found.verdict, found.moves_with_the_seed) == (verdict, moves)


def test_periods_are_counted_by_rmse_alone():
    entries = [
        {"dataset": "set1", "end": end, "model": model, "rmse": rmse, "mae": -rmse}
        for end, bp in [("2011", 3), ("2012", 1), ("2013", 5)]
        for model, rmse in [("bp", bp), ("pca-bp", 2)]
    ]
    assert claims.count_periods(claims.liu2011.pca_beats_bp, entries) == (2, 3)
