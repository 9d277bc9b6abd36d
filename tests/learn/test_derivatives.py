import io
import subprocess
import sys
from pkgutil import resolve_name

import numpy as np
import pytest

from nnfinance import bp
from nnfinance.learn import commands as learning
from nnfinance.learn import derivatives
from nnfinance.learn.equations import METHODS, equations

pytestmark = pytest.mark.gradcheck

DERIVATIVES = {e.name: e for method in METHODS for e in equations(method) if e.derivative}


def scaled(value, factor):
    return type(value)(scaled(part, factor) for part in value) if isinstance(value, list | tuple) else factor * value


@pytest.fixture
def table(monkeypatch, capsys):
    """Put a slip into one function. Give the exit status, the table, and the paragraphs under it."""

    def run(name, slip):
        monkeypatch.setattr(f"nnfinance.{name}", slip)
        return learning.gradcheck(), *capsys.readouterr().out.split("\n\n")

    return run


@pytest.mark.parametrize("seed", range(3))
def test_every_derivative_is_confirmed_on_every_coordinate(seed):
    rows = list(derivatives.table(seed))
    assert {row.equation.name for row in rows} == set(DERIVATIVES)
    assert [(row.equation.name, row.label) for row in rows if not row.passed or row.result.undecided] == []


@pytest.mark.parametrize("name", DERIVATIVES)
def test_an_error_of_a_twentieth_of_a_percent_is_traced_to_its_function(name, table):
    right = resolve_name(f"nnfinance.{name}")
    status, _, *paragraphs = table(name, lambda *arguments: scaled(right(*arguments), 1.0005))
    accused = [paragraph.splitlines()[0] for paragraph in paragraphs if " is wrong in " in paragraph]
    assert status == 1
    assert accused
    assert all(f"{name}, {DERIVATIVES[name].source}, " in line for line in accused)
    assert all(line.endswith(f"{name.partition('.')[0]}.py") for line in accused)


@pytest.mark.parametrize(
    ("name", "slip", "lead"),
    [
        ("hidden_delta", lambda w, delta, a, slope: -w.T @ delta * slope * a * (1 - a), "sign is flipped"),
        ("hidden_delta", lambda w, delta, a, slope: w.T @ delta * a * (1 - a), "0.66667 times"),
        ("hidden_delta", lambda w, delta, a, slope: w.T @ delta, "8 of 8 coordinates fail"),
        ("hidden_delta", lambda w, delta, a, slope: w @ delta * slope * a * (1 - a), "ValueError"),
        ("hidden_delta", lambda w, delta, a, slope: np.nan * a, "NaN"),
        ("hidden_delta", lambda w, delta, a, slope: None, "is a return missing"),
        ("weight_gradient", lambda delta, a: a @ delta.T, "transposed"),
    ],
)
def test_a_failure_leads_to_the_slip_and_the_rest_of_the_table_is_still_checked(name, slip, lead, table):
    _, rows, cause, consequence = table(f"bp.{name}", slip)
    assert rows.count(" ok\n") >= 20
    assert f"is wrong in bp.{name}," in cause
    assert lead in cause
    assert consequence.split(": ")[1].strip() == "bp.backpropagate"


def test_a_slip_in_the_function_that_is_differentiated_is_suspected_too(table):
    _, _, cause, _ = table("bp.sigmoid", lambda z, slope: 1 / (1 + np.exp(-z)))
    assert "is wrong in bp.sigmoid_derivative" in cause
    assert f"look in bp.sigmoid, ma2021 under (1), {bp.__file__}" in cause


def test_the_table_stays_aligned_under_cp1252(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", "backslashreplace", write_through=True))
    assert learning.gradcheck() == 0
    _, *rows, _ = sys.stdout.buffer.getvalue().splitlines()
    assert len({len(row) for row in rows}) == 1
    assert b"\\" not in b"".join(rows)


def test_neither_command_needs_matplotlib_or_the_test_tools():
    code = "import sys, nnfinance.learn.commands, nnfinance.learn.exercises; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"matplotlib", "pytest", "hypothesis", "scipy"} & set(loaded)
