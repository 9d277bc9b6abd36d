"""Every model on one series of the user's own."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np

from nnfinance import metrics
from nnfinance.data.prices import Dates, Prices
from nnfinance.forecast import intervals, tuning, windows, yardsticks
from nnfinance.forecast.backtest import Model, backtest
from nnfinance.forecast.rows import Forecast, Protocol, Rows, Split
from nnfinance.forecast.scaling import scaled
from nnfinance.forecast.scores import Score, score
from nnfinance.forecast.yardsticks import BASELINES
from nnfinance.numerics import checks, limits
from nnfinance.studies import liu2011, ma2021

log = logging.getLogger(__name__)

MIN_TRAINING, MIN_TEST = 30, 10
JUMP = 0.25  # in log return; three bonus shares for ten make 0.26


# What each model chooses from, most regularised first.
GRIDS: dict[Protocol, dict[str, Sequence[float]]] = {
    "changes": {
        "epochs": (1, 4, 16, 64),
        "centres": (1, 2, 4, 8),
        "beta": (0.001, 0.01, 0.1, 1, 10),
        "cost": (0.01, 0.1, 1, 10),
        "gamma": (0.01, 0.1, 1, 10),
    },
    "levels": {
        "epochs": (16, 64, 256),
        "centres": (2, 4, 8, 16),
        "beta": (1, 10, 100, 1000, 10_000),
        "cost": (0.1, 1, 10, 100),
        "gamma": (1, 10, 100, 1000),
    },
}


@dataclass(frozen=True)
class Recipe:
    """A model, the rows it is given, what stands in front of it, and the setting that is chosen for it."""

    model: Model
    rows: str
    tuned: str | None = None
    front: Callable[[Rows, Rows, Any], Split] = lambda train, test, settings: scaled(train, test)


LAST_PRICE = {"naive": Recipe(yardsticks.last_price, "returns"), "drift": Recipe(yardsticks.drift, "returns")}
ON_LAGS = {
    "linear": Recipe(yardsticks.linear, "lags"),
    "bp": Recipe(ma2021.bp_network, "lags", "epochs"),
    "rbf": Recipe(ma2021.rbf_network, "lags", "centres"),
    "grnn": Recipe(ma2021.dynamic_grnn, "lags", "beta"),
    "svr": Recipe(ma2021.support_vectors, "lags", "cost"),
    "lssvm": Recipe(ma2021.least_squares_svm, "lags", "gamma"),
}
ON_DAILY = {"linear": Recipe(yardsticks.linear, "daily")} | {
    name: Recipe(liu2011.plain_bp, "daily", "epochs", front) for name, front in liu2011.Study.NETWORKS.items()
}
MODELS = LAST_PRICE | ON_LAGS | {name: ON_DAILY[name] for name in ("pca-bp", "ica-bp")}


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
    upcoming: dict[str, float]  # for the period after the data
    intervals: dict[str, tuple[float, float]]  # around that
    skipped: dict[str, str]  # why a model did not run

    @property
    def dates(self) -> Dates:
        """The dates of the held-out prices."""
        return self.prices.dates[-len(self.forecasts["naive"].actual) :]

    @property
    def beats_naive(self) -> list[str]:
        """The models that beat both last-price forecasts by more than chance."""
        return [s.model for s in self.scores if s.beats_naive]


def forecast(recipe: Recipe, prices: Prices, test: int, options: Options) -> Forecast:
    """Backtest a recipe on the last `test` prices. Its setting is chosen once, at the first fit."""
    protocol, chosen = options.protocol, dict[str, Any]()
    settings: Any = ma2021.Settings(lags=options.lags, runs=10, seed=options.seed)
    if recipe.rows == "daily":
        rows = windows.daily(prices, protocol)
        settings = liu2011.Settings(threshold=0.0, components=2 if protocol == "levels" else None, seed=options.seed)
    else:
        rows = windows.lagged(prices, *((protocol, options.lags) if recipe.rows == "lags" else ("changes", 1)))

    def tuned(train: Rows, test: Rows, settings: Any) -> Forecast:
        train, test = recipe.front(train, test, settings)
        if recipe.tuned and not chosen:
            grid = GRIDS[protocol][recipe.tuned]
            chosen[recipe.tuned] = tuning.choose(recipe.model, train, settings, recipe.tuned, grid)
        return replace(recipe.model(train, test, replace(settings, **chosen)), setting=chosen)

    return backtest(tuned, rows, test, settings, options.refit)


def run(prices: Prices, options: Options) -> Comparison:
    names = _chosen(options.models, list(MODELS))
    prices = _prepare(prices, options)
    test = _test_rows(len(prices), options)
    # The last row is repeated to stand for the period to come. No forecast reads its own target.
    again = np.append(np.arange(len(prices)), -1)
    longer = replace(prices, dates=prices.dates[again], series={key: v[again] for key, v in prices.series.items()})

    forecasts, upcoming, skipped = {}, {}, {}
    for name in names:
        if MODELS[name].rows == "daily" and len(windows.daily_series(prices)) == 1:
            skipped[name] = "not applicable: it needs open, high, low, volume or turnover, and there is only a close"
            continue
        log.info("Backtesting %s", name)
        try:
            f = forecast(MODELS[name], longer, test + 1, options)
            if f.mean.min() <= 0:
                raise ValueError("it forecast a price at or below zero")
            forecasts[name] = replace(
                f, runs=f.runs[:, :-1], dates=f.dates[:-1], actual=f.actual[:-1], last=f.last[:-1]
            )
            upcoming[name] = float(f.mean[-1])
        except ValueError as error:
            if name in BASELINES:
                raise
            skipped[name] = f"failed: {error}"

    volatility = intervals.recent_volatility(prices.close, test)
    ranges = {name: intervals.interval(each, upcoming[name], volatility) for name, each in forecasts.items()}
    scores = sorted(score(forecasts).values(), key=lambda s: s.rmse)
    return Comparison(prices, options, scores, forecasts, upcoming, ranges, skipped)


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
