"""`nnfinance gradcheck` and `nnfinance exercises`. Each imports only its own half, and returns the exit status.

What they print is ASCII, so that the tables stay aligned in any encoding.
"""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from nnfinance.data import atomic
from nnfinance.learn.calls import attempt, describe, last_frame
from nnfinance.learn.equations import METHODS
from nnfinance.numerics import checks


def gradcheck() -> int:
    """Check the package's derivatives, its updates and its axis of runs. Return 1 unless all pass."""
    from nnfinance.learn.diagnosis import derivatives, runs, table, text, updates

    with _locating_ctrl_c(text.EQUATION_FILES):
        derivative_rows = table.rows(derivatives.checks())
        update_rows = table.rows(updates.checks())
        run_rows = table.rows(runs.checks())
    print(text.report(derivative_rows, update_rows, run_rows))
    return 0 if all(row.passed for row in derivative_rows + update_rows + run_rows) else 1


def exercises(method: str) -> int:
    """Write METHOD_exercises.py in the current folder or, if it is there, mark it. Return 1 for a wrong answer."""
    from nnfinance.learn.exercises import stubs

    checks.one_of("method", method, list(METHODS))
    path = Path(f"{method}_exercises.py")
    if not path.exists():
        atomic.create(path, stubs.text(method))
        print(f"Wrote {path}. Write the functions' bodies, and run this again to check them.")
        return 0
    with _locating_ctrl_c([path.absolute()]):
        return _mark(method, path.absolute())


def _mark(method: str, path: Path) -> int:
    from nnfinance.learn.exercises import answers, fitting, marking, text

    loaded = attempt(answers.Answers, path, answers.read(path))
    if isinstance(loaded, BaseException):
        print(f"{path.name} does not run. {describe(loaded, [path])}")
        return 1

    marks = list(marking.marks(method, loaded))
    print(text.of_marks(marks, loaded))
    states = {mark.state for mark in marks}
    if states != {"right"}:
        return 1 if "wrong" in states else 0

    fits = fitting.fit_both(method, loaded)
    print(f"\n{text.of_fits(method, fits, loaded)}")
    return 0 if fits.agree else 1


@contextmanager
def _locating_ctrl_c(files: Collection[Path]) -> Iterator[None]:
    """On Ctrl-C, say which line of these files was running."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        if frame := last_frame(interrupt, files):
            print(f"Stopped at {Path(frame.filename).name}, line {frame.lineno}, in {frame.name}", file=sys.stderr)
        raise
