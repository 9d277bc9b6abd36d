"""Pictures of what the papers' results are worth.

In all of them a marker's shape and colour name a model, a hollow marker is an untrained network, a solid line is the
last-price forecast, and a dashed line is a published value.
"""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from nnfinance.evidence.readings import ON_OTHER_PERIODS, READINGS, SEEDS
from nnfinance.evidence.reproduction import Reproduction
from nnfinance.evidence.trials import Entry, grouped, select
from nnfinance.report import style
from nnfinance.report.style import Picture
from nnfinance.report.tables import label
from nnfinance.studies.liu2011 import PUBLISHED, THREE
from nnfinance.studies.ma2021 import FIVE, PUBLISHED_MAPE

LAST_PRICE: dict[str, Any] = {"color": style.INK, "lw": 1, "label": "Last price", "zorder": 1}


def dots(ax: Axes, x: ArrayLike, y: ArrayLike, trained: ArrayLike, model: str, size: float) -> None:
    """Mark a model's scores, with hollow markers for any untrained networks."""
    x, y, trained = np.atleast_1d(x, y, trained)
    look: dict[str, Any] = style.look(model) | {"ls": "", "ms": size, "mew": 0.7}
    ax.plot(x[trained], y[trained], **look)
    if not trained.all():
        look |= {"mfc": "white", "label": None}
        ax.plot(x[~trained], y[~trained], **look)
        ax.plot([], [], "o", color=style.GREY, mfc="white", ms=size, label="Hollow: untrained")


def finding(result: Reproduction) -> Picture:
    title = 'Our reading: test RMSE as a multiple of "next price = last price". Left of the line is better'
    fig, (levels, changes) = style.figure(title, 1, 2, height=4.6, sharey=True, width_ratios=[3, 2])
    for row, (key, study) in enumerate(result.studies.items()):
        published = PUBLISHED.get(key, {}) if study.data.published else {}
        models = ["linear", *(FIVE if study.PAPER == "ma2021" else THREE)]
        on_levels = study.scores
        for model, y in zip(models, row + np.linspace(-0.3, 0.3, len(models))):
            for ax, score in [(levels, on_levels[model]), (changes, result.changes[key][model])]:
                dots(ax, score.ratio or 0, y, score.trained, model, size=5)
            if model in published:
                ratio = published[model]["rmse"] / on_levels["naive"].rmse
                dashed = {"color": style.colour(model), "ls": (0, (2, 1)), "label": f"{label(model)}, published"}
                levels.plot([ratio, ratio], [y - 0.15, y + 0.15], **dashed)

    for ax, name in [(levels, "On price levels, as in the papers"), (changes, "On log changes (note the scale)")]:
        ax.axvline(1, **LAST_PRICE)
        ax.set(title=name, xlabel="RMSE ÷ last-price RMSE")
        ax.grid(False, axis="y")
        for row in range(len(result.studies)):
            ax.axhline(row + 0.5, color=style.SHADE, lw=0.8)
    changes.set_xlim(min(0.95, changes.get_xlim()[0]), max(1.05, changes.get_xlim()[1]))
    levels.set_yticks(range(len(result.studies)), [study.data.title for study in result.studies.values()])
    levels.set_ylim(len(result.studies) - 0.5, -0.5)
    style.legend(fig, 4)
    return fig


def readings_ma2021(result: Reproduction) -> Picture:
    fig, axes = _readings(result, "ma2021", FIVE, "mape", "Test MAPE (%)")
    for ax in axes.values():
        ax.axhline(PUBLISHED_MAPE, color=style.INK, ls="--", lw=1, label="Published bound")
        style.logarithmic(ax)
    style.legend(fig)
    return fig


def readings_liu2011(result: Reproduction) -> Picture:
    fig, axes = _readings(result, "liu2011", THREE, "rmse", "Test RMSE (points)")
    for key, ax in axes.items():
        for model, scores in PUBLISHED[key].items():
            ax.axhline(scores["rmse"], color=style.colour(model), ls="--", lw=1, label=f"{label(model)}, published")
        style.logarithmic(ax)
    style.legend(fig, 4)
    return fig


