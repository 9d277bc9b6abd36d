"""Figures on what the papers' results are worth, and on why our numbers differ from theirs."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from nnfinance import metrics
from nnfinance.evidence.readings import SEEDS, Reading
from nnfinance.evidence.reproduction import Reproduction
from nnfinance.report import style
from nnfinance.report.style import Picture
from nnfinance.report.tables import LABELS
from nnfinance.studies.liu2011 import PUBLISHED, THREE
from nnfinance.studies.ma2021 import FIVE, PUBLISHED_MAPE


def finding(result: Reproduction) -> Picture:
    title = 'Our reading: test RMSE as a multiple of "next price = last price". Left of the line is better'
    fig, axes = style.figure(title, 1, 2, height=4.6, sharey=True, width_ratios=[3, 2])
    for row, (key, study) in enumerate(result.studies.items()):
        published = {} if result.sample else PUBLISHED.get(key, {})
        models = ["linear", *(model for model in study.MODELS if model in style.LOOKS)]
        for model, y in zip(models, row + np.linspace(-0.3, 0.3, len(models))):
            for ax, scores in zip(axes, [study.scores, result.changes[key]]):
                ax.plot(scores[model].ratio, y, ls="", ms=5, **style.look(model))
                ax.axhline(row + 0.5, color=style.SHADE, lw=0.8)
            if model in published:
                hollow = style.look(model) | {"label": f"{LABELS[model]}, published", "mfc": "white"}
                axes[0].plot(published[model]["rmse"] / study.scores["naive"].rmse, y, ls="", ms=6, **hollow)
    for ax, name in zip(axes, ["On price levels, as in the papers", "On log changes (note the scale)"]):
        ax.axvline(1, color=style.colour("naive"), label=LABELS["naive"], zorder=1)
        ax.set(title=name, xlabel="RMSE ÷ last-price RMSE")
        ax.grid(False, axis="y")
    style.logarithmic(axes[0].xaxis)
    axes[1].set_xlim(min(0.95, axes[1].get_xlim()[0]), max(1.05, axes[1].get_xlim()[1]))
    axes[0].set_yticks(range(len(result.studies)), [study.data.title for study in result.studies.values()])
    axes[0].set_ylim(len(result.studies) - 0.5, -0.5)
    style.legend(fig, 4)
    return fig


def _mark_choices(ax: Axes, readings: Sequence[Reading]) -> None:
    """Put a dot under each reading for each option that it takes."""
    labels: dict[float, str] = {}
    for position, choice in enumerate(readings[0].choices):
        for option in choice.options:
            y = len(labels) + position / 2
            labels[y] = f"{choice.name}: {option}"
            taken = [x for x, reading in enumerate(readings) if reading.options[position] == option]
            ax.plot(taken, [y] * len(taken), "s", color=style.INK, ms=5)
    ax.set_yticks(list(labels), labels.values(), size=8)
    ax.set(ylim=(max(labels) + 0.8, -0.8), xlim=(-0.5, len(readings) - 0.5), xticks=[])
    ax.set_xlabel("One reading in each column; the first is ours")


def _curve(
    readings: Sequence[Reading], models: Sequence[str], by: str, unit: str, published: Mapping[str, Mapping[str, float]]
) -> Picture:
    """Draw a specification curve: each model's error under every reading, above the choices that make it up."""
    readings, series = sorted(readings, key=lambda reading: reading.looks_ahead), list(readings[0].outcomes)
    title = f"{readings[0].outcomes[series[0]].default.PAPER} under {len(readings)} readings: median of {SEEDS} seeds"
    fig, (*panels, below) = style.figure(title, len(series) + 1, height=9 - 1 / len(series), sharex=True)
    x, sound = np.arange(len(readings)), sum(not reading.looks_ahead for reading in readings)
    for ax, key in zip(panels, series):
        outcomes = [reading.outcomes[key] for reading in readings]
        for model, shift in zip(models, np.linspace(-0.25, 0.25, len(models))):
            errors, trained = np.array([o.score(model, by) for o in outcomes]), [o.trained(model) for o in outcomes]
            look = style.look(model) | {"ls": "", "ms": 4.5, "mew": 0.8}
            ax.plot(x + shift, np.where(trained, np.nan, errors), **look | {"mfc": "white", "label": None})
            ax.plot(x + shift, np.where(trained, errors, np.nan), **look)
        ax.plot([], [], "o", color=style.GREY, mfc="white", ms=4.5, label="Hollow: untrained")
        last = [outcome.score("naive", by) for outcome in outcomes]
        ax.stairs(last, np.arange(len(x) + 1) - 0.5, baseline=None, color=style.INK, label=LABELS["naive"])
        for label, value in published[key].items():
            colour = next((style.colour(m) for m in models if LABELS[m] == label), style.INK)
            ax.axhline(value, color=colour, ls="--", lw=1, label=f"Published {label}")
        ax.set(title=outcomes[0].default.data.title, ylabel=unit)
        style.logarithmic(ax.yaxis)
    _mark_choices(below, readings)
    for ax in fig.axes:
        ax.axvspan(sound - 0.5, len(x) - 0.5, color="#efefef", zorder=0, label="Looks ahead")
        ax.vlines(x[1:] - 0.5, 0, 1, transform=ax.get_xaxis_transform(), color="#dddddd", lw=0.5, zorder=0)
        ax.grid(False)
    style.legend(fig)
    return fig


