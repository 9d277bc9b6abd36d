"""Mark each answer as right, wrong or to do, by trying it and ours on small inputs."""

import inspect
import math
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal
from unittest.mock import patch

from nnfinance import pca
from nnfinance.learn import nested
from nnfinance.learn.calls import EndlessLoop, Recorder, attempt
from nnfinance.learn.equations import Call, Equation, equations
from nnfinance.learn.exercises import differences, stubs
from nnfinance.learn.exercises.answers import Answers
from nnfinance.learn.exercises.errata import ERRATA

SIZES = sorted(product((1, 2, 3), (1, 2, 3), (1, 2, 3)), key=math.prod)  # smallest first
SECONDS_PER_CALL = 2.0  # a right answer takes under a hundredth of that


@dataclass(frozen=True)
class Reply:
    """One call of an answer."""

    example: Equation
    found: Any  # its value, or what it raised
    right: Any
    difference: differences.Difference | None
    changed: list[str]  # the arguments that it changed
    printed: str


@dataclass(frozen=True)
class Mark:
    """What became of one exercise."""

    equation: Equation
    state: Literal["right", "wrong", "to do"]
    reply: Reply | None = None  # on the smallest input that shows it wrong
    hint: str = ""
    borrowed: bool = False  # whether it is to do because it is, or calls, our own function


def marks(method: str, answers: Answers) -> Iterator[Mark]:
    """Mark each answer, with our functions standing in for any others that it calls."""
    ours = {equation.name: equation.function for equation in equations(method)}
    definitions = stubs.definitions(method)
    lists = [equations(method, sizes, variant) for sizes in SIZES for variant in (False, True)]
    for examples in zip(*lists):
        own_name = examples[0].name_in_module.partition(".")[0]
        stand_ins = {name: definition for name, definition in definitions.items() if name != own_name}
        with patch.dict(vars(answers.module), stand_ins):
            mark = _mark(examples, answers, ours)
        yield mark


def _mark(examples: Sequence[Equation], answers: Answers, ours: dict[str, Call]) -> Mark:
    equation = examples[0]
    answer = answers.to(equation)
    if answer is None or answers.is_blank(answer):
        return Mark(equation, "to do")

    replies = []
    for example in examples:
        recorder = Recorder(ours)
        reply = _try(answer, example, answers, recorder)
        if equation.name in recorder.called_directly:
            return Mark(equation, "to do", borrowed=True)
        if isinstance(reply.found, NotImplementedError):
            return Mark(equation, "to do")
        if isinstance(reply.found, EndlessLoop):  # and waiting for more inputs would only add to the wait
            return Mark(equation, "wrong", reply)
        replies.append(reply)

    wrong = [reply for reply in replies if reply.difference or reply.changed]
    return Mark(equation, "wrong", wrong[0], _hint(wrong)) if wrong else Mark(equation, "right")


def _try(answer: Call, example: Equation, answers: Answers, recorder: Recorder) -> Reply:
    right = example.function(*deepcopy(example.arguments))
    arguments = deepcopy(example.arguments)
    with answers.running(SECONDS_PER_CALL) as printed, recorder:
        found = attempt(answer, *arguments)
    changed = [
        name
        for name, before, after in zip(argument_names(example), example.arguments, arguments)
        if not nested.identical(before, after)
    ]
    return Reply(example, found, right, differences.between(found, right), changed, printed.getvalue())


def argument_names(equation: Equation) -> list[str]:
    return list(inspect.signature(equation.function).parameters)


def _hint(wrong: list[Reply]) -> str:
    """Word a hint for the first of the replies that went wrong."""
    first = wrong[0]
    if first.changed:
        return (
            f"It changes what it was given as {' and '.join(first.changed)}, which the caller still needs. "
            "Make a new array or list, as in x = x + 1 and not x += 1."
        )
    if first.example.name == "pca.eigenpairs" and all(attempt(_only_signs_differ, reply) is True for reply in wrong):
        return "It is right but for an eigenvector's sign, which is open. Our rule makes the largest entry positive."
    erratum = ERRATA.get(first.example.name)
    if erratum and any(_copies(copy, wrong) for copy in erratum.copies):
        return f"That copies the erratum at {first.example.source}: {erratum.text}."
    return differences.hint([reply.difference for reply in wrong if reply.difference])


def _only_signs_differ(reply: Reply) -> bool:
    values, vectors = reply.found
    return not differences.between((values, vectors * pca.signs(vectors)), reply.right)


def _copies(misprint: Call, wrong: list[Reply]) -> bool:
    """Tell whether the misprint gives what the answer did, wherever that went wrong."""
    return not any(differences.between(reply.found, attempt(misprint, *reply.example.arguments)) for reply in wrong)
