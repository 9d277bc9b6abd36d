"""The study of ma2021: five models forecast three stocks' weekly closes, each from the three before it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np

from nnfinance import bp, grnn, kernels, lssvm, metrics, rbf, svr
from nnfinance.data.datasets import STOCKS
from nnfinance.evidence.claims import Case, Claim
from nnfinance.evidence.readings import Choice, Outcome
from nnfinance.forecast import significance, windows
from nnfinance.forecast.backtest import splits
from nnfinance.forecast.baselines import misfit
from nnfinance.forecast.rows import Forecast, Rows, Split
from nnfinance.forecast.scaling import Scale, by_window, scaled
from nnfinance.forecast.significance import LEVEL
from nnfinance.numerics import Array, checks, limits
from nnfinance.studies.settings import Checked, given, ours
from nnfinance.studies.study import Experiment, result
from nnfinance.studies.together import together

FIVE = ("bp", "rbf", "grnn", "svr", "lssvm")
KERNELS = ("svr-linear", "svr-polynomial", "svr", "svr-sigmoid")
PUBLISHED_RANGE = {"601988": "2–5", "000002": "5–40", "600519": "80–800"}
PUBLISHED_MAPE = 5  # percent, which no model exceeds


@dataclass(frozen=True)
class Settings(Checked):
    """One reading of the paper. The defaults are ours."""

    lags: int = given(3, "how many closes predict the next")
    hidden: int | None = given(None, "BP's hidden units; None for the paper's rule of thumb")
    eta: float = given(0.01, "BP's learning rate")
    runs: int = given(100, "how many networks are trained; the forecast is their mean")
    beta_601988: float = given(20.0, "GRNN's β on Bank of China")
    beta_000002: float = given(0.5, "GRNN's β on Vanke A")
    beta_600519: float = given(0.0005, "GRNN's β on Kweichow Moutai")

    output: bp.Output = ours("linear", "BP's output unit; the paper's is a sigmoid, for which all is scaled to 0.1–0.9")
    scaling: Literal["training", "window", "all"] = ours(
        "training", "fitted on the training rows; the same after dividing each window by its mean; or on all rows"
    )
    split: Literal["time", "shuffled"] = ours("time", "whether the test rows are the last, or drawn at random")
    epochs: int = ours(1000, "BP's passes through the training rows")
    batch_size: int = ours(10, "the samples in one of BP's mini-batches")
    centres: int = ours(10, "RBF's centres")
    rbf_runs: int = ours(10, "the most runs of RBF")
    beta: float | None = ours(None, "GRNN's β on any stock; None for the paper's, or else by leave-one-out")
    cost: float = ours(1.0, "SVR's C")
    epsilon: float = ours(0.1, "SVR's ε, in standard deviations of the target")
    kernel_gamma: float | None = ours(None, "the kernels' γ; None for 1/lags")
    degree: int = ours(3, "the polynomial kernel's degree")
    gamma: float = ours(100.0, "LS-SVM's γ")
    refit: int | None = ours(None, "fit again after so many test rows; None for never")
    seed: int = ours(0, "of the starting weights and the shuffles")

    @property
    def looks_ahead(self) -> bool:
        return self.scaling == "all" or self.split == "shuffled"

    @property
    def width(self) -> float:
        return self.kernel_gamma or 1 / self.lags

    def network(self, inputs: int) -> dict[str, Any]:
        """Give the arguments of `bp.fit`."""
        names = ("eta", "batch_size", "epochs", "runs", "seed", "output")
        return {"hidden": (self.hidden or bp.hidden_size_ma(inputs),)} | {name: getattr(self, name) for name in names}


# The models. Each is fitted on `train`, and forecasts `test`.


def scaled_prices(train: Rows, test: Rows, settings: Settings, scale: Scale = "standard") -> Split:
    """The paper names no scaling, but only GRNN can do without."""
    if settings.scaling == "window":
        train, test = by_window(train), by_window(test)
    return scaled(train, test, scale, scale, look_ahead=settings.scaling == "all")


def bp_inputs(train: Rows, test: Rows, settings: Settings) -> Split:
    return scaled_prices(train, test, settings, "range" if settings.output == "sigmoid" else "standard")


def bp_network(train: Rows, test: Rows, settings: Settings) -> Forecast:
    """Eqs. (1)–(7)."""
    train, test = bp_inputs(train, test, settings)
    network = bp.fit(train.X, train.y, **settings.network(train.X.shape[1]))
    return test.forecast(network.predict_runs(test.X), misfit(train, network.predict_runs(train.X)))


def rbf_network(train: Rows, test: Rows, settings: Settings) -> Forecast:
    """Eq. (8)."""
    train, test = scaled_prices(train, test, settings)
    network = rbf.fit(train.X, train.y, settings.centres, settings.seed, runs=min(settings.runs, settings.rbf_runs))
    return test.forecast(network.predict_runs(test.X), misfit(train, network.predict_runs(train.X)))


def dynamic_grnn(train: Rows, test: Rows, settings: Settings) -> Forecast:
    """Eq. (9), on raw prices. Each test row joins the network once its target is known."""
    return test.forecast(grnn.fit(train.X, train.y, settings.beta).predict_dynamic(test.X, test.y))


def static_grnn(train: Rows, test: Rows, settings: Settings) -> Forecast:
    return test.forecast(grnn.fit(train.X, train.y, settings.beta).predict(test.X))


def support_vectors(train: Rows, test: Rows, settings: Settings, kernel: kernels.Kernel | None = None) -> Forecast:
    """Eqs. (10)–(13). The kernel is the Gaussian, except in Table 3."""
    train, test = scaled_prices(train, test, settings)
    machine = svr.fit(train.X, train.y, kernel or kernels.Gaussian(settings.width), settings.cost, settings.epsilon)
    return test.forecast(machine.predict(test.X))


def least_squares_svm(train: Rows, test: Rows, settings: Settings) -> Forecast:
    """Eqs. (14)–(17)."""
    train, test = scaled_prices(train, test, settings)
    machine = lssvm.fit(train.X, train.y, kernels.Gaussian(settings.width), settings.gamma, max_system=10_000)  # 800 MB
    return test.forecast(machine.predict(test.X))


@dataclass(frozen=True)
class Study(Experiment):
    """The experiment on one stock. Each result is computed when it is first asked for."""

    settings: Settings = Settings()

    PAPER = "ma2021"
    MODELS = (*FIVE, "grnn-static", "svr-linear", "svr-polynomial", "svr-sigmoid")
    NETWORKS: ClassVar = {"bp": bp_inputs}

    @cached_property
    def rows(self) -> Rows:
        """xᵢ = (Sᵢ, Sᵢ₊₁, Sᵢ₊₂) and yᵢ = Sᵢ₊₃. The last of them are the test."""
        limits.require("lags", self.settings.lags)
        rows = windows.lagged(self.data.prices, "levels", self.settings.lags)
        if self.settings.split == "shuffled":
            order = checks.generator(self.settings.seed).permutation(len(rows))
            order[-self.data.test :].sort()
            return rows[order]
        return rows

    # Table 2, and with BP also Table 4 and Figures 2 and 3
    bp = result(bp_network)
    rbf = result(rbf_network)
    grnn = result(dynamic_grnn)
    grnn_static = result(static_grnn)
    svr = result(support_vectors)
    lssvm = result(least_squares_svm)
    # Table 3
    svr_linear = result(lambda train, test, s: support_vectors(train, test, s, kernels.Linear()))
    svr_polynomial = result(
        lambda train, test, s: support_vectors(train, test, s, kernels.Polynomial(s.width, s.degree))
    )
    svr_sigmoid = result(lambda train, test, s: support_vectors(train, test, s, kernels.Sigmoid(s.width)))

    @property
    def model_settings(self) -> Settings:
        """The settings, with this stock's β."""
        return replace(self.settings, beta=self.settings.beta or getattr(self.settings, f"beta_{self.data.key}", None))

    @cached_property
    def walks(self) -> list[Forecast]:
        """A control for Figures 2 and 3: one network on each of `runs` fair random walks, as volatile as the stock."""
        prices, test, settings = self.data.prices, self.data.test, self.settings
        volatility, shape = metrics.log_return(prices.close[:-test]).std(), (settings.runs, len(prices))
        steps = checks.generator(settings.seed).normal(-(volatility**2) / 2, volatility, shape)
        walks = prices.close[0] * np.exp(steps.cumsum(axis=1))  # the expected next price is exactly the last one
        rows = [windows.lagged(replace(prices, series={"close": walk}), "levels", settings.lags) for walk in walks]
        inputs = [bp_inputs(*next(splits(each, test)), settings) for each in rows]
        return together(inputs, settings.network(settings.lags), [settings.epochs])[settings.epochs]


