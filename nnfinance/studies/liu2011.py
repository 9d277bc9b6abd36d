"""The study of liu2011: a BP network forecasts an index's next close, alone or behind PCA or ICA."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from nnfinance import bp, ica, metrics, pca, rhd
from nnfinance.data.datasets import SETS
from nnfinance.errors import Refusal
from nnfinance.evidence.claims import Case, Claim
from nnfinance.evidence.readings import Choice, Outcome
from nnfinance.forecast import windows
from nnfinance.forecast.backtest import splits
from nnfinance.forecast.baselines import misfit
from nnfinance.forecast.rows import Forecast, Rows, Split
from nnfinance.forecast.scaling import Scale, scaled, seen, transformed
from nnfinance.numerics import Array
from nnfinance.studies.settings import Checked, given, ours
from nnfinance.studies.study import Experiment, result

THREE = ("bp", "pca-bp", "ica-bp")
PUBLISHED = {
    "set1": {"pca-bp": {"mae": 84.3123, "rmse": 119.5324}, "ica-bp": {"mae": 68.5315, "rmse": 90.3209, "r": 0.9334}},
    "set2": {"pca-bp": {"mae": 56.4246, "rmse": 80.9682}, "ica-bp": {"mae": 51.5165, "rmse": 70.8551}},
}


@dataclass(frozen=True)
class Settings(Checked):
    """One reading of the paper. The defaults are ours."""

    hidden: int | None = given(None, "the hidden units; None for 2N + 1 on N inputs")
    eta: float = given(0.1, "the learning rate")
    epochs: int = given(1000, "the most passes through the training rows")
    threshold: float = given(1e-4, "the error at which training stops, here on the scaled target")
    components: int | None = given(2, "the principal components kept; None for the 85% rule")

    output: bp.Output = ours("linear", "the output unit; the paper's is a sigmoid, whose target is scaled to 0.1–0.9")
    step: bp.Step = ours("mean", "a mini-batch's gradient; its sum stands in for a step on every sample")
    inputs: Scale = ours("standard", "the network's inputs are standardised, or scaled to the range 0.1–0.9")
    scaling: Literal["training", "all"] = ours("training", "the rows that scaling, PCA and ICA see")
    scheme: ica.Scheme = ours("deflation", "whether FastICA finds the components one by one or together")
    starts: int = ours(40, "FastICA's starts, of which the one whose noise has the least RHD is kept")
    batch_size: int = ours(32, "the samples in a mini-batch")
    runs: int = ours(10, "how many networks are trained; the forecast is their mean")
    volatile: float = ours(0.1, "the share of test days, those with the largest moves, that count as volatile")
    refit: int | None = ours(None, "fit again after so many test rows; None for never")
    seed: int = ours(0, "of the starting weights, the shuffles and FastICA's starts")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.volatile >= 1:
            raise Refusal(f"volatile must be a share such as 0.1, not {self.volatile!r}")

    @property
    def looks_ahead(self) -> bool:
        return self.scaling == "all"

    def network(self, inputs: int) -> dict[str, Any]:
        """Give the arguments of `bp.fit`."""
        names = ("eta", "batch_size", "epochs", "runs", "seed", "output", "step", "threshold")
        return {"hidden": (self.hidden or bp.hidden_size_liu(inputs),)} | {name: getattr(self, name) for name in names}


# What the network is fed.


def all_series(train: Rows, test: Rows, settings: Settings) -> Split:
    """§4.2: every series that is given, scaled."""
    target: Scale = "range" if settings.output == "sigmoid" else "standard"
    return scaled(train, test, settings.inputs, target, settings.looks_ahead)


def principal_components(train: Rows, test: Rows, settings: Settings) -> Split:
    """§3.1: the first principal components, in place of the six series."""
    axes = pca.fit(seen(train.X, test.X, settings.looks_ahead))
    kept = settings.components or axes.needed
    if kept > len(axes.eigenvalues):
        raise Refusal(f"components is {kept}, but there are only {len(axes.eigenvalues)}")
    return all_series(*transformed(train, test, lambda X: axes.transform(X)[:, :kept]), settings)


def independent_components(train: Rows, test: Rows, settings: Settings) -> Split:
    """§3.2: the independent components, less the one that RHD calls noise."""
    found = rhd.denoise(seen(train.X, test.X, settings.looks_ahead), settings.seed, settings.starts, settings.scheme)
    train, test = transformed(train, replace(test, converged=found.sources.converged), found.transform)
    return all_series(train, test, settings)


# The models. Each is fitted on `train`, and forecasts `test`.


def network(train: Rows, test: Rows, settings: Settings) -> Forecast:
    """§2.2, with the settings of §4.2."""
    fitted = bp.fit(train.X, train.y, **settings.network(train.X.shape[1]))
    return test.forecast(fitted.predict_runs(test.X), misfit(train, fitted.predict_runs(train.X)))


def plain_bp(train: Rows, test: Rows, settings: Settings) -> Forecast:
    return network(*all_series(train, test, settings), settings)


def pca_bp(train: Rows, test: Rows, settings: Settings) -> Forecast:
    return network(*principal_components(train, test, settings), settings)


def ica_bp(train: Rows, test: Rows, settings: Settings) -> Forecast:
    return network(*independent_components(train, test, settings), settings)


@dataclass(frozen=True)
class Study(Experiment):
    """The experiment on one set. Each result is computed when it is first asked for."""

    settings: Settings = Settings()

    PAPER = "liu2011"
    MODELS = THREE
    NETWORKS: ClassVar = {"bp": all_series, "pca-bp": principal_components, "ica-bp": independent_components}

    @cached_property
    def rows(self) -> Rows:
        """A day's open, close, high, low, volume and turnover, and the next close. The last of them are the test."""
        return windows.daily(self.data.prices, "levels")

    @property
    def names(self) -> list[str]:
        return list(windows.daily_series(self.data.prices))

    @cached_property
    def series(self) -> Array:
        """Section 3's series, on the rows that PCA and ICA see."""
        train, test = next(splits(self.rows, self.data.test))
        return seen(train.X, test.X, self.settings.looks_ahead)

    @cached_property
    def correlations(self) -> Array:  # Table 1
        return pca.covariance(pca.standardise(self.series.T, *pca.moments(self.series.T)))

    @cached_property
    def components(self) -> pca.Components:  # Table 2
        return pca.fit(self.series)

    @cached_property
    def denoised(self) -> rhd.Denoised:  # Table 3 and Figure 3
        return rhd.denoise(self.series, self.settings.seed, self.settings.starts, self.settings.scheme)

    @cached_property
    def removal(self) -> list[int]:  # Table 3: the components, noisiest first
        return rhd.tna_order(self.series, self.denoised.sources.mixing, self.denoised.sources.transform(self.series))

    @cached_property
    def negentropy(self) -> Array:  # Table 3
        return ica.contrast_negentropy(self.denoised.sources.transform(self.series).T, ica.LogCosh())

    # Tables 4 and 5, and Figures 6 to 10
    bp = result(plain_bp)
    pca_bp = result(pca_bp)
    ica_bp = result(ica_bp)

    @property
    def returns(self) -> Array:
        """§4.3: the log return of each test day."""
        return metrics.log_return(self.data.prices.close[-self.data.test - 1 :])

    def largest(self, values: Array) -> NDArray[np.bool_]:
        """Mark the test days whose values are the largest in size. By their returns, those are the volatile days."""
        return np.argsort(np.argsort(-np.abs(values))) < max(round(self.settings.volatile * len(values)), 1)

    def on_volatile_days(self, model: str) -> float:
        """Give the share of a model's largest relative errors that fall on volatile days."""
        errors = metrics.relative_error(self[model].actual, self[model].mean)
        return float(self.largest(self.returns)[self.largest(errors)].mean())


