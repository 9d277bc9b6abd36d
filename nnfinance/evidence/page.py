"""The text of `figures/README.md`. Every number in it is computed."""

from collections.abc import Iterator
from statistics import median

from nnfinance.evidence import claims, summary
from nnfinance.evidence.periods import WALKS
from nnfinance.evidence.readings import ON_OTHER_PERIODS, SEEDS
from nnfinance.evidence.reproduction import Reproduction
from nnfinance.evidence.trials import select
from nnfinance.evidence.verdicts import REDRAWS, STEADY
from nnfinance.forecast.rows import UNTRAINED
from nnfinance.forecast.scores import SAME
from nnfinance.report import catalogue, folder
from nnfinance.report.tables import label
from nnfinance.studies import liu2011

REMARKS = {
    "ma2021_table3": "We drop the negative eigenvalues of the sigmoid kernel's matrix. LIBSVM would stop at a local "
    "optimum, and give other numbers.",
    "ma2021_lag": "Any forecast that stays near the last price has a high r. Skill can show only in the third panel.",
    "liu2011_table3": "The components' numbers are ours, not the paper's.",
}


def page(result: Reproduction) -> str:
    blocks = [f"{folder.GENERATED}, which overwrites any edit. -->"]
    blocks += _on_the_sample() if result.sample else _what_was_found(result)
    blocks += [*_exhibits(result, "ma2021"), *_readings(result, "ma2021")]
    blocks += [*_exhibits(result, "liu2011"), *_readings(result, "liu2011")]
    blocks += _method(result)
    return "\n\n".join(blocks) + "\n"


def _on_the_sample() -> Iterator[str]:
    yield "# Both studies, on sample data"
    yield (
        "**These are not the papers' data**, but the Yahoo Finance prices that ship with matplotlib, so nothing "
        "here confirms or refutes them. For their data, run `nnfinance reproduce --download`."
    )
    yield "![Each model's RMSE as a multiple of the last price's](finding.png)"


def _what_was_found(result: Reproduction) -> Iterator[str]:
    yield "# Do the papers' claims hold?"
    yield "\n".join(f"- {sentence}" for sentence in summary.findings(result))
    yield "![Each model's RMSE as a multiple of the last price's](finding.png)"
    yield "## The claims"
    yield (
        "A *reading* is one way to fill in what a paper leaves open. [We try](#the-method) four of ma2021 and six of "
        "liu2011, and *our reading* is the default. A claim **holds** if every reading meets it, **depends** if some "
        "do, and **does not hold** if none does. For one that needs a significance test, that last word is **no "
        "evidence**. Verdicts rest on single networks, and the papers' tables below on averaged ones. A *window* is "
        "the three prices behind one of ma2021's forecasts, and *Set 1* and *Set 2* are liu2011's short and long "
        "period."
    )
    yield summary.verdict_table(result).markdown()


def _exhibits(result: Reproduction, name: str) -> Iterator[str]:
    yield f"## {name}"
    for exhibit in catalogue.PAPERS[name].exhibits:
        heading = exhibit.heading
        if name == "liu2011" and exhibit.name != "liu2011_fig01":
            heading += f", Set {exhibit.series[0][-1]}"
        yield f"### {heading}"
        if exhibit.kind == "figure":
            yield f"![{exhibit.name}]({exhibit.name}.png)"
        else:
            table = exhibit.output([result.studies[key] for key in exhibit.series]).table
            yield table.markdown()
            yield from table.notes
        if exhibit.name in REMARKS:
            yield REMARKS[exhibit.name]


def _readings(result: Reproduction, paper: str) -> Iterator[str]:
    if result.sample:
        return
    yield "### Other readings and periods"
    yield f"![Each model's error under every reading](readings_{paper}.png)"
    yield summary.medians_table(result, paper).markdown()
    if paper == "liu2011":
        yield _under_marquardt(result)
    yield f"![Each model's error in other periods](periods_{paper}.png)"
    yield (
        "The table counts the other periods in which a ranking is met, by RMSE. In brackets is the count on random "
        "walks made from the same periods. They decide no verdict."
    )
    yield summary.periods_table(result, paper).markdown()


