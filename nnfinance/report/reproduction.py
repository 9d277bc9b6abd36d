"""Everything that `reproduce` writes."""

import json
import logging
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

from matplotlib.figure import Figure

from nnfinance import bp
from nnfinance.forecast.models import HEADLINE
from nnfinance.report import diagrams, evidence_figures, page, paper_figures, style, teaching_figures
from nnfinance.studies.liu2011 import THREE
from nnfinance.studies.reproduction import Reproduction
from nnfinance.studies.trials import Trial

log = logging.getLogger(__name__)

OPENINGS = {"README.md": page.OPENING, "results.json": '{\n "data": '}


def figures(result: Reproduction) -> Iterator[tuple[str, Callable[[], Figure]]]:
    stock, (small, large) = result.stocks[0], result.sets
    names = small.inputs.names
    ma2021: list[Callable[[], Figure]] = [
        diagrams.ma2021_fig01,
        partial(paper_figures.ma2021_fig02, stock),
        partial(paper_figures.ma2021_fig03, stock),
    ]
    liu2011 = [
        partial(diagrams.liu2011_fig01, names, bp.hidden_size_liu(len(names))),
        partial(paper_figures.liu2011_fig02, small, result.data.papers),
        partial(paper_figures.liu2011_fig03, small),
        *(partial(paper_figures.liu2011_fig04_05, index) for index in result.sets),
        *(partial(paper_figures.liu2011_fig06_07, index) for index in result.sets),
        *(partial(paper_figures.liu2011_fig08_10, large, model) for model in THREE),
    ]
    yield from ((f"ma2021_fig{k:02}", draw) for k, draw in enumerate(ma2021, 1))
    yield from ((f"liu2011_fig{k:02}", draw) for k, draw in enumerate(liu2011, 1))
    for draw in (evidence_figures.finding, evidence_figures.why_ica, evidence_figures.why_split):
        yield draw.__name__, partial(draw, result)
    yield "why_lag", partial(evidence_figures.why_lag, stock)
    yield from ((draw.__name__, partial(draw, result.seed)) for draw in teaching_figures.FIGURES)


def _rows(dataset: str, protocol: str, trial: Trial, **more: str) -> list[dict[str, Any]]:
    return [{"dataset": dataset, "protocol": protocol, **more, **asdict(s)} for s in trial.scores.values()]


def results(result: Reproduction) -> dict[str, Any]:
    rows = [row for s in result.series for p in ("levels", "changes") for row in _rows(s.dataset.key, p, getattr(s, p))]
    return {
        "data": "papers" if result.data.papers else "sample",
        "seed": result.seed,
        "claims": [asdict(claim) for claim in result.claims],
        "scores": [row for row in rows if row["model"] in HEADLINE],
        "variants": [row for row in rows if row["model"] not in HEADLINE],
        "why": {
            "refitted": [row for s in result.stocks for row in _rows(s.dataset.key, "levels", s.refitted)],
            "shuffled_looks_ahead": [row for s in result.stocks for row in _rows(s.dataset.key, "levels", s.shuffled)],
            "ica_starts": [{"dataset": i.dataset.key, **asdict(starts)} for i in result.sets for starts in i.starts],
        },
    }


def files(result: Reproduction) -> dict[str, bytes]:
    log.info("Drawing the figures")
    text = {
        "README.md": page.page(result),
        "results.json": json.dumps(results(result), indent=1, ensure_ascii=False, allow_nan=False) + "\n",
    }
    return {f"{name}.png": style.png(draw) for name, draw in figures(result)} | {n: t.encode() for n, t in text.items()}
