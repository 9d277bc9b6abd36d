"""A trial is a set of models, backtested and scored side by side on one series."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from nnfinance.data.datasets import Dataset
from nnfinance.forecast.backtest import Forecast, backtest
from nnfinance.forecast.models import Model
from nnfinance.forecast.scores import Score, score
from nnfinance.studies.workers import Pending, Workers


@dataclass(frozen=True)
class Trial:
    forecasts: dict[str, Forecast]
    scores: dict[str, Score]


@dataclass(frozen=True)
class Plan:
    """The models of a trial, and how often any of them is refitted."""

    models: Mapping[str, Model]
    refit: Mapping[str, int] = field(default_factory=dict)

    def start(self, dataset: Dataset, seed: int, workers: Workers) -> Pending[Trial]:
        """Hand each backtest to the workers. Calling the result waits for them all."""
        run = partial(workers.start, backtest, prices=dataset.prices, test=dataset.test, seed=seed)
        pending = {name: run(model, refit=self.refit.get(name)) for name, model in self.models.items()}

        def finish() -> Trial:
            forecasts = {name: wait() for name, wait in pending.items()}
            return Trial(forecasts, score(forecasts))

        return finish
