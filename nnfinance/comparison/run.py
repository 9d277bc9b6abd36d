"""Every model on one series of the user's own."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from nnfinance import metrics
from nnfinance.comparison import intervals, lineup, power, screening
from nnfinance.comparison.options import Options as Options
from nnfinance.data import flaws
from nnfinance.data.datasets import FEWEST_TO_TEST, FEWEST_TO_TRAIN
from nnfinance.data.prices import Dates, Prices
from nnfinance.errors import Refusal
from nnfinance.forecast import baselines, windows
from nnfinance.forecast.baselines import BASELINES
from nnfinance.forecast.rows import Forecast
from nnfinance.forecast.scores import Score, score
from nnfinance.numerics import checks

log = logging.getLogger(__name__)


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
        return self.forecasts["naive"].dates

    @property
    def beats_naive(self) -> list[str]:
        """The models that beat the last price, with and without drift, by more than chance."""
        return [each.model for each in self.scores if each.beats_naive]

    @property
    def training_range(self) -> tuple[float, float]:
        known = self.prices.close[: -len(self.dates)]
        return float(known.min()), float(known.max())

    @property
    def outside_training_range(self) -> int:
        """How many held-out prices are lower or higher than any training price."""
        low, high = self.training_range
        actual = self.forecasts["naive"].actual
        return int(np.count_nonzero((actual < low) | (actual > high)))

    @property
    def could_miss(self) -> float:
        """The correlation of forecast and actual returns under which a real signal may well go unnoticed."""
        models = len(self.forecasts) - len(BASELINES)
        returns = metrics.log_return(self.prices.close)
        return power.detectable(returns, len(self.dates), self.options.lags, models)


def run(prices: Prices, options: Options) -> Comparison:
    recipes = options.recipes()
    prices, days = screening.prepare(prices, options)
    test = _test_rows(len(prices), options)
    # One more row stands for the period to come. It repeats the last, but no forecast reads its own target.
    longer = prices.take(np.append(np.arange(len(prices)), -1))

    with_next = {}
    for name, model in lineup.LAST_PRICE.items():
        with_next[name] = lineup.baseline(model, longer, test + 1, options.refit)
    nothing_to_learn = []
    skipped = {}
    for name, recipe in recipes.items():
        if recipe.daily and len(windows.daily_series(prices)) == 1:
            skipped[name] = "not applicable: it needs open, high, low, volume or turnover, and there is only a close"
            continue
        log.info("Backtesting %s", name)
        try:
            if recipe.daily:
                flaws.refuse_early_close(days)
            forecast, learned = lineup.forecast(recipe, longer, test + 1, options.design)
            _require_prices(forecast)
        except Refusal as error:
            skipped[name] = f"failed: {error}"
        except MemoryError:
            skipped[name] = "failed: it ran out of memory; use fewer rows, with --start or --weekly"
        else:
            with_next[name] = forecast
            if not learned:
                nothing_to_learn.append(name)

    forecasts = {name: _held_out(forecast) for name, forecast in with_next.items()}
    upcoming = {name: float(forecast.mean[-1]) for name, forecast in with_next.items()}
    straight_drift = lineup.baseline(baselines.straight_drift, prices, test, options.refit)
    scores = sorted(score(forecasts, unlisted=[straight_drift]).values(), key=lambda each: each.rmse)
    ranges = _intervals(forecasts, upcoming, prices, options)
    return Comparison(prices, options, scores, forecasts, upcoming, ranges, nothing_to_learn, skipped)


def _test_rows(rows: int, options: Options) -> int:
    test = round(rows * options.test_share)
    training = max(rows - test - options.lags - 1, 0)
    if test < FEWEST_TO_TEST or training < FEWEST_TO_TRAIN:
        raise Refusal(
            f"too few rows: {rows} prices leave {training} samples to train and {test} to test, and at least "
            f"{FEWEST_TO_TRAIN} and {FEWEST_TO_TEST} are needed; use a longer period, or another --test-share"
        )
    return test


def _require_prices(forecast: Forecast) -> None:
    if forecast.mean.min() <= 0:
        raise Refusal("it forecast a price at or below zero")
    checks.finite("its forecast", forecast.runs)


def _held_out(forecast: Forecast) -> Forecast:
    """Leave out the period to come."""
    return replace(
        forecast,
        runs=forecast.runs[:, :-1],
        dates=forecast.dates[:-1],
        actual=forecast.actual[:-1],
        last=forecast.last[:-1],
    )


def _intervals(
    forecasts: dict[str, Forecast], upcoming: dict[str, float], prices: Prices, options: Options
) -> dict[str, tuple[float, float] | None]:
    volatility = intervals.recent_volatility(prices.close, len(forecasts["naive"].dates))
    ranges: dict[str, tuple[float, float] | None] = {}
    for name, forecast in forecasts.items():
        fed_levels = options.protocol == "levels" and name not in BASELINES
        if fed_levels and intervals.astray(forecast, upcoming[name], volatility):
            ranges[name] = None
        else:
            ranges[name] = intervals.interval(forecast, upcoming[name], volatility)
    return ranges
