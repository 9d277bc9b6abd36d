"""The index of equations is true: it is complete, each test runs its function, and each role is right."""

import inspect
import re
import sys
from contextlib import contextmanager, suppress
from itertools import count
from typing import NamedTuple

import numpy as np
import pytest

from nnfinance import bp, grnn, ica, kernels, lssvm, marquardt, rbf, svr
from nnfinance.forecast import windows
from nnfinance.studies import liu2011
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


def every_prediction():
    """Fit each method in each of its ways."""
    X, y = regression(np.random.default_rng(0), 1001)
    short = (X[:30], y[:30])
    study = liu2011.Study(dataset(), liu2011.Settings(epochs=1, starts=2, components=None))
    models = [
        bp.fit(*short, [bp.hidden_size_ma(3)], epochs=1),
        marquardt.fit(*short, iterations=1),
        rbf.fit(*short, epochs=2),
        grnn.fit(*short),
        *(svr.fit(*short, kernel) for kernel in (None, kernels.Linear(), kernels.Sigmoid())),
        lssvm.fit(*short, kernels.Linear()),
        lssvm.fit(X, y, kernels.Polynomial()),
    ]
    found = [grnn.fit(*short).predict_dynamic(*short), ica.fit(X[:50], contrast=ica.Gauss()).transform(X)]
    found += [study.pca_bp.mean, study.ica_bp.mean, windows.lagged(study.data.prices, "levels").X]
    return np.concatenate([*(model.predict(X) for model in models), *found], axis=None)


def with_role(*roles):
    return {name for entry in INDEX if entry.role.startswith(roles) for name in entry.functions}


def test_the_index_tells_which_functions_the_fits_compute_with(monkeypatch):
    called = set()
    with watching(called):
        before = every_prediction()
    ran = {name for name, value in equations() if was_run(value, called)}
    assert with_role("computes") <= ran
    assert with_role("defines") & ran == set()

    for name in with_role("checks", "defines"):
        monkeypatch.setattr(f"nnfinance.{name}", lambda first, *_: first * np.nan)
    np.testing.assert_array_equal(every_prediction(), before)
