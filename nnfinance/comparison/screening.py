"""Make a user's prices fit for a backtest: choose the rows, settle the spikes, and point out what looks wrong."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nnfinance.comparison.options import Options
from nnfinance.data.flaws import LEAP, SPIKES_KEPT, spikes
from nnfinance.data.prices import Prices, as_day
from nnfinance.data.text import counted, latest
from nnfinance.errors import Refusal
from nnfinance.numerics import Array, limits
from nnfinance.numerics.scale import SMALLEST

SLACK = 1.05  # how near a power of ten a slip of the unit must be, given that the price itself moves too
JUMP = 0.25  # in log return; three bonus shares for ten make 0.26
YEAR = 366  # days


def prepare(whole: Prices, options: Options) -> tuple[Prices, Prices]:
    """Give the prices to compare on, with notes of what was dropped and what looks wrong, and the days behind them."""
    if (options.start or options.end or options.weekly) and whole.dates.dtype.kind != "M":
        raise Refusal("--weekly, --start and --end need dates, and these prices have none")
    start = None if options.start is None else as_day("--start", options.start)
    end = None if options.end is None else as_day("--end", options.end)
    prices = _usable(whole, start, end)
    limits.require("compare prices", len(prices.weekly() if options.weekly else prices))
    prices = _settle_spikes(prices, options.spikes)
    days = _note_gaps(prices)
    return _note_jumps(days.weekly() if options.weekly else days), days


def _usable(whole: Prices, start: str | None, end: str | None) -> Prices:
    """Give the adjusted prices from `start` to `end`, all of them above zero."""
    plain = whole.between(start, end)
    prices = plain.adjusted()
    if len(prices) == 0:
        raise Refusal(f"no prices lie between --start and --end; they run from {whole.dates[0]} to {whole.dates[-1]}")
    bad = prices.dates[prices.close <= SMALLEST]
    if bad.size == 0:
        return prices
    cause = f"closes at or below zero have no returns, and there are {len(bad):,}, the last on {bad[-1]}"
    if plain.close.min() > SMALLEST:
        columns_read = whole.notes[0]
        remedy = "Name the plain close's column, as in --column Close, or --start after them"
        raise Refusal(f"adjusted {cause}. {columns_read} {remedy}")
    remedy = "export backward-adjusted prices (hfq); or mend those rows, or --start after them"
    raise Refusal(f"{cause}. If they are forward-adjusted (qfq), {remedy}")


def slips_of_the_unit(close: Array, is_spike: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Tell of each spike whether it is a power of ten from the sound price before it or after it."""
    sound = np.flatnonzero(~is_spike)
    after = np.searchsorted(sound, np.flatnonzero(is_spike))
    neighbours = close[sound[[after - 1, after]]]  # (2, spikes)
    exponents = np.log10(close[is_spike] / neighbours)
    whole = np.round(exponents)
    return np.any((whole != 0) & (np.abs(exponents - whole) <= np.log10(SLACK)), axis=0)


def _settle_spikes(prices: Prices, choice: str | None) -> Prices:
    """To foresee the way back from a mistake would pass for skill. But to drop a real spike hides a real error."""
    is_spike = spikes(prices.close)
    if not is_spike.any():
        return prices
    named = counted(prices.dates[is_spike], most=200)
    if choice == "keep":
        return _noted(prices, SPIKES_KEPT.format(named))
    sound = prices.take(np.flatnonzero(~is_spike))
    if slips_of_the_unit(prices.close, is_spike).all():
        return _noted(sound, f"Slips dropped, where the price is off by a power of ten and comes back: {named}.")
    if choice == "drop":
        return _noted(sound, f"Spikes dropped, with hindsight, so that the errors leave them out: {named}.")
    raise Refusal(
        f"some prices leap by a factor of {LEAP} or more and come straight back: {named}. If they are real, give "
        '--spikes keep; if they are mistakes, --spikes drop. In Python, that is spikes="keep" or spikes="drop"'
    )


def _note_gaps(prices: Prices) -> Prices:
    days = np.diff(prices.dates).astype(float)
    gaps = np.flatnonzero(_unusual(days, least=YEAR, times_the_median=1.5))
    if gaps.size == 0:
        return prices
    spans = latest([f"{prices.dates[row]} to {prices.dates[row + 1]}" for row in gaps])
    return _noted(prices, f"Gaps of over a year, each taken as one step: {spans}. Use --start or --end to avoid them.")


def _note_jumps(prices: Prices) -> Prices:
    moves = np.abs(np.diff(np.log(prices.close)))
    jumps = prices.dates[1:][_unusual(moves, least=JUMP, times_the_median=10)]
    if jumps.size == 0:
        return prices
    return _noted(prices, f"Jumps as large as a split: {counted(jumps)}. Check that the prices are adjusted.")


def _unusual(values: Array, least: float, times_the_median: float) -> NDArray[np.bool_]:
    median = np.median(values) if values.size else 0.0
    return values > max(least, times_the_median * median)


def _noted(prices: Prices, note: str) -> Prices:
    return replace(prices, notes=(*prices.notes, note))
