"""The readings, the other periods and the report, on made-up prices."""

import json
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nnfinance.data.datasets import KEYS
from nnfinance.evidence import files, page, periods, reproduction, results
from nnfinance.evidence.readings import READINGS, seeds
from nnfinance.evidence.trials import grouped, select
from nnfinance.report import folder, style
from nnfinance.studies import liu2011, ma2021
from tests.evidence.conftest import BRIEF, made_up

PAPERS = {"ma2021": ma2021, "liu2011": liu2011}


@pytest.mark.parametrize(("paper", "sound"), [("ma2021", 4), ("liu2011", 6)])
def test_only_the_last_reading_looks_ahead_and_the_first_is_our_default(paper, sound):
    settings = [PAPERS[paper].Settings(**reading.settings) for reading in READINGS[paper]]
    assert len(set(settings)) == sound + 1
    assert settings[0] == PAPERS[paper].Settings()
    assert [each.looks_ahead for each in settings] == [False] * sound + [True]
    assert [reading.looks_ahead for reading in READINGS[paper]] == [False] * sound + [True]


def test_ica_with_nothing_dropped_runs_only_on_our_reading_of_the_papers_periods(small_reproduction):
    result = small_reproduction
    entries = select(result.readings + result.periods + result.controls, model="ica-bp-all")
    assert {(entry["reading"], entry.get("end")) for entry in entries} == {("ours, 40 starts", None)}


def test_each_reading_has_nine_seeds_that_the_next_seed_does_not_share(small_reproduction):
    for entries in grouped(small_reproduction.readings, "dataset", "reading", "model").values():
        assert [entry["settings"]["seed"] for entry in entries] == list(seeds(0))
    assert len({*seeds(0), *seeds(1)}) == 18


@pytest.mark.parametrize("table", ["readings", "periods"])
def test_an_entry_is_what_a_study_alone_gives_with_its_settings(small_reproduction, table):
    """Stacking, and skipping the trials that repeat others, must change nothing. The first has the headline's seed."""
    groups = grouped(getattr(small_reproduction, table), "paper", "reading", "model").values()
    for entry in [entries[place] for entries in groups for place in (0, -1)]:
        paper = PAPERS[entry["paper"]]
        data = small_reproduction.studies[entry["dataset"]].data
        if "end" in entry:
            data = data.ending(entry["end"])
        study = paper.Study(data, paper.Settings(**entry["settings"], **BRIEF[entry["paper"]]))
        assert study.score(entry["model"])[entry["model"]].rmse == pytest.approx(entry["rmse"], rel=1e-6), entry


def test_the_other_periods_keep_their_size_and_their_tests_never_overlap():
    data = made_up("set1", 0)
    others = periods.other_periods(data)
    assert [(len(each.prices), each.test, each.published) for each in others] == [(50, 10, False)] * 2
    tested = np.concatenate([each.prices.dates[-each.test :] for each in (data, *others)])
    assert_array_equal(tested, data.history.dates[-30:])


def test_a_control_changes_only_the_signs_of_the_returns():
    real = made_up("set1", 0).prices.series
    control = periods.without_signal(made_up("set1", 0), np.random.default_rng(0)).prices.series
    ratios = np.diff(np.log(control["close"])) / np.diff(np.log(real["close"]))
    assert_allclose(np.abs(ratios), 1)
    assert 0.25 < np.mean(ratios < 0) < 0.75
    assert_array_equal(control["volume"], real["volume"])
    for name in ("open", "high", "low", "turnover"):
        assert_allclose(control[name] / control["close"], real[name] / real["close"])


def test_every_period_but_set_2s_has_a_control_with_other_scores(small_reproduction):
    real = [entry for entry in small_reproduction.periods if entry["dataset"] != "set2"]
    controls = small_reproduction.controls
    assert [(e["dataset"], e["end"], e["model"]) for e in real] == [
        (e["dataset"], e["end"], e["model"]) for e in controls
    ]
    assert all(a["rmse"] != b["rmse"] for a, b in zip(real, controls))


def test_only_our_reading_is_ranked_among_the_random_walks(small_reproduction):
    ranked = [entry for entry in small_reproduction.readings if "lead_p" in entry]
    assert ranked == select(small_reproduction.readings, dataset="601988", model="bp", reading="ours, by window")
    by_lead = sorted(ranked, key=lambda entry: -entry["lead"])
    assert [entry["lead_p"] for entry in by_lead] == sorted(entry["lead_p"] for entry in ranked)


def test_results_json_is_recognised_as_ours_and_keeps_its_keys(small_reproduction):
    text = results.as_json(results.results(small_reproduction))
    assert re.match(folder.REPRODUCE["results.json"], text)
    keys = ["data", "seed", "versions", "claims", "scores", "variants", "why", "readings", "periods"]
    assert list(json.loads(text)) == keys


def test_the_report_opens_with_five_sentences_and_shows_every_verdict(small_reproduction):
    text = page.page(small_reproduction)
    assert len(re.findall(r"^- ", text.partition("finding.png")[0], re.M)) == 5
    for verdict in small_reproduction.verdicts:
        assert f"{verdict.claim} |**{verdict.verdict}**" in text
    assert text.count("(can move with the seed)") == sum(
        each.moves_with_the_seed for each in small_reproduction.verdicts
    )
    assert set(re.findall(r"\((\w+\.png)\)", text)) <= set(files.NAMES)


@pytest.mark.parametrize("draw", files.EVIDENCE[1:])
def test_the_pictures_of_readings_and_periods_mark_untrained_networks(small_reproduction, draw):
    legend = style.Picture.of(draw, small_reproduction).legends[0]
    assert {"BP", "Last price", "Hollow: untrained"} <= {text.get_text() for text in legend.texts}


def test_a_removed_model_is_refused_before_any_training(monkeypatch):
    monkeypatch.delitem(liu2011.MODELS, "ica-bp")
    with pytest.raises(ValueError, match="no model 'ica-bp'"):
        reproduction.run({key: made_up(key, 0) for key in KEYS}, 0, run_jobs=None)
