"""Fit a BP network, then forecast. Networks of one shape train together, on BP's axis of runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from nnfinance import bp
from nnfinance.forecast.baselines import rmse_over_linear
from nnfinance.forecast.rows import Forecast, Rows, Split
from nnfinance.numerics import Array

Fit = partial[bp.Network]  # `bp.fit` or `marquardt.fit`, with every argument but X and y
MOST_RUNS = 400  # in a stack; a larger one is no faster, and holds a copy of the rows for each run


@dataclass(frozen=True)
class Task:
    """A network that is still to be trained: its rows, scaled, and how to fit it."""

    train: Rows
    test: Rows
    fit: Fit


@dataclass(frozen=True)
class BP:
    """A model that is a BP network. `inputs` makes what the network is fed, and `settings.fit` says how it trains."""

    inputs: Callable[[Rows, Rows, Any], Split]

    def task(self, train: Rows, test: Rows, settings: Any) -> Task:
        train, test = self.inputs(train, test, settings)
        return Task(train, test, settings.fit(train))

    def __call__(self, train: Rows, test: Rows, settings: Any) -> Forecast:
        return fit_and_forecast([self.task(train, test, settings)])[0]


def network_forecast(train: Rows, test: Rows, on_train: Array, on_test: Array) -> Forecast:
    """Turn a network's predictions into a forecast that also tells how well it trained. Both are (runs, rows)."""
    return replace(test.forecast(on_test), rmse_over_linear=rmse_over_linear(train, on_train))


def fit_and_forecast(tasks: Sequence[Task]) -> list[Forecast]:
    """Give each task the forecast that it would get alone. Stacking only saves time, by making fewer NumPy calls."""
    forecasts: dict[int, Forecast] = {}
    for places in _stacks(tasks):
        forecasts |= zip(places, _fit_stack([tasks[place] for place in places]))
    return [forecasts[place] for place in range(len(tasks))]


def _stacks(tasks: Sequence[Task]) -> list[list[int]]:
    """Group the tasks, by their places in the list, so that those in a group differ only in their numbers and seed."""
    alike: dict[tuple[Any, ...], list[int]] = {}
    for place, task in enumerate(tasks):
        arguments = [f"{name}={value}" for name, value in task.fit.keywords.items() if name != "seed"]
        key = (task.train.X.shape, task.test.X.shape, task.fit.func, *arguments)
        alike.setdefault(key, []).append(place)

    stacks = []
    for places in alike.values():
        size = max(MOST_RUNS // tasks[places[0]].fit.keywords.get("runs", 1), 1)
        stacks += [places[start : start + size] for start in range(0, len(places), size)]
    return stacks


def _fit_stack(tasks: Sequence[Task]) -> list[Forecast]:
    fit = tasks[0].fit

    def stack(arrays: list[Array]) -> Array:
        """Give each run its own task's array. The runs of a lone task can share it."""
        return arrays[0] if len(arrays) == 1 else np.stack(arrays).repeat(fit.keywords.get("runs", 1), axis=0)

    X = stack([task.train.X for task in tasks])
    y = stack([task.train.y for task in tasks])
    X_test = stack([task.test.X for task in tasks])
    network = fit(X, y, seed=[task.fit.keywords.get("seed", 0) for task in tasks])

    on_train = np.split(network.predict_runs(X), len(tasks))
    on_test = np.split(network.predict_runs(X_test), len(tasks))
    return [network_forecast(task.train, task.test, on_train[k], on_test[k]) for k, task in enumerate(tasks)]
