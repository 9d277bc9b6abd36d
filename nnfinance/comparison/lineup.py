"""The models of `compare`: what each is fed, and the setting that is chosen for it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from nnfinance import kernels, svr
from nnfinance.comparison import network, tuning
from nnfinance.comparison.tuning import Grid, Sweep
from nnfinance.data.prices import Prices
from nnfinance.forecast import baselines, windows
from nnfinance.forecast.backtest import Model, backtest, splits
from nnfinance.forecast.rows import Forecast, LevelsOrChanges, Rows, Split
from nnfinance.studies import liu2011, ma2021

RUNS = 10  # the networks that are averaged in a forecast
TUNING_RUNS = 3  # and while its setting is chosen
# The values that each setting may take, most regularised first.
GRIDS: dict[LevelsOrChanges, dict[str, Grid]] = {
    "changes": {
        "epochs": (0, 2, 4, 8, 16, 32, 64),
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
class Design:
    """The choices that all the models share."""

    protocol: LevelsOrChanges = "changes"
    lags: int = 3
    refit: int | None = None
    seed: int = 0


@dataclass(frozen=True)
class Recipe:
    """A model, and how it is run."""

    model: Model
    tuned: str | None = None  # the setting that is chosen from `GRIDS`
    sweep: Sweep | None = None  # a faster way to try the grid than one by one
    daily: bool = False  # whether it is fed liu2011's daily series, in place of ma2021's lags
    inputs: Callable[[Rows, Rows, Any], Split] = network.standardised  # what is made of those first


def svr_sweep(train: Rows, test: Rows, settings: ma2021.Settings, costs: Grid) -> Iterator[Forecast]:
    """Give what `ma2021.gaussian_svr` would at each cost, starting each fit from the last."""
    train, test = ma2021.scaled_prices(train, test, settings)
    for machine in svr.path(train.X, train.y, kernels.Gaussian(settings.width), costs, settings.epsilon):
        yield test.forecast(machine.predict(test.X))


NETWORK = Recipe(network.forecast, "epochs", network.sweep)
ON_LAGS = {
    "linear": Recipe(baselines.linear),
    "bp": NETWORK,
    "rbf": Recipe(ma2021.rbf_network, "centres"),
    "grnn": Recipe(ma2021.dynamic_grnn, "beta"),
    "svr": Recipe(ma2021.gaussian_svr, "cost", svr_sweep),
    "lssvm": Recipe(ma2021.least_squares_svm, "gamma"),
}
ON_DAILY = {
    "linear": Recipe(baselines.linear, daily=True),
    "bp": replace(NETWORK, daily=True, inputs=liu2011.all_series),
    "pca-bp": replace(NETWORK, daily=True, inputs=liu2011.principal_components),
    "ica-bp": replace(NETWORK, daily=True, inputs=liu2011.independent_components),
}
MODELS = ON_LAGS | {"daily-bp": ON_DAILY["bp"], "pca-bp": ON_DAILY["pca-bp"], "ica-bp": ON_DAILY["ica-bp"]}
LAST_PRICE: dict[str, Model] = {"naive": baselines.last_price, "drift": baselines.drift}


def baseline(model: Model, prices: Prices, test: int, refit: int | None = None) -> Forecast:
    """Backtest a last-price forecast. Its drift is the same whatever the other models' protocol and lags."""
    return backtest(model, windows.lagged(prices, "changes", lags=1), test, refit=refit)


def forecast(recipe: Recipe, prices: Prices, test: int, design: Design) -> tuple[Forecast, bool]:
    """Choose the setting on the first training rows, and then backtest the model on the last `test` prices.

    Tell too whether it found something to learn, which is True of any model that has no setting to choose.
    """
    stretches = splits(_rows(recipe, prices, design), test, design.refit)
    train, later = _fed(recipe, next(stretches), design)
    chosen, learned = _choose(recipe, train, design)
    settings = replace(_settings(recipe, design, RUNS), **chosen)
    pieces = [recipe.model(train, later, settings)]

    if chosen == {"epochs": 0}:  # the network ignores its inputs, so PCA or ICA at each refit would be wasted
        recipe = replace(recipe, inputs=network.standardised)
    for stretch in stretches:  # the refits, if any
        train, later = _fed(recipe, stretch, design)
        pieces.append(recipe.model(train, later, settings))

    whole = Forecast.join(pieces)
    return replace(whole, setting=whole.setting | chosen), learned


def _rows(recipe: Recipe, prices: Prices, design: Design) -> Rows:
    if recipe.daily:
        return windows.daily(prices, design.protocol)
    return windows.lagged(prices, design.protocol, design.lags)


def _fed(recipe: Recipe, stretch: Split, design: Design) -> Split:
    """Give the rows to train on and the rows to forecast, as the model is fed them."""
    # Levels have the paper's two principal components. Changes are less alike, and get as many as the 85% rule asks.
    components = 2 if design.protocol == "levels" else None
    return recipe.inputs(*stretch, liu2011.Settings(components=components, seed=design.seed))


def _choose(recipe: Recipe, train: Rows, design: Design) -> tuple[dict[str, Any], bool]:
    if recipe.tuned is None:
        return {}, True
    sweep = recipe.sweep or tuning.one_by_one(recipe.model, recipe.tuned)
    grid = GRIDS[design.protocol][recipe.tuned]
    value, learned = tuning.choose(sweep, train, _settings(recipe, design, TUNING_RUNS), grid)
    return {recipe.tuned: value}, learned


def _settings(recipe: Recipe, design: Design, runs: int) -> network.Training | ma2021.Settings:
    if recipe.model is not network.forecast:
        # One scale for all rows, since a window of returns can have a mean of 0.
        return ma2021.Settings(lags=design.lags, runs=runs, scaling="training", seed=design.seed)
    if design.protocol == "levels":  # the next level is all but linear in the last, so the sigmoids need not be steep
        return network.Training(slope=1.0, runs=runs, seed=design.seed)
    return network.Training(runs=runs, seed=design.seed)


def on_changes(prices: Prices, test: int, seed: int, daily: bool) -> dict[str, Forecast]:
    """Backtest the baselines and one paper's models on log changes: liu2011's if `daily`, and else ma2021's."""
    forecasts = {name: baseline(model, prices, test) for name, model in LAST_PRICE.items()}
    for name, recipe in (ON_DAILY if daily else ON_LAGS).items():
        forecasts[name], _ = forecast(recipe, prices, test, Design(seed=seed))
    return forecasts
