"""The models of `compare`: what each is fed, and the setting that is chosen for it."""

import copy
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from nnfinance import bp, kernels, svr
from nnfinance.comparison import tuning
from nnfinance.comparison.tuning import Grid, Path
from nnfinance.data.prices import Prices
from nnfinance.errors import Refusal
from nnfinance.forecast import baselines, windows
from nnfinance.forecast.backtest import Model, backtest
from nnfinance.forecast.networks import BP, Fit
from nnfinance.forecast.rows import Forecast, LevelsOrChanges, Rows, Split
from nnfinance.forecast.scaling import scaled
from nnfinance.numerics import checks
from nnfinance.studies import liu2011, ma2021

RUNS, TUNING_RUNS = 10, 3  # the networks that are averaged in a forecast, and while its setting is chosen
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
class Training(liu2011.Settings):
    """One recipe for all four BP networks, chosen on simulated series, so that they differ only in their inputs.

    At the papers' rates a network stays linear for thousands of steps. Steep sigmoids bend within hundreds.
    """

    hidden: int | None = 8
    eta: float = 0.3
    slope: float = 4.0
    threshold: float = 0.0

    def __post_init__(self) -> None:
        """Allow 0 epochs. No value here is the user's, so none needs a check."""

    def fit(self, train: Rows) -> Fit:
        """Cut the rows into 16 mini-batches, or fewer of about 32 rows, so that an epoch is alike on every fold."""
        batch_size = math.ceil(len(train) / min(math.ceil(len(train) / 32), 16))
        return partial(super().fit(train), slope=self.slope, batch_size=batch_size)


def network(train: Rows, test: Rows, settings: Training) -> Forecast:
    """After 0 epochs this forecasts the mean, as RBF does with one centre, and not what random weights would."""
    if settings.epochs == 0:
        return test.forecast(np.full(len(test), train.y.mean()))
    return BP(liu2011.all_series)(train, test, settings)


def network_path(train: Rows, test: Rows, settings: Training, epochs: Grid) -> Iterator[Forecast]:
    """Give what `network` would after each number of epochs, from one training."""
    if 0 in epochs:
        yield network(train, test, replace(settings, epochs=0))
    train, test = liu2011.all_series(train, test, settings)
    arguments = replace(settings, epochs=int(epochs[-1])).fit(train).keywords
    for epoch, fitted in enumerate(bp.train(train.X, train.y, **arguments), 1):
        if epoch in epochs:
            yield test.forecast(fitted.predict_runs(test.X))


def svr_path(train: Rows, test: Rows, settings: ma2021.Settings, costs: Grid) -> Iterator[Forecast]:
    """Give what `ma2021.gaussian_svr` would at each cost, starting each fit from the last."""
    train, test = ma2021.scaled_prices(train, test, settings)
    for machine in svr.path(train.X, train.y, kernels.Gaussian(settings.width), costs, settings.epsilon):
        yield test.forecast(machine.predict(test.X))


@dataclass(frozen=True)
class Recipe:
    """A model, and how it is run."""

    model: Model
    tuned: str | None = None  # the setting that is chosen from `GRIDS`
    path: Path | None = None  # a faster way to try the grid than one by one
    daily: bool = False  # whether it is fed liu2011's daily series, in place of ma2021's lags
    front: Callable[[Rows, Rows, Any], Split] = lambda train, test, settings: scaled(train, test)


