"""The list of models, each with its inputs, its scaling and the settings it may choose from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from nnfinance import bp, grnn, kernels, lssvm, rbf, svr
from nnfinance.data.prices import Prices
from nnfinance.forecast import scaling, windows
from nnfinance.forecast.windows import Protocol, Samples
from nnfinance.numerics import Array

Setting = dict[str, Any]
# Given later rows and their targets, gives (runs, rows). Only the dynamic GRNN looks at the targets.
Predictor = Callable[[Array, Array], Array]

RUNS = 10
BASELINES = ("naive", "drift")
HEADLINE = {
    "naive": "Last price",
    "linear": "Linear regression",
    "bp": "BP",
    "rbf": "RBF",
    "grnn": "GRNN",
    "svr": "SVR",
    "lssvm": "LS-SVM",
    "pca-bp": "PCA-BP",
    "ica-bp": "ICA-BP",
}
LABELS = HEADLINE | {
    "drift": "Last price with drift",
    "grnn-static": "static GRNN",
    "ica-bp-plain": "plain ICA-BP",
    **{f"svr-{kernel}": f"{kernel} SVR" for kernel in ("linear", "polynomial", "sigmoid")},
    **{f"{name}-sigmoid": f"sigmoid-output {HEADLINE[name]}" for name in ("bp", "pca-bp", "ica-bp")},
}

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
class Model:
    """A recipe for a forecast. `fit(X, y, seed, **setting)` sees scaled rows and returns a `Predictor`."""

    samples: Callable[[Prices], Samples]
    fit: Callable[..., Predictor]
    settings: tuple[Setting, ...] = ({},)
    front: Callable[[Array, int], scaling.Front] = scaling.standardised
    target: Callable[[Array], tuple[float, float]] = scaling.standardised_target

    def fixed(self, **setting: Any) -> "Model":
        """The same model with one given setting, and so nothing to choose."""
        return replace(self, settings=(setting,))


def fit_constant(X: Array, y: Array, seed: int, drift: bool) -> Predictor:
    return lambda X, _: np.full((1, len(X)), y.mean() if drift else 0.0)


def fit_linear(X: Array, y: Array, seed: int) -> Predictor:
    w = np.linalg.lstsq(X, y, rcond=1e-10)[0]  # both are centred, so there is no intercept
    return lambda X, _: (X @ w)[None]


def fit_bp(X: Array, y: Array, seed: int, size: Callable[[int], int], runs: int = RUNS, **setting: Any) -> Predictor:
    network = bp.fit(X, y, (size(X.shape[-1]),), runs=runs, seed=seed, **setting)
    return lambda X, _: network.predict_runs(X)


def fit_rbf(X: Array, y: Array, seed: int, centres: int) -> Predictor:
    network = rbf.fit(X, y, centres, seed, runs=RUNS)
    return lambda X, _: network.predict_runs(X)


def fit_grnn(X: Array, y: Array, seed: int, beta: float | None, dynamic: bool = True) -> Predictor:
    network = grnn.fit(X, y, beta)
    return lambda X, y: (network.predict_dynamic(X, y) if dynamic else network.predict(X))[None]


def fit_svr(X: Array, y: Array, seed: int, cost: float, kernel: kernels.Kernel | None = None) -> Predictor:
    machine = svr.fit(X, y, kernel, cost)
    if not machine.converged:
        raise ValueError(f"the SVR solver did not converge in {machine.steps} steps")
    return lambda X, _: machine.predict(X)[None]


def fit_lssvm(X: Array, y: Array, seed: int, gamma: float) -> Predictor:
    machine = lssvm.fit(X, y, gamma=gamma, max_system=10_000)  # within a gigabyte
    return lambda X, _: machine.predict(X)[None]


def _grid(protocol: Protocol, name: str) -> tuple[Setting, ...]:
    return tuple({name: value} for value in GRIDS[protocol][name])


def baselines() -> dict[str, Model]:
    """The last price, and the last price plus the mean training return. They are the same under either protocol."""
    returns = partial(windows.lagged, protocol="changes", lags=1)
    naive = Model(returns, fit_constant, front=scaling.raw, target=scaling.raw_target).fixed(drift=False)
    return {"naive": naive, "drift": naive.fixed(drift=True)}


def on_lags(protocol: Protocol, lags: int = 3) -> dict[str, Model]:
    """ma2021's five models, and a linear regression on their inputs."""
    model = partial(Model, partial(windows.lagged, protocol=protocol, lags=lags))
    return {
        "linear": model(fit_linear),
        "bp": model(partial(fit_bp, size=bp.hidden_size_ma, eta=0.01, batch_size=10), _grid(protocol, "epochs")),
        "rbf": model(fit_rbf, _grid(protocol, "centres")),
        "grnn": model(fit_grnn, _grid(protocol, "beta")),
        "svr": model(fit_svr, _grid(protocol, "cost")),
        "lssvm": model(fit_lssvm, _grid(protocol, "gamma")),
    }


def on_daily(protocol: Protocol) -> dict[str, Model]:
    """liu2011's three models, and a linear regression on their inputs."""
    model = partial(Model, partial(windows.daily, protocol=protocol))
    network = model(partial(fit_bp, size=bp.hidden_size_liu, eta=0.1, batch_size=32), _grid(protocol, "epochs"))
    return {
        "linear": model(fit_linear),
        "bp": network,
        "pca-bp": replace(network, front=partial(scaling.principal, keep=2 if protocol == "levels" else None)),
        "ica-bp": replace(network, front=scaling.independent),
    }


def every_model(protocol: Protocol, lags: int = 3) -> dict[str, Model]:
    """What `compare` runs. Where both papers have a model of one name, it is ma2021's."""
    daily = on_daily(protocol)
    return baselines() | on_lags(protocol, lags) | {name: daily[name] for name in ("pca-bp", "ica-bp")}
