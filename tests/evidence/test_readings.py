"""The whole grid of readings, on made-up prices."""

import json
import re
from collections import Counter
from dataclasses import replace

import pytest
from numpy.testing import assert_allclose

from nnfinance.evidence import files as report
from nnfinance.evidence import page
from nnfinance.evidence import pictures as evidence
from nnfinance.report import style
from nnfinance.studies import liu2011, ma2021


def alone(study):
    """The same study, with none of its results yet."""
    return replace(study)


@pytest.mark.parametrize(("paper", "sound"), [("ma2021", 8), ("liu2011", 12)])
def test_each_paper_has_24_readings_on_three_seeds(small_grid, paper, sound):
    readings = small_grid.readings[paper]
    assert len({tuple(reading.settings.items()) for reading in readings}) == 24
    assert sum(not reading.looks_ahead for reading in readings) == sound
    for outcome in readings[-1].outcomes.values():
        assert [(study.settings.seed, study.settings.runs) for study in outcome.studies] == [(5, 1), (6, 1), (7, 1)]


@pytest.mark.parametrize("paper", [ma2021, liu2011])
def test_the_first_reading_is_the_default(paper):
    first = {key: value for choice in paper.CHOICES for key, value in choice.options[choice.default].items()}
    assert paper.Settings(**first) == paper.Settings()


@pytest.mark.parametrize(("paper", "key"), [("ma2021", "000002"), ("liu2011", "set2")])
def test_a_stacked_or_shared_result_is_what_its_settings_give_alone(small_grid, paper, key):
    for k, reading in enumerate(small_grid.readings[paper]):
        study = reading.outcomes[key].studies[k % 3]
        fresh = alone(study)
        for model in study.MODELS:
            assert_allclose(study[model].runs, fresh[model].runs, rtol=1e-9)
            assert study[model].misfit == pytest.approx(fresh[model].misfit)


def test_so_is_our_own_reading_and_a_refitted_one(small_grid):
    for study in [*small_grid.studies.values(), small_grid.refitted["600519"]["bp"]]:
        assert_allclose(study.bp.runs, alone(study).bp.runs, rtol=1e-9)


def test_the_results_have_an_entry_for_each_reading_seed_and_model(small_grid):
    results = json.loads(json.dumps(report.results(small_grid), allow_nan=False))
    assert set(Counter((entry["dataset"], entry["model"]) for entry in results["readings"]).values()) == {72}
    assert {entry["trained"] for entry in results["readings"]} == {True, False}
    entry = results["readings"][-1]
    study = small_grid.sets[entry["dataset"]]
    study = replace(study, settings=replace(study.settings, **entry["settings"]))
    assert (entry["looks_ahead"], entry["rmse"]) == (True, pytest.approx(study.scores[entry["model"]].rmse))


def test_the_page_opens_with_the_verdicts_and_draws_the_readings(small_grid):
    text = page.page(small_grid)
    assert len(re.findall(r"\| \*\*[a-z ]+\*\* \|", text.partition("## ma2021")[0])) == 18
    assert set(re.findall(r"\((\w+)\.png\)", text)) == set(report.PICTURES)
    assert "nnfinance figure liu2011 --set" in text
    assert len(style.Picture.of(evidence.readings_liu2011, small_grid).axes) == 3
