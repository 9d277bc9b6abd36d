"""What `nnfinance gradcheck` prints."""

from nnfinance.errors import PACKAGE, Refusal
from nnfinance.gradcheck import TOLERANCE
from nnfinance.learn.calls import describe, last_frame
from nnfinance.learn.diagnosis.derivatives import Derivative
from nnfinance.learn.diagnosis.table import Row, blame
from nnfinance.learn.equations import METHODS, Equation
from nnfinance.report.tables import aligned

EQUATION_FILES = [PACKAGE / f"{module}.py" for module in [*METHODS, "kernels"]]


def report(derivatives: list[Row], updates: list[Row], runs: list[Row]) -> str:
    """Give the table and its totals, then a paragraph for each function at fault."""
    shown = derivatives + [row for row in updates + runs if not row.passed]
    header = ["function", "check", "equation", "worst relative error", ""]
    summary = [
        aligned(header, map(_cells, shown), text_columns=3),
        f"{_share(derivatives)} agree with central differences to {TOLERANCE:g}, in {PACKAGE}",
        f"{_share(updates)} updates go downhill, and {_share(runs)} equations work on an axis of runs.",
    ]
    at_fault, following = blame(derivatives + updates + runs)
    confirmed = {row.equation.name for row in derivatives if row.passed}
    paragraphs = ["\n".join(summary), *(_paragraph(row, confirmed) for row in at_fault)]
    if following:
        paragraphs.append(f"Mend the above first, since these depend on it: {', '.join(following)}")
    return "\n\n".join(paragraphs)


def _cells(row: Row) -> list[str]:
    error = "-" if row.finding.error is None else f"{row.finding.error:.1e}"
    return [row.equation.name, row.check.label, row.equation.source, error, row.finding.state]


def _share(rows: list[Row]) -> str:
    return f"{sum(row.passed for row in rows)} of {len(rows)}"


def _paragraph(row: Row, confirmed: set[str]) -> str:
    finding = row.finding
    verdict = "is wrong" if finding.state == "FAILED" else "could not be confirmed"
    subject = row.check.label if finding.detail else "Something"  # an error may have nothing to do with the check
    lines = [f"{subject} {verdict} in {_place(row.equation)}"]
    if finding.cause:
        lines.append(_error(finding.cause))
    lines += [finding.detail, row.check.note]
    located = finding.cause and last_frame(finding.cause, EQUATION_FILES)
    if isinstance(row.check, Derivative) and not located:  # the slip may be in what is differentiated
        suspects = [used for used in row.uses if used.name not in confirmed]
        lines += [f"If that function is right, look in {_place(suspect)}" for suspect in suspects]
    return "\n  ".join(line for line in lines if line)


def _error(error: BaseException) -> str:
    if last_frame(error, EQUATION_FILES):
        return describe(error, EQUATION_FILES)
    if isinstance(error, Refusal):
        return str(error)
    return f"The check could not call it, or could not use its result. {describe(error, [])}"


def _place(equation: Equation) -> str:
    return f"{equation.name}, {equation.source}, {PACKAGE / equation.module}.py"
