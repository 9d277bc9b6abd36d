"""Make a user's prices fit for a backtest: choose the rows, drop slips, and point out what looks wrong."""

from dataclasses import replace
from datetime import date

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from nnfinance.data.prices import Dates, Prices
from nnfinance.errors import Refusal
from nnfinance.numerics import Array, limits
from nnfinance.numerics.scale import SMALLEST

JUMP = 0.25  # in log return; three bonus shares for ten make 0.26
SLIP = 1.75  # the least factor by which a slip is off
NEAR = 5  # rows on each side; a price that stays away for longer has not come straight back


def prepare(whole: Prices, start: str | date | None, end: str | date | None, weekly: bool) -> Prices:
    """Give the prices to compare on, with notes of what was dropped and what looks wrong."""
    if (start or end or weekly) and whole.dates.dtype.kind != "M":
        raise Refusal("--weekly, --start and --end need dates, and these prices have none")
    prices, notes = _usable(whole, _day("--start", start), _day("--end", end)), []
    limits.require("compare prices", len(prices.weekly() if weekly else prices))
    if (slipped := slips(prices.close)).any():  # to foresee the way back would pass for skill
        named = f"{slipped.sum():,} ({_some(prices.dates[slipped], 200)})"
        notes.append(f"Slips dropped, where the price is off by a large factor and comes straight back: {named}.")
        prices = prices.take(np.flatnonzero(~slipped))
    if (gaps := _unusual(np.diff(prices.dates).astype(float), 366, 1.5)).any():  # in days
        spans = _some([f"{prices.dates[i]} to {prices.dates[i + 1]}" for i in np.flatnonzero(gaps)])
        notes.append(f"Gaps of over a year, each taken as one step: {spans}. Use --start or --end to avoid them.")
    prices = prices.weekly() if weekly else prices
    if (jumps := prices.dates[1:][_unusual(np.abs(np.diff(np.log(prices.close))), JUMP, 10)]).size:
        notes.append(f"Jumps as large as a split: {len(jumps):,} ({_some(jumps)}). Check that the prices are adjusted.")
    return replace(prices, notes=(*prices.notes, *notes))


def _usable(whole: Prices, start: str | None, end: str | None) -> Prices:
    plain, (first, last) = whole.between(start, end), whole.dates[[0, -1]]
    if len(prices := plain.adjusted()) == 0:
        raise Refusal(f"no prices lie between --start and --end; they run from {first} to {last}")
    if (bad := prices.dates[prices.close <= SMALLEST]).size:
        cause = f"closes at or below zero have no returns, and there are {len(bad):,}, the last on {bad[-1]}"
        if plain.close.min() > SMALLEST:
            remedy = "Name the plain close's column, as in --column Close, or --start after them"
            raise Refusal(f"adjusted {cause}. {whole.notes[0]} {remedy}")
        remedy = "export backward-adjusted prices (hfq); or mend those rows, or --start after them"
        raise Refusal(f"{cause}. If they are forward-adjusted (qfq), {remedy}")
    return prices


def slips(close: Array) -> NDArray[np.bool_]:
    """Mark the prices that are far from the median of their neighbours, while those agree (Hampel's filter).

    The median follows a split or a crash, so neither is marked. Nor is the last price, which may yet stay.
    """
    around = sliding_window_view(np.pad(np.log(close), NEAR, mode="edge"), 2 * NEAR + 1)
    off = np.abs(around - np.median(around, axis=1, keepdims=True))
    return off[:, NEAR] > np.maximum(np.log(SLIP), 5 * np.median(off, axis=1))


def _unusual(values: Array, least: float, times_the_median: float) -> NDArray[np.bool_]:
    return values > max(least, times_the_median * np.median(values) if values.size else 0.0)


def _some(items: Dates | list[str], most: int = 5) -> str:
    return "..., " * (len(items) > most) + ", ".join(map(str, items[-most:]))


def _day(option: str, value: str | date | None) -> str | None:
    try:
        return None if value is None else str(date.fromisoformat(str(value)[:10]))
    except ValueError:
        raise Refusal(f"{option} must be a date such as 2019-03-04, not {value!r}") from None
