"""The text of `figures/README.md`. Every number in it is computed."""

import textwrap
from collections.abc import Iterator
from dataclasses import fields

from nnfinance.evidence.readings import SEEDS
from nnfinance.evidence.reproduction import Reproduction
from nnfinance.forecast.rows import UNTRAINED
from nnfinance.forecast.scores import SAME
from nnfinance.report import catalogue, folder
from nnfinance.report.tables import LABELS, assignments, markdown, p_value
from nnfinance.studies import liu2011, ma2021

CREDIT = (
    "weekly forward-adjusted closes from Baostock, by way of the `hamger/stock-lab` repository, and the daily "
    "Shanghai Composite Index from the `fasiondog/hikyuu` repository (Apache-2.0)"
)
REMARKS = {
    "ma2021_table3": "The sigmoid kernel is not positive definite, so we drop its matrix's negative eigenvalues. "
    "LIBSVM would stop at a local optimum, and give other numbers.",
    "liu2011_table3": "Keeping the best of many starts by RHD reads only training rows, but **we adopted it after "
    "seeing a single start fail on the papers' test rows**. The components' numbers are ours, not the paper's.",
}


def page(result: Reproduction) -> str:
    blocks = [*_opening(result), *_paper(result, "ma2021"), *_paper(result, "liu2011"), "## The evidence"]
    blocks += [*(() if result.sample else _readings(result)), *_against_the_last_price(result), *_why(result)]
    wrap = textwrap.TextWrapper(120, break_on_hyphens=False, break_long_words=False)
    return "\n\n".join(block if block[0] in "|<#!`-" else wrap.fill(block) for block in blocks) + "\n"


def _opening(result: Reproduction) -> Iterator[str]:
    yield f"{folder.GENERATED}, which overwrites any edit. -->"
    if result.sample:
        yield "# Both studies, on sample data"
        yield (
            "**These are not the papers' data**, but the Yahoo Finance prices that ship with matplotlib, so nothing "
            "here confirms or refutes them. For their data, run `nnfinance reproduce --download`."
        )
    else:
        yield "# Do the papers' claims hold?"
        ahead = ("{}/{}".format(*v.looking_ahead) if v.looking_ahead[1] else "–" for v in result.verdicts)
        rows = ([v.paper, v.claim, f"**{v.verdict}**", v.reason, count] for v, count in zip(result.verdicts, ahead))
        yield markdown(["Paper", "Claim", "Verdict", "Reason", "Met looking ahead"], rows, 4)
        yield (
            "Neither paper gives all of its settings, so each claim is judged over every plausible *reading* of its "
            "paper, by [this rule](#the-rule). A reading is *sound* unless it looks ahead at the test rows. The data "
            f"are public copies of the papers' series: {CREDIT}."
        )
    yield (
        "The figures and tables show our reading, and follow the papers' prose, which is all that we have. Scores are "
        "on the test rows, one step ahead. `nnfinance figure` explains the settings, `--set` changes them, and "
        "`results.json` has every score."
    )


def _paper(result: Reproduction, name: str) -> Iterator[str]:
    paper = catalogue.PAPERS[name]
    settings = result.studies[paper.exhibits[0].series[0]].settings
    yield f"## {name}"
    for given, whose in [(True, "The paper gives"), (False, "Our reading adds")]:
        values = {f.name: getattr(settings, f.name) for f in fields(settings) if f.metadata["given"] == given}
        yield f"{whose} {assignments({key: value for key, value in values.items() if value is not None})}."
    for exhibit in paper.exhibits:
        yield f"### {exhibit.heading}"
        if exhibit.kind == "figure":
            yield f"![{exhibit.name}]({exhibit.name}.png)"
        else:
            yield markdown(*exhibit.make(*(result.studies[key] for key in exhibit.series)))
        yield from filter(None, [REMARKS.get(exhibit.name)])


def _readings(result: Reproduction) -> Iterator[str]:
    yield "### The rule"
    yield f"Each reading runs with single networks on {SEEDS} seeds, and is judged on the median scores."
    yield (
        f"- A network is *untrained* if its training RMSE is over {UNTRAINED}× a linear regression's on the same "
        "inputs. The cases that involve it are left out, but a claim is never met in full while one of its cases is "
        "met nowhere.\n"
        "- Readings that *look ahead* never decide a verdict, but are counted, since they may be what the authors "
        "did. The rest are *sound*. Only readings that differ for the claim's models count.\n"
        "- A claim **holds** if every sound reading meets all its cases, and **does not hold** if none meets any. It "
        "**depends** if some meet it fully and others do not. Otherwise it **partly holds**. With no sound reading it "
        "is not judged."
    )
    rows = ([v.claim, v.rule, v.evidence] for v in result.verdicts)
    yield markdown(["Claim", "Rule", "Sound readings that meet each case"], rows, 3)
    yield f"With a single seed in place of the median, {result.moved_by_the_seed()} of the verdicts would change."
    for paper, readings in result.readings.items():
        yield f"### The readings of {paper}"
        yield f"![Each model's error under every reading](readings_{paper}.png)"
        yield _untrained(result, paper)
        distance, studies = result.nearest(paper)
        settings = next(iter(studies.values())).settings
        near = f"its largest MAPE is {distance:.1f}%, where the paper says under {ma2021.PUBLISHED_MAPE}%"
        near = near if paper == "ma2021" else f"it is {distance:.0%} from the eight published errors on average"
        yield (
            f"Of all {len(readings) * SEEDS} readings and seeds, this comes nearest to the published numbers: {near}. "
            f"It {'looks' if settings.looks_ahead else 'does not look'} ahead. **It was chosen by looking at them**, "
            "so it is no evidence for the paper, and is not our default."
        )
        yield f"```sh\nnnfinance figure {paper} --set {assignments(settings.changed(), ' --set ')}\n```"
    yield _starts(result)


