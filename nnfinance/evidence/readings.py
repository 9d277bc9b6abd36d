"""Run a paper under every combination of the choices that it leaves open. A reading is just one more `Settings`."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from statistics import median
from typing import Any

from nnfinance.studies.study import Experiment
from nnfinance.studies.together import Wanted

SEEDS = 3


@dataclass(frozen=True)
class Choice:
    """Something that a paper leaves open: the models that it concerns, and the settings of each option."""

    name: str
    models: tuple[str, ...]
    options: dict[str, dict[str, Any]]

    @classmethod
    def of(cls, setting: str, models: tuple[str, ...], *values: Any) -> "Choice":
        return cls(setting, models, {str(value): {setting: value} for value in values})

    @property
    def default(self) -> str:
        return next(iter(self.options))


@dataclass(frozen=True)
class Outcome:
    """What one reading gives on one series: a study for each seed, which are judged by their median."""

    studies: Sequence[Experiment]
    default: Any  # the study of our own reading, with all its runs

    def median(self, measure: Callable[[Any], Any]) -> float:
        return float(median(map(measure, self.studies)))

    def score(self, model: str, by: str) -> float:
        return self.median(lambda study: getattr(study.scores[model], by) or 0)

    def trained(self, model: str) -> bool:
        return model not in self.default.MODELS or self.median(lambda study: study[model].trained) > 0.5


@dataclass(frozen=True)
class Reading:
    """One option of every choice, and its outcome on each series."""

    choices: Sequence[Choice]
    options: tuple[str, ...]
    outcomes: Mapping[str, Outcome]

    @property
    def settings(self) -> dict[str, Any]:
        return {key: v for choice, o in zip(self.choices, self.options) for key, v in choice.options[o].items()}

    @property
    def looks_ahead(self) -> bool:
        return next(iter(self.outcomes.values())).studies[0].settings.looks_ahead

    def essence(self, models: Collection[str]) -> tuple[str, ...]:
        """Give the options, with the default for each choice that is nothing to these models."""
        return tuple(o if set(c.models) & set(models) else c.default for c, o in zip(self.choices, self.options))

    def on_one_seed(self, index: int) -> "Reading":
        return replace(self, outcomes={k: replace(o, studies=[o.studies[index]]) for k, o in self.outcomes.items()})


def every_reading(choices: Sequence[Choice], defaults: Mapping[str, Experiment]) -> list[Reading]:
    """Set up each reading of the default studies, with single networks on successive seeds. Nothing runs yet."""
    readings = []
    for options in product(*(choice.options for choice in choices)):
        changes, outcomes = Reading(choices, options, {}).settings | {"runs": 1}, {}
        for key, study in defaults.items():
            seeds = [replace(study.settings, **changes, seed=study.settings.seed + k) for k in range(SEEDS)]
            outcomes[key] = Outcome([replace(study, settings=settings) for settings in seeds], study)
        readings.append(Reading(choices, options, outcomes))
    return readings


def wanted(readings: Sequence[Reading]) -> Iterator[Wanted]:
    """List the results that the readings need. Those that agree on all that concerns a model share its result."""
    sharing: dict[tuple[Any, ...], list[Experiment]] = {}
    for reading in readings:
        for key, outcome in reading.outcomes.items():
            for study, model in product(outcome.studies, outcome.default.MODELS):
                sharing.setdefault((model, key, study.settings.seed, reading.essence([model])), []).append(study)
    return (Wanted(model, studies) for (model, *_), studies in sharing.items())