def lag_difference(forecast: Forecast) -> Array:
    """Figure 3: eₜ = yₜ − ŷₜ₊₁. On a shuffled split too, yₜ is the price just before the one forecast."""
    return metrics.lag_difference(np.append(forecast.last[1:], forecast.actual[-1]), forecast.mean)


def change_correlation(forecast: Forecast) -> float:
    """Correlate the forecast's change from the last price with the actual change. Skill makes this positive.

    So does a pull towards the training mean, in a short stretch of a random walk: see the control in `Study.walks`.
    """
    return metrics.correlation(forecast.actual - forecast.last, forecast.mean - forecast.last)


# The readings: every combination of these choices. Each one's first option is the default.

SCALED = ("bp", "rbf", "lssvm", *KERNELS)
CHOICES = (
    Choice.of("split", Study.MODELS, "time", "shuffled"),
    Choice.of("scaling", SCALED, "training", "window", "all"),
    Choice.of("output", ("bp",), "linear", "sigmoid"),
    Choice.of("epochs", ("bp",), 1000, 10_000),
)
# And one more, in which the models are fitted again as the test goes on. The dynamic GRNN needs no refitting.
REFITTED = {
    "bp": Settings(refit=13, runs=10),
    "rbf": Settings(refit=13, runs=10),
    "grnn": Settings(),
    "svr": Settings(refit=1),
    "lssvm": Settings(refit=1),
    "linear": Settings(refit=1),
}


