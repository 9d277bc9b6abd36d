"""Every model on one series of the user's own."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from statistics import NormalDist
from typing import Any

import numpy as np

from nnfinance.comparison import intervals, lineup, screening
from nnfinance.data.prices import Dates, Prices
from nnfinance.errors import Refusal
from nnfinance.forecast import windows
from nnfinance.forecast.baselines import BASELINES
from nnfinance.forecast.rows import Forecast, LevelsOrChanges
from nnfinance.forecast.scores import Score, score
from nnfinance.forecast.significance import LEVEL
from nnfinance.numerics import checks, limits

log = logging.getLogger(__name__)

MIN_TRAINING, MIN_TEST = 30, 10


@dataclass(frozen=True)
class Options:
    """How to run the comparison. Messages name each field as its command-line option."""

    protocol: LevelsOrChanges = "changes"
    weekly: bool = False
    start: str | date | None = None
    end: str | date | None = None
    lags: int = 3
    test_share: float = 0.2
    models: Sequence[str] | None = None
    refit: int | None = None
    seed: int = 0
    own: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        if self.protocol not in ("changes", "levels"):
            raise Refusal(f"--protocol must be changes or levels, not {self.protocol!r}")
        if self.weekly not in (True, False):
            raise Refusal(f"weekly must be True or False, not {self.weekly!r}")
        checks.count("--lags", self.lags)
        limits.require("lags", self.lags)
        checks.count("--refit", 1 if self.refit is None else self.refit)
        checks.count("--seed", self.seed, least=0)
        checks.positive("--test-share", self.test_share)
        if self.test_share >= 1:
            raise Refusal(f"--test-share must be a fraction such as 0.2, not {self.test_share!r}")


@dataclass(frozen=True)
class Comparison:
    """What each model scored on the held-out prices, and what it expects next."""

    prices: Prices
    options: Options
    scores: list[Score]  # best RMSE first
    forecasts: dict[str, Forecast]
    upcoming: dict[str, float]  # for the period after the data
    intervals: dict[str, tuple[float, float] | None]  # around that; none if the model has lost the price's level
    nothing_to_learn: list[str]  # the models whose tuning did no better than the mean
    skipped: dict[str, str]  # why a model did not run

    @property
    def dates(self) -> Dates:
        """The dates of the held-out prices."""
        return self.prices.dates[-len(self.forecasts["naive"].actual) :]

    @property
    def beats_naive(self) -> list[str]:
        """The models that beat both last-price forecasts by more than chance."""
        return [s.model for s in self.scores if s.beats_naive]

    @property
    def training_range(self) -> tuple[float, float]:
        known = self.prices.close[: -len(self.dates)]
        return float(known.min()), float(known.max())

    @property
    def outside_training_range(self) -> int:
        """How many held-out prices are lower or higher than any training price."""
        (low, high), actual = self.training_range, self.forecasts["naive"].actual
        return int(np.count_nonzero((actual < low) | (actual > high)))

    @property
    def could_miss(self) -> float:
        """The correlation of forecast and actual returns under which a real signal may well go unnoticed."""
        return detectable(len(self.dates), len(self.forecasts) - len(BASELINES))


def run(prices: Prices, options: Options) -> Comparison:
    recipes = _chosen(options.models, {} if options.own is None else options.own)
    prices = screening.prepare(prices, options.start, options.end, options.weekly)
    test = _test_rows(len(prices), options)
    # The last row is repeated to stand for the period to come. No forecast reads its own target.
    longer = prices.take(np.append(np.arange(len(prices)), -1))
    how = options.protocol, options.lags, options.refit, options.seed

    forecasts, upcoming, idle, skipped = {}, {}, [], {}
    for name, recipe in recipes.items():
        if recipe.daily and len(windows.daily_series(prices)) == 1:
            skipped[name] = "not applicable: it needs open, high, low, volume or turnover, and there is only a close"
            continue
        log.info("Backtesting %s", name)
        try:
            f, learned = lineup.forecast(recipe, longer, test + 1, *how)
            if f.mean.min() <= 0:
                raise Refusal("it forecast a price at or below zero")
            checks.finite("its forecast", f.runs)
        except ValueError as error:
            if name in BASELINES:
                raise
            skipped[name] = f"failed: {error}"
            continue
        forecasts[name] = replace(f, runs=f.runs[:, :-1], dates=f.dates[:-1], actual=f.actual[:-1], last=f.last[:-1])
        upcoming[name] = float(f.mean[-1])
        idle += [name] * (not learned)

    volatility = intervals.recent_volatility(prices.close, test)
    ranges = {
        name: None
        if options.protocol == "levels" and name not in BASELINES and intervals.astray(f, upcoming[name], volatility)
        else intervals.interval(f, upcoming[name], volatility)
        for name, f in forecasts.items()
    }
    scores = sorted(score(forecasts).values(), key=lambda s: s.rmse)
    return Comparison(prices, options, scores, forecasts, upcoming, ranges, idle, skipped)


def _chosen(wanted: Sequence[str] | None, own: Mapping[str, Any]) -> dict[str, lineup.Recipe]:
    """Give the models asked for, in the usual order. The baselines and the user's own always run."""
    example = 'such as own={"ridge": Ridge()}'
    if not isinstance(own, Mapping):
        raise Refusal(f"own must be a dict of names and models, {example}")
    given = wanted.split(",") if isinstance(wanted, str) else lineup.MODELS.keys() if wanted is None else wanted
    listed: list[Any] = list(given) if isinstance(given, Iterable) and not isinstance(given, Mapping) else [given]
    if not all(isinstance(name, str) for name in listed):
        raise Refusal(f"models takes only the names of our models; yours go in own, {example}")
    theirs = {name: lineup.own(name, model) for name, model in own.items()}
    names = [name.strip().lower() for name in listed if name not in own]
    if unknown := [name for name in names if name not in lineup.MODELS]:
        raise Refusal(f"--models has no {unknown[0]!r}; choose from {', '.join(lineup.MODELS)}")
    return {name: recipe for name, recipe in lineup.MODELS.items() if name in (*BASELINES, *names)} | theirs


def _test_rows(rows: int, options: Options) -> int:
    test = round(rows * options.test_share)
    training = max(rows - test - options.lags - 1, 0)
    if test < MIN_TEST or training < MIN_TRAINING:
        raise Refusal(
            f"too few rows: {rows} prices leave {training} samples to train and {test} to test, and at least "
            f"{MIN_TRAINING} and {MIN_TEST} are needed; use a longer period, or another --test-share"
        )
    return test


def detectable(rows: int, models: int) -> float:
    """Give the correlation ρ of forecast and actual returns that the test finds four times in five.

    Clark and West's t is then about ρ √(n / (1 + ρ²)), and must clear the level of one model among so many.
    """
    t = NormalDist().inv_cdf(1 - LEVEL / max(models, 1)) + NormalDist().inv_cdf(0.8)
    return t / max(rows - t**2, t**2) ** 0.5
