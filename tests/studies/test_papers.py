"""The studies on the papers' data, against reference numbers from a separate script and the committed report."""

import json
from pathlib import Path

import pytest

from nnfinance.data import datasets
from nnfinance.evidence import periods, reproduction
from nnfinance.evidence.trials import select
from nnfinance.studies import liu2011, ma2021, stacking
from nnfinance.workers import workers

COMMITTED = json.loads((Path(__file__).parents[2] / "figures/results.json").read_text("utf-8"))
PAPERS = dict.fromkeys(datasets.STOCKS, ma2021) | dict.fromkeys(datasets.SETS, liu2011)


@pytest.fixture(scope="module")
def studies(papers_folder):
    found = {key: paper.Study(datasets.load(key, papers_folder)) for key, paper in PAPERS.items()}
    with workers() as run:
        run("", stacking.jobs((model, study) for study in found.values() for model in study.models))
    return found


def test_the_periods_have_the_papers_sizes(studies):
    sizes = [(len(study.data.prices), len(study.rows), study.data.test) for study in studies.values()]
    assert sizes == [(427, 424, 85)] * 3 + [(401, 400, 100), (2392, 2391, 221)]


def test_the_exact_reference_numbers(studies):
    bank, small, large = studies["601988"].scores, studies["set1"].scores["naive"], studies["set2"].scores["naive"]
    errors = [small.mae, small.rmse, large.mae, large.rmse]
    assert errors == pytest.approx([48.6465, 64.4759, 40.1786, 53.4341], abs=5e-5)
    found = [bank["naive"].mse, bank["naive"].mape, bank["grnn"].mse, bank["grnn"].mape]
    assert found == pytest.approx([0.0061881, 1.7105, 0.012293, 2.3612], rel=5e-5)
    shares = [studies[key].components.cumulative_rates[1] for key in datasets.SETS]
    assert shares == pytest.approx([0.99582, 0.99341], abs=5e-6)


def test_the_approximate_reference_numbers(studies):
    assert [studies[key].scores["bp"].mape for key in datasets.STOCKS] == pytest.approx([1.77, 4.30, 2.56], abs=0.01)
    assert sum(studies[key].scores[model].mape < 5 for key in datasets.STOCKS for model in ma2021.FIVE) == 14
    assert [studies[key].scores["ica-bp"].rmse for key in datasets.SETS] == pytest.approx([76.16, 62.96], abs=0.1)


def tolerance(model):
    """RBF's training follows the signs of gradients, so another processor's rounding can send it another way."""
    return 0.2 if model == "rbf" else 1e-3


def test_the_committed_scores_are_what_the_code_gives(studies):
    fresh = {"levels": {key: study.scores for key, study in studies.items()}}
    fresh["changes"] = {key: reproduction.on_changes(study) for key, study in studies.items()}
    assert len(COMMITTED["scores"]) == 62
    for entry in COMMITTED["scores"] + COMMITTED["variants"]:
        expected = pytest.approx(entry["rmse"], rel=tolerance(entry["model"]))
        assert fresh[entry["protocol"]][entry["dataset"]][entry["model"]].rmse == expected


@pytest.mark.parametrize(
    ("table", "key", "model", "reading"),
    [
        ("readings", "600519", "bp", "as printed, by window"),
        ("readings", "000002", "lssvm", "ours, shuffled"),
        ("readings", "set1", "ica-bp", "ours, one start"),
        ("periods", "000002", "grnn", "ours, one scale"),
        ("periods", "set1", "pca-bp", "Levenberg-Marquardt, 40 starts"),
        ("readings", "set1", "ica-bp-all", "ours, 40 starts"),
    ],
)
def test_a_committed_entry_is_what_its_settings_give(papers_folder, table, key, model, reading):
    entry = select(COMMITTED[table], dataset=key, model=model, reading=reading)[0]
    data = datasets.load(key, papers_folder, end=entry.get("end"))
    study = PAPERS[key].Study(data, PAPERS[key].Settings(**entry["settings"]))
    assert study.score(model)[model].rmse == pytest.approx(entry["rmse"], rel=tolerance(model))


def test_the_pinned_files_hold_71_other_periods(studies):
    assert [len(periods.other_periods(study.data)) for study in studies.values()] == [3, 7, 6, 38, 17]


def test_the_85_percent_rule_keeps_one_component_on_set_2(studies):
    assert [studies[key].components.needed for key in datasets.SETS] == [2, 1]
