"""The study of liu2011: BP, PCA-BP and ICA-BP on two stretches of a daily index."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from nnfinance import ica, metrics, pca, rhd
from nnfinance.data.datasets import Dataset
from nnfinance.forecast import scaling, windows
from nnfinance.forecast.backtest import Forecast, backtest
from nnfinance.forecast.models import Model, baselines, on_daily
from nnfinance.numerics import Array
from nnfinance.studies.trials import Plan, Trial
from nnfinance.studies.workers import Pending, Workers

THREE = ("bp", "pca-bp", "ica-bp")
EPOCHS, THRESHOLD = 1000, 1e-4
PUBLISHED = {
    "set1": {"pca-bp": {"mae": 84.3123, "rmse": 119.5324}, "ica-bp": {"mae": 68.5315, "rmse": 90.3209, "r": 0.9334}},
    "set2": {"pca-bp": {"mae": 56.4246, "rmse": 80.9682}, "ica-bp": {"mae": 51.5165, "rmse": 70.8551}},
}
VOLATILE = 0.1  # the share of test days, those with the largest absolute returns, that count as volatile
STARTS = 20
SAMPLES_SEEN = 300_000  # by each network in the survey of starts: Set 1's 1000 epochs, and as many samples on Set 2

SCHEMES: tuple[ica.Scheme, ...] = ("deflation", "symmetric")
CONTRASTS: dict[str, ica.Contrast] = {"log cosh": ica.LogCosh(), "Gauss": ica.Gauss()}


@dataclass(frozen=True)
class Inputs:
    """Section 3 of the paper: the daily series, with everything fitted on the training rows."""

    names: list[str]
    series: Array  # every day
    correlations: Array
    components: pca.Components
    denoised: scaling.Denoised
    sources: Array  # every day
    negentropy: Array
    order: list[int]  # TnA, noisiest first


@dataclass(frozen=True)
class Starts:
    """ICA-BP's test RMSE from each random start of FastICA, with one network for each."""

    scheme: str
    contrast: str
    looks_ahead: bool  # FastICA and RHD also saw the test rows
    epochs: int
    rmse: list[float]
    converged: list[bool]


@dataclass(frozen=True)
class Index:
    dataset: Dataset
    levels: Trial
    changes: Trial
    inputs: Inputs
    starts: list[Starts]


def on_levels() -> dict[str, Model]:
    """The models as the paper describes them, and their variants."""
    model = on_daily("levels")
    paper = {name: model[name].fixed(epochs=EPOCHS, threshold=THRESHOLD) for name in THREE}
    plain = replace(paper["ica-bp"], front=partial(scaling.independent, starts=1, scheme="symmetric"))
    sigmoid = {
        f"{name}-sigmoid": replace(network, target=scaling.sigmoid_target).fixed(
            **network.settings[0], output="sigmoid"
        )
        for name, network in paper.items()
    }
    return baselines() | {"linear": model["linear"]} | paper | {"ica-bp-plain": plain} | sigmoid


def describe_inputs(dataset: Dataset, seed: int) -> Inputs:
    series = windows.daily(dataset.prices, "levels").X
    training = series[: -dataset.test - 1]
    components, denoised = pca.fit(training), scaling.denoise(training, seed)
    correlations = pca.covariance(pca.standardise(training.T, components.mean, components.scale))
    sources = denoised.sources.transform(series)
    order = rhd.tna_order(training, denoised.sources.mixing, sources[: len(training)])
    negentropy = ica.contrast_negentropy(sources[: len(training)].T, ica.LogCosh())
    names = list(windows.daily_series(dataset.prices))
    return Inputs(names, series, correlations, components, denoised, sources, negentropy, order)


def survey_starts(
    dataset: Dataset, scheme: ica.Scheme, contrast: str, looks_ahead: bool, epochs: int, seed: int
) -> Starts:
    series = windows.daily(dataset.prices, "levels").X
    seen = series[:-1] if looks_ahead else series[: -dataset.test - 1]
    fits = scaling.denoise_each_start(seen, seed, STARTS, scheme, CONTRASTS[contrast])
    front = scaling.Front(lambda X: np.stack([fit.transform(X) for fit in fits]))
    model = replace(on_daily("levels")["ica-bp"], front=lambda X, seed: front).fixed(epochs=epochs, runs=STARTS)
    forecast = backtest(model, dataset.prices, dataset.test, seed=seed)
    errors = [metrics.rmse(forecast.actual, run) for run in forecast.runs]
    return Starts(scheme, contrast, looks_ahead, epochs, errors, [fit.sources.converged for fit in fits])


def largest(values: Array) -> NDArray[np.bool_]:
    """Mark the tenth of the values that are largest in size."""
    return np.abs(values) >= np.sort(np.abs(values))[-round(VOLATILE * len(values))]


def returns(forecast: Forecast) -> Array:
    """The log return of each test day."""
    return metrics.log_return(np.append(forecast.last[0], forecast.actual))


def errors_on_volatile_days(forecast: Forecast) -> float:
    """Give the share of a model's largest relative errors that fall on volatile days."""
    return float(largest(returns(forecast))[largest(metrics.relative_error(forecast.actual, forecast.mean))].mean())


def start(dataset: Dataset, seed: int, workers: Workers) -> Pending[Index]:
    levels = Plan(on_levels()).start(dataset, seed, workers)
    changes = Plan(baselines() | on_daily("changes")).start(dataset, seed, workers)
    inputs = workers.start(describe_inputs, dataset, seed)
    epochs = min(EPOCHS, math.ceil(SAMPLES_SEEN / (len(dataset.prices) - dataset.test - 1)))
    starts = [
        workers.start(survey_starts, dataset, scheme, contrast, looks_ahead, epochs, seed)
        for scheme in SCHEMES
        for contrast in CONTRASTS
        for looks_ahead in (False, True)
    ]
    return lambda: Index(dataset, levels(), changes(), inputs(), [wait() for wait in starts])
