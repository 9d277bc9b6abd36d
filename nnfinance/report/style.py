"""The look that all the figures share."""

import io
import sys
import textwrap
from collections.abc import Callable, Iterable
from itertools import cycle
from typing import Any, cast

import matplotlib.style
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from nnfinance.data.datasets import Dataset
from nnfinance.forecast.rows import Forecast
from nnfinance.report.folder import SOFTWARE
from nnfinance.report.tables import label

INK, GREY, SHADE = "#111111", "#777777", "#e4e4e4"
# Okabe and Ito's colours, and three of Paul Tol's, all safe for colour-blind readers. Markers repeat the distinction.
LOOKS = {
    "naive": (GREY, "x"),
    "drift": ("#aaaaaa", "+"),
    "linear": ("#999933", "P"),
    "bp": ("#0072B2", "o"),
    "rbf": ("#56B4E9", "v"),
    "grnn": ("#CC79A7", "^"),
    "svr": ("#E69F00", "s"),
    "lssvm": ("#882255", "X"),
    "daily-bp": ("#332288", "h"),
    "pca-bp": ("#009E73", "p"),
    "ica-bp": ("#D55E00", "D"),
}
# For models that the reader adds, in turn.
SPARE_LOOKS = [("#AA4499", "*"), ("#117733", "<"), ("#CC6677", ">"), ("#661100", "d"), ("#6699CC", "8")]
DPI = 200
RC = {
    "figure.constrained_layout.use": True,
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


def in_a_notebook() -> bool:
    """Tell a notebook from a script, and from IPython in a terminal."""
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


class Picture(Figure):
    """A figure that shows in Jupyter without pyplot, and looks the same whatever the user's matplotlib settings are."""

    @staticmethod
    def of(draw: Callable[..., "Picture"], *args: Any) -> "Picture":
        with matplotlib.style.context(["default", RC]):
            return draw(*args)

    def png(self, dpi: int = DPI) -> bytes:
        with matplotlib.style.context(["default", RC]), io.BytesIO() as file:
            self.savefig(file, format="png", dpi=dpi, metadata={"Software": SOFTWARE})
            return file.getvalue()

    def _repr_png_(self) -> bytes:
        return self.png(dpi=110)

    def show(self, warn: bool = True) -> None:
        """Show the figure: under the cell in a notebook, and from a script in a window, until that is closed."""
        if in_a_notebook():
            sys.modules["IPython"].display.display(self)
            return

        from matplotlib import pyplot

        def this_figure(**ignored: Any) -> Figure:
            return self

        # pyplot opens a window only for a figure that it makes itself, so we give it a maker that returns this one.
        pyplot.figure(FigureClass=cast(type[Figure], this_figure))
        with matplotlib.style.context(["default", RC]):
            pyplot.show()

    def head(self, text: str) -> None:
        """Set the title, and wrap each of its lines."""
        lines = [textwrap.fill(line, 90) for line in text.splitlines()]
        self.suptitle("\n".join(lines), x=0.01, ha="left", parse_math=False)

    def remark(self, text: str) -> None:
        """Add a line under the title."""
        self.head(f"{self.get_suptitle()}\n{text}")


def png(draw: Callable[..., Picture], *args: Any) -> bytes:
    return Picture.of(draw, *args).png()


def figure(heading: str, rows: int = 1, columns: int = 1, height: float = 3.6, **sharing: Any) -> tuple[Picture, Any]:
    fig = Picture(figsize=(8, height))
    fig.head(heading)
    return fig, fig.subplots(rows, columns, **sharing)


def legend(fig: Figure, columns: int = 5) -> None:
    """Put one legend under all the panels, where it hides no data."""
    entries: dict[str, Any] = {}
    for ax in fig.axes:
        handles, names = ax.get_legend_handles_labels()
        entries |= dict(zip(names, handles))
    fig.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=columns)


def colour(model: str) -> str:
    return look(model)["color"]


def look(model: str) -> dict[str, Any]:
    """The colour, marker and label of a model, as arguments to `plot`."""
    return looks([model])[model]


def looks(models: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Give each model's `look`. Those that the reader has added take the spare ones, so that they differ."""
    spare = cycle(SPARE_LOOKS)
    found = {}
    for model in models:
        color, marker = LOOKS.get(model) or next(spare)
        found[model] = {"color": color, "marker": marker, "label": as_text(label(model))}
    return found


def legible(name: str, stand_in: str) -> str:
    """Give a name of the user's, or the stand-in if the font lacks some of its letters."""
    font = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    return name if all(c.isprintable() and font.get_char_index(ord(c)) for c in name) else stand_in


def title(data: Dataset) -> str:
    return legible(data.title[-50:], "Your prices")


def with_unit(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name


def dated(ax: Axes, ticks: int = 9) -> None:
    locator = AutoDateLocator(minticks=3, maxticks=ticks)
    formats = ["%Y", "%b %Y", "%d %b %Y", "%H:%M", "%H:%M", "%S"]
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter(
        ConciseDateFormatter(locator, formats=formats, zero_formats=formats, show_offset=False)
    )
    ax.margins(x=0.01)


def logarithmic(ax: Axes) -> None:
    """Give the y axis a log scale with plain numbers."""
    ax.set_yscale("log")
    ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5)))
    ax.yaxis.set_major_formatter("{x:g}")
    ax.minorticks_off()


def shade_test(ax: Axes, data: Dataset) -> None:
    ax.axvspan(*data.prices.dates[[-data.test, -1]], color=SHADE, zorder=0, label=f"Test {data.period}s")


def named(model: str, forecast: Forecast) -> str:
    """Label a forecast, and say if it is a mean."""
    runs = len(forecast.runs)
    name = as_text(label(model))
    return f"{name}, mean of {runs} runs" if runs > 1 else name


def as_text(name: str) -> str:
    """Keep matplotlib from reading $ as the start of a formula, or a first _ as "leave out of the legend"."""
    escaped = name.replace("$", r"\$")
    return f" {escaped}" if name.startswith("_") else escaped
