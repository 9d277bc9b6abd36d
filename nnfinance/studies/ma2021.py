"""The study of ma2021: five models forecast three stocks' weekly closes, each from the three before it.

To try a model of your own, write a function like those below, and add it to `MODELS`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from nnfinance import bp, grnn, kernels, lssvm, marquardt, metrics, rbf, svr
from nnfinance.data.datasets import FEWEST_TO_TRAIN, STOCKS
from nnfinance.errors import Refusal
from nnfinance.forecast import windows
from nnfinance.forecast.backtest import Model
from nnfinance.forecast.networks import BP, Fit, network_forecast
from nnfinance.forecast.rows import Forecast, Rows, Split
from nnfinance.forecast.scaling import Scale, by_window, scaled
from nnfinance.numerics import Array, checks
from nnfinance.studies.settings import BaseSettings, Optimiser, given, ours
from nnfinance.studies.study import BaseStudy

FIVE = ("bp", "rbf", "grnn", "svr", "lssvm")  # the models that the paper ranks
PUBLISHED_RANGE = {"601988": "2–5", "000002": "5–40", "600519": "80–800"}
PUBLISHED_MAPE = 5  # percent, which no model exceeds


@dataclass(frozen=True)
class Settings(BaseSettings):
    """One reading of the paper. The defaults are ours."""

    lags: int = given(3, "how many closes predict the next")
    hidden: int | None = given(None, "BP's hidden units; None for the paper's rule of thumb")
    eta: float = given(0.01, "BP's learning rate")
    runs: int = given(100, "how many networks are trained; the forecast is their mean")
    beta_601988: float = given(20.0, "GRNN's β on Bank of China")
    beta_000002: float = given(0.5, "GRNN's β on Vanke A")
    beta_600519: float = given(0.0005, "GRNN's β on Kweichow Moutai")

    output: bp.Output = ours("linear", "BP's output unit; the paper's is a sigmoid, for which all is scaled to 0.1–0.9")
    scaling: Literal["window", "training", "all"] = ours(
        "window", "each window over its own mean; or one scale for all, fitted on the training rows or on all rows"
    )
    split: Literal["time", "shuffled"] = ours("time", "whether the test rows are the last, or drawn at random")
    optimiser: Optimiser = ours("sgd", "BP trains by the paper's gradient descent, or by Levenberg-Marquardt")
    iterations: int = ours(100, "the most steps of Levenberg-Marquardt")
    step: bp.Step = ours("mean", "a mini-batch's gradient; its sum stands in for a step on every sample")
    epochs: int = ours(1000, "BP's passes through the training rows")
    batch_size: int = ours(10, "the samples in one of BP's mini-batches")
    centres: int = ours(10, "RBF's centres")
    rbf_runs: int = ours(10, "how many RBF networks are trained, or as many as `runs` if that is fewer")
    beta: float | None = ours(None, "GRNN's β on any stock; None for the paper's, or else by leave-one-out")
    cost: float = ours(1.0, "SVR's C")
    epsilon: float = ours(0.1, "SVR's ε, in standard deviations of the target")
    kernel_gamma: float | None = ours(None, "the kernels' γ; None for 1/lags")
    degree: int = ours(3, "the polynomial kernel's degree")
    gamma: float = ours(100.0, "LS-SVM's γ")
    refit: int | None = ours(None, "fit again after so many test rows; None for never")
    seed: int = ours(0, "of the starting weights and the shuffles")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lags == 1 and self.scaling == "window":
            raise Refusal("with lags=1, each window divided by its own mean is just 1; set scaling=training too")

    @property
    def looks_ahead(self) -> bool:
        return self.scaling == "all" or self.split == "shuffled"

    @property
    def width(self) -> float:
        """The kernels' γ."""
        return self.kernel_gamma or 1 / self.lags

    def fit(self, train: Rows) -> Fit:
        """Say how BP trains on these rows: Eqs. (1)–(7), unless the optimiser is changed."""
        hidden = (self.hidden or bp.hidden_size_ma(train.X.shape[1]),)
        if self.optimiser == "lm":
            fit = partial(marquardt.fit, iterations=self.iterations)
        else:
            fit = partial(bp.fit, eta=self.eta, batch_size=self.batch_size, epochs=self.epochs, step=self.step)
        return partial(fit, hidden=hidden, output=self.output, runs=self.runs, seed=self.seed)


# What the models are fed.


def scaled_prices(train: Rows, test: Rows, settings: Settings, scale: Scale = "standard") -> Split:
    """The paper names no scaling, but only GRNN can do without."""
    if settings.scaling == "window":
        train, test = by_window(train), by_window(test)
    return scaled(train, test, scale, scale, look_ahead=settings.scaling == "all")


def bp_inputs(train: Rows, test: Rows, settings: Settings) -> Split:
    """A sigmoid output unit needs a target within its range."""
    return scaled_prices(train, test, settings, "range" if settings.output == "sigmoid" else "standard")