# The readings: every combination of these choices. Each one's first option is the default.

CHOICES = (
    Choice.of("scaling", (*THREE, "pca"), "training", "all"),
    Choice(
        "FastICA",
        ("ica-bp",),
        {"best of 40": {"scheme": "deflation", "starts": 40}, "one symmetric": {"scheme": "symmetric", "starts": 1}},
    ),
    Choice(
        "output and step",
        THREE,
        {
            "linear mean": {"output": "linear", "step": "mean"},
            "sigmoid sum": {"output": "sigmoid", "step": "sum"},
            "sigmoid mean": {"output": "sigmoid", "step": "mean"},
        },
    ),
    Choice.of("inputs", THREE, "standard", "range"),
)


# The claims, each with a rule that the numbers decide.


def beats(label: str, key: str, a: str, *others: str) -> Case:
    def met(index: Outcome) -> bool:
        signs = {"mae": 1, "rmse": 1, "r": -1}
        return all(sign * index.score(a, by) < sign * index.score(b, by) for b in others for by, sign in signs.items())

    return Case(label, (key,), (a, *others), met)


def narrows(by: str) -> Case:
    def met(*sets: Outcome) -> bool:
        small, large = (index.score("pca-bp", by) - index.score("ica-bp", by) for index in sets)
        return abs(large) < small

    return Case(by.upper(), tuple(SETS), ("pca-bp", "ica-bp"), met)


def errs_on_volatile_days(model: str) -> Case:
    return Case(model.upper(), ("set2",), (model,), lambda i: i.median(lambda s: s.on_volatile_days(model)) > 0.5)


def two_components_suffice(index: Outcome) -> bool:
    return index.median(lambda study: study.components.cumulative_rates[1]) > 0.99


CLAIMS = (
    Claim(
        "Two principal components carry 99%",
        "Their cumulative rate is over 99%",
        [Case(f"Set {key[-1]}", (key,), ("pca",), two_components_suffice) for key in SETS],
    ),
    Claim(
        "ICA-BP is the best of the three",
        "Better than both others by MAE, RMSE and r",
        [beats(f"Set {key[-1]}", key, "ica-bp", "pca-bp", "bp") for key in SETS],
    ),
    *(
        Claim(
            f"ICA-BP beats PCA-BP, which beats BP, on Set {key[-1]}",
            "Each step is better by MAE, RMSE and r",
            [beats("ICA-BP over PCA-BP", key, "ica-bp", "pca-bp"), beats("PCA-BP over BP", key, "pca-bp", "bp")],
        )
        for key in SETS
    ),
    Claim(
        "ICA-BP's lead over PCA-BP narrows on the larger set",
        "PCA-BP's error less ICA-BP's is positive on Set 1, and smaller in size on Set 2",
        [narrows("mae"), narrows("rmse")],
    ),
    Claim(
        "The errors are largest on volatile days",
        "On Set 2, over half of a model's largest relative errors fall on as many volatile days",
        [errs_on_volatile_days(model) for model in THREE],
    ),
)
