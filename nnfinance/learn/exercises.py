"""Set a method's equations as exercises, judge the answers, and fit the model with them."""

import ast
import dis
import inspect
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from math import prod
from operator import attrgetter
from pkgutil import resolve_name
from types import ModuleType
from typing import Any
from unittest.mock import patch

import numpy as np

from nnfinance import bp, grnn, ica, kernels, lssvm, pca, rbf, rhd, svr
from nnfinance.learn.derivatives import attempt, trace
from nnfinance.learn.equations import Call, Equation, equations
from nnfinance.numerics import Array, slips

HEADER = '''"""Exercises: write each function's body, then run `nnfinance exercises {method}` again to check them.

Arrays have the shapes given, with no axis of runs. A function may call the others, and each is judged on its own.
"""

import numpy as np'''
GIVEN = {"ica": "\n\nfrom nnfinance.ica import gaussian_mean"}
SIZES = sorted(product((1, 2, 3), repeat=3), key=prod)
KERNELS = kernels.Linear(), kernels.Polynomial(0.3, 2, 1.0), kernels.Gaussian(0.3), kernels.Sigmoid(0.1)
FITS: dict[str, Call] = {
    "bp": lambda X, y: bp.fit(X, y, [bp.hidden_size_ma(3), bp.hidden_size_liu(3)], 0.1, threshold=0.1).predict(X),
    "rbf": lambda X, y: rbf.fit(X, y, epochs=30).predict(X),
    "grnn": lambda X, y: [(net := grnn.fit(X[:40], y[:40], 1.0)).predict(X), net.predict_dynamic(X[40:], y[40:])],
    "svr": lambda X, y: [np.append((fit := svr.fit(X, y, K, tol=1e-9)).predict(X), fit.duality_gap) for K in KERNELS],
    "lssvm": lambda X, y: [(fit := lssvm.fit(X, y)).predict(X), fit.objective],
    "ica": lambda X, y: [ica.fit(X).transform(X), ica.fit(X, scheme="deflation", contrast=ica.Gauss()).transform(X)],
    "rhd": lambda X, y: [(fit := rhd.denoise(X, starts=3)).transform(X), fit.rhd],
    "pca": lambda X, y: (fit := pca.fit(X)).transform(X)[:, : fit.needed],
}


def stubs(method: str) -> str:
    """Give the package's own source for the method's equations, less the bodies and the type annotations."""
    names = [equation.name.split(".") for equation in equations(method)]

    def emptied(node: Any) -> Any:
        docstring = node.body[:1] if ast.get_docstring(node) else []
        if isinstance(node, ast.ClassDef):
            fields = [part for part in node.body if isinstance(part, ast.AnnAssign)]
            wanted = [part for part in node.body if [node.name, getattr(part, "name", "")] in [n[1:] for n in names]]
            node.bases, node.body = [], [*docstring, *fields, *map(emptied, wanted)]
        else:
            node.decorator_list, node.returns = [], None
            node.body = docstring + ast.parse("raise NotImplementedError").body
            node.args.args = [ast.arg(argument.arg) for argument in node.args.args]
        return node

    definitions = [ast.unparse(emptied(ast.parse(inspect.getsource(ours)).body[0])) for ours in _ours(method).values()]
    imports = "\nfrom dataclasses import dataclass" * any(len(name) > 2 for name in names) + GIVEN.get(method, "")
    return "\n\n\n".join([HEADER.format(method=method) + imports, *definitions]) + "\n"


def load(name: str, source: bytes) -> ModuleType:
    """Run the student's file, which is UTF-8 as all Python is. Unlike an import, this never reads a stale cache."""
    module = sys.modules[name] = ModuleType(name)
    exec(compile(source, f"{name}.py", "exec"), vars(module))
    return module


@dataclass(frozen=True)
class Verdict:
    """What became of one function. If it is wrong, the equation has the smallest arguments that show it."""

    state: str  # right, wrong or to do
    equation: Equation
    found: Any = None
    right: Any = None
    hint: str = ""


def judge(method: str, answers: ModuleType) -> Iterator[Verdict]:
    """Judge each of the student's functions, with ours standing in for any others that it calls."""
    for cases in zip(*(equations(method, sizes, other) for sizes in SIZES for other in (False, True))):
        own = cases[0].name.split(".")[1]
        others = {name: ours for name, ours in _ours(method).items() if name != own}
        with patch.dict(vars(answers), others), np.errstate(all="ignore"):
            verdict = _verdict(cases, attempt(_answer, answers, cases[0]))
        yield verdict


