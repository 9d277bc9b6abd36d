"""The study of liu2011: a BP network forecasts an index's next close, alone or behind PCA or ICA.

To try a model of your own, write a function like those below, and add it to `MODELS`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nnfinance import bp, ica, marquardt, metrics, pca, rhd
from nnfinance.data import flaws
from nnfinance.errors import Refusal
from nnfinance.forecast import windows
from nnfinance.forecast.backtest import Model, splits
from nnfinance.forecast.networks import BP, Fit
from nnfinance.forecast.rows import Rows, Split
from nnfinance.forecast.scaling import Scale, rows_to_fit_on, scaled, transformed
from nnfinance.numerics import Array
from nnfinance.studies.settings import BaseSettings, Optimiser, given, ours
from nnfinance.studies.study import BaseStudy

THREE = ("bp", "pca-bp", "ica-bp")  # the models that the paper ranks
PUBLISHED = {
    "set1": {"pca-bp": {"mae": 84.3123, "rmse": 119.5324}, "ica-bp": {"mae": 68.5315, "rmse": 90.3209, "r": 0.9334}},
    "set2": {"pca-bp": {"mae": 56.4246, "rmse": 80.9682}, "ica-bp": {"mae": 51.5165, "rmse": 70.8551}},
}


@dataclass(frozen=True)
class Settings(BaseSettings):
    """One reading of the paper. The defaults are ours."""

    hidden: int | None = given(None, "the hidden units; None for 2N + 1 on N inputs")
    eta: float = given(0.1, "the learning rate")
    epochs: int = given(1000, "the most passes through the training rows")
    threshold: float = given(1e-4, "the error at which training stops, here on the scaled target")
    components: int | None = given(2, "the principal components kept; None for the 85% rule")
    dropped: int = given(1, "the independent components that are dropped, noisiest first")

    output: bp.Output = ours("linear", "the output unit; the paper's is a sigmoid, whose target is scaled to 0.1–0.9")
    optimiser: Optimiser = ours("sgd", "train by the paper's gradient descent, or by Levenberg-Marquardt")
    iterations: int = ours(100, "the most steps of Levenberg-Marquardt")
    step: bp.Step = ours("mean", "a mini-batch's gradient; its sum stands in for a step on every sample")
    inputs: Scale = ours("standard", "the network's inputs are standardised, or scaled to the range 0.1–0.9")
    scaling: Literal["training", "all"] = ours("training", "the rows that scaling, PCA and ICA see")
    scheme: ica.Scheme = ours("deflation", "whether FastICA finds the components one by one or together")
    starts: int = ours(40, "FastICA's starts, of which the one whose noise has the least RHD is kept")
    tolerance: float = ours(1e-4, "FastICA stops when 1 − |cos| of its last turn is smaller")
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

    def fit(self, train: Rows) -> Fit:
        """Say how the network trains on these rows: §2.2 with the settings of §4.2, unless the optimiser is changed."""
        hidden = (self.hidden or bp.hidden_size_liu(train.X.shape[1]),)
        if self.optimiser == "lm":
            fit = partial(marquardt.fit, iterations=self.iterations)
        else:
            fit = partial(
                bp.fit,
                eta=self.eta,
                batch_size=self.batch_size,
                epochs=self.epochs,
                step=self.step,
                threshold=self.threshold,
            )
        return partial(fit, hidden=hidden, output=self.output, runs=self.runs, seed=self.seed)


# What the network is fed.


def all_series(train: Rows, test: Rows, settings: Settings) -> Split:
    """§4.2: every series that is given, scaled. A sigmoid output unit needs a target within its range."""
    target: Scale = "range" if settings.output == "sigmoid" else "standard"
    return scaled(train, test, settings.inputs, target, settings.looks_ahead)


def find_components(train: Rows, test: Rows, settings: Settings) -> pca.Components:
    """§3.1: PCA of the series."""
    return pca.fit(rows_to_fit_on(train.X, test.X, settings.looks_ahead))


def principal_components(train: Rows, test: Rows, settings: Settings) -> Split:
    """§3.1: the first principal components, in place of the six series."""
    axes = find_components(train, test, settings)
    kept = settings.components or axes.needed
    if kept > len(axes.eigenvalues):
        raise Refusal(f"components is {kept}, but there are only {len(axes.eigenvalues)}")
    train, test = transformed(train, test, lambda X: axes.transform(X)[:, :kept])
    return all_series(train, test, settings)


def find_noise(train: Rows, test: Rows, settings: Settings) -> rhd.Denoised:
    """§3.2: ICA of the series, and the component that RHD calls noise."""
    X = rows_to_fit_on(train.X, test.X, settings.looks_ahead)
    return rhd.denoise(X, settings.seed, settings.starts, settings.scheme, settings.tolerance)


def independent_components(train: Rows, test: Rows, settings: Settings) -> Split:
    """§3.2: the independent components, less the noise."""
    denoised = find_noise(train, test, settings)
    if settings.dropped >= len(denoised.order):
        raise Refusal(f"dropped is {settings.dropped}, which leaves none of the {len(denoised.order)} components")
    train, test = transformed(train, test, partial(denoised.transform, dropped=settings.dropped))
    test = replace(test, converged=denoised.sources.converged)
    return all_series(train, test, settings)


def all_independent_components(train: Rows, test: Rows, settings: Settings) -> Split:
    """Not in the paper: keep the noise too, to see whether dropping it helps."""
    return independent_components(train, test, settings.but(dropped=0))


# Tables 4 and 5, and Figures 6 and 7. An entry is BP(what the network is fed), or any function of
# (train, test, settings) that returns test.forecast(predictions).
MODELS: dict[str, Model] = {
    "bp": BP(all_series),
    "pca-bp": BP(principal_components),
    "ica-bp": BP(independent_components),
}
# Tables 4 and 5 only.
CONTROLS: dict[str, Model] = {"ica-bp-all": BP(all_independent_components)}


@dataclass(frozen=True, repr=False, eq=False)
class Study(BaseStudy):
    """The experiment on one set. Each result, such as `study.pca_bp`, is computed when it is first asked for."""

    settings: Settings = Settings()

    PAPER = "liu2011"

    @property
    def models(self) -> Mapping[str, Model]:
        return MODELS | CONTROLS

    @property
    def daily(self) -> dict[str, Array]:
        """The open, close, high, low, volume and turnover, or those of them that the data have."""
        series = windows.daily_series(self.data.prices)
        if len(series) == 1:
            has = "has only a close" if self.data.key == "file" else f"is the {self.data.period}ly closes"
            raise Refusal(
                f"liu2011's models need open, high, low, volume or turnover, and the series {self.data.title} {has}"
            )
        return series

    @property
    def rows(self) -> Rows:
        """A day's series, and the next close. The last of them are the test."""
        if self.data.key == "file":
            flaws.refuse_early_close(self.data.prices)
        return windows.daily(replace(self.data.prices, series=self.daily), "levels")

    # Section 3: Tables 1 to 3, and Figure 3.

    @property
    def split(self) -> Split:
        return next(splits(self.rows, self.data.test))

    @property
    def series(self) -> Array:
        """The rows that PCA and ICA see. -> (days, series)"""
        train, test = self.split
        return rows_to_fit_on(train.X, test.X, self.settings.looks_ahead)

    @cached_property
    def correlations(self) -> Array:
        x = self.series.T
        return pca.covariance(pca.standardise(x, *pca.moments(x)))

    @cached_property
    def components(self) -> pca.Components:
        return find_components(*self.split, self.settings)

    @cached_property
    def denoised(self) -> rhd.Denoised:
        return find_noise(*self.split, self.settings)

    @cached_property
    def negentropy(self) -> Array:
        return ica.contrast_negentropy(self.denoised.sources.transform(self.series).T, ica.LogCosh())

    # Section 4.3: Figures 8 to 10.

    @property
    def returns(self) -> Array:
        """The log return of each test day."""
        return metrics.log_return(self.data.prices.close[-self.data.test - 1 :])

    @property
    def volatile(self) -> NDArray[np.bool_]:
        """Mark the test days whose returns are the largest in size."""
        days = max(round(self.settings.volatile * self.data.test), 1)
        ranks = np.argsort(np.argsort(-np.abs(self.returns)))
        return ranks < days

    def volatile_ratio(self, name: str) -> float:
        """Give a model's mean absolute relative error on the volatile days, over that on the rest."""
        errors = np.abs(metrics.relative_error(self[name].actual, self[name].mean))
        return float(errors[self.volatile].mean() / errors[~self.volatile].mean())