# The claims, each with a rule that the numbers decide.


def beats(stock: Outcome, a: str, b: str, margin: float = 1.0) -> bool:
    return all(margin * stock.score(a, key) < stock.score(b, key) for key in ("mse", "mape"))


def placed(stock: Outcome, model: str, among: Sequence[str], place: int) -> bool:
    ahead = (sum(stock.score(other, key) < stock.score(model, key) for other in among) for key in ("mse", "mape"))
    return all(count == place - 1 for count in ahead)


def stable(stock: Outcome) -> bool:
    runs = stock.default.scores["bp"]
    return all(runs.spread[key] < 0.05 * runs.run_mean[key] for key in ("mse", "mape"))


def leads(forecast: Forecast) -> bool:
    return significance.positive_correlation(change_correlation(forecast), len(forecast.actual)) < LEVEL


def biased(forecast: Forecast) -> bool:
    e = lag_difference(forecast)
    return bool(e.mean() < 0) and significance.newey_west(e) < LEVEL


def passes(stock: Outcome, test: Callable[[Forecast], bool]) -> bool:
    return stock.median(lambda study: test(study.bp)) > 0.5


def shows_inefficiency(stock: Outcome) -> bool:
    return passes(stock, biased) and sum(map(biased, stock.default.walks)) <= 0.1 * len(stock.default.walks)


def control(study: Study, test: Callable[[Forecast], bool]) -> str:
    fooled = sum(map(test, study.walks))
    return f"{fooled} of {len(study.walks)} fair random walks, run on our reading only, pass the test."


