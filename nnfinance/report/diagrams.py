"""Figure 1 of each paper: the network itself."""

from collections.abc import Mapping, Sequence
from itertools import pairwise, product

import numpy as np

from nnfinance.report import style

Edge = tuple[int, int, int]  # l, j, k: into unit j of layer l from unit k, counted from 1


def network(
    title: str, units: Sequence[Sequence[str]], ends: tuple[Sequence[str], str], weights: Mapping[Edge, int]
) -> style.Picture:
    tallest = max(map(len, units))
    fig, ax = style.figure(title, height=4.2 if tallest < 6 else 5.2)
    heights = [
        np.linspace(1, -1, len(layer)) * (len(layer) - 1) / (max(len(layer), 0.6 * tallest) + 1) for layer in units
    ]
    heights[1] = np.linspace(1, -1, len(units[1]))
    for x, (below, above) in enumerate(pairwise(heights)):
        for (k, start), (j, end) in product(enumerate(below, 1), enumerate(above, 1)):
            value = weights.get((x + 2, j, k))
            arrow = {"color": style.colour("bp") if value else "#bbbbbb", "lw": 1.6 if value else 0.6}
            arrow |= {"arrowstyle": "-|>", "shrinkA": 56 / tallest**0.7, "shrinkB": 56 / tallest**0.7}
            ax.annotate("", (x + 1, end), (x, start), arrowprops=arrow, zorder=2 if value else 1)
            if value:
                box = {"facecolor": "white", "edgecolor": "none", "pad": 2}
                ax.text(
                    x + 0.5,
                    (start + end) / 2,
                    f"$w^{x + 2}_{{{j}{k}}} = {value}$",
                    ha="center",
                    va="center",
                    size=11,
                    bbox=box,
                )
    for x, (name, layer, ys) in enumerate(zip(["Input", "Hidden", "Output"], units, heights)):
        ax.plot([x] * len(ys), ys, "o", ms=105 / tallest**0.7, mfc="white", mec=style.INK, zorder=3)
        ax.text(x, -1.3, f"{name} layer, $l = {x + 1}$", ha="center", va="top")
        for label, y in zip(layer, ys):
            ax.text(x, y, label, ha="center", va="center", size=11 if tallest < 6 else 8, zorder=4)
    for name, y in zip(ends[0], heights[0]):
        ax.text(-0.12, y, name, ha="right", va="center")
    ax.text(2.12, 0, ends[1], va="center")
    ax.set(xlim=(-0.5, 2.5), ylim=(-1.45, 1.25))
    ax.set_axis_off()
    return fig