def _verdict(cases: tuple[Equation, ...], function: Any) -> Verdict:
    found = [attempt(function, *deepcopy(case.arguments)) for case in cases]
    if isinstance(function, AttributeError) or any(isinstance(f, NotImplementedError) for f in found):
        return Verdict("to do", cases[0])
    if found[0] is None and not any("FAST" in step.opname for step in dis.get_instructions(function)):
        return Verdict("to do", cases[0])  # a body such as `pass`, which reads no argument, and not a missing return
    tried = [(case, f, case.function(*case.arguments)) for case, f in zip(cases, found)]
    wrong = [Verdict("wrong", case, f, r, hint) for case, f, r in tried if (hint := _difference(f, r)) is not None]
    if not wrong:
        return Verdict("right", cases[0])
    for k in range(len(cases[0].misprints)):
        if all(_difference(v.found, attempt(v.equation.misprints[k])) is None for v in wrong):
            return replace(wrong[0], hint=f"That copies the erratum at {cases[0].source}: {cases[0].erratum}.")
    return wrong[0]


def _difference(found: Any, right: Any, place: str = "") -> str | None:
    """Give None if two outcomes are the same, and otherwise a hint, which may be empty."""
    if isinstance(found, BaseException) or isinstance(right, BaseException):
        return None if repr(found) == repr(right) else ""
    item = f"Item {place} differs. " if place else ""
    if isinstance(right, list | tuple):
        if attempt(len, found) != len(right):
            return f"{item}There should be {len(right)} items."
        hints = (_difference(*pair, f"{place}[{k}]") for k, pair in enumerate(zip(found, right)))
        return next((hint for hint in hints if hint is not None), None)
    found, right = attempt(np.asarray, found), np.asarray(right, dtype=float)
    if isinstance(found, Exception) or found.dtype.kind not in "biuf":
        return f"{item}It should be real numbers."
    if found.shape == right.shape and np.allclose(found, right, rtol=1e-8, atol=1e-10):
        return None
    return item + slips.name(found.astype(float), right)


def fit(method: str, answers: ModuleType) -> tuple[Array | BaseException, Array, list[Equation]]:
    """Fit the model to made-up data with the student's functions, and with ours. Name those of theirs that ran."""
    X = np.random.default_rng(0).uniform(-2, 2, (60, 3)) @ [[1, 0.5, 0], [0, 1, 0.5], [0.2, 0, 1]]

    def run() -> Array:
        return np.concatenate(FITS[method](X, np.sin(X[:, 0]) + 0.3 * X[:, 2]), axis=None)

    right, listed, theirs = run(), equations(method), partial(_answer, answers)
    modules = [module for name, module in sys.modules.items() if name.startswith("nnfinance.")]
    with ExitStack() as patches:
        for equation, stand_in in [(e, _stand_in(e, theirs(e))) for e in listed]:
            ours, name = equation.function, equation.name.split(".")[-1]
            for owner in [*modules, *_ours(method).values()]:  # wherever the package has imported it
                if vars(owner).get(name) is ours:
                    patches.enter_context(patch.object(owner, name, stand_in))
        found, ran = trace(run, listed, theirs)
    return found, right, ran


def _stand_in(equation: Equation, answer: Call) -> Call:
    """Make an answer fit the package: give it copies, spare it the axis of a lone run, and convert its value."""
    ours, example, busy = equation.function, equation.function(*equation.arguments), False
    convert = np.asarray if isinstance(example, np.ndarray) else type(example)

    def call(*arguments: Any) -> Any:
        nonlocal busy
        if busy:  # the answer has itself called the package
            return ours(*arguments)
        stacked = []

        def lone(array: Array) -> Array:
            stacked.append(array.ndim == 3)
            return np.copy(array[0] if array.ndim == 3 else array)

        busy = True
        value = convert(answer(*_each(lone, arguments)))
        busy = False
        return _each(lambda array: array[None], value) if any(stacked) else value

    return call


def _each(change: Call, value: Any) -> Any:
    """Change every array in a nest of sequences."""
    if isinstance(value, list | tuple | Iterator):
        return [_each(change, part) for part in value]
    return change(value) if isinstance(value, np.ndarray | np.generic) else value


def _ours(method: str) -> dict[str, Any]:
    """Give the functions and classes that a method's file defines."""
    paths = (equation.name.split(".") for equation in equations(method))
    return {name: resolve_name(f"nnfinance.{module}:{name}") for module, name, *_ in paths}


def _answer(answers: ModuleType, equation: Equation) -> Call:
    return attrgetter(equation.name.partition(".")[2])(answers)
