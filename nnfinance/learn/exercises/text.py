"""What `nnfinance exercises` prints."""

from collections import Counter

from nnfinance.learn.calls import describe, last_frame
from nnfinance.learn.equations import Equation
from nnfinance.learn.exercises.answers import Answers
from nnfinance.learn.exercises.fitting import Fits
from nnfinance.learn.exercises.marking import Mark, Reply, argument_names
from nnfinance.learn.nested import show
from nnfinance.report.tables import aligned

PRINTED_LINES = 20  # the most that are shown of what an answer printed


def of_marks(marks: list[Mark], answers: Answers) -> str:
    """Give the table of marks, then a paragraph for each wrong answer."""
    cells = [[_name(mark.equation), mark.equation.source, mark.state] for mark in marks]
    count = Counter(mark.state for mark in marks)
    table = aligned(["function", "equation", ""], cells, text_columns=3)
    paragraphs = [f"{table}\n{count['right']} right, {count['wrong']} wrong, {count['to do']} to do."]
    borrowed = [_name(mark.equation) for mark in marks if mark.borrowed]
    if borrowed:
        names = ", ".join(borrowed)
        paragraphs.append(f"An answer that is, or calls, nnfinance's own function of that name is still to do: {names}")
    paragraphs += [_wrong(mark.reply, mark.hint, answers) for mark in marks if mark.reply]
    return "\n\n".join(paragraphs)


def _wrong(reply: Reply, hint: str, answers: Answers) -> str:
    example = reply.example
    lines = [f"{_name(example)} is wrong. The smallest input that shows it:"]
    lines += [f"    {name} = {show(value)}" for name, value in zip(argument_names(example), example.arguments)]
    printed = reply.printed.splitlines()
    if printed:
        lines.append("  it printed:")
        lines += [f"    {line}" for line in printed[:PRINTED_LINES]]
    if len(printed) > PRINTED_LINES:
        lines.append(f"    ... and {len(printed) - PRINTED_LINES:,} more lines")
    found = _error(reply.found, example, answers) if isinstance(reply.found, BaseException) else show(reply.found)
    lines += [f"  yours: {found}", f"  right: {show(reply.right)}"]
    if hint:
        lines.append(f"  {hint}")
    return "\n".join(lines)


def _error(error: BaseException, equation: Equation, answers: Answers) -> str:
    """Write out an error with the student's line. If the call itself failed, that is the line of the `def`."""
    text = describe(error, [answers.path])
    definition = answers.definition(answers.to(equation))
    if definition and not last_frame(error, [answers.path]):
        return f"{text}; see {answers.path.name}, line {definition.lineno}"
    return text


def of_fits(method: str, fits: Fits, answers: Answers) -> str:
    """Say whether the fit with the student's answers agrees with ours."""
    lines = [f"Fitted {method} to made-up data with your {', '.join(map(_name, fits.used))}."]
    if isinstance(fits.found, BaseException):
        lines.append(f"Each is right alone, but together they fail. {describe(fits.found, [answers.path])}")
    else:
        outcome = "agree" if fits.agree else "DISAGREE"
        lines.append(f"  yours: {show(fits.found[:4])} ...")
        lines.append(f"  ours:  {show(fits.right[:4])} ...")
        lines.append(f"The two fits {outcome}: their {len(fits.right)} values differ by at most {fits.gap:.1e}.")
    return "\n".join(lines)


def _name(equation: Equation) -> str:
    return equation.name_in_module.removesuffix(".__call__")
