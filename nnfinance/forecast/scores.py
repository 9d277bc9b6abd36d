"""Score forecasts of one series side by side, against the two last-price forecasts."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from nnfinance import metrics
from nnfinance.forecast.baselines import BASELINES
from nnfinance.forecast.rows import Forecast
from nnfinance.forecast.significance import LEVEL, clark_west, holm
from nnfinance.numerics import Array

SAME = 0.01  # forecasts that differ by less than this share of their error count as one
CRITERIA = {
    "mae": metrics.mae,
    "rmse": metrics.rmse,
    "mse": metrics.mse,
    "mape": metrics.mape,
    "r": metrics.correlation,
}


@dataclass(frozen=True)
class Score:
    """How one model did. None stands for what is undefined."""

    model: str
    mae: float
    rmse: float
    mse: float
    mape: float
    r: float | None
    ratio: float | None  # its RMSE over the last-price forecast's
    hit_rate: float | None  # the share of moves whose direction it called
    p_value: float | None  # adjusted, against the harder of the two last-price forecasts
    beats_naive: bool
    runs: int
    run_mean: dict[str, float]  # the mean of the single runs' scores
    spread: dict[str, float]  # and their standard deviation
    setting: dict[str, Any]
    converged: bool


def log_errors(forecast: Forecast) -> Array:
    """Give ln(actual/forecast), rounding aside. A forecast at or below zero counts as a miss by a factor of 1000."""
    return np.log(forecast.actual / np.where(forecast.mean > 0, forecast.mean, forecast.actual / 1000)).round(12)


def hit_rate(forecast: Forecast) -> float | None:
    """Of the periods in which the price moved, give the share whose direction was called."""
    called, move = np.sign(forecast.mean - forecast.last), np.sign(forecast.actual - forecast.last)
    return float((called == move)[move != 0].mean()) if called.any() and move.any() else None


def p_against(errors: Array, baseline: Array) -> float:
    """Test a model's log errors against a baseline's. A model that has shrunk to the baseline cannot beat it."""
    same = np.linalg.norm(errors - baseline) < SAME * np.linalg.norm(baseline)
    return 1.0 if same else clark_west(errors, baseline)


def detectable(rows: int, models: int) -> float:
    """Give the correlation ρ of forecast and actual returns that the test finds four times in five.

    Clark and West's t is then about ρ √(n / (1 + ρ²)), and must clear the level of one model among so many.
    """
    t = NormalDist().inv_cdf(1 - LEVEL / max(models, 1)) + NormalDist().inv_cdf(0.8)
    return t / max(rows - t**2, t**2) ** 0.5


def criteria(actual: Array, predicted: Array) -> dict[str, float]:
    """Give those of the papers' criteria that are defined."""
    values = {}
    for name, criterion in CRITERIA.items():
        with suppress(ValueError):
            values[name] = criterion(actual, predicted)
    return values


def score(forecasts: Mapping[str, Forecast], series: int = 1) -> dict[str, Score]:
    """Score each forecast. They must include the two baselines, and a winner must beat both.

    The p-values allow for the number of models by Holm's method, and then for the number of `series` tried.
    """
    errors = {name: log_errors(forecast) for name, forecast in forecasts.items()}
    rivals = [name for name in forecasts if name not in BASELINES]
    p = [max(p_against(errors[name], errors[baseline]) for baseline in BASELINES) for name in rivals]
    adjusted = dict(zip(rivals, np.minimum(series * holm(np.array(p)), 1.0).tolist()))
    naive, drift = (metrics.rmse(forecasts[name].actual, forecasts[name].mean) for name in BASELINES)

    scores = {}
    for name, forecast in forecasts.items():
        whole = criteria(forecast.actual, forecast.mean)
        single = [criteria(forecast.actual, run) for run in forecast.runs] if len(forecast.runs) > 1 else []
        defined = [key for key in CRITERIA if single and all(key in run for run in single)]
        scores[name] = Score(
            name,
            mae=whole["mae"],
            rmse=whole["rmse"],
            mse=whole["mse"],
            mape=whole["mape"],
            r=whole.get("r"),
            ratio=whole["rmse"] / naive if naive else None,
            hit_rate=hit_rate(forecast),
            p_value=adjusted.get(name),
            beats_naive=adjusted.get(name, 1.0) < LEVEL and whole["rmse"] < min(naive, drift),
            runs=len(forecast.runs),
            run_mean={key: float(np.mean([run[key] for run in single])) for key in defined},
            spread={key: float(np.std([run[key] for run in single], ddof=1)) for key in defined},
            setting=forecast.setting,
            converged=forecast.converged,
        )
    return scores
