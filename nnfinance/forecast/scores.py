"""Score forecasts of one series side by side, against the two last-price forecasts."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnfinance import metrics
from nnfinance.errors import Refusal
from nnfinance.forecast.baselines import BASELINES
from nnfinance.forecast.rows import Forecast, cautions
from nnfinance.forecast.significance import LEVEL, clark_west, holm
from nnfinance.numerics import Array, checks

SAME = 0.01  # forecasts that differ by less than this share of their error count as one
CRITERIA = {
    "mae": metrics.mae,
    "rmse": metrics.rmse,
    "mse": metrics.mse,
    "mape": metrics.mape,
    "r": metrics.correlation,
}


@dataclass(frozen=True, repr=False)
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
    trained: bool
    looks_ahead: bool
    sample: bool

    @property
    def chance(self) -> str:
        """What a lead over the last price is worth."""
        return "by more than chance" if self.beats_naive else "by no more than chance"

    def __repr__(self) -> str:
        text = f"{self.model}: MAE {self.mae:.4g}, RMSE {self.rmse:.4g}, MAPE {self.mape:.3g}%"
        if self.ratio is not None:
            text += f", {self.ratio:.3f} times the last price's RMSE"
            if self.ratio < 1 and self.model not in BASELINES:
                text += f", so ahead {self.chance}"
        return "; ".join([text, *cautions(self)])


class Scores(dict[str, Score]):
    """Each model's score, by its name. They display one to a line."""

    def __repr__(self) -> str:
        return "\n".join(repr(score) for score in self.values())


def log_errors(forecast: Forecast) -> Array:
    """Give ln(actual/forecast), rounding aside. A forecast at or below zero counts as a miss by a factor of 1000."""
    positive = np.where(forecast.mean > 0, forecast.mean, forecast.actual / 1000)
    return np.log(forecast.actual / positive).round(12)


def hit_rate(forecast: Forecast) -> float | None:
    """Of the periods in which the price moved, give the share whose direction was called."""
    called = np.sign(forecast.mean - forecast.last)
    move = np.sign(forecast.actual - forecast.last)
    if not (called.any() and move.any()):
        return None
    return float((called == move)[move != 0].mean())


def p_against(errors: Array, baseline: Array) -> float:
    """Test a model's log errors against a baseline's. A model that has shrunk to the baseline cannot beat it."""
    same = np.linalg.norm(errors - baseline) < SAME * np.linalg.norm(baseline)
    return 1.0 if same else clark_west(errors, baseline)


def criteria(actual: Array, predicted: Array) -> dict[str, float]:
    """Give those of the papers' criteria that are defined. r is not, for a forecast that is constant."""
    values = {}
    for name, criterion in CRITERIA.items():
        with suppress(Refusal):
            values[name] = criterion(actual, predicted)
    return values


def of_single_runs(forecast: Forecast) -> dict[str, list[float]]:
    """Give each criterion's value for every run, if there are several runs and it is defined for all."""
    if len(forecast.runs) == 1:
        return {}
    runs = [criteria(forecast.actual, run) for run in forecast.runs]
    return {name: [run[name] for run in runs] for name in CRITERIA if all(name in run for run in runs)}


def p_values(rivals: Mapping[str, Forecast], baselines: Sequence[Forecast], series: int) -> dict[str, float]:
    """Test each rival against the baseline that is hardest for it.

    The p-values allow for the number of rivals by Holm's method, and then for the number of series tried.
    """
    baseline_errors = [log_errors(baseline) for baseline in baselines]
    p = []
    for forecast in rivals.values():
        errors = log_errors(forecast)
        p.append(max(p_against(errors, baseline) for baseline in baseline_errors))
    adjusted = np.minimum(series * holm(np.array(p)), 1.0)
    return dict(zip(rivals, adjusted.tolist()))


def score(forecasts: Mapping[str, Forecast], series: int = 1, unlisted: Sequence[Forecast] = ()) -> Scores:
    """Score each forecast. They must include the two baselines. A winner must beat both, and any `unlisted` ones."""
    baselines = [*(forecasts[name] for name in BASELINES), *unlisted]
    rivals = {name: forecast for name, forecast in forecasts.items() if name not in BASELINES}
    p = p_values(rivals, baselines, series)
    naive_rmse = metrics.rmse(forecasts["naive"].actual, forecasts["naive"].mean)
    rmse_to_beat = min(metrics.rmse(baseline.actual, baseline.mean) for baseline in baselines)

    scores = Scores()
    for name, forecast in forecasts.items():
        checks.finite(f"the forecast of {name}", forecast.runs)
        whole = criteria(forecast.actual, forecast.mean)
        single = of_single_runs(forecast)
        scores[name] = Score(
            name,
            mae=whole["mae"],
            rmse=whole["rmse"],
            mse=whole["mse"],
            mape=whole["mape"],
            r=whole.get("r"),
            ratio=whole["rmse"] / naive_rmse if naive_rmse else None,
            hit_rate=hit_rate(forecast),
            p_value=p.get(name),
            beats_naive=name in rivals and p[name] < LEVEL and whole["rmse"] < rmse_to_beat,
            runs=len(forecast.runs),
            run_mean={key: float(np.mean(values)) for key, values in single.items()},
            spread={key: float(np.std(values, ddof=1)) for key, values in single.items()},
            setting=forecast.setting,
            converged=forecast.converged,
            trained=forecast.trained,
            looks_ahead=forecast.looks_ahead,
            sample=forecast.sample,
        )
    return scores
