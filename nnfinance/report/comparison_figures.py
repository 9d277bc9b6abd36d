"""The plots of `compare --out`."""

import numpy as np
from matplotlib import font_manager

from nnfinance.forecast.yardsticks import BASELINES
from nnfinance.report import style, tables
from nnfinance.report.style import Picture
from nnfinance.report.tables import LABELS
from nnfinance.studies.compare import Comparison


def _name(result: Comparison) -> str:
    """Give the user's name for the prices, or a stand-in if the font lacks some of its letters."""
    font, name = font_manager.get_font(font_manager.findfont("DejaVu Sans")), result.prices.name[-40:]
    return name if all(c.isprintable() and font.get_char_index(ord(c)) for c in name) else "Your prices"


def forecasts(result: Comparison) -> Picture:
    dates, naive = result.dates, result.forecasts["naive"]
    fig, (above, below) = style.figure(f"{_name(result)}: the held-out prices", 2, height=6, sharex=True)
    above.plot(dates, naive.actual, color=style.INK, label="Observed")
    for offset, (name, forecast) in enumerate(result.forecasts.items()):
        look = style.look(name) | {"lw": 0.9, "ms": 3.5, "markevery": (offset, max(len(dates) // 12, 10))}
        below.plot(dates, np.cumsum((forecast.actual - forecast.mean) ** 2 - (naive.actual - naive.mean) ** 2), **look)
    if best := next((s.model for s in result.scores if s.model not in BASELINES), None):
        above.plot(dates, result.forecasts[best].mean, color=style.colour(best), lw=0.9)
        above.set_title(f"The close, and the forecast of {LABELS[best]}, the model with the least RMSE")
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
    for row, s in enumerate(result.scores):
        ax.plot(np.nan if s.ratio is None else s.ratio, row, ms=7, **style.look(s.model))
    labels = [
        LABELS[s.model] + ("" if s.p_value is None else f" (p {tables.p_value(s.p_value)})") for s in result.scores
    ]
    ax.set_yticks(range(len(labels)), labels)
    ax.set(xlabel="RMSE ÷ last-price RMSE: left of the line is better", ylim=(len(labels) - 0.5, -0.5))
    ax.set_xlim(min(0.95, ax.get_xlim()[0]), max(1.05, ax.get_xlim()[1]))
    return fig


def files(result: Comparison) -> dict[str, bytes]:
    return {f"{draw.__name__}.png": style.png(draw, result) for draw in (forecasts, ratios)}
