"""Everything that `reproduce` writes."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from functools import partial
from itertools import product
from typing import Any

from nnfinance.evidence import page
from nnfinance.evidence import pictures as evidence
from nnfinance.evidence.reproduction import Reproduction
from nnfinance.forecast.scores import Score
from nnfinance.numerics.workers import Job, Run
from nnfinance.report import catalogue, style
from nnfinance.report.teaching import pictures as teaching_figures
from nnfinance.studies import liu2011, ma2021
from nnfinance.studies.study import Experiment

HEADLINE = ("naive", "linear", *ma2021.FIVE, *liu2011.THREE)
EVIDENCE = (evidence.finding, evidence.why_split, evidence.why_lag)
CURVES = (evidence.readings_ma2021, evidence.readings_liu2011)
PICTURES = [e.name for e in catalogue.exhibits("figure")] + [
    draw.__name__ for draw in (*EVIDENCE, *CURVES, *teaching_figures.FIGURES)
]
NAMES = ["README.md", "results.json", *(f"{name}.png" for name in PICTURES)]


def _rows(study: Experiment, protocol: str, scores: Mapping[str, Score]) -> list[dict[str, Any]]:
    given = {"setting": asdict(study.model_settings)} if protocol == "levels" else {}  # on changes, it is chosen
    return [{"dataset": study.data.key, "protocol": protocol, **asdict(s), **given} for s in scores.values()]


def _readings(result: Reproduction) -> Iterator[dict[str, Any]]:
    keys = ("mae", "rmse", "mse", "mape", "r", "ratio", "hit_rate", "p_value", "beats_naive", "converged")
    for reading in (reading for each in result.readings.values() for reading in each):
        for key, outcome in reading.outcomes.items():
            for study, model in product(outcome.studies, ["naive", *outcome.default.MODELS]):
                settings = reading.settings | {"runs": study.settings.runs, "seed": study.settings.seed}
                entry = {"paper": study.PAPER, "dataset": key, "model": model, "settings": settings}
                entry |= {"looks_ahead": reading.looks_ahead, "trained": study[model].trained}
                yield entry | {name: getattr(study.scores[model], name) for name in keys}


def results(result: Reproduction) -> dict[str, Any]:
    rows, refitted = [], []
    for key, study in result.studies.items():
        rows += _rows(study, "levels", study.scores) + _rows(study, "changes", result.changes[key])
    for key, studies in result.refitted.items():
        for model, s in result.refitted_scores(key).items():
            refitted += _rows(studies.get(model, studies["linear"]), "levels", {model: s})
    return {
        "data": "sample" if result.sample else "papers",
        "seed": result.seed,
        "claims": [asdict(verdict) for verdict in result.verdicts],
        "scores": [row for row in rows if row["model"] in HEADLINE],
        "variants": [row for row in rows if row["model"] not in HEADLINE],
        "why": {"refitted": refitted},
        "readings": list(_readings(result)),
    }


def _json(value: Any, indent: str = "\n") -> str:
    """Write each entry of a list on one line, so that the file can be searched and its changes read."""
    dump, inner = partial(json.dumps, ensure_ascii=False, allow_nan=False), indent + " "
    if isinstance(value, dict):
        return "{" + ",".join(f"{inner}{dump(key)}: {_json(v, inner)}" for key, v in value.items()) + indent + "}"
    return "[" + ",".join(inner + dump(v) for v in value) + indent + "]" if isinstance(value, list) else dump(value)


def _text(result: Reproduction) -> dict[str, bytes]:
    return {"README.md": page.page(result).encode(), "results.json": (_json(results(result)) + "\n").encode()}


def files(result: Reproduction, run: Run) -> dict[str, bytes]:
    made = _text(result)  # first, so that the pictures find the scores computed
    jobs = catalogue.Request(catalogue.exhibits("figure"), result.studies).drawing(made)
    plain = replace(result, readings={})  # far less to send to a worker
    others: list[tuple[Any, Any]] = [(draw, plain) for draw in EVIDENCE] + [
        (draw, result) for draw in CURVES if result.readings
    ]
    for draw, argument in [*others, *((draw, result.seed) for draw in teaching_figures.FIGURES)]:
        jobs.append(Job(partial(style.png, draw, argument), partial(made.__setitem__, f"{draw.__name__}.png"), 1))
    run("Drawing the figures", jobs)
    return made
