"""The text of `results.json`."""

import json
import platform
from dataclasses import asdict
from typing import Any

import numpy as np

import nnfinance
from nnfinance.evidence.reproduction import Reproduction
from nnfinance.forecast.scores import Score
from nnfinance.studies import liu2011, ma2021
from nnfinance.studies.study import BaseStudy

HEADLINE = ("naive", "linear", *ma2021.FIVE, *liu2011.THREE)


def results(result: Reproduction) -> dict[str, Any]:
    ours = []
    for key, study in result.studies.items():
        ours += [_on_levels(study, score) for score in study.scores.values()]
        ours += [_on_changes(study, score) for score in result.changes[key].values()]
    return {
        "data": "sample" if result.sample else "papers",  # first, since it is how we recognise the file as ours
        "seed": result.seed,
        "versions": {"python": platform.python_version(), "numpy": np.__version__, "nnfinance": nnfinance.__version__},
        "claims": [asdict(verdict) for verdict in result.verdicts],
        "scores": [entry for entry in ours if entry["model"] in HEADLINE],
        "variants": [entry for entry in ours if entry["model"] not in HEADLINE],
        "why": {"no_signal": result.controls},
        "readings": result.readings,
        "periods": result.periods,
    }


def _on_levels(study: BaseStudy, score: Score) -> dict[str, Any]:
    return {"dataset": study.data.key, "protocol": "levels", **asdict(score), "setting": asdict(study.settings)}


def _on_changes(study: BaseStudy, score: Score) -> dict[str, Any]:
    """Here the score's `setting` is what tuning chose."""
    return {"dataset": study.data.key, "protocol": "changes", **asdict(score)}


def as_json(value: Any, indent: str = "\n") -> str:
    """Write each entry of a list on one line, so that the file can be searched and its changes read."""
    inner = indent + " "
    if isinstance(value, dict):
        lines = [f"{inner}{_on_one_line(key)}: {as_json(item, inner)}" for key, item in value.items()]
        return "{" + ",".join(lines) + indent + "}"
    if isinstance(value, list):
        return "[" + ",".join(inner + _on_one_line(item) for item in value) + indent + "]"
    return _on_one_line(value)


def _on_one_line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)
