"""What `nnfinance gradcheck` and `nnfinance exercises` print. It is all ASCII, so it stays aligned in any encoding."""

import inspect
import traceback
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from nnfinance.gradcheck import TOLERANCE
from nnfinance.learn import derivatives
from nnfinance.learn.equations import METHODS, Equation
from nnfinance.numerics import checks
from nnfinance.report.tables import aligned

PACKAGE = Path(__file__).parents[1]


def gradcheck() -> int:
    """Print the table of derivatives, then each failure that no other one explains. Return the exit status."""
    rows, cells = list(derivatives.table()), []
    for row in rows:
        error = "-" if isinstance(row.result, BaseException) else f"{row.result.error:.1e}"
        cells.append([row.equation.name, row.label, row.equation.source, error, "ok" if row.passed else "FAILED"])
    print(aligned(["function", "derivative", "equation", "worst relative error", ""], cells, text_columns=3))
    failed = [row for row in rows if not row.passed]
    print(f"{len(rows) - len(failed)} of {len(rows)} agree with central differences to {TOLERANCE:g}, in {PACKAGE}")

    broken = {row.equation.name for row in failed}
    following = [row for row in failed if broken & {used.name for used in row.uses}]
    for row in (row for row in failed if not broken & {used.name for used in row.uses}):
        print(f"\n{row.label} is wrong in {_place(row.equation)}\n  {_show(row.result)}")
        for used in (used for used in row.uses if not used.derivative):  # those with a derivative have passed
            print(f"  If that function is right, look in {_place(used)}")
    if following:
        names = ", ".join(sorted({row.equation.name for row in following}))
        print(f"\nMend the above first, since these depend on it: {names}")
    return int(bool(failed))


def exercises(method: str) -> int:
    """Write METHOD_exercises.py in the current folder or, if it is there, check it. Return 1 for a wrong answer."""
    from nnfinance.learn import exercises as course  # it loads unittest.mock, which the table does not need

    checks.one_of("method", method, list(METHODS))
    path = Path(f"{method}_exercises.py")
    if not path.exists():
        text = course.stubs(method)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
        print(f"Wrote {path}. Write the functions' bodies, and run this again to check them.")
        return 0
    answers = derivatives.attempt(course.load, path.stem, path.read_bytes())
    if isinstance(answers, BaseException):
        print(f"{path} does not run. {_show(answers)}")
        return 1

    verdicts = list(course.judge(method, answers))
    rows = [[_short(verdict.equation), verdict.equation.source, verdict.state] for verdict in verdicts]
    print(aligned(["function", "equation", ""], rows, text_columns=3))
    count = Counter(verdict.state for verdict in verdicts)
    print(f"{count['right']} right, {count['wrong']} wrong, {count['to do']} to do.")
    for wrong in (verdict for verdict in verdicts if verdict.state == "wrong"):
        print(f"\n{_short(wrong.equation)} is wrong. The smallest input that shows it:")
        for name, value in zip(inspect.signature(wrong.equation.function).parameters, wrong.equation.arguments):
            print(f"    {name} = {_show(value)}")
        print(f"  yours: {_show(wrong.found)}\n  right: {_show(wrong.right)}\n  {wrong.hint}".rstrip())
    if count["right"] < len(verdicts):
        return int(count["wrong"] > 0)

    found, right, ran = course.fit(method, answers)
    print(f"\nFitted {method} to made-up data with your {', '.join(map(_short, ran))}.")
    if isinstance(found, BaseException):
        print(f"Each is right alone, but together they fail. {_show(found)}")
        return 1
    gap = np.abs(found - right).max()
    print(f"  yours: {_show(found[:4])} ...\n  ours:  {_show(right[:4])} ...")
    outcome = "agree" if gap <= 1e-6 else "DISAGREE"
    print(f"The two fits {outcome}: their {len(right)} values differ by at most {gap:.1e}.")
    return int(outcome != "agree")


def _short(equation: Equation) -> str:
    return equation.name.partition(".")[2].removesuffix(".__call__")


def _place(equation: Equation) -> str:
    return f"{equation.name}, {equation.source}, {PACKAGE / equation.name.partition('.')[0]}.py"


def _show(value: Any) -> str:
    """Write arrays as lists, and an exception with the last line of an equation or answer that it came through."""
    if isinstance(value, SyntaxError) and value.lineno:
        return f"{type(value).__name__} at line {value.lineno}: {value.msg}"
    if isinstance(value, BaseException):
        frames = traceback.extract_tb(value.__traceback__)
        lines = [
            f" at {Path(f.filename).name}, line {f.lineno}"
            for f in frames
            if Path(f.filename).stem.removesuffix("_exercises") in METHODS
        ]
        return f"{type(value).__name__}{''.join(lines[-1:])}: {value}"
    if isinstance(value, list | tuple | np.ndarray) and np.iterable(value):
        return ("({})" if isinstance(value, tuple) else "[{}]").format(", ".join(map(_show, value)))
    return f"{value:.9g}" if isinstance(value, float) else repr(value) if isinstance(value, str) else str(value)
