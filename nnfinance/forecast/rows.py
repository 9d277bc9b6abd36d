"""What a model is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from nnfinance.data.prices import Dates
from nnfinance.errors import Refusal
from nnfinance.numerics import Array, Indices

Protocol = Literal["levels", "changes"]

UNTRAINED = 2  # a network whose misfit is over this has hardly trained, and says nothing about its method


@dataclass(frozen=True)
class Forecast:
    """One-step forecasts of some prices."""

    runs: Array  # (runs, rows)
    dates: Dates
    actual: Array
    last: Array  # the price before each one
    setting: dict[str, Any] = field(default_factory=dict)  # what was chosen on the training rows
    converged: bool = True  # False if FastICA stopped at its cap
    misfit: float = 0.0  # a network's training RMSE over a linear regression's on the same inputs

    @property
    def mean(self) -> Array:
        return self.runs.mean(axis=0)

    @property
    def trained(self) -> bool:
        return self.misfit <= UNTRAINED

    @classmethod
    def join(cls, pieces: Sequence["Forecast"]) -> "Forecast":
        """Put the forecasts of successive fits end to end."""
        columns = ("runs", "dates", "actual", "last")
        whole: dict[str, Any] = {key: np.concatenate([getattr(p, key) for p in pieces], axis=-1) for key in columns}
        return replace(pieces[0], **whole, converged=all(p.converged for p in pieces))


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
    protocol: Protocol
    converged: bool = True  # False if X came from a FastICA that stopped at its cap

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: slice | Indices) -> "Rows":
        columns: dict[str, Any] = {key: v[rows] for key, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **columns)

    def with_target(self, offset: Array | float, unit: Array | float) -> "Rows":
        """Make (y − offset) / unit the target."""
        return replace(self, y=(self.y - offset) / unit, offset=self.offset + self.unit * offset, unit=self.unit * unit)

    def forecast(self, predicted: Array, misfit: float = 0.0) -> Forecast:
        """Turn predictions of y into prices. predicted: (rows,) or (runs, rows)"""
        target = self.offset + self.unit * np.atleast_2d(predicted)
        with np.errstate(over="ignore"):
            prices = target if self.protocol == "levels" else self.last * np.exp(target)
        if not np.isfinite(prices).all():
            raise Refusal("its forecasts are not finite")
        return Forecast(prices, self.dates, self.actual, self.last, converged=self.converged, misfit=misfit)


Split = tuple[Rows, Rows]  # to train, and to test
