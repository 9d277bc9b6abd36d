"""The plots of `compare --out`."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from nnfinance.comparison.run import Comparison
from nnfinance.forecast.baselines import BASELINES
from nnfinance.report import style, tables
from nnfinance.report.style import Picture

MARKERS_ON_A_LINE = 12

Looks = dict[str, dict[str, Any]]  # each model's colour, marker and label


def _title(result: Comparison) -> str:
    return style.legible(result.prices.name[-40:], "Your prices")


def _looks(result: Comparison) -> Looks:
    """Label the user's own models too, in quotes, and shortened if need be."""
    looks = style.looks(result.forecasts)
    for number, name in enumerate(result.options.own or (), start=1):
        if name in looks:
            short = name if len(name) <= 24 else f"{name[:14]}…{name[-9:]}"
            looks[name]["label"] = style.as_text(style.legible(f"“{short}”", f"Your model {number}"))
    return looks


def forecasts(result: Comparison) -> Picture:
    fig, (above, below) = style.figure(f"{_title(result)}: the held-out prices", 2, height=6, sharex=True)
    looks = _looks(result)
    _best_forecast(above, result, looks)
    _running_errors(below, result, looks)
    if result.dates.dtype.kind == "M":
        style.dated(below)
    else:
        below.set_xlabel("Row")
    style.legend(fig, 4)
    return fig


def _best_forecast(ax: Axes, result: Comparison, looks: Looks) -> None:
    ax.plot(result.dates, result.forecasts["naive"].actual, color=style.GREY, alpha=0.5, lw=2.5, label="Observed")
    ax.set_ylabel("Close")
    ranked = [score.model for score in result.scores if score.model not in BASELINES]
    if ranked:
        best = ranked[0]
        ax.plot(result.dates, result.forecasts[best].mean, color=looks[best]["color"], lw=0.9)
        title = f"The close, and the forecast of the model with the least RMSE: {looks[best]['label']}"
        if best in result.nothing_to_learn:
            title += " (nothing to learn)"
        ax.set_title(title)
    if result.options.protocol == "levels" and result.outside_training_range:
        ax.set_ylim(ax.get_ylim())  # so that the band does not stretch the axis
        ax.axhspan(*result.training_range, color=style.SHADE, alpha=0.6, zorder=0, label="Training range")


def _running_errors(ax: Axes, result: Comparison, looks: Looks) -> None:
    naive = result.forecasts["naive"]
    spacing = max(len(result.dates) // MARKERS_ON_A_LINE, 10)
    for place, (name, forecast) in enumerate(result.forecasts.items()):
        excess = (forecast.actual - forecast.mean) ** 2 - (naive.actual - naive.mean) ** 2
        first_marker = place * spacing // len(result.forecasts)  # staggered, so that lines that coincide all show
        ax.plot(result.dates, np.cumsum(excess), lw=0.9, ms=3.5, markevery=(first_marker, spacing), **looks[name])
    ax.set_title("Running total of squared error, less the last price's: below zero is better")
    ax.set_ylabel("Price squared")


def ratios(result: Comparison) -> Picture:
    fig, ax = style.figure(f"{_title(result)}: RMSE against the last-price forecast, on the held-out prices")
    looks = _looks(result)
    ax.axvline(1, color=style.colour("naive"))
    labels = []
    for row, score in enumerate(result.scores):
        ax.plot(np.nan if score.ratio is None else score.ratio, row, ms=7, **looks[score.model])
        label = looks[score.model]["label"]
        if score.model in result.nothing_to_learn:
            label += f" (nothing to learn, p {tables.p_value(score.p_value)})"
        elif score.p_value is not None:
            label += f" (p {tables.p_value(score.p_value)})"
        labels.append(label)
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(len(labels) - 0.5, -0.5)  # the best at the top
    ax.set_xlabel("RMSE ÷ last-price RMSE: left of the line is better")
    left, right = ax.get_xlim()
    ax.set_xlim(min(left, 0.95), max(right, 1.05))  # so that a tiny difference looks tiny
    return fig


def files(result: Comparison) -> dict[str, bytes]:
    return {"forecasts.png": style.png(forecasts, result), "ratios.png": style.png(ratios, result)}