def _untrained(result: Reproduction, paper: str) -> str:
    found: dict[str, list[str]] = {}
    for reading in result.readings[paper]:
        for outcome in reading.outcomes.values():
            for model in outcome.default.MODELS:
                if not outcome.trained(model) and reading.options == reading.essence([model]):
                    taken = [o for c, o in zip(reading.choices, reading.options) if model in c.models]
                    where = outcome.default.data.title.rpartition(", ")[2].partition(" (")[0]
                    found.setdefault(f"{LABELS[model]} ({', '.join(taken)})", []).append(where)
    listed = [f"{network} on {', '.join(series)}" for network, series in found.items()]
    return f"Untrained: {'; '.join(listed) or 'none'}."


def _starts(result: Reproduction) -> str:
    ranges = []
    for key in result.sets:
        studies = (study for r in result.readings["liu2011"] if not r.looks_ahead for study in r.outcomes[key].studies)
        errors = [study.scores["ica-bp"].rmse for study in studies if study["ica-bp"].trained]
        ranges += [f"from {min(errors):.0f} to {max(errors):.0f} on Set {key[-1]}"] if errors else []
    return (
        f"Over the sound readings and their seeds, a trained ICA-BP's RMSE runs {' and '.join(ranges)}. It depends on "
        "FastICA's start: RHD sees only the signs of daily moves, so the component that it calls noise can be a slow "
        "one that carries the price level."
    )


def _against_the_last_price(result: Reproduction) -> Iterator[str]:
    yield "### Against the last price"
    yield "![Each model's RMSE as a multiple of the last-price forecast's](finding.png)"
    yield (
        "A model *wins* if its RMSE is under the last price's, with and without drift, and a one-sided Clark-West test "
        "on log errors gives p under 0.05 against both. Each p is adjusted by Holm's method for the models on its "
        f"series, and multiplied by the five series. p is 1 for a forecast that differs from a last-price one by "
        f"under {SAME:.0%} of its error. On *changes* the models forecast the next log return, as in `compare`. "
        "**We adopted their rule of tuning after the papers' test rows had been seen.** It mostly shrinks them to the "
        "mean return, which takes no skill."
    )
    rows, papers = [], (*ma2021.FIVE, *liu2011.THREE)
    for key, study in result.studies.items():
        for protocol, scores in [("levels", study.scores), ("changes", result.changes[key])]:
            own = [s for s in scores.values() if s.model in papers]
            ratios = [s.ratio or 0 for s in own]
            winners = [
                f"{LABELS[s.model]} ({s.ratio:.3f}, p {p_value(s.p_value)})" for s in scores.values() if s.beats_naive
            ]
            cell = ", ".join(winners) or f"no evidence on {study.data.test} rows"
            rows.append(
                [study.data.title * (protocol == "levels"), protocol, f"{min(ratios):.3f}–{max(ratios):.3f}", cell]
            )
    yield markdown(["Series", "On", "RMSE ratio of the papers' models", "Winners"], rows, 4)


def _why(result: Reproduction) -> Iterator[str]:
    data = result.stocks["600519"].data
    above = (data.prices.close[-data.test :] > data.prices.close[: -data.test].max()).sum()
    yield "### Prices outside the training range"
    yield "![ma2021's models fitted once and refitted](why_split.png)"
    yield (
        f"{data.prices.name} is above every training price in {above} of its {data.test} test {data.period}s. "
        f"Refitted, the networks train again every {ma2021.REFITTED['bp'].refit} {data.period}s, and SVR and LS-SVM "
        "after each one. The MAPE is then:"
    )
    models = ("naive", *ma2021.FIVE)
    rows = (
        [study.data.prices.name, *(f"{s.mape:.2f}%" for s in map(result.refitted_scores(key).__getitem__, models))]
        for key, study in result.stocks.items()
    )
    yield markdown(["Refitted", *(LABELS[model] for model in models)], rows)
    yield "### A close fit is mostly the lagged price"
    yield "![BP's forecast against its target and against the lagged price](why_lag.png)"
    yield "Any forecast that stays near the last price has a high r. Skill can show only in the third panel."
    yield (
        "The walkthrough's pictures are made up: [finite differences](teach_step.png), [GRNN's β](teach_grnn.png), "
        "[the ε-tube](teach_tube.png), [PCA and ICA](teach_ica.png) and [RHD](teach_rhd.png)."
    )
