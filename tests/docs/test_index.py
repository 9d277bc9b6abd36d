"""The index of equations is true: it is complete, each test runs its function, and each role is right."""

import inspect
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from itertools import count
from typing import NamedTuple

import numpy as np
import pytest

from nnfinance import ica, kernels, lssvm, svr
from nnfinance.errors import Refusal
from nnfinance.forecast import windows
from nnfinance.forecast.rows import Rows
from nnfinance.studies import liu2011, ma2021
from tests.docs.pages import MODULES, PAGES, load
from tests.strategies import dataset, regression


class Entry(NamedTuple):
    place: str  # in the paper
    functions: list[str]
    role: str
    test: str


def entries():
    for line in PAGES["nnfinance/README.md"].partition("## Index of equations")[2].splitlines():
        if "](../tests/" in line:
            place, _, functions, role, test = line.strip("| ").split(" | ")
            yield Entry(place, re.findall(r"`(\w+\.\w+)`", functions), role, test.split("`")[1])


INDEX = list(entries())


def equations():
    """Give every public function of the equation modules, and the kernels and contrasts, which are called too."""
    for module in (load(f"nnfinance/{name}") for name in MODULES):
        for name, value in vars(module).items():
            called = inspect.isfunction(value) or (inspect.isclass(value) and "__call__" in vars(value))
            if called and value.__module__ == module.__name__ and name[0] != "_" and not inspect.isabstract(value):
                yield f"{module.__name__.partition('.')[2]}.{name}", value


def was_run(equation, called):
    """A kernel or a contrast counts if it was called, or gave its derivatives."""
    ways = (
        [vars(equation).get(name) for name in ("__call__", "derivatives")] if inspect.isclass(equation) else [equation]
    )
    return any(inspect.unwrap(way).__code__ in called for way in ways if way)


@contextmanager
def watching(called):
    sys.setprofile(lambda frame, event, argument: called.add(frame.f_code))
    try:
        yield
    finally:
        sys.setprofile(None)


def test_the_index_has_every_numbered_equation():
    assert {f"({number})" for number in range(1, 18)} <= {entry.place for entry in INDEX}


class Enough(BaseException):
    """Ends a property after a few examples. Hypothesis lets it through."""


def run_by(test, monkeypatch):
    """Give the code that a property's body runs on its first examples."""
    called, body, examples = set(), test.hypothesis.inner_test, count(1)

    def watched(*args, **kwargs):
        with watching(called):
            body(*args, **kwargs)
        if next(examples) == 3:
            raise Enough

    monkeypatch.setattr(test.hypothesis, "inner_test", watched)
    marks = [mark.args for mark in getattr(test, "pytestmark", []) if mark.name == "parametrize"]
    with suppress(Enough):
        test(**{name: values[0] for name, values in marks})
    return called


@pytest.mark.parametrize("module", MODULES)
def test_a_property_runs_every_equation(module, monkeypatch):
    """Each is run by some property of its module's tests, and by the very one that the index names."""
    tests = vars(load(f"tests/test_{module}"))
    called = {name: run_by(test, monkeypatch) for name, test in tests.items() if hasattr(test, "hypothesis")}
    own = {name: value for name, value in equations() if name.startswith(f"{module}.")}
    unverified = {name for name, value in own.items() if not any(was_run(value, each) for each in called.values())}
    assert unverified <= {"bp.train", "bp.fit"}  # their properties are in test_bp_training.py
    for entry in INDEX:
        for name in set(entry.functions) & set(own):
            assert was_run(own[name], called[entry.test]), name


STOCK, INDEX_DAYS = dataset(rows=427, test=85), dataset(rows=401, test=100)  # as long as the papers' series
X, Y = regression(np.random.default_rng(0), 339)
DAYS = liu2011.Study(INDEX_DAYS).series
KERNELS = [kernels.Gaussian(), kernels.Linear(), kernels.Polynomial(), kernels.Sigmoid(0.1)]


def of_ma2021(model, **settings):
    return lambda: ma2021.Study(STOCK, ma2021.Settings(runs=1, epochs=2, iterations=2, **settings))[model].mean


