"""The one backtest, behind `figure`, `table`, `reproduce` and `compare`."""

from collections.abc import Callable, Iterator
from typing import Any

from nnfinance.errors import Refusal
from nnfinance.forecast.rows import Forecast, Rows, Split

# A model is a plain function of the training rows, the test rows and its settings.
Model = Callable[[Rows, Rows, Any], Forecast]


def splits(rows: Rows, test: int, refit: int | None = None) -> Iterator[Split]:
    """Cut the last `test` rows into stretches of `refit`, each with all the rows before it to train on."""
    stretch = refit or test
    for start in range(len(rows) - test, len(rows), stretch):
        yield rows[:start], rows[start : start + stretch]


def backtest(model: Model, rows: Rows, test: int, settings: Any = None, refit: int | None = None) -> Forecast:
    """Forecast the last `test` rows, with the model fitted on those before, and again every `refit` rows."""
    pieces = [model(train, later, settings) for train, later in splits(rows, test, refit)]
    if not isinstance(pieces[0], Forecast):
        raise Refusal(
            f"a model must return test.forecast(predictions), not {type(pieces[0]).__name__}; "
            "a function that only prepares a network's rows goes inside BP(...)"
        )
    return Forecast.join(pieces)
