"""Flaws in how prices were recorded, which let a model beat the last price with no skill."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from nnfinance.data.prices import Prices
from nnfinance.errors import Refusal
from nnfinance.numerics import Array

LEAP = 1.75  # the least factor by which a spike is off
NEAR = 5  # rows on each side; a price that stays away for longer has not come straight back
STRETCH = 250  # rows; a close can be early in only a part of a file
SPIKES_KEPT = "Spikes kept, so that foreseeing their way back counts as skill: {}."


def spikes(close: Array) -> NDArray[np.bool_]:
    """Mark the prices that are far from the median of their neighbours, while those agree (Hampel's filter).

    The median follows a split or a crash, so neither is marked. Nor is the first price, or the last.
    """
    around = sliding_window_view(np.pad(np.log(close), NEAR, mode="edge"), 2 * NEAR + 1)
    distances = np.abs(around - np.median(around, axis=1, keepdims=True))
    own_distance = distances[:, NEAR]
    usual_distance = np.median(distances, axis=1)
    return own_distance > np.maximum(np.log(LEAP), 5 * usual_distance)


def refuse_early_close(prices: Prices) -> None:
    """Refuse a close that was taken at the start of its day, as in Yahoo's currencies, before the high and low."""
    series = prices.series
    if "high" not in series or "low" not in series:
        return
    last, close, following = prices.close[:-2], prices.close[1:-1], prices.close[2:]
    high, low = series["high"][1:-1], series["low"][1:-1]

    def share(days: NDArray[np.bool_]) -> Array:
        """Give the share of the days that are marked, in each stretch."""
        return sliding_window_view(days, min(STRETCH, len(days) // 3)).mean(axis=1)

    # A day's range should hold the last close more often than the next one.
    ahead = share(following.clip(low, high) == following) - share(last.clip(low, high) == last)
    early = ahead > 0.3
    if "open" in series:
        # The close is all but the open. Real files with the flaw show that on 92% of days, and sound ones on up to 78%.
        opening = series["open"][1:-1]
        at_the_open = np.abs(close - opening) < np.minimum(high - low, np.abs(opening - last)) / 5
        early = (share(at_the_open) > 0.85) & (ahead > 0.1)
    if early.any():
        raise Refusal(
            "the close seems to be taken at the start of the day, so the high and low come after it, and give the "
            "next close away; use an export whose close ends the day"
        )


def coarse_tick(close: Array) -> float | None:
    """Give the step to which the prices are rounded, if it is large beside their typical move."""
    moves = np.abs(np.diff(close))
    if not moves.any():
        return None
    tick = float(np.quantile(moves[moves > 0], 0.05))  # not the least, since a dividend's adjustment is off the grid
    return tick if tick > 0.3 * np.sqrt(np.mean(moves**2)) else None
