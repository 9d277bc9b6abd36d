"""The whole reproduction on the papers' data, against reference numbers from a separate script."""

import json
from pathlib import Path

import pytest

from nnfinance.data import datasets
from nnfinance.report import page
from nnfinance.report import reproduction as report
from nnfinance.studies import liu2011, reproduction

FIGURES = Path(__file__).parents[2] / "figures"


@pytest.fixture(scope="module")
def result(papers_folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(liu2011, "SAMPLES_SEEN", 1)  # the survey of starts is slow, and no score rests on it
        return reproduction.run(datasets.find(papers_folder))


def test_the_periods_have_the_papers_sizes(result):
    sizes = [(len(series.dataset.prices), series.dataset.test) for series in result.series]
    assert sizes == [(427, 85)] * 3 + [(401, 100), (2392, 221)]


def test_the_exact_reference_numbers(result):
    bank, (small, large) = result.stocks[0].levels.scores, [index.levels.scores["naive"] for index in result.sets]
    assert [small.mae, small.rmse, large.mae, large.rmse] == pytest.approx(
        [48.6465, 64.4759, 40.1786, 53.4341], abs=5e-5
    )
    found = [bank["naive"].mse, bank["naive"].mape, bank["grnn"].mse, bank["grnn"].mape]
    assert found == pytest.approx([0.0061881, 1.7105, 0.012293, 2.3612], rel=5e-5)
    shares = [index.inputs.components.cumulative_rates[1] for index in result.sets]
    assert shares == pytest.approx([0.99582, 0.99341], abs=5e-6)


@pytest.mark.parametrize(
    ("model", "mape"), [("bp", [2.1, 8.7, 28]), ("svr-linear", [2.0, 4.5, 2.7]), ("svr", [2.0, 19, 47])]
)
def test_the_approximate_reference_numbers(result, model, mape):
    assert [stock.levels.scores[model].mape for stock in result.stocks] == pytest.approx(mape, rel=0.05)


def test_changes_beat_the_published_errors_and_match_the_last_price(result):
    for series in result.series:
        assert all(abs(s.ratio - 1) < 0.05 for s in series.changes.scores.values())
        for model, published in result.published(series.dataset.key).items():
            assert series.changes.scores[model].rmse < 0.8 * published["rmse"]


def test_the_committed_results_are_what_the_code_gives(result):
    committed, fresh = json.loads((FIGURES / "results.json").read_text("utf-8")), report.results(result)
    assert [(c["claim"], c["verdict"]) for c in fresh["claims"]] == [
        (c["claim"], c["verdict"]) for c in committed["claims"]
    ]
    assert len({(s["dataset"], s["model"], s["protocol"]) for s in fresh["scores"]}) == len(committed["scores"]) == 62
    for ours, theirs in zip(fresh["scores"], committed["scores"]):
        # RBF's training follows the signs of gradients, so another processor's rounding can send it another way.
        assert ours["rmse"] == pytest.approx(theirs["rmse"], rel=0.2 if ours["model"] == "rbf" else 1e-3)


def test_the_page_shows_the_published_numbers(result):
    text = page.page(result)
    assert all(number in text for number in ("68.5315", "90.3209", "0.9334", "119.5324", "70.8551", "80–800"))


def test_the_85_percent_rule_keeps_one_component_on_set_2(result):
    assert [index.inputs.components.needed for index in result.sets] == [2, 1]
