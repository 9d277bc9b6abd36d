"""The one backtest, behind `reproduce`, `figure` and `compare`."""

from collections.abc import Callable, Iterator
from typing import Any

from nnfinance.forecast.rows import Forecast, Rows, Split

# A model is a plain function of the training rows, the test rows and its settings.
Model = Callable[[Rows, Rows, Any], Forecast]


def splits(rows: Rows, test: int, refit: int | None = None) -> Iterator[Split]:
    """Cut the last `test` rows into stretches of `refit`, each with all the rows before it to train on."""
    for start in range(len(rows) - test, len(rows), refit or test):
        yield rows[:start], rows[start : start + (refit or test)]


def backtest(model: Model, rows: Rows, test: int, settings: Any = None, refit: int | None = None) -> Forecast:
    """Forecast the last `test` rows, with the model fitted on those before, and again every `refit` rows."""
    return Forecast.join([model(*split, settings) for split in splits(rows, test, refit)])
