"""Fit a method to made-up data twice: with our equations, and with the student's answers in their place."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

import numpy as np

from nnfinance import bp, grnn, ica, kernels, lssvm, marquardt, pca, rbf, rhd, svr
from nnfinance.learn.calls import Recorder, attempt
from nnfinance.learn.equations import Call, Equation, equations
from nnfinance.learn.exercises import differences, stubs
from nnfinance.learn.exercises.answers import Answers
from nnfinance.learn.nested import arrays_in, map_arrays
from nnfinance.numerics import Array

SECONDS_TO_FIT = 20.0  # answers written with loops take a hundred times as long as ours


def _bp(X: Array, y: Array) -> list[Any]:
    hidden = [bp.hidden_size_ma(X.shape[1]), bp.hidden_size_liu(X.shape[1])]
    return [bp.fit(X, y, hidden, eta=0.1, epochs=50, threshold=0.1).predict(X)]


def _rbf(X: Array, y: Array) -> list[Any]:
    return [rbf.fit(X, y, epochs=30).predict(X)]


def _grnn(X: Array, y: Array) -> list[Any]:
    network = grnn.fit(X[:40], y[:40], beta=1.0)
    return [network.predict(X), network.predict_dynamic(X[40:], y[40:])]


def _svr(X: Array, y: Array) -> list[Any]:
    values: list[Any] = []
    for kernel in (kernels.Linear(), kernels.Polynomial(0.3, 2, 1.0), kernels.Gaussian(0.3), kernels.Sigmoid(0.1)):
        machine = svr.fit(X, y, kernel, tol=1e-9)
        values += [machine.predict(X), machine.duality_gap]
    return values


def _lssvm(X: Array, y: Array) -> list[Any]:
    machine = lssvm.fit(X, y)
    return [machine.predict(X), machine.objective]


def _ica(X: Array, y: Array) -> list[Any]:
    return [ica.fit(X).transform(X), ica.fit(X, scheme="deflation", contrast=ica.Gauss()).transform(X)]


def _rhd(X: Array, y: Array) -> list[Any]:
    denoised = rhd.denoise(X, starts=3)
    return [denoised.transform(X), denoised.rhd]


def _pca(X: Array, y: Array) -> list[Any]:
    components = pca.fit(X)
    return [components.transform(X)[:, : components.needed]]


def _marquardt(X: Array, y: Array) -> list[Any]:
    return [marquardt.fit(X, y, iterations=10).predict(X)]


FITS: dict[str, Callable[[Array, Array], list[Any]]] = {
    "bp": _bp,
    "rbf": _rbf,
    "grnn": _grnn,
    "svr": _svr,
    "lssvm": _lssvm,
    "ica": _ica,
    "rhd": _rhd,
    "pca": _pca,
    "marquardt": _marquardt,
}


@dataclass(frozen=True)
class Fits:
    """The numbers that the two fits gave."""

    found: Array | BaseException
    right: Array
    used: list[Equation]  # the exercises whose answers the fit called

    @property
    def gap(self) -> float:
        """The largest difference between the two."""
        if isinstance(self.found, BaseException) or self.found.shape != self.right.shape:
            return np.inf
        return float(np.abs(self.found - self.right).max())

    @property
    def agree(self) -> bool:
        return self.gap <= 1e-6


def fit_both(method: str, answers: Answers) -> Fits:
    """Fit with our equations, and then with each answer put wherever the package has imported that equation."""
    right = _fit(method)
    listed = equations(method)
    theirs = {equation.name: answer for equation in listed if (answer := answers.to(equation))}
    replacements = [(equation.function, _stand_in(equation, theirs[equation.name])) for equation in listed]
    modules = [module for name, module in sys.modules.items() if name.startswith("nnfinance.")]
    owners = [*modules, *stubs.definitions(method).values()]
    with ExitStack() as patches:
        for ours, stand_in in replacements:
            for owner in owners:
                if vars(owner).get(ours.__name__) is ours:
                    patches.enter_context(patch.object(owner, ours.__name__, stand_in))
        with answers.running(SECONDS_TO_FIT), Recorder(theirs) as recorder:
            found = attempt(_fit, method)
    return Fits(found, right, [equation for equation in listed if equation.name in recorder.called])


def _fit(method: str) -> Array:
    correlating = np.array([[1, 0.5, 0], [0, 1, 0.5], [0.2, 0, 1]])
    X = np.random.default_rng(0).uniform(-2, 2, (60, 3)) @ correlating
    y = np.sin(X[:, 0]) + 0.3 * X[:, 2]
    return np.concatenate(FITS[method](X, y), axis=None)


def _stand_in(equation: Equation, answer: Call) -> Call:
    """Make an answer fit the package: spare it the axis of a lone run, and convert its value to the type of ours."""
    example = equation.function(*equation.arguments)

    def call(*arguments: Any) -> Any:
        copies = map_arrays(np.copy, arguments)
        if all(array.ndim < 3 for array in arrays_in(copies)):
            return _like(example, answer(*copies))
        lone = map_arrays(lambda array: array[0] if array.ndim == 3 else array, copies)
        return map_arrays(lambda array: array[None], _like(example, answer(*lone)))

    return call


def _like(example: Any, value: Any) -> Any:
    """Convert a value to the example's type, such as a list of numbers to an array."""
    if isinstance(example, tuple):
        return tuple(map(_like, example, value))
    if isinstance(example, list):
        return [_like(example[0], item) for item in value]
    value = differences.real(value)
    return value if isinstance(example, np.ndarray) else type(example)(value)