def readings_ma2021(result: Reproduction) -> Picture:
    bound = {key: {"bound": PUBLISHED_MAPE} for key in result.stocks}
    return _curve(result.readings["ma2021"], FIVE, "mape", "Test MAPE (%)", bound)


def readings_liu2011(result: Reproduction) -> Picture:
    published = {key: {LABELS[model]: s["rmse"] for model, s in each.items()} for key, each in PUBLISHED.items()}
    return _curve(result.readings["liu2011"], THREE, "rmse", "Test RMSE (points)", published)


def why_split(result: Reproduction) -> Picture:
    stock, refitted = result.stocks["600519"], result.refitted_forecasts("600519")
    data, shown = stock.data, slice(-3 * stock.data.test // 2, None)
    title = f"{data.title}: bounded models cannot follow a price out of its training range"
    fig, axes = style.figure(title, 1, 2, height=4, sharey=True)
    once = {model: stock[model] for model in FIVE}
    for ax, name, forecasts in zip(axes, ["Fitted once; only GRNN takes in new prices", "Refitted"], [once, refitted]):
        ax.plot(data.prices.dates[shown], data.prices.close[shown], color=style.INK, label="Observed")
        ax.axhline(data.prices.close[: -data.test].max(), color=style.INK, ls=":", lw=1, label="Highest training price")
        for model in FIVE:
            ax.plot(forecasts[model].dates, forecasts[model].mean, **style.look(model), lw=1, ms=3.5, markevery=6)
        ax.set_title(name)
        style.shade_test(ax, data)
        style.dated(ax, 7)
    axes[0].set_ylabel(f"Close ({data.unit})")
    style.legend(fig, 4)
    return fig


def why_lag(result: Reproduction) -> Picture:
    data, forecast = result.stocks["601988"].data, result.stocks["601988"].bp
    fig, axes = style.figure(f"{data.title}: what BP's close fit amounts to, test {data.period}s", 1, 3, height=3.2)
    panels = [
        ("Against its target", forecast.actual, forecast.mean, "Close", "Forecast"),
        ("Against the lagged price", forecast.last, forecast.mean, "Previous close", "Forecast"),
        (
            "As a change",
            forecast.actual - forecast.last,
            forecast.mean - forecast.last,
            "Actual change",
            "Forecast change",
        ),
    ]
    for ax, (title, x, y, x_name, y_name) in zip(axes, panels):
        ends = [min(x.min(), y.min()), max(x.max(), y.max())]
        ax.plot(x, y, ls="", ms=3, alpha=0.7, **style.look("bp"))
        ax.plot(ends, ends, color=style.GREY, lw=0.8, label="Equality")
        ax.set(title=f"{title}: r = {metrics.correlation(x, y):.3f}", xlabel=f"{x_name} ({data.unit})")
        ax.set_ylabel(f"{y_name} ({data.unit})")
    style.legend(fig)
    return fig
