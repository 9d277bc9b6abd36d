"""Run the checks, and tell the functions at fault from those that fail only because they call them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from nnfinance.learn.calls import Recorder, attempt
from nnfinance.learn.diagnosis.finding import Check, Finding
from nnfinance.learn.equations import METHODS, STEPS, Equation, equations


@dataclass(frozen=True)
class Row:
    """The worst finding among one function's checks of one label."""

    equation: Equation
    check: Check
    finding: Finding
    uses: list[Equation]  # if it did not pass, the other equations that its check ran

    @property
    def passed(self) -> bool:
        return self.finding.state == "ok"


@np.errstate(all="ignore")  # an overflow shows in the findings
def rows(checks: Iterable[Check]) -> list[Row]:
    """Run the checks, and give a row for each function and label."""
    known: dict[str, Equation] = {}
    for equation in [*(each for method in METHODS for each in equations(method)), *STEPS]:
        known.setdefault(equation.name, equation)
    groups: dict[tuple[str, str], list[Check]] = {}
    for check in checks:
        groups.setdefault((check.name, check.label), []).append(check)
    return [_row(group, known) for group in groups.values()]


def _row(group: list[Check], known: dict[str, Equation]) -> Row:
    name = group[0].name
    equation = known.get(name, Equation(name, "added"))
    passed = []
    for check in group:
        finding = _run(check)
        if finding.state != "ok":
            return Row(equation, check, finding, _others_run_by(check, known))
        passed.append(Row(equation, check, finding, []))
    return max(passed, key=lambda row: row.finding.error or 0.0)


def _run(check: Check) -> Finding:
    outcome = attempt(check.run)
    return Finding("FAILED", cause=outcome) if isinstance(outcome, BaseException) else outcome


def _others_run_by(check: Check, known: dict[str, Equation]) -> list[Equation]:
    functions = {name: attempt(getattr, equation, "function") for name, equation in known.items()}  # one may be gone
    with Recorder(functions) as recorder:
        _run(check)
    return [equation for name, equation in known.items() if name in recorder.called and name != check.name]


def blame(table: list[Row]) -> tuple[list[Row], list[str]]:
    """Give the first bad row of each function at fault, and name the functions that fail by depending on those."""
    bad = [row for row in table if not row.passed]
    broken = {row.equation.name for row in bad}
    unexplained = [row for row in bad if not any(used.name in broken for used in row.uses)]
    at_fault: dict[str, Row] = {}
    for row in unexplained or bad:  # if they call each other in a circle, any may be at fault
        at_fault.setdefault(row.equation.name, row)
    return list(at_fault.values()), sorted(broken - set(at_fault))
