"""Check every analytic derivative in the list of equations, and find the function at fault."""

import inspect
import sys
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from typing import Any

from nnfinance import gradcheck
from nnfinance.learn.equations import METHODS, Call, Equation, equations


def attempt(function: Call, *arguments: Any) -> Any:
    """Give the function's value, or the exception that it raises."""
    try:
        return function(*arguments)
    except (Exception, SystemExit) as error:
        return error


def trace(call: Call, listed: Iterable[Equation], find: Call) -> tuple[Any, list[Equation]]:
    """Attempt the call, and tell which of the equations it runs. `find` gives an equation's function."""
    ran, before = set(), sys.getprofile()
    sys.setprofile(lambda frame, event, _: ran.add(frame.f_code))
    outcome = attempt(call)
    sys.setprofile(before)
    return outcome, [e for e in listed if getattr(inspect.unwrap(attempt(find, e)), "__code__", None) in ran]


@dataclass(frozen=True)
class Row:
    """One derivative's worst result, or the exception that it raised."""

    equation: Equation
    label: str
    result: gradcheck.Result | BaseException
    uses: list[Equation]  # if it failed, the other equations that its check ran

    @property
    def passed(self) -> bool:
        return isinstance(self.result, gradcheck.Result) and self.result.passed


def check(equation: Equation, label: str) -> gradcheck.Result:
    """Check one of an equation's derivatives."""
    claim = equation.derivative
    assert claim is not None
    gradient = claim.gradient() if claim.gradient else equation.function(*deepcopy(equation.arguments))
    if len(claim.point) > 1:
        gradient = gradient[list(claim.point).index(label)]
    return gradcheck.check(lambda x: claim.f(*(claim.point | {label: x}).values()), gradient, claim.point[label])


def table(seed: int = 0) -> Iterator[Row]:
    """Check each derivative under both of its options, such as a linear and a sigmoid output."""
    listed = partial(equations, seed=seed, digits=15)  # round numbers would make some derivatives zero
    lists = [[e for method in METHODS for e in listed(method, other=other)] for other in (False, True)]
    for pair in zip(*lists):
        for label in pair[0].derivative.point if pair[0].derivative else ():
            rows = [Row(e, label, attempt(check, e, label), []) for e in pair]
            if failed := next((row for row in rows if not row.passed), None):
                others = {e.name: e for e in reversed(lists[0]) if e.name != failed.equation.name}.values()
                _, uses = trace(partial(check, failed.equation, label), others, attrgetter("function"))
                yield replace(failed, uses=uses)
            else:
                yield max(rows, key=attrgetter("result.error"))