def _readings(
    result: Reproduction, paper: str, models: Sequence[str], criterion: str, unit: str
) -> tuple[Picture, Mapping[str, Axes]]:
    """Draw a panel for each series, a column in it for each reading, and a dot for each model and seed."""
    readings = READINGS[paper]
    by_series = grouped(select(result.readings, paper=paper), "dataset")
    title = f"{paper} under each reading: a dot for each of {SEEDS} seeds. Lower is better"
    fig, axes = style.figure(title, len(by_series), height=7.5, sharex=True)
    shifts = np.linspace(-0.3, 0.3, len(models))
    spread = np.linspace(-0.04, 0.04, SEEDS)  # so that seeds with one score do not hide each other
    for ax, (key, entries) in zip(axes, by_series.items()):
        for column, reading in enumerate(readings):
            by_model = grouped(select(entries, reading=reading.name), "model")
            for model, shift in zip(models, shifts):
                own = by_model[model]
                dots(ax, column + shift + spread, _column(own, criterion), _column(own, "trained"), model, size=3.5)
            ax.hlines(np.median(_column(by_model["naive"], criterion)), column - 0.5, column + 0.5, **LAST_PRICE)
            ax.axvline(column + 0.5, color=style.SHADE, lw=0.8, zorder=0)
            if reading.looks_ahead:
                ax.axvspan(column - 0.5, column + 0.5, color="#fdf0dc", zorder=0, label="Looks ahead")
        ax.set(title=result.studies[key].data.title, ylabel=unit, xlim=(-0.5, len(readings) - 0.5))
        ax.grid(False, axis="x")
    axes[-1].set_xticks(range(len(readings)), [textwrap.fill(reading.name, 11) for reading in readings])
    return fig, dict(zip(by_series, axes))


def periods_ma2021(result: Reproduction) -> Picture:
    return _periods(result, "ma2021", FIVE, days_apart=70)


def periods_liu2011(result: Reproduction) -> Picture:
    return _periods(result, "liu2011", THREE, days_apart=0)


def _periods(result: Reproduction, paper: str, models: Sequence[str], days_apart: int) -> Picture:
    """Draw a row of panels for each series, a column for each reading, and in them a dot for each period.

    A period's models stand `days_apart`, so that they do not hide each other.
    """
    readings = ON_OTHER_PERIODS[paper]
    by_series = grouped(select(result.periods, paper=paper), "dataset")
    title = f"{paper} on other periods: test RMSE as a multiple of the last price's. Lower is better"
    fig, axes = style.figure(title, len(by_series), len(readings), height=6.5, sharex=True, sharey="row", squeeze=False)
    for row, (key, entries) in zip(axes, by_series.items()):
        data = result.studies[key].data
        for ax, reading in zip(row, readings):
            for k, model in enumerate(models):
                own = select(entries, reading=reading.name, model=model)
                apart = np.timedelta64((k - len(models) // 2) * days_apart, "D")
                ends = np.array(_column(own, "end"), dtype="datetime64[D]") + apart
                dots(ax, ends, _column(own, "ratio"), _column(own, "trained"), model, size=4)
            ax.axhline(1, **LAST_PRICE)
            ax.axvspan(*data.prices.dates[[-data.test, -1]], color=style.SHADE, zorder=0, label="The paper's own test")
            series = data.prices.name if paper == "ma2021" else f"Like Set {key[-1]}"
            ax.set_title(f"{series}: {reading.name}")
            style.dated(ax, 7)
            ax.margins(x=0.03)
        row[0].set_ylabel("RMSE ÷ last-price RMSE")
        style.logarithmic(row[0])
    for ax in axes[-1]:
        ax.set_xlabel("End of the period")
    style.legend(fig, 4)
    return fig


def _column(entries: Sequence[Entry], key: str) -> list[Any]:
    return [entry[key] for entry in entries]
