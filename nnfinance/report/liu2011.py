"""The figures and tables of liu2011, in the paper's order, made from what its prose describes."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from nnfinance import metrics
from nnfinance.numerics import Array
from nnfinance.report import diagrams, style
from nnfinance.report.exhibit import Paper
from nnfinance.report.style import Picture
from nnfinance.report.tables import LABELS, Table, figures, number
from nnfinance.studies.liu2011 import PUBLISHED, THREE, Settings, Study

PAPER = Paper(Study, Settings, ("mae", "rmse", "r"))
SET_1, SET_2 = ["set1"], ["set2"]


@PAPER.shows("Figure 1. The three-layer network", SET_1)
def figure_1(index: Study) -> Picture:
    inputs = len(index.names)
    (hidden,) = index.settings.network(inputs)["hidden"]
    middle = ["σ"] * hidden if hidden <= 15 else ["σ"] * 7 + ["⋮"] + ["σ"] * 7
    units = [[f"$x_{i + 1}$" for i in range(inputs)], middle, ["Σ" if index.settings.output == "linear" else "σ"]]
    ends = [name.capitalize() for name in index.names], "Next close"
    return diagrams.network(f"The three-layer BP network, {inputs}-{hidden}-1", units, ends, {})


@PAPER.shows("Table 1. Correlations on Set 1", SET_1)
def table_1(index: Study) -> Table:
    names = [name.capitalize() for name in index.names]
    return ["", *names], [[name, *(f"{r:.4f}" for r in row)] for name, row in zip(names, index.correlations)], 1


@PAPER.shows("Table 2. Principal components on Set 1", SET_1)
def table_2(index: Study) -> Table:
    axes = index.components
    columns = enumerate(zip(axes.eigenvalues, axes.contribution_rates, axes.cumulative_rates), 1)
    rows = [[f"PC{k}", f"{value:.5f}", f"{rate:.3%}", f"{total:.3%}"] for k, (value, rate, total) in columns]
    return ["Component", "Eigenvalue", "Contribution", "Cumulative"], rows, 1


def _panels(index: Study, title: str, panels: Sequence[tuple[str, str, Array]]) -> Picture:
    """Stack one panel for each (title, unit, series), over the whole of a set."""
    data = index.data
    fig, axes = style.figure(f"{data.title}: {title}", len(panels), height=1.15 * len(panels) + 1, sharex=True)
    for ax, (name, unit, values) in zip(axes, panels):
        ax.plot(data.prices.dates, values, color=style.INK, lw=0.9)
        ax.set(title=name, ylabel=unit)
        style.shade_test(ax, data)
    style.dated(axes[-1])
    fig.align_ylabels()
    style.legend(fig)
    return fig


@PAPER.shows("Figure 2. The daily series", SET_1)
def figure_2(index: Study) -> Picture:
    units = {"volume": (1e6, f"million {'shares' if index.data.sample else 'lots'}"), "turnover": (1e9, "billion yuan")}
    panels = []
    for name in index.names:
        scale, unit = units.get(name, (1, index.data.unit))
        panels.append((name.capitalize(), unit, index.data.prices.series[name] / scale))
    return _panels(index, "the daily series", panels)


def _component(index: Study, k: int) -> str:
    return f"IC{k + 1}" + ", the noise" * (k == index.denoised.noise)


@PAPER.shows("Figure 3. The independent components", SET_1)
def figure_3(index: Study) -> Picture:
    sources = index.denoised.sources.transform(np.column_stack([index.data.prices.series[n] for n in index.names]))
    panels = [(_component(index, k), "s.d.", values) for k, values in enumerate(sources.T)]
    return _panels(index, f"the independent components, fitted on {index.settings.scaling} days", panels)


@PAPER.shows("Table 3. RHD without each component, on Set 1", SET_1)
def table_3(index: Study) -> Table:
    rows = [
        [_component(index, k), f"{error:.4f}", str(index.removal.index(k) + 1), f"{negentropy:.5f}"]
        for k, (error, negentropy) in enumerate(zip(index.denoised.rhd, index.negentropy))
    ]
    return ["Left out", "RHD", "Order of removal", "Its negentropy"], rows, 1


def the_close(index: Study) -> Picture:
    data = index.data
    fig, ax = style.figure(f"{data.title}: daily close, {data.prices.dates[0]} to {data.prices.dates[-1]}")
    ax.plot(data.prices.dates, data.prices.close, color=style.INK, lw=0.9, label="Close")
    ax.set_ylabel(f"Close ({data.unit})")
    style.shade_test(ax, data)
    style.dated(ax, 12)
    style.legend(fig)
    return fig


PAPER.shows("Figure 4. The close over Set 1", SET_1)(the_close)
PAPER.shows("Figure 5. The close over Set 2", SET_2)(the_close)


def the_errors(index: Study) -> Table:
    header, rows, _ = PAPER.scores(index, THREE)
    scores, extended = index.score(*THREE), []
    for model, row in zip(("naive", *THREE), rows):
        runs, theirs = scores[model], PUBLISHED[index.data.key].get(model)
        single = f"{figures(runs.run_mean['rmse'], 3)} ± {figures(runs.spread['rmse'], 2)}" if runs.spread else ""
        published = " / ".join(number(theirs.get(key), "") for key in PAPER.criteria) if theirs else ""
        extended.append([*row, single, *([] if index.data.sample else [published])])
    return [*header, "Single runs' RMSE", "Published MAE / RMSE / r"][: len(extended[0])], extended, 1


def _mark_volatile_days(ax: Axes, index: Study) -> None:
    days, label = (
        index.naive.dates[index.largest(index.returns)],
        f"The {index.settings.volatile:.0%} most volatile days",
    )
    ax.bar(days, 1, width=1, transform=ax.get_xaxis_transform(), color="#d9d9d9", zorder=0, label=label)
    ax.grid(False, axis="x")
    style.dated(ax)


def the_forecasts(index: Study) -> Picture:
    data, scores = index.data, index.score(*THREE)
    title = f"{data.title}: the close and three forecasts, test days"
    fig, axes = style.figure(title, len(THREE), height=7, sharex=True, sharey=True)
    for ax, model in zip(axes, THREE):
        forecast, errors = index[model], f"RMSE {figures(scores[model].rmse)}"
        ax.plot(forecast.dates, forecast.actual, color=style.INK, lw=0.9, label="Observed")
        ax.plot(forecast.dates, forecast.mean, color=style.colour(model), label=LABELS[model])
        ax.set_title(f"{LABELS[model]}, {style.runs(forecast)}: {errors}; last price {figures(scores['naive'].rmse)}")
        ax.set_ylabel(f"Close ({data.unit})")
        _mark_volatile_days(ax, index)
    style.legend(fig)
    return fig


PAPER.shows("Table 4. Errors on Set 1", SET_1, THREE)(the_errors)
PAPER.shows("Figure 6. The forecasts on Set 1", SET_1, THREE)(the_forecasts)
PAPER.shows("Table 5. Errors on Set 2", SET_2, THREE)(the_errors)
PAPER.shows("Figure 7. The forecasts on Set 2", SET_2, THREE)(the_forecasts)


def return_and_error(model: str, index: Study) -> Picture:
    forecast, name = index[model], LABELS[model]
    title = f"{index.data.title}: daily return and the relative error of {name}, test days"
    fig, axes = style.figure(title, 2, height=4.8, sharex=True, sharey=True)
    errors = metrics.relative_error(forecast.actual, forecast.mean)
    panels = [
        (index.returns, style.INK, "Log return (%)", "Return"),
        (errors, style.colour(model), "Relative error (%)", f"Error of {name}, {style.runs(forecast)}"),
    ]
    for ax, (values, colour, unit, label) in zip(axes, panels):
        ax.vlines(forecast.dates, 0, 100 * values, color=colour, lw=1.1, label=label)
        ax.axhline(0, color=style.GREY, lw=0.6)
        ax.set_ylabel(unit)
        _mark_volatile_days(ax, index)
    style.legend(fig)
    return fig


PAPER.shows("Figure 8. Return and the relative error of BP", SET_2, ["bp"])(partial(return_and_error, "bp"))
PAPER.shows("Figure 9. Return and the relative error of PCA-BP", SET_2, ["pca-bp"])(partial(return_and_error, "pca-bp"))
PAPER.shows("Figure 10. Return and the relative error of ICA-BP", SET_2, ["ica-bp"])(
    partial(return_and_error, "ica-bp")
)