def observation(sound: Sequence[Outcome]) -> str:
    study = sound[0].default
    e, significant = lag_difference(study.bp), sum(passes(stock, biased) for stock in sound)
    return (
        f"On our reading eₜ is negative in {np.mean(e < 0):.0%} of {study.data.period}s, with mean {e.mean():+.3g} and "
        f"p = {significance.newey_west(e):.2f}{f': no evidence on {len(e)} rows' * (not biased(study.bp))}. The mean "
        f"is significant under {significant} of the {len(sound)}, but {control(study, biased)}"
    )


def each_stock(
    models: tuple[str, ...], met: Callable[[Outcome], bool], keys: Sequence[str] = tuple(STOCKS)
) -> list[Case]:
    return [Case(STOCKS[key][0], (key,), models, met) for key in keys]


def wins(model: str) -> list[Case]:
    cases = each_stock((model,), lambda stock: stock.score(model, "beats_naive") > 0.5)
    return [replace(case, label=f"{model.upper()} on {case.label}") for case in cases]


BOTH, BANK = "by MSE and by MAPE", ["601988"]
CLAIMS = (
    Claim(
        "BP is the best model on each stock",
        f"First of the five {BOTH}",
        each_stock(FIVE, lambda stock: placed(stock, "bp", FIVE, 1)),
    ),
    Claim(
        "GRNN is the worst on each stock",
        f"Last of the five {BOTH}",
        each_stock(FIVE, lambda stock: placed(stock, "grnn", FIVE, 5)),
    ),
    Claim(
        "SVR is second, at least 10% behind BP",
        f"Second, and over 1.1 times BP, {BOTH}",
        each_stock(FIVE, lambda stock: placed(stock, "svr", FIVE, 2) and beats(stock, "bp", "svr", margin=1.1)),
    ),
    Claim(
        "RBF beats LS-SVM, except on Moutai",
        f"Lower on two stocks and higher on Moutai, {BOTH}",
        each_stock(("rbf", "lssvm"), lambda stock: beats(stock, "rbf", "lssvm"), ["601988", "000002"])
        + each_stock(("rbf", "lssvm"), lambda stock: beats(stock, "lssvm", "rbf"), ["600519"]),
    ),
    Claim(
        "Every MAPE is under 5%",
        "The largest of the five is under 5%",
        each_stock(FIVE, lambda stock: all(stock.score(model, "mape") < PUBLISHED_MAPE for model in FIVE)),
    ),
    Claim(
        "All five have predictive power",
        "Each wins against the last price",
        [case for model in FIVE for case in wins(model)],
        is_test=True,
    ),
    Claim(
        "The linear kernel is SVR's best",
        f"First of the four {BOTH}",
        each_stock(KERNELS, lambda stock: placed(stock, "svr-linear", KERNELS, 1)),
    ),
    Claim(
        "BP still beats the linear kernel",
        f"Lower {BOTH}",
        each_stock(("bp", "svr-linear"), lambda stock: beats(stock, "bp", "svr-linear")),
    ),
    Claim(
        "Dynamic GRNN beats static",
        f"Lower {BOTH}",
        each_stock(("grnn", "grnn-static"), lambda stock: beats(stock, "grnn", "grnn-static")),
    ),
    Claim(
        "BP is stable over 100 runs",
        "The deviations of MSE and MAPE are under 5% of their means",
        each_stock((), stable),
        note=lambda sound: f"The {sound[0].default.settings.runs} runs are on our reading only.",
    ),
    Claim(
        "BP's forecast only seems to lag the price",
        "Its change correlates positively with the actual change, one-sided at 5%",
        each_stock(("bp",), lambda stock: passes(stock, leads), BANK),
        is_test=True,
        note=lambda sound: f"Beware that {control(sound[0].default, leads)}",
    ),
    Claim(
        "The mean of eₜ shows that the market is inefficient",
        "It is negative at 5% with a Newey-West error, and at most 10% of fair random walks pass that test",
        each_stock(("bp",), shows_inefficiency, BANK),
        note=observation,
    ),
)
