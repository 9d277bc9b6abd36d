"""Every model on one series of the user's own."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from nnfinance import metrics
from nnfinance.data.prices import Dates, Prices
from nnfinance.forecast import intervals, windows
from nnfinance.forecast.backtest import Forecast, backtest
from nnfinance.forecast.models import BASELINES, every_model
from nnfinance.forecast.scores import Score, score
from nnfinance.forecast.windows import Protocol
from nnfinance.numerics import checks, limits

log = logging.getLogger(__name__)

MIN_TRAINING, MIN_TEST = 30, 10
JUMP = 0.25  # in log return; three bonus shares for ten make 0.26


@dataclass(frozen=True)
class Options:
    """How to run the comparison. Messages name each field as its command-line option."""

    protocol: Protocol = "changes"
    weekly: bool = False
    start: str | date | None = None
    end: str | date | None = None
    lags: int = 3
    test_share: float = 0.2
    models: Sequence[str] | None = None
    refit: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.protocol not in ("changes", "levels"):
            raise ValueError(f"--protocol must be changes or levels, not {self.protocol!r}")
        if self.weekly not in (True, False):
            raise ValueError(f"weekly must be True or False, not {self.weekly!r}")
        checks.count("--lags", self.lags)
        limits.require("lags", self.lags)
        checks.count("--refit", 1 if self.refit is None else self.refit)
        checks.count("--seed", self.seed, least=0)
        checks.positive("--test-share", self.test_share)
        if self.test_share >= 1:
            raise ValueError(f"--test-share must be a fraction such as 0.2, not {self.test_share!r}")


@dataclass(frozen=True)
class Comparison:
    """What each model scored on the held-out prices, and what it expects next."""

    prices: Prices
    options: Options
    scores: list[Score]  # best RMSE first
    forecasts: dict[str, Forecast]
    intervals: dict[str, tuple[float, float]]  # around each forecast's `upcoming`
    skipped: dict[str, str]  # why a model did not run

    @property
    def dates(self) -> Dates:
        """The dates of the held-out prices."""
        return self.prices.dates[-len(self.forecasts["naive"].actual) :]

    @property
    def beats_naive(self) -> list[str]:
        """The models that beat both last-price forecasts by more than chance."""
        return [s.model for s in self.scores if s.beats_naive]


def run(prices: Prices, options: Options) -> Comparison:
    models = every_model(options.protocol, options.lags)
    names = _chosen(options.models, list(models))
    prices = _prepare(prices, options)
    test = _test_rows(len(prices), options)

    forecasts, skipped = {}, {}
    for name in names:
        if name in ("pca-bp", "ica-bp") and len(windows.daily_series(prices)) == 1:
            skipped[name] = "not applicable: it needs open, high, low, volume or turnover, and there is only a close"
            continue
        log.info("Backtesting %s", name)
        try:
            forecast = backtest(models[name], prices, test, options.refit, options.seed)
            if min(forecast.mean.min(), forecast.upcoming) <= 0:
                raise ValueError("it forecast a price at or below zero")
            forecasts[name] = forecast
        except ValueError as error:
            if name in BASELINES:
                raise
            skipped[name] = f"failed: {error}"

    volatility = intervals.recent_volatility(prices.close, test)
    ranges = {name: intervals.interval(forecast, volatility) for name, forecast in forecasts.items()}
    return Comparison(
        prices, options, sorted(score(forecasts).values(), key=lambda s: s.rmse), forecasts, ranges, skipped
    )


def _chosen(wanted: Sequence[str] | None, known: list[str]) -> list[str]:
    """Give the models asked for, in the usual order. The baselines always run."""
    if wanted is None:
        return known
    names = [name.strip().lower() for name in (wanted.split(",") if isinstance(wanted, str) else wanted)]
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"--models has no {unknown[0]!r}; choose from {', '.join(known)}")
    return [name for name in known if name in names or name in BASELINES]


def _day(option: str, value: str | date | None) -> str | None:
    try:
        return None if value is None else str(date.fromisoformat(str(value)[:10]))
    except ValueError:
        raise ValueError(f"{option} must be a date such as 2019-03-04, not {value!r}") from None


def _prepare(prices: Prices, options: Options) -> Prices:
    start, end = _day("--start", options.start), _day("--end", options.end)
    if (start or end or options.weekly) and prices.dates.dtype.kind != "M":
        raise ValueError("--weekly, --start and --end need dates, and these prices have none")
    whole, prices = prices, prices.between(start, end).adjusted()
    if len(prices) == 0:
        raise ValueError(
            f"no prices lie between --start and --end; they run from {whole.dates[0]} to {whole.dates[-1]}"
        )
    if (bad := prices.dates[prices.close <= 0]).size:
        raise ValueError(
            f"closes at or below zero have no returns, and there are {len(bad):,}, the last on {bad[-1]}. If they are "
            "forward-adjusted (qfq), export backward-adjusted prices (hfq); or mend those rows, or --start after them"
        )
    prices = prices.weekly() if options.weekly else prices
    limits.require("compare prices", len(prices))
    moves = np.abs(metrics.log_return(prices.close))
    if moves.size and (jumps := prices.dates[1:][moves > max(JUMP, 10 * np.median(moves))]).size:
        note = (
            f"Jumps as large as a split: {len(jumps):,}, the last on {jumps[-1]}. Check that the prices are adjusted."
        )
        prices = replace(prices, notes=(*prices.notes, note))
    return prices


def _test_rows(rows: int, options: Options) -> int:
    test = round(rows * options.test_share)
    training = max(rows - test - options.lags - 1, 0)
    if test < MIN_TEST or training < MIN_TRAINING:
        raise ValueError(
            f"too few rows: {rows} prices leave {training} samples to train and {test} to test, and at least "
            f"{MIN_TRAINING} and {MIN_TEST} are needed; use a longer period, or another --test-share"
        )
    return test
