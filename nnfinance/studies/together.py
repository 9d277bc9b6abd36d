"""Compute many studies' results at once. Networks of one shape train together, on BP's axis of runs."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from nnfinance import bp
from nnfinance.forecast.backtest import splits
from nnfinance.forecast.baselines import misfit
from nnfinance.forecast.rows import Forecast, Split
from nnfinance.numerics.workers import Job
from nnfinance.studies.study import Experiment

OWN = ("seed", "epochs", "scaling", "split", "inputs", "scheme", "starts")  # what may differ within a stack


@dataclass(frozen=True)
class Wanted:
    """A model's result, and the studies that all have the same one."""

    model: str
    studies: Sequence[Experiment]


def together(inputs: Sequence[Split], network: dict[str, Any], epochs: Collection[int]) -> dict[int, list[Forecast]]:
    """Train an equal share of one stack of networks on each split. Give each split's forecast after so many epochs."""
    each = network["runs"] * np.size(network["seed"]) // len(inputs)
    columns = zip(*((train.X, train.y, test.X) for train, test in inputs))
    X, y, later = (np.stack(column).repeat(each, axis=0) for column in columns)
    networks, network = dict[int, bp.Network](), {**network, "epochs": max(epochs)}
    for epoch, fitted in zip(range(1, max(epochs) + 1), bp.train(X, y, **network)):
        networks |= {stop: fitted for stop in epochs if stop >= epoch}  # the threshold may end the training early

    def forecasts(fitted: bp.Network) -> list[Forecast]:
        known, unknown = (np.split(fitted.predict_runs(rows), len(inputs)) for rows in (X, later))
        return [test.forecast(new, misfit(train, old)) for (train, test), old, new in zip(inputs, known, unknown)]

    return {stop: forecasts(fitted) for stop, fitted in networks.items()}


def _stacked(model: str, studies: Sequence[Experiment]) -> list[Forecast]:
    """Give what each study's own backtest would. Studies that differ only in their epochs share one training."""
    keys = [(study.data.key, replace(study.settings, epochs=1)) for study in studies]
    distinct, epochs = dict(zip(keys, studies)), {study.settings.epochs for study in studies}
    members, pieces = list(distinct.values()), []
    for cut in zip(*(splits(study.rows, study.data.test, study.settings.refit) for study in members)):
        inputs = [study.NETWORKS[model](train, test, study.settings) for study, (train, test) in zip(members, cut)]
        network = members[0].settings.network(inputs[0][0].X.shape[1])
        pieces.append(together(inputs, network | {"seed": [study.settings.seed for study in members]}, epochs))
    places = (list(distinct).index(key) for key in keys)
    return [Forecast.join([piece[s.settings.epochs][place] for piece in pieces]) for s, place in zip(studies, places)]


def _in_turn(model: str, studies: Sequence[Experiment]) -> list[Forecast]:
    return [study[model] for study in studies]


def _keep(group: Sequence[Wanted], forecasts: Sequence[Forecast]) -> None:
    for want, forecast in zip(group, forecasts):
        for study in want.studies:
            study.keep(want.model, forecast)


def jobs(wanted: Iterable[Wanted]) -> Iterator[Job]:
    """Gather the wanted results into jobs, each of which hands its results to their studies."""
    groups: dict[tuple[Any, ...], list[Wanted]] = {}
    for want in wanted:
        study = want.studies[0]
        shared = tuple(item for item in vars(study.settings).items() if item[0] not in OWN)
        groups.setdefault((want.model, len(study.data.prices), study.data.test, shared), []).append(want)
    for (model, rows, test, _), group in groups.items():
        studies = [want.studies[0] for want in group]
        settings, is_network = studies[-1].settings, model in studies[0].NETWORKS
        steps = settings.epochs * rows / settings.batch_size * test / (settings.refit or test)
        work = steps * (20 + len(studies) * settings.runs) if is_network else 1  # a step costs as much as 20 more runs
        yield Job(partial(_stacked if is_network else _in_turn, model, studies), partial(_keep, group), work)