NETWORK = Recipe(network, "epochs", network_path)
LAST_PRICE = {"naive": Recipe(baselines.last_price), "drift": Recipe(baselines.drift)}
ON_LAGS = {
    "linear": Recipe(baselines.linear),
    "bp": NETWORK,
    "rbf": Recipe(ma2021.rbf_network, "centres"),
    "grnn": Recipe(ma2021.dynamic_grnn, "beta"),
    "svr": Recipe(ma2021.gaussian_svr, "cost", svr_path),
    "lssvm": Recipe(ma2021.least_squares_svm, "gamma"),
}
ON_DAILY = {"linear": Recipe(baselines.linear, daily=True)} | {
    "bp": replace(NETWORK, daily=True, front=liu2011.all_series),
    "pca-bp": replace(NETWORK, daily=True, front=liu2011.principal_components),
    "ica-bp": replace(NETWORK, daily=True, front=liu2011.independent_components),
}
MODELS = LAST_PRICE | ON_LAGS | {"daily-bp": ON_DAILY["bp"], "pca-bp": ON_DAILY["pca-bp"], "ica-bp": ON_DAILY["ica-bp"]}


def own(name: str, given: Any) -> Recipe:
    """Take an object with `fit` and `predict`, or a function of X and y that returns one with `predict`."""
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise Refusal(f"own needs a line of text to name each model, not {name!r}")
    if name.strip().lower() in (*MODELS, "date", "actual"):
        raise Refusal(f"own cannot use the name {name!r}, which one of our models or columns has; choose another")
    is_estimator = hasattr(given, "fit") and hasattr(given, "predict")
    if isinstance(given, type) if is_estimator else not callable(given):
        raise Refusal(f"own[{name!r}] must be an object with fit and predict, such as Ridge(), or a fit(X, y)")

    def fit(train: Rows) -> Any:
        if not is_estimator:
            return given(train.X, train.y)
        # scikit-learn's own copy also forgets any earlier fit, which a warm start would carry into the backtest.
        fresh = given.__sklearn_clone__() if hasattr(given, "__sklearn_clone__") else copy.deepcopy(given)
        fresh.fit(train.X, train.y)
        return fresh

    def model(train: Rows, test: Rows, settings: object) -> Forecast:
        try:
            predicted = fit(train).predict(test.X)
        except Exception as error:
            raise Refusal(f"{type(error).__name__}: {error}") from error
        return test.forecast(checks.vector("its prediction", predicted, len(test)))

    return Recipe(model)


def forecast(
    recipe: Recipe,
    prices: Prices,
    test: int,
    protocol: LevelsOrChanges = "changes",
    lags: int = 3,
    refit: int | None = None,
    seed: int = 0,
) -> tuple[Forecast, bool]:
    """Backtest a recipe on the last `test` prices. Tell too whether tuning, if any, found something to learn.

    The setting is chosen once, at the first fit.
    """
    if recipe in LAST_PRICE.values():
        protocol, lags = "changes", 1  # so that the drift is the mean of every training return
    rows = windows.daily(prices, protocol) if recipe.daily else windows.lagged(prices, protocol, lags)
    settings: Any = ma2021.Settings(lags=lags, runs=RUNS, seed=seed)
    if recipe.model is network:
        settings = Training(runs=RUNS, seed=seed, components=None)
        if protocol == "levels":  # all but linear, and the paper's two components
            settings = replace(settings, slope=1.0, components=2)
    chosen, learned = dict[str, Any](), True

    def tuned(train: Rows, test: Rows, settings: Any) -> Forecast:
        nonlocal learned
        train, test = recipe.front(train, test, settings)
        if (name := recipe.tuned) and not chosen:
            path, grid = recipe.path or tuning.one_by_one(recipe.model, name), GRIDS[protocol][name]
            chosen[name], learned = tuning.choose(path, train, replace(settings, runs=TUNING_RUNS), grid)
        return replace(recipe.model(train, test, replace(settings, **chosen)), setting=chosen)

    return backtest(tuned, rows, test, settings, refit), learned


def on_changes(prices: Prices, test: int, seed: int, daily: bool) -> dict[str, Forecast]:
    """Backtest the baselines and one paper's models on log changes: liu2011's if `daily`, and else ma2021's."""
    recipes = LAST_PRICE | (ON_DAILY if daily else ON_LAGS)
    return {name: forecast(recipe, prices, test, seed=seed)[0] for name, recipe in recipes.items()}
