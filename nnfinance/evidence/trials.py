"""The evidence as a flat table, with one entry for each paper, series, period, reading, seed and model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

import numpy as np

from nnfinance import metrics
from nnfinance.data.datasets import Dataset
from nnfinance.evidence.readings import READINGS, Reading
from nnfinance.forecast.rows import Forecast
from nnfinance.studies import liu2011, ma2021
from nnfinance.studies.study import BaseStudy

Entry = dict[str, Any]  # one line of `readings` or `periods` in results.json

SCORES = ("mae", "rmse", "mse", "mape", "r", "ratio", "hit_rate", "p_value", "beats_naive", "converged", "trained")


@dataclass(frozen=True)
class Trial:
    """A study with single networks, under one reading and one seed."""

    study: BaseStudy
    reading: Reading

    @classmethod
    def of(cls, paper: str, data: Dataset, reading: Reading, seed: int) -> "Trial":
        module: Any = ma2021 if paper == "ma2021" else liu2011
        return cls(module.Study(data, module.Settings(**reading.settings, runs=1, seed=seed)), reading)

    @property
    def models(self) -> list[str]:
        """The study's models. liu2011's controls run only on our reading of the paper's own periods."""
        is_ours = self.study.data.published and self.reading == READINGS[self.study.PAPER][0]
        return [model for model in self.study.models if is_ours or model not in liu2011.CONTROLS]

    def entries(self) -> list[Entry]:
        """Score the last price and each model."""
        study = self.study
        shared = {
            "paper": study.PAPER,
            "dataset": study.data.key,
            "reading": self.reading.name,
            "settings": self.reading.settings | {"runs": 1, "seed": study.settings.seed},
            "looks_ahead": self.reading.looks_ahead,
        }
        if not study.data.published:
            shared["end"] = str(study.data.prices.dates[-1])
        scores = study.score("linear", *self.models)
        return [
            shared | {"model": model} | {key: getattr(scores[model], key) for key in SCORES} | measures(study, model)
            for model in ("naive", *self.models)
        ]


def measures(study: BaseStudy, model: str) -> dict[str, float]:
    """Give the numbers, other than scores, that some claim is about."""
    found: dict[str, float] = {}
    if isinstance(study, ma2021.Study) and model == "bp":
        found |= lag_measures(study[model])
    if isinstance(study, liu2011.Study):
        found["volatile_ratio"] = study.volatile_ratio(model)
        if model == "pca-bp":
            found["two_components"] = float(study.components.cumulative_rates[1])
    return found


def lag_measures(forecast: Forecast) -> dict[str, float]:
    """Measure what ma2021 reads from its Figures 2 and 3. For both, larger is more in its favour."""
    e = ma2021.lag_difference(forecast)
    return {
        # A forecast that does more than lag moves away from the last price in the direction that the price then takes.
        "lead": metrics.correlation(forecast.actual - forecast.last, forecast.mean - forecast.last),
        "bias": float(-e.mean() / e.std()),
        "e_negative": float(np.mean(e < 0)),
    }


def select(entries: Iterable[Entry], **wanted: Any) -> list[Entry]:
    return [entry for entry in entries if all(entry[key] == value for key, value in wanted.items())]


def grouped(entries: Iterable[Entry], *keys: str) -> dict[Any, list[Entry]]:
    """Group the entries by their value of one key, or by their tuple of values of several."""
    groups: dict[Any, list[Entry]] = {}
    for entry in entries:
        values = tuple(entry[key] for key in keys)
        groups.setdefault(values if len(keys) > 1 else values[0], []).append(entry)
    return groups


@dataclass(frozen=True)
class Outcome:
    """What one reading gives on one series and period: for each model, an entry from each seed."""

    entries: dict[str, list[Entry]]
    criteria: Sequence[str]  # by all of which one model must be ahead, to beat another

    def values(self, model: str, key: str) -> list[float]:
        return [entry[key] or 0.0 for entry in self.entries[model]]  # r is None for a constant forecast

    def median(self, model: str, key: str) -> float:
        return median(self.values(model, key))

    def beats(self, model: str, other: str, margin: float = 1.0) -> bool:
        """Tell whether the other model's errors are over `margin` times this one's, and its r is lower."""
        for key in self.criteria:
            own, others = self.median(model, key), self.median(other, key)
            is_ahead = own > others if key == "r" else margin * own < others
            if not is_ahead:
                return False
        return True

    def is_first(self, model: str, among: Iterable[str]) -> bool:
        return all(self.beats(model, other) for other in among if other != model)

    def is_last(self, model: str, among: Iterable[str]) -> bool:
        return all(self.beats(other, model) for other in among if other != model)

    def of_seeds(self, places: Sequence[int]) -> "Outcome":
        """Keep only the seeds at these places, which may repeat."""
        return Outcome({model: [own[k] for k in places] for model, own in self.entries.items()}, self.criteria)


Outcomes = dict[str, Outcome]  # of one reading, for each of a paper's series


def outcomes(entries: Iterable[Entry], reading: Reading, criteria: Sequence[str]) -> Outcomes:
    """Gather one paper's entries under a reading."""
    by_series = grouped(select(entries, reading=reading.name), "dataset")
    return {key: Outcome(grouped(own, "model"), criteria) for key, own in by_series.items()}
