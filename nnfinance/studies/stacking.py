"""Compute one model's forecast in many studies at once. Each study gets what `study[name]` would have given it."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from nnfinance.forecast.backtest import splits
from nnfinance.forecast.networks import BP, Task, fit_and_forecast
from nnfinance.forecast.rows import Forecast
from nnfinance.numerics.failures import TrainingFailed
from nnfinance.studies.study import BaseStudy
from nnfinance.workers import Job

OVERHEAD = 6  # the NumPy calls of a step cost about as much as this many more networks would


def forecasts(name: str, studies: Sequence[BaseStudy]) -> list[Forecast]:
    """Skip a study that only repeats an earlier one, and train the networks of the rest together."""
    model = studies[0].model(name)
    if len(studies) == 1:
        return [studies[0][name]]

    source_of: dict[BaseStudy, BaseStudy] = {}  # the recording whose forecast each study takes
    tasks: dict[BaseStudy, list[Task]] = {}
    done: dict[BaseStudy, Forecast] = {}
    for study in studies:
        source = next((earlier for earlier in (*tasks, *done) if _repeats(study, earlier)), None)
        if source is None:
            source = study.recording()
            if isinstance(model, BP):
                stretches = splits(source.rows, source.data.test, source.settings.refit)
                tasks[source] = [model.task(train, test, source.settings) for train, test in stretches]
            else:
                done[source] = source.marked(source.run(name))
        source_of[study] = source

    try:
        pieces = iter(fit_and_forecast([task for own in tasks.values() for task in own]))
    except TrainingFailed:
        return [study[name] for study in studies]  # one by one, so that the error names the study at fault
    for source, own in tasks.items():
        done[source] = source.marked(Forecast.join([next(pieces) for _ in own]))
    return [done[source_of[study]] for study in studies]


def _repeats(study: BaseStudy, earlier: BaseStudy) -> bool:
    """Tell whether a study has the earlier one's data, and agrees with it on each setting that the model used."""
    ours, theirs = study.settings, earlier.settings
    return study.data is earlier.data and all(getattr(ours, name) == getattr(theirs, name) for name in theirs.used)


def jobs(wanted: Iterable[tuple[str, BaseStudy]]) -> list[Job]:
    """Gather pairs of a model's name and a study into jobs for the process pool, one for each stack."""
    groups: dict[tuple[Any, ...], list[BaseStudy]] = {}
    for name, study in wanted:
        alike = [study.PAPER, len(study.data.prices), study.data.test]
        if isinstance(study.model(name), BP):
            alike += [study.settings.optimiser, study.settings.output, study.settings.runs]
        groups.setdefault((name, *alike), []).append(study)
    return [
        Job(partial(forecasts, name, studies), partial(_keep, name, studies), _work(name, studies))
        for (name, *_), studies in groups.items()
    ]


def _work(name: str, studies: Sequence[BaseStudy]) -> float:
    """Guess how long a job takes, so that the pool can start the longest first."""
    first = studies[0]
    if not isinstance(first.model(name), BP):
        return 1
    return len(first.data.prices) * (OVERHEAD + len(studies) * first.settings.runs)


def _keep(name: str, studies: Sequence[BaseStudy], results: Sequence[Forecast]) -> None:
    for study, forecast in zip(studies, results):
        study.forecasts[name] = forecast
