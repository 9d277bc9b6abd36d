"""The plots of `compare --out`."""

from typing import Any

import numpy as np
from matplotlib import font_manager

from nnfinance.comparison.run import Comparison
from nnfinance.forecast.baselines import BASELINES
from nnfinance.report import style, tables
from nnfinance.report.style import Picture

OWN_MARKERS = "*<>d123"


def _shown(name: str, stand_in: str) -> str:
    """Give a name of the user's, or the stand-in if the font lacks some of its letters."""
    font = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    return name if all(c.isprintable() and font.get_char_index(ord(c)) for c in name) else stand_in


def _name(result: Comparison) -> str:
    return _shown(result.prices.name[-40:], "Your prices")


def _look(result: Comparison, model: str) -> dict[str, Any]:
    """The user's own models are black. Quotes and escapes keep matplotlib from reading _ or $ in their names."""
    if model not in (own := list(result.options.own or ())):
        return style.look(model)
    k, short = own.index(model), model if len(model) <= 24 else f"{model[:14]}…{model[-9:]}"
    label = _shown(f"“{short}”", f"Your model {k + 1}").replace("$", r"\$")
    return {"color": style.INK, "marker": OWN_MARKERS[k % len(OWN_MARKERS)], "label": label}


def forecasts(result: Comparison) -> Picture:
    dates, naive = result.dates, result.forecasts["naive"]
    fig, (above, below) = style.figure(f"{_name(result)}: the held-out prices", 2, height=6, sharex=True)
    above.plot(dates, naive.actual, color=style.GREY, alpha=0.5, lw=2.5, label="Observed")
    for offset, (name, forecast) in enumerate(result.forecasts.items()):
        look = _look(result, name) | {"lw": 0.9, "ms": 3.5, "markevery": (offset, max(len(dates) // 12, 10))}
        below.plot(dates, np.cumsum((forecast.actual - forecast.mean) ** 2 - (naive.actual - naive.mean) ** 2), **look)
    if best := next((s.model for s in result.scores if s.model not in BASELINES), None):
        look = _look(result, best)
        above.plot(dates, result.forecasts[best].mean, color=look["color"], lw=0.9)
        idle = " (nothing to learn)" * (best in result.nothing_to_learn)
        above.set_title(f"The close, and the forecast of the model with the least RMSE: {look['label']}{idle}")
    if result.options.protocol == "levels" and result.outside_training_range:
        above.set_ylim(above.get_ylim())
        above.axhspan(*result.training_range, color=style.SHADE, alpha=0.6, zorder=0, label="Training range")
    above.set_ylabel("Close")
    below.set(
        title="Running total of squared error, less the last price's: below zero is better", ylabel="Price squared"
    )
    if dates.dtype.kind == "M":
        style.dated(below)
    else:
        below.set_xlabel("Row")
    style.legend(fig, 4)
    return fig


def ratios(result: Comparison) -> Picture:
    fig, ax = style.figure(f"{_name(result)}: RMSE against the last-price forecast, on the held-out prices")
    ax.axvline(1, color=style.colour("naive"))
    labels = []
    for row, s in enumerate(result.scores):
        look = _look(result, s.model)
        ax.plot(np.nan if s.ratio is None else s.ratio, row, ms=7, **look)
        idle = "nothing to learn, " * (s.model in result.nothing_to_learn)
        labels.append(look["label"] + ("" if s.p_value is None else f" ({idle}p {tables.p_value(s.p_value)})"))
    ax.set_yticks(range(len(labels)), labels)
    ax.set(xlabel="RMSE ÷ last-price RMSE: left of the line is better", ylim=(len(labels) - 0.5, -0.5))
    ax.set_xlim(min(0.95, ax.get_xlim()[0]), max(1.05, ax.get_xlim()[1]))
    return fig


def files(result: Comparison) -> dict[str, bytes]:
    return {f"{draw.__name__}.png": style.png(draw, result) for draw in (forecasts, ratios)}
