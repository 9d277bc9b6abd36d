"""Figure 1 of each paper: the network itself."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from nnfinance.numerics import Array
from nnfinance.report import style

Edge = tuple[int, int, int]  # l, j, k: into unit j of layer l from unit k, all counted from 1


def network(
    title: str,
    units: Sequence[Sequence[str]],
    inputs: Sequence[str] = (),
    output: str = "",
    weights: Mapping[Edge, int] | None = None,
) -> style.Picture:
    """Draw layers of labelled units, with the names of the inputs and the output, and any weights to show."""
    tallest = max(len(layer) for layer in units)
    crowded = tallest >= 6
    fig, ax = style.figure(title, height=5.2 if crowded else 4.2)
    diameter = 105 / max(tallest, 4) ** 0.7  # in points; chosen by eye, so that the units never touch
    heights = [_heights(len(layer), 1.0 if len(layer) == tallest else 0.7) for layer in units]
    last = len(units)
    names = ["Input", *["Hidden"] * (last - 2), "Output"]

    for layer in range(2, last + 1):
        for k, start in enumerate(heights[layer - 2], 1):
            for j, end in enumerate(heights[layer - 1], 1):
                _arrow(ax, (layer, j, k), start, end, diameter, weights or {})
    for layer, name in enumerate(names, 1):
        ax.text(layer, -1.3, f"{name} layer, $l = {layer}$", ha="center", va="top")
        for text, height in zip(units[layer - 1], heights[layer - 1]):
            ax.plot(layer, height, "o", ms=diameter, mfc="white", mec=style.INK, zorder=3)
            ax.text(layer, height, text, ha="center", va="center", size=8 if crowded else 11, zorder=4)

    beside = {"textcoords": "offset points", "va": "center"}
    for name, height in zip(inputs, heights[0]):
        ax.annotate(name, (1, height), (-diameter / 2 - 8, 0), ha="right", **beside)
    ax.annotate(output, (last, 0), (diameter / 2 + 8, 0), **beside)
    ax.set(xlim=(0.5, last + 0.5), ylim=(-1.45, 1.25))
    ax.set_axis_off()
    return fig


def _heights(units: int, top: float) -> Array:
    return np.linspace(top, -top, units) if units > 1 else np.zeros(1)


def _arrow(ax: Axes, edge: Edge, start: float, end: float, diameter: float, weights: Mapping[Edge, int]) -> None:
    """Join two units. An arrow whose weight is given stands out, and carries it."""
    layer, j, k = edge
    arrow = {
        "arrowstyle": "-|>",
        "shrinkA": diameter / 2 + 1,
        "shrinkB": diameter / 2 + 1,
        "color": "#bbbbbb",
        "lw": 0.6,
    }
    if edge in weights:
        arrow |= {"color": style.colour("bp"), "lw": 1.6}
        text = f"$w^{layer}_{{{j}{k}}} = {weights[edge]}$"
        box = {"facecolor": "white", "edgecolor": "none", "pad": 2}
        ax.text(layer - 0.5, (start + end) / 2, text, ha="center", va="center", size=11, bbox=box)
    ax.annotate("", (layer, end), (layer - 1, start), arrowprops=arrow, zorder=2 if edge in weights else 1)
