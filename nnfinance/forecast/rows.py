"""What a model is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from nnfinance.data.prices import Dates
from nnfinance.errors import Refusal
from nnfinance.numerics import Array, Indices

LevelsOrChanges = Literal["levels", "changes"]

UNTRAINED = 2  # a network is untrained if its training RMSE is over this many times a linear regression's


@dataclass(frozen=True, repr=False)
class Forecast:
    """One-step forecasts of some prices."""

    runs: Array  # (runs, rows)
    dates: Dates
    actual: Array
    last: Array  # the price before each one
    setting: dict[str, Any] = field(default_factory=dict)  # what was chosen on the training rows
    converged: bool = True  # False if FastICA stopped at its cap
    rmse_over_linear: float = 0.0  # a network's training RMSE over a linear regression's on the same inputs
    used: frozenset[str] = frozenset()  # the names of the study's settings that went into it
    looks_ahead: bool = False  # True if those settings let the model see the test rows
    sample: bool = False  # True if the prices only stand in for a paper's

    @property
    def mean(self) -> Array:
        return self.runs.mean(axis=0)

    @property
    def trained(self) -> bool:
        return self.rmse_over_linear <= UNTRAINED

    @classmethod
    def join(cls, pieces: Sequence["Forecast"]) -> "Forecast":
        """Put the forecasts of successive fits end to end."""
        return replace(
            pieces[0],
            runs=np.concatenate([piece.runs for piece in pieces], axis=1),
            dates=np.concatenate([piece.dates for piece in pieces]),
            actual=np.concatenate([piece.actual for piece in pieces]),
            last=np.concatenate([piece.last for piece in pieces]),
            converged=all(piece.converged for piece in pieces),
            rmse_over_linear=max(piece.rmse_over_linear for piece in pieces),
        )

    def __repr__(self) -> str:
        what = f"Forecast of {len(self.dates)} prices, {self.dates[0]} to {self.dates[-1]}"
        return "; ".join([what, *cautions(self)]) + ". See .mean, .runs, .actual and .dates."


def cautions(result: Any) -> list[str]:
    """Give the reasons not to take a forecast, or its score, at face value."""
    words = ["on sample prices"] if result.sample else []
    if result.looks_ahead:
        words.append("looks ahead")
    if not result.trained:
        words.append("untrained")
    if not result.converged:
        words.append("FastICA did not converge")
    return words


@dataclass(frozen=True)
class Rows:
    """Samples, one in each row. However X and y are scaled, they keep the way back to prices."""

    X: Array
    y: Array
    dates: Dates  # of the targets
    actual: Array  # the price to be forecast
    last: Array  # the price when the forecast is made
    offset: Array  # offset + unit × y is the target before scaling
    unit: Array
    protocol: LevelsOrChanges
    converged: bool = True  # False if X came from a FastICA that stopped at its cap
    stock: str | None = None  # the stock's code, if these are ma2021's own rows

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: slice | Indices) -> "Rows":
        """Take some rows, as copies, so that a model which works in place can spoil nothing but its own."""
        arrays = {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        kept: dict[str, Any] = {name: array[rows].copy() for name, array in arrays.items()}
        return replace(self, **kept)

    def with_target(self, offset: Array | float, unit: Array | float) -> "Rows":
        """Make (y − offset) / unit the target."""
        return replace(self, y=(self.y - offset) / unit, offset=self.offset + self.unit * offset, unit=self.unit * unit)

    def forecast(self, predicted: ArrayLike) -> Forecast:
        """Turn predictions of y into prices. predicted: (rows,) or (runs, rows)"""
        runs = np.atleast_2d(np.asarray(predicted, dtype=float))
        if runs.shape[1:] != (len(self),):
            raise Refusal(f"the predictions have shape {np.shape(predicted)}, but ({len(self)},) is needed")
        target = self.offset + self.unit * runs
        with np.errstate(over="ignore"):
            prices = target if self.protocol == "levels" else self.last * np.exp(target)
        if not np.isfinite(prices).all():
            raise Refusal("the forecasts are not finite")
        return Forecast(prices, self.dates, self.actual, self.last, converged=self.converged)


Split = tuple[Rows, Rows]  # to train, and to test
