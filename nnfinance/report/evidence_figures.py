"""Figures on what the papers' results are worth, and on why our numbers differ from theirs."""

import numpy as np
from matplotlib.figure import Figure

from nnfinance import metrics
from nnfinance.forecast.models import HEADLINE, LABELS
from nnfinance.report import style
from nnfinance.studies.ma2021 import FIVE, NETWORK_REFIT, Stock
from nnfinance.studies.reproduction import Reproduction


def finding(result: Reproduction) -> Figure:
    title = 'Test RMSE as a multiple of "next price = last price": left of the line is better'
    fig, axes = style.figure(title, 1, 2, height=4.6, sharey=True, width_ratios=[3, 2])
    for row, series in enumerate(result.series):
        published = result.published(series.dataset.key)
        for ax, trial in zip(axes, [series.levels, series.changes]):
            models = [model for model in HEADLINE if model in trial.scores and model != "naive"]
            for model, y in zip(models, row + np.linspace(-0.3, 0.3, len(models))):
                ax.plot(trial.scores[model].ratio, y, ls="", ms=5, **style.look(model))
                if model in published and trial is series.levels:
                    hollow = style.look(model) | {"label": f"{LABELS[model]}, published", "mfc": "white"}
                    ax.plot(published[model]["rmse"] / trial.scores["naive"].rmse, y, ls="", ms=6, **hollow)
            ax.axhline(row + 0.5, color=style.SHADE, lw=0.8)
    for ax, name in zip(axes, ["On price levels, as in the papers", "On log changes (note the scale)"]):
        ax.axvline(1, color=style.colour("naive"), label=LABELS["naive"], zorder=1)
        ax.set(title=name, xlabel="RMSE ÷ last-price RMSE")
        ax.grid(False, axis="y")
    style.logarithmic(axes[0])
    axes[1].set_xlim(min(0.95, axes[1].get_xlim()[0]), max(1.05, axes[1].get_xlim()[1]))
    axes[0].set_yticks(range(len(result.series)), [series.dataset.title for series in result.series])
    axes[0].set_ylim(len(result.series) - 0.5, -0.5)
    style.legend(fig, 4)
    return fig


def why_ica(result: Reproduction) -> Figure:
    fig, axes = style.figure("ICA-BP's test error depends on where FastICA starts", 1, 2, height=4.8, sharey=True)
    for ax, index in zip(axes, result.sets):
        for position, starts in enumerate(index.starts):
            y = position // 2 + (0.18 if starts.looks_ahead else -0.18) + np.linspace(-0.1, 0.1, len(starts.rmse))
            colour = style.INK if starts.looks_ahead else style.colour("ica-bp")
            label = "ICA fitted on all rows (looks ahead)" if starts.looks_ahead else "ICA fitted on training rows"
            marker = {"marker": "o" if starts.looks_ahead else "D", "ms": 3.5, "ls": "", "mew": 0.7}
            errors, settled = np.array(starts.rmse), np.array(starts.converged)
            ax.plot(errors[settled], y[settled], color=colour, label=label, **marker)
            ax.plot(errors[~settled], y[~settled], color=colour, mfc="white", **marker)
        ax.plot([], [], "o", color=style.GREY, mfc="white", ms=3.5, label="Hollow: FastICA did not converge")
        ax.axvline(index.levels.scores["naive"].rmse, color=style.colour("naive"), label=LABELS["naive"])
        ax.axvline(index.levels.scores["ica-bp"].rmse, color=style.colour("ica-bp"), ls=":", label="Our ICA-BP")
        if published := result.published(index.dataset.key):
            ax.axvline(published["ica-bp"]["rmse"], color=style.INK, ls="--", lw=1, label="Published ICA-BP")
        ax.set(title=index.dataset.title, xlabel=f"Test RMSE ({index.dataset.unit})")
        ax.grid(False, axis="y")
        style.logarithmic(ax)
    groups = [f"{starts.scheme.capitalize()},\n{starts.contrast}" for starts in result.sets[0].starts[::2]]
    axes[0].set_yticks(range(len(groups)), groups)
    axes[0].invert_yaxis()
    style.legend(fig, 3)
    return fig


def why_split(result: Reproduction) -> Figure:
    data, levels = result.stocks[-1].dataset, result.stocks[-1].levels
    fig, grid = style.figure("Bounded models cannot follow a price out of its training range", 2, 3, height=7)
    for ax in grid[0]:
        ax.remove()
    top = fig.add_subplot(grid[0, 0].get_gridspec()[0, :])
    shown = slice(-data.test - data.test // 2, None)
    top.plot(data.prices.dates[shown], data.prices.close[shown], color=style.INK, label="Observed")
    top.axhline(data.prices.close[: -data.test].max(), color=style.INK, ls=":", lw=1, label="Highest training price")
    for model in FIVE:
        top.plot(style.test_dates(data), levels.forecasts[model].mean, **style.look(model), lw=1, ms=3.5, markevery=6)
    top.set(title=f"{data.title}, fitted once; only GRNN takes in new prices", ylabel=f"Close ({data.unit})")
    style.shade_test(top, data)
    style.dated(top)

    for ax, stock in zip(grid[1], result.stocks):
        trials = [stock.levels, stock.refitted, stock.shuffled]
        for model, offset in zip(["naive", *FIVE], np.linspace(-0.3, 0.3, 6)):
            ax.plot(
                [trial.scores[model].mape for trial in trials], np.arange(3) + offset, ls="", ms=5, **style.look(model)
            )
        ax.axvline(5, color=style.INK, ls="--", lw=1, label="MAPE of 5%")
        ax.set(
            title=stock.dataset.title,
            xlabel="Test MAPE (%)",
            xlim=(1, max(60, 1.4 * ax.get_xlim()[1])),
            ylim=(2.5, -0.5),
        )
        refitted = f"Refitted\n(networks every\n{NETWORK_REFIT} {data.period}s)"
        ax.set_yticks(
            range(3), ["Fitted once", refitted, "Shuffled split\n(looks ahead)"] if ax is grid[1, 0] else [""] * 3
        )
        ax.set_yticks([0.5, 1.5], minor=True)
        ax.grid(False, axis="y")
        ax.grid(True, axis="y", which="minor", color=style.SHADE)
        ax.tick_params(axis="y", which="both", length=0)
        style.logarithmic(ax)
    style.legend(fig)
    return fig


def why_lag(stock: Stock) -> Figure:
    data, forecast = stock.dataset, stock.levels.forecasts["bp"]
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
