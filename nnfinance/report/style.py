"""The look that all the figures share."""

import io
from collections.abc import Callable
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from nnfinance.data.datasets import Dataset
from nnfinance.data.prices import Dates
from nnfinance.forecast.models import LABELS

INK, GREY, SHADE = "#111111", "#777777", "#e4e4e4"
# Okabe and Ito's colours, and two of Paul Tol's, all safe for colour-blind readers. Markers repeat the distinction.
LOOKS = {
    "naive": (GREY, "x"),
    "drift": ("#aaaaaa", "+"),
    "linear": ("#999933", "P"),
    "bp": ("#0072B2", "o"),
    "rbf": ("#56B4E9", "v"),
    "grnn": ("#CC79A7", "^"),
    "svr": ("#E69F00", "s"),
    "lssvm": ("#882255", "X"),
    "pca-bp": ("#009E73", "p"),
    "ica-bp": ("#D55E00", "D"),
}
RC = {
    "figure.constrained_layout.use": True,
    "savefig.dpi": 200,
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "figure.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "grid.color": "#eeeeee",
    "legend.frameon": False,
    "lines.linewidth": 1.2,
}


def png(draw: Callable[[], Figure]) -> bytes:
    """Draw and render a figure, whatever the user's own matplotlib settings are."""
    with matplotlib.style.context(["default", RC]), io.BytesIO() as file:
        draw().savefig(file, format="png", metadata={"Software": None})
        return file.getvalue()


def figure(title: str, rows: int = 1, columns: int = 1, height: float = 3.6, **sharing: Any) -> tuple[Figure, Any]:
    fig = Figure(figsize=(8, height))
    fig.suptitle(title, x=0.01, ha="left", parse_math=False)
    return fig, fig.subplots(rows, columns, **sharing)


def legend(fig: Figure, columns: int = 5) -> None:
    """Put one legend under all the panels, where it hides no data."""
    entries = {label: handle for ax in fig.axes for handle, label in zip(*ax.get_legend_handles_labels())}
    fig.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=columns)


def colour(model: str) -> str:
    return LOOKS[model][0]


def look(model: str) -> dict[str, Any]:
    """The colour, marker and label of a model, as arguments to `plot`."""
    return {"color": colour(model), "marker": LOOKS[model][1], "label": LABELS[model]}


def dated(ax: Axes, ticks: int = 9) -> None:
    locator = AutoDateLocator(minticks=3, maxticks=ticks)
    formats = ["%Y", "%b %Y", "%d %b %Y", "%H:%M", "%H:%M", "%S"]
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter(
        ConciseDateFormatter(locator, formats=formats, zero_formats=formats, show_offset=False)
    )
    ax.margins(x=0.01)


def logarithmic(ax: Axes) -> None:
    """Give the x axis a log scale with plain numbers."""
    ax.set_xscale("log")
    low, high = ax.get_xlim()
    steps = [1] if high / low > 200 else [1, 2, 5] if high / low > 8 else [1, 1.5, 2, 3, 5, 7]
    ax.set_xticks([tick for tick in np.outer(10.0 ** np.arange(-3, 7), steps).flat if low <= tick <= high])
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    ax.xaxis.set_minor_formatter(NullFormatter())


def test_dates(dataset: Dataset) -> Dates:
    return dataset.prices.dates[-dataset.test :]


def shade_test(ax: Axes, dataset: Dataset) -> None:
    ax.axvspan(*test_dates(dataset)[[0, -1]], color=SHADE, zorder=0, label=f"Test {dataset.period}s")
