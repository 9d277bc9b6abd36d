"""The figures and tables of liu2011, in the paper's order, made from what its prose describes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from nnfinance import metrics
from nnfinance.data.datasets import Dataset
from nnfinance.data.prices import AMOUNTS
from nnfinance.errors import Refusal
from nnfinance.forecast.networks import BP
from nnfinance.forecast.scores import Score
from nnfinance.numerics import Array
from nnfinance.report import diagrams, style
from nnfinance.report.exhibit import Paper, averaged
from nnfinance.report.style import Picture
from nnfinance.report.tables import Table, label, number, significant
from nnfinance.studies import liu2011
from nnfinance.studies.liu2011 import Study

PAPER = Paper(Study, liu2011.Settings, ("mae", "rmse", "r"))
SET_1 = ["set1"]
SET_2 = ["set2"]
MOST_UNITS = 15  # that Figure 1 has room for
HEADROOM = 1.75  # Figures 8 to 10 have room for errors of so many times the largest return
NOT_CONVERGED = "FastICA did not converge. Try more starts."


def every_model() -> list[str]:
    return list(liu2011.MODELS)


def with_controls() -> list[str]:
    return list(liu2011.MODELS | liu2011.CONTROLS)


@PAPER.shows("Figure 1. The three-layer network", SET_1)
def figure_1(index: Study) -> Picture:
    """Draw the network that the study would really train, edits and all."""
    model = index.model("bp")
    if not isinstance(model, BP):
        raise Refusal('Figure 1 draws a network, and the entry "bp" of MODELS is no longer BP(...)')
    task = model.task(*index.split, index.settings)
    inputs = task.train.X.shape[1]
    hidden = task.fit.keywords["hidden"]
    output = task.fit.keywords.get("output", "linear")

    layers = [[f"$x_{{{i + 1}}}$" for i in range(inputs)], *(["σ"] * min(units, MOST_UNITS + 1) for units in hidden)]
    layers = [abridged(layer) for layer in layers] + [["Σ" if output == "linear" else "σ"]]
    names = [name.capitalize() for name in index.daily] if inputs == len(index.daily) else []
    title = f"The BP network, {'-'.join(str(size) for size in (inputs, *hidden, 1))}"
    return diagrams.network(title, layers, inputs=names, output="Next close")


def abridged(units: list[str]) -> list[str]:
    half = MOST_UNITS // 2
    return units if len(units) <= MOST_UNITS else [*units[:half], "⋮", *units[-half:]]


@PAPER.shows("Table 1. Correlations", SET_1)
def table_1(index: Study) -> Table:
    names = [name.capitalize() for name in index.daily]
    return Table(["", *names], [[name, *(f"{r:.4f}" for r in row)] for name, row in zip(names, index.correlations)])


@PAPER.shows("Table 2. Principal components", SET_1)
def table_2(index: Study) -> Table:
    axes = index.components
    rows = [
        [f"PC{k + 1}", f"{eigenvalue:.5f}", f"{axes.contribution_rates[k]:.3%}", f"{axes.cumulative_rates[k]:.3%}"]
        for k, eigenvalue in enumerate(axes.eigenvalues)
    ]
    return Table(["Component", "Eigenvalue", "Contribution", "Cumulative"], rows)


def panels(data: Dataset, title: str, contents: Sequence[tuple[str, str, Array]]) -> Picture:
    """Stack one panel for each (name, unit, series), over the whole of a set."""
    height = 1.15 * len(contents) + 1
    fig, axes = style.figure(f"{style.title(data)}: {title}", len(contents), height=height, sharex=True)
    for ax, (name, unit, values) in zip(axes, contents):
        ax.plot(data.prices.dates, values, color=style.INK, lw=0.9)
        ax.set(title=name, ylabel=unit)
        style.shade_test(ax, data)
    style.dated(axes[-1])
    fig.align_ylabels()
    style.legend(fig)
    return fig


def in_round_units(data: Dataset, name: str, amounts: Array) -> tuple[str, Array]:
    """Count a volume or a turnover in thousands, millions or billions. Only for our own data do we know of what."""
    unit = ""
    if data.sample:
        unit = "shares"
    elif data.key in liu2011.PUBLISHED:
        unit = "lots" if name == "volume" else "yuan"
    for word, size in [("billion", 1e9), ("million", 1e6), ("thousand", 1e3)]:
        if amounts.max() >= 2 * size:
            return f"{word} {unit}".strip(), amounts / size
    return unit, amounts


@PAPER.shows("Figure 2. The daily series", SET_1)
def figure_2(index: Study) -> Picture:
    contents = []
    for name, values in index.daily.items():
        unit = index.data.unit
        if name in AMOUNTS:
            unit, values = in_round_units(index.data, name, values)
        contents.append((name.capitalize(), unit, values))
    return panels(index.data, "the series that the networks are fed", contents)


def component_name(index: Study, k: int) -> str:
    return f"IC{k + 1}, the noise" if k == index.denoised.noise else f"IC{k + 1}"


@PAPER.shows("Figure 3. The independent components", SET_1)
def figure_3(index: Study) -> Picture:
    sources = index.denoised.sources.transform(np.column_stack(list(index.daily.values())))
    contents = [(component_name(index, k), "s.d.", values) for k, values in enumerate(sources.T)]
    fig = panels(index.data, f"ICA, fitted on {index.settings.scaling} {index.data.period}s", contents)
    if not index.denoised.sources.converged:
        fig.remark(NOT_CONVERGED)
    return fig


@PAPER.shows("Table 3. RHD without each component", SET_1)
def table_3(index: Study) -> Table:
    rows = [
        [component_name(index, k), f"{rhd:.4f}", str(index.denoised.order.index(k) + 1), f"{index.negentropy[k]:.5f}"]
        for k, rhd in enumerate(index.denoised.rhd)
    ]
    notes = [] if index.denoised.sources.converged else [NOT_CONVERGED]
    return Table(["Left out", "RHD", "Order of removal", "Its negentropy"], rows, notes=notes)


# A function that serves two exhibits is declared twice. Python applies the lower declaration first.


@PAPER.shows("Figure 5. The close", SET_2)
@PAPER.shows("Figure 4. The close", SET_1)
def the_close(index: Study) -> Picture:
    data = index.data
    fig, ax = style.figure(f"{style.title(data)}: the close of each {data.period}")
    ax.plot(data.prices.dates, data.prices.close, color=style.INK, lw=0.9, label="Close")
    ax.set_ylabel(style.with_unit("Close", data.unit))
    style.shade_test(ax, data)
    style.dated(ax, 12)
    style.legend(fig)
    return fig


@PAPER.shows("Table 5. Errors", SET_2, with_controls)
@PAPER.shows("Table 4. Errors", SET_1, with_controls)
def the_errors(index: Study) -> Table:
    models = with_controls()
    table = PAPER.scores(index, models)
    scores = index.score(*models)
    published = liu2011.PUBLISHED.get(index.data.key, {}) if index.data.published else {}
    header = [*table.header, "Single runs' RMSE"]
    if published:
        header.append("Published MAE / RMSE / r")

    rows = []
    for model, cells in zip(["naive", *models], table.rows):
        row = [*cells, single_runs(scores[model])]
        if model in published:
            row.append(" / ".join(number(published[model].get(key), "") for key in PAPER.criteria))
        elif published:
            row.append("")
        rows.append(row)
    return Table(header, rows, notes=["ICA-BP-all drops no component as noise.", *averaged(index, models)])


def single_runs(score: Score) -> str:
    if not score.spread:
        return ""
    return f"{significant(score.run_mean['rmse'], 3)} ± {significant(score.spread['rmse'], 2)}"


def mark_volatile_days(ax: Axes, index: Study) -> None:
    dates = index.data.prices.dates[-index.data.test :]
    width = np.median(np.diff(dates).astype(int))  # in days
    name = f"The {100 * index.settings.volatile:g}% most volatile {index.data.period}s"
    volatile = dates[index.volatile]
    ax.bar(volatile, 1, width=width, transform=ax.get_xaxis_transform(), color="#d9d9d9", zorder=0, label=name)
    ax.grid(False, axis="x")
    style.dated(ax)


@PAPER.shows("Figure 7. The forecasts", SET_2, every_model)
@PAPER.shows("Figure 6. The forecasts", SET_1, every_model)
def the_forecasts(index: Study) -> Picture:
    data = index.data
    looks = style.looks(every_model())
    scores = index.score(*looks)
    title = f"{style.title(data)}: the close and its forecasts, test {data.period}s"
    fig, _ = style.figure(title, len(looks), height=1 + 2 * len(looks), sharex=True, sharey=True)
    for ax, (model, look) in zip(fig.axes, looks.items()):
        forecast = index[model]
        ax.plot(forecast.dates, forecast.actual, color=style.INK, lw=0.9, label="Observed")
        ax.plot(forecast.dates, forecast.mean, color=look["color"], label=look["label"])
        errors = f"RMSE {significant(scores[model].rmse)}; last price {significant(scores['naive'].rmse)}"
        ax.set(title=f"{style.named(model, forecast)}: {errors}", ylabel=style.with_unit("Close", data.unit))
        mark_volatile_days(ax, index)
    style.legend(fig)
    return fig


def return_and_error(index: Study, model: str) -> Picture:
    data = index.data
    forecast = index[model]
    title = f"{style.title(data)}: return and the error of {label(model)}, test {data.period}s"
    fig, (above, below) = style.figure(title, 2, height=4.8, sharex=True, sharey=True)
    errors = metrics.relative_error(forecast.actual, forecast.mean)
    name = f"Error of {style.named(model, forecast)}"
    above.vlines(forecast.dates, 0, 100 * index.returns, color=style.INK, lw=1.1, label="Return")
    below.vlines(forecast.dates, 0, 100 * errors, color=style.colour(model), lw=1.1, label=name)
    above.set_ylabel("Log return (%)")
    below.set_ylabel("Relative error (%)")
    for ax in (above, below):
        ax.axhline(0, color=style.GREY, lw=0.6)
        mark_volatile_days(ax, index)

    # The scale comes from the returns, so that Figures 8 to 10 share it without training each other's networks.
    limit = HEADROOM * np.abs(index.returns).max()
    if np.abs(errors).max() < limit:
        below.set_ylim(-100 * limit, 100 * limit)
    else:
        fig.remark("The errors need a wider scale than the usual one of Figures 8 to 10.")
    style.legend(fig)
    return fig


@PAPER.shows("Figure 8. Return and the relative error of BP", SET_2, lambda: ["bp"])
def figure_8(index: Study) -> Picture:
    return return_and_error(index, "bp")


@PAPER.shows("Figure 9. Return and the relative error of PCA-BP", SET_2, lambda: ["pca-bp"])
def figure_9(index: Study) -> Picture:
    return return_and_error(index, "pca-bp")


@PAPER.shows("Figure 10. Return and the relative error of ICA-BP", SET_2, lambda: ["ica-bp"])
def figure_10(index: Study) -> Picture:
    return return_and_error(index, "ica-bp")