def _under_marquardt(result: Reproduction) -> str:
    reading = ON_OTHER_PERIODS["liu2011"][1].name
    gaps = []
    for key, published in liu2011.PUBLISHED.items():
        own = select(result.readings, reading=reading, dataset=key, model="pca-bp")
        gaps += [abs(median(entry[name] for entry in own) / value - 1) for name, value in published["pca-bp"].items()]
    leads = []
    for entries in (result.periods, result.controls):
        won, tried = claims.count_periods(claims.liu2011.pca_beats_bp, select(entries, dataset="set1", reading=reading))
        leads.append(f"{won} of {tried}")
    short, controls = leads
    return (
        f"Under Levenberg-Marquardt, PCA-BP's four errors are within {max(gaps):.0%} of the published ones. It then "
        f"leads BP in {short} later periods as short as Set 1, and also in {controls} random walks of that length. "
        "ICA-BP depends on FastICA's start, since the component that RHD calls noise can carry the price level."
    )


def _method(result: Reproduction) -> Iterator[str]:
    yield "## The method"
    yield (
        "The figures and tables follow the papers' prose, which is all that we have, and show *our reading*: the "
        "defaults that `nnfinance figure` lists. Scores are one step ahead, on the test rows. `results.json` "
        "has them all."
    )
    if not result.sample:
        yield from _how_claims_are_judged()
    yield (
        "**Beating the last price.** A model must have a lower RMSE than that forecast, with and without drift, and p "
        "under 0.05 against both in a one-sided Clark-West test on log errors. Each p is adjusted by Holm's method for "
        f"the models, and multiplied by the five series. It is 1 for a forecast within {SAME:.0%} of a last-price one. "
        f"On *log changes* the models forecast the next return, as in `compare`. {_winners(result)} A network is "
        f"*untrained* if its training RMSE is over {UNTRAINED} times a linear regression's."
    )
    yield (
        "**Chosen after seeing test scores.** Four defaults: scaling ma2021's prices by window, FastICA's stop at "
        "1e-4, the best of its 40 starts, and the rule that tunes the models on log changes. None of them reads a test "
        "row. Also trying Levenberg-Marquardt, after gradient descent had missed liu2011's published order; leaving it "
        "out of ma2021's readings; and the rule for the claim on volatile days."
    )
    if not result.sample:
        yield (
            "**Data.** Weekly forward-adjusted closes are Baostock's, by way of the `hamger/stock-lab` repository. The "
            "Shanghai Composite is from `fasiondog/hikyuu` (Apache-2.0)."
        )


def _winners(result: Reproduction) -> str:
    winners = [
        f"{label(model)} on {result.studies[key].data.title}"
        for key, scores in result.changes.items()
        for model, score in scores.items()
        if score.beats_naive
    ]
    return f"The winners there are {'; '.join(winners)}." if winners else "None wins there."


def _how_claims_are_judged() -> Iterator[str]:
    yield "**Readings.** BP trains in one of three ways:"
    yield (
        "- *ours*: standardised data, a linear output unit, and each mini-batch's mean gradient;\n"
        "- *as printed*: data in 0.1–0.9, a sigmoid output unit, and the summed gradient;\n"
        "- *Levenberg-Marquardt*: as ours, but by 100 steps of that method, which is in neither paper. It is MATLAB's "
        "default, and that liu2011 used it is a guess; MATLAB also stops early, which removes PCA-BP's lead on Set 1. "
        "ma2021 states its optimiser, so this is no reading of that paper."
    )
    yield (
        "In ma2021 each sample is divided *by window*, by its own mean, or all share *one scale*; GRNN stays on raw "
        "prices, for which its β is given. In liu2011 FastICA has *40 starts* or *one start*. One more reading *looks "
        "ahead* at the test rows, and decides nothing: one scale with a *shuffled* split, or scaling, PCA and ICA on "
        "*all rows*."
    )
    yield (
        f"**Verdicts.** Each reading runs single networks on {SEEDS} seeds, and is judged on the median scores. A "
        "ranking must be met on every series by all of the paper's criteria. The *volatile days* are the tenth with "
        "the largest moves, and each model's mean absolute relative error must be larger on them than on the rest. "
        "The two claims on BP's lag are tested on "
        f"our reading only, against {WALKS} fair random walks. A verdict *can move with the seed* if it "
        f"changes in {1 - STEADY:.0%} or more of {REDRAWS} redraws from those seeds."
    )
    yield (
        "**Other periods.** Each experiment slides by whole test lengths, with one seed for each period, and "
        "GRNN's β by leave-one-out. Its random walk gives each of the period's returns a random sign."
    )