def of_liu2011(model, **settings):
    return lambda: liu2011.Study(INDEX_DAYS, liu2011.Settings(runs=1, epochs=2, starts=2, **settings))[model].mean


def predicted(fit, *arguments):
    return lambda: fit(*arguments).predict(X)


# Each method, fitted in each of its ways.
FITS = {
    "BP": [of_ma2021("bp"), of_liu2011("bp")],
    "LM": [of_ma2021("bp", optimiser="lm")],
    "RBF": [of_ma2021("rbf")],
    "GRNN": [of_ma2021("grnn"), of_ma2021("grnn-static")],
    "SVR": [of_ma2021("svr"), *(predicted(svr.fit, X, Y, kernel, 0.1) for kernel in KERNELS)],
    "LS-SVM": [of_ma2021("lssvm"), *(predicted(lssvm.fit, X, Y, kernel) for kernel in KERNELS)],
    "long LS-SVM": [predicted(lssvm.fit, *regression(np.random.default_rng(0), 1_001), kernels.Linear())],
    "PCA": [of_liu2011("pca-bp", components=None)],
    "ICA": [of_liu2011("ica-bp"), lambda: ica.fit(DAYS, contrast=ica.Gauss()).transform(DAYS)],
    "RHD": [of_liu2011("ica-bp")],
}


@cache
def unspoiled(fit):
    return fit()


def spoil(value, noise):
    """Give a wrong value of the same kind."""
    if isinstance(value, Iterator):
        return (spoil(item, noise) for item in value)
    if isinstance(value, list | tuple):
        return type(value)(spoil(item, noise) for item in value)
    if isinstance(value, Rows):
        return replace(value, y=value.y[::-1])
    if np.asarray(value).dtype == bool:
        return np.logical_not(value)
    if isinstance(value, int):
        return value - 1
    return noise(value)


NOISES = [
    lambda value: value * (1 + 0.3 * np.cos(np.arange(np.size(value))).reshape(np.shape(value))),
    lambda value: -value,  # a cost or an RHD is only compared, so it takes a new order to matter
    lambda value: value + 0.1,  # for a value that is nearly 0
]


def with_result_changed(name, change, patch):
    """Change what a function returns, wherever the package has imported it."""
    module, _, attribute = name.partition(".")
    function = getattr(windows if module == "windows" else load(f"nnfinance/{module}"), attribute)
    owners = [module for name, module in sys.modules.items() if name.startswith("nnfinance")]
    if inspect.isclass(function):
        attribute = "derivatives" if hasattr(function, "derivatives") else "__call__"
        owners, function = [function], getattr(function, attribute)
    for owner in owners:
        if vars(owner).get(attribute) is function:
            patch.setattr(owner, attribute, lambda *args, **kwargs: change(function(*args, **kwargs)))


def matters(name, change, method):
    """Tell whether one of a method's fits gives another answer, or is refused, once a function's result is changed."""
    for fit in FITS[method]:
        before = unspoiled(fit)
        with pytest.MonkeyPatch.context() as patch, np.errstate(all="ignore"):
            with_result_changed(name, change, patch)
            try:
                after = fit()
            except Refusal:
                return True
        if np.abs(after - before).max() > 1e-6 * before.std():
            return True
    return False


USES = {
    (name, method)
    for entry in INDEX
    if entry.role.startswith("computes")
    for name in entry.functions
    for method in entry.role.removeprefix("computes ").split(", ")
}


@pytest.mark.parametrize(("name", "method"), sorted(USES))
def test_spoiling_a_function_that_computes_a_method_changes_its_fit(name, method):
    assert any(matters(name, partial(spoil, noise=noise), method) for noise in NOISES)


def test_a_function_that_only_checks_or_defines_moves_no_fit(monkeypatch):
    fits = [fit for own in FITS.values() for fit in own]
    before = [unspoiled(fit) for fit in fits]
    for entry in INDEX:
        for name in entry.functions if entry.role in ("checks", "defines") else []:
            monkeypatch.setattr(f"nnfinance.{name}", lambda first, *_: first * np.nan)
    for fit, answer in zip(fits, before):
        np.testing.assert_allclose(fit(), answer, atol=1e-3 * answer.std())
