"""What the two papers' `Study` share: results that are computed when first asked for, and the baselines."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from nnfinance.data.datasets import Dataset
from nnfinance.forecast import baselines, windows
from nnfinance.forecast.backtest import Model, backtest
from nnfinance.forecast.rows import Forecast, Rows, Split
from nnfinance.forecast.scores import Score, score

SERIES = 5  # three stocks and two sets, for all of which every p-value is adjusted


def result(model: Model) -> cached_property[Forecast]:
    """Make a model's backtest an attribute of a study."""
    return cached_property(lambda study: study.backtest(model))


@dataclass(frozen=True)
class Experiment:
    """A paper's experiment on one series. `study["pca-bp"]` is `study.pca_bp`."""

    data: Dataset
    settings: Any

    PAPER: ClassVar[str]
    MODELS: ClassVar[tuple[str, ...]]
    # The models that end in a BP network, each with all that comes before it. These can train together.
    NETWORKS: ClassVar[dict[str, Callable[[Rows, Rows, Any], Split]]]

    @cached_property
    def rows(self) -> Rows:
        raise NotImplementedError

    @property
    def model_settings(self) -> Any:
        return self.settings

    def backtest(self, model: Model) -> Forecast:
        """Run any model on this study's rows and settings."""
        return backtest(model, self.rows, self.data.test, self.model_settings, self.settings.refit)

    naive = result(baselines.last_price)
    linear = result(baselines.linear)

    @cached_property
    def drift(self) -> Forecast:
        """The mean return is taken over every training return, whatever the models' inputs leave of them."""
        returns = windows.lagged(self.data.prices, "changes", 1)
        in_order = (self.naive.dates == returns.dates[-self.data.test :]).all()
        return backtest(baselines.drift, returns if in_order else self.rows, self.data.test, None, self.settings.refit)

    def __getitem__(self, model: str) -> Forecast:
        return getattr(self, model.replace("-", "_"))

    def keep(self, model: str, forecast: Forecast) -> None:
        """Take in a result that was computed elsewhere."""
        vars(self)[model.replace("-", "_")] = forecast

    def score(self, *models: str) -> dict[str, Score]:
        """Score these models, after the two last-price forecasts."""
        return score({model: self[model] for model in (*baselines.BASELINES, *models)}, SERIES)

    @cached_property
    def scores(self) -> dict[str, Score]:
        """The scores of all the models."""
        return self.score("linear", *self.MODELS)
