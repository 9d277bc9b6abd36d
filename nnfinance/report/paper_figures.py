"""The papers' figures of data, drawn from what their prose describes."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nnfinance import metrics
from nnfinance.forecast.models import LABELS
from nnfinance.forecast.windows import AMOUNTS
from nnfinance.report import style
from nnfinance.studies import liu2011
from nnfinance.studies.liu2011 import THREE, Index
from nnfinance.studies.ma2021 import Stock


def ma2021_fig02(stock: Stock) -> Figure:
    data, forecast = stock.dataset, stock.levels.forecasts["bp"]
    dates, runs = style.test_dates(data), forecast.runs
    fig, ax = style.figure(f"{data.title}: observed close and BP's forecast, test {data.period}s")
    ax.plot(dates, forecast.actual, color=style.INK, label="Observed")
    ax.plot(dates, forecast.mean, **style.look("bp") | {"label": f"BP, mean of {len(runs)} runs"}, ms=2.5)
    band = {"color": style.colour("bp"), "alpha": 0.2, "lw": 0, "label": "Range of the single runs"}
    ax.fill_between(dates, runs.min(axis=0), runs.max(axis=0), **band)
    ax.set_ylabel(f"Close ({data.unit})")
    style.dated(ax)
    style.legend(fig)
    return fig


def ma2021_fig03(stock: Stock) -> Figure:
    data, forecast = stock.dataset, stock.levels.forecasts["bp"]
    e = metrics.lag_difference(forecast.actual, forecast.mean)
    fig, ax = style.figure(f"{data.title}: each close less BP's forecast of the next one")
    ax.axhline(0, color=style.GREY, lw=0.8)
    ax.plot(style.test_dates(data)[:-1], e, **style.look("bp") | {"label": r"$e_t = y_t - \hat{y}_{t+1}$"}, ms=2.5)
    ax.axhline(e.mean(), color=style.INK, ls="--", label=f"Mean, {e.mean():+.3g}")
    ax.set_ylabel(f"$e_t$ ({data.unit})")
    style.dated(ax)
    style.legend(fig)
    return fig


def _panels(index: Index, title: str, columns: list[tuple[str, str, np.ndarray]]) -> Figure:
    """Stack one panel for each (title, unit, series), over the whole of a set."""
    data = index.dataset
    fig, axes = style.figure(f"{data.title}: {title}", len(columns), height=1.15 * len(columns) + 1, sharex=True)
    for ax, (name, unit, values) in zip(axes, columns):
        ax.plot(data.prices.dates, values, color=style.INK, lw=0.9)
        ax.set(title=name, ylabel=unit)
        style.shade_test(ax, data)
        style.dated(ax)
    fig.align_ylabels()
    style.legend(fig)
    return fig


def liu2011_fig02(index: Index, papers: bool) -> Figure:
    units = {"volume": (1e6, "million lots" if papers else "million shares"), "turnover": (1e9, "billion yuan")}
    columns = []
    for name, values in zip(index.inputs.names, index.inputs.series.T):
        scale, unit = units[name] if name in AMOUNTS else (1, index.dataset.unit)
        columns.append((name.capitalize(), unit, values / scale))
    return _panels(index, "the daily series", columns)


def liu2011_fig03(index: Index) -> Figure:
    noise = index.inputs.denoised.noise
    columns = [
        (f"IC{k + 1}" + (", dropped as noise" if k == noise else ""), "s.d.", values)
        for k, values in enumerate(index.inputs.sources.T)
    ]
    return _panels(index, "the independent components, fitted on the training days", columns)


def liu2011_fig04_05(index: Index) -> Figure:
    data = index.dataset
    fig, ax = style.figure(f"{data.title}: daily close, {data.prices.dates[0]} to {data.prices.dates[-1]}")
    ax.plot(data.prices.dates, data.prices.close, color=style.INK, lw=0.9, label="Close")
    ax.set_ylabel(f"Close ({data.unit})")
    style.shade_test(ax, data)
    style.dated(ax, 12)
    style.legend(fig)
    return fig


def _mark_volatile_days(ax: Axes, index: Index) -> None:
    days = style.test_dates(index.dataset)[liu2011.largest(liu2011.returns(index.levels.forecasts["naive"]))]
    for day, half in ((day, np.timedelta64(12, "h")) for day in days):
        ax.axvspan(day - half, day + half, color="#d4d4d4", lw=0, zorder=0, label="Volatile day")
    ax.grid(False, axis="x")
    style.dated(ax)


def liu2011_fig06_07(index: Index) -> Figure:
    data, dates = index.dataset, style.test_dates(index.dataset)
    fig, ax = style.figure(f"{data.title}: the close and three forecasts, test days", height=4.4)
    ax.plot(dates, index.levels.forecasts["bp"].actual, color=style.INK, lw=1.5, label="Observed")
    for offset, model in enumerate(THREE):
        ax.plot(dates, index.levels.forecasts[model].mean, **style.look(model), lw=0.9, ms=3, markevery=(2 * offset, 6))
    ax.set_ylabel(f"Close ({data.unit})")
    _mark_volatile_days(ax, index)
    style.legend(fig)
    return fig


def liu2011_fig08_10(index: Index, model: str) -> Figure:
    data, dates, forecasts = index.dataset, style.test_dates(index.dataset), index.levels.forecasts
    errors = {name: 100 * metrics.relative_error(forecasts[name].actual, forecasts[name].mean) for name in THREE}
    returns = 100 * liu2011.returns(forecasts[model])
    title = f"{data.title}: daily return and the relative error of {LABELS[model]}, test days"
    fig, (above, below) = style.figure(title, 2, height=4.8, sharex=True, sharey=True)
    above.plot(dates, returns, color=style.INK, lw=0.9, label="Return")
    below.plot(dates, errors[model], color=style.colour(model), lw=0.9, label=f"{LABELS[model]} error")
    reach = 1.08 * np.abs([returns, *errors.values()]).max()  # one scale for all three figures
    for ax, label in [(above, "Log return (%)"), (below, "Relative error (%)")]:
        ax.set(ylabel=label, ylim=(-reach, reach))
        ax.axhline(0, color=style.GREY, lw=0.6)
        _mark_volatile_days(ax, index)
    style.legend(fig)
    return fig