# The other models. Each is fitted on `train`, and forecasts `test`.


def rbf_network(train: Rows, test: Rows, settings: Settings) -> Forecast:
    """Eq. (8)."""
    train, test = scaled_prices(train, test, settings)
    runs = min(settings.runs, settings.rbf_runs)
    network = rbf.fit(train.X, train.y, settings.centres, settings.seed, runs=runs)
    return network_forecast(train, test, network.predict_runs(train.X), network.predict_runs(test.X))


def grnn_beta(train: Rows, settings: Settings) -> float | None:
    """The paper's β are for its own stocks and weeks. Elsewhere this gives None, and leave-one-out chooses."""
    if settings.beta is None and train.stock in STOCKS:
        return getattr(settings, f"beta_{train.stock}")
    return settings.beta


def dynamic_grnn(train: Rows, test: Rows, settings: Settings) -> Forecast:
    """Eq. (9), on raw prices. Each test row joins the network once its target is known."""
    network = grnn.fit(train.X, train.y, grnn_beta(train, settings))
    return test.forecast(network.predict_dynamic(test.X, test.y))


def static_grnn(train: Rows, test: Rows, settings: Settings) -> Forecast:
    """Eq. (9), on the training rows alone."""
    network = grnn.fit(train.X, train.y, grnn_beta(train, settings))
    return test.forecast(network.predict(test.X))


def support_vectors(train: Rows, test: Rows, settings: Settings, kernel: kernels.Kernel) -> Forecast:
    """Eqs. (10)–(13)."""
    train, test = scaled_prices(train, test, settings)
    machine = svr.fit(train.X, train.y, kernel, settings.cost, settings.epsilon)
    return test.forecast(machine.predict(test.X))


def gaussian_svr(train: Rows, test: Rows, settings: Settings) -> Forecast:
    return support_vectors(train, test, settings, kernels.Gaussian(settings.width))


def linear_svr(train: Rows, test: Rows, settings: Settings) -> Forecast:
    return support_vectors(train, test, settings, kernels.Linear())


def polynomial_svr(train: Rows, test: Rows, settings: Settings) -> Forecast:
    return support_vectors(train, test, settings, kernels.Polynomial(settings.width, settings.degree))


def sigmoid_svr(train: Rows, test: Rows, settings: Settings) -> Forecast:
    return support_vectors(train, test, settings, kernels.Sigmoid(settings.width))


def least_squares_svm(train: Rows, test: Rows, settings: Settings) -> Forecast:
    """Eqs. (14)–(17)."""
    train, test = scaled_prices(train, test, settings)
    machine = lssvm.fit(train.X, train.y, kernels.Gaussian(settings.width), settings.gamma)
    return test.forecast(machine.predict(test.X))


# Table 2. An entry is BP(what the network is fed), or any function of (train, test, settings).
MODELS: dict[str, Model] = {
    "bp": BP(bp_inputs),
    "rbf": rbf_network,
    "grnn": dynamic_grnn,
    "svr": gaussian_svr,
    "lssvm": least_squares_svm,
    "grnn-static": static_grnn,
}
# Table 3, beside "svr" above.
OTHER_KERNELS: dict[str, Model] = {
    "svr-linear": linear_svr,
    "svr-polynomial": polynomial_svr,
    "svr-sigmoid": sigmoid_svr,
}


@dataclass(frozen=True, repr=False, eq=False)
class Study(BaseStudy):
    """The experiment on one stock. Each result, such as `study.bp`, is computed when it is first asked for."""

    settings: Settings = Settings()

    PAPER = "ma2021"

    @property
    def models(self) -> Mapping[str, Model]:
        return MODELS | OTHER_KERNELS

    @property
    def rows(self) -> Rows:
        """xᵢ = (Sᵢ, Sᵢ₊₁, Sᵢ₊₂) and yᵢ = Sᵢ₊₃. The last of them are the test."""
        data = self.data
        lags = self.settings.lags
        if len(data.prices) - data.test - lags < FEWEST_TO_TRAIN:
            raise Refusal(f"lags={lags} leaves under {FEWEST_TO_TRAIN} rows of {data.title} to train on; use fewer")
        rows = windows.lagged(data.prices, "levels", lags)
        if data.published:
            rows = replace(rows, stock=data.key)
        if self.settings.split == "shuffled":
            order = checks.generator(self.settings.seed).permutation(len(rows))
            order[-data.test :].sort()  # the test rows are drawn at random, but shown in the order of time
            rows = rows[order]
        return rows


def lag_difference(forecast: Forecast) -> Array:
    """Figure 3: eₜ = yₜ − ŷₜ₊₁. On a shuffled split too, yₜ is the price just before the one forecast."""
    return metrics.lag_difference(np.append(forecast.last[1:], forecast.actual[-1]), forecast.mean)
