"""Each test edits the source of some equations, as a reader would, and runs `nnfinance gradcheck`."""

import inspect
import io
import re
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest

from nnfinance import bp, ica, rbf
from nnfinance.learn import commands
from nnfinance.learn.diagnosis import derivatives, table

pytestmark = pytest.mark.gradcheck


def scaled(value, factor):
    return type(value)(scaled(part, factor) for part in value) if isinstance(value, list | tuple) else factor * value


@pytest.fixture
def edit(monkeypatch):
    """Replace some text in a function's source. The function keeps its file and its line numbers."""

    def replace(name, old, new):
        function = inspect.unwrap(resolve_name(f"nnfinance.{name}"))
        lines, first = inspect.getsourcelines(function)
        source = "".join(lines)
        assert old in source
        namespace = dict(function.__globals__)
        exec(compile("\n" * (first - 1) + source.replace(old, new), function.__code__.co_filename, "exec"), namespace)
        monkeypatch.setattr(function, "__code__", inspect.unwrap(namespace[function.__name__]).__code__)

    return replace


@pytest.fixture
def gradcheck(capsys):
    """Give the exit status, what is printed under the table, and the functions that are blamed."""

    def run():
        status = commands.gradcheck()
        under = capsys.readouterr().out.partition("\n\n")[2]
        return status, under, re.findall(r" is wrong in ([\w.]+),", under)

    return run


def test_every_derivative_is_confirmed_at_other_points_too():
    assert [row.equation.name for row in table.rows(derivatives.checks(seed=1)) if not row.passed] == []


@pytest.mark.parametrize(
    ("sigma", "derivative"),
    [
        (lambda z, slope: np.tanh(slope * z), lambda a, slope: slope * (1 - a**2)),
        (lambda z, slope: np.maximum(z, 0), lambda a, slope: a > 0),
        (lambda z, slope: np.log1p(np.exp(slope * z)), lambda a, slope: slope * (1 - np.exp(-a))),
    ],
    ids=["tanh", "relu", "softplus"],
)
def test_another_activation_passes_with_its_derivative(sigma, derivative, monkeypatch, gradcheck):
    monkeypatch.setattr(bp, "sigmoid", sigma)
    monkeypatch.setattr(bp, "sigmoid_derivative", derivative)
    assert gradcheck() == (0, "", [])


def test_tanh_in_the_hidden_layers_alone_passes(monkeypatch, gradcheck):
    monkeypatch.setattr(bp, "activation", lambda w, a, b, slope: np.tanh(bp.weighted_input(w, a, b)))
    monkeypatch.setattr(bp, "hidden_delta", lambda w, delta, a, slope: w.mT @ delta * (1 - a**2))
    assert gradcheck() == (0, "", [])


def test_another_cost_passes_once_both_networks_have_its_delta(edit, gradcheck):
    edit("bp.quadratic_cost", "((y - a) ** 2)", "(2 * np.log(np.cosh(a - y)))")
    edit(
        "bp.output_delta",
        "a - y if _is_linear(output) else (a - y)",
        "np.tanh(a - y) if _is_linear(output) else np.tanh(a - y)",
    )
    status, said, blamed = gradcheck()
    assert (status, blamed) == (1, ["rbf.weight_delta"])
    assert "uses BP's cost" in said
    edit("rbf.weight_delta", "((phi - y)", "(np.tanh(phi - y)")
    assert gradcheck() == (0, "", [])


def test_an_update_with_noise_passes(monkeypatch, gradcheck):
    rng = np.random.default_rng(0)
    monkeypatch.setattr(bp, "sgd_update", lambda w, dw, rate: w - rate * (dw + rng.normal(0, 1e-3, w.shape)))
    assert gradcheck() == (0, "", [])


def test_a_contrast_that_the_reader_adds_is_checked(monkeypatch, gradcheck):
    class Kurtosis:
        def __call__(self, u):
            return u**4 / 4

        def derivatives(self, u):
            return u**3, 2 * u**2

    monkeypatch.setattr(ica, "Kurtosis", Kurtosis, raising=False)
    assert gradcheck()[2] == ["ica.Kurtosis.derivatives"]


@pytest.mark.parametrize("name", dict.fromkeys(check.name for check in derivatives.checks()))
def test_an_error_of_a_twentieth_of_a_percent_fails_in_every_derivative(name, monkeypatch):
    right = resolve_name(f"nnfinance.{name}")
    monkeypatch.setattr(f"nnfinance.{name}", lambda *arguments: scaled(right(*arguments), 1.0005))
    rows = table.rows(check for check in derivatives.checks() if check.name == name)
    assert rows[0].finding.state == "FAILED"


@pytest.mark.parametrize(
    ("name", "old", "new", "lead"),
    [
        ("bp.hidden_delta", "return dot", "return -dot", "sign is flipped"),
        ("bp.hidden_delta", "(a, slope)", "(a)", "0.66667 times"),
        ("bp.hidden_delta", "return dot", "return np.nan * dot", "NaN"),
        ("bp.hidden_delta", "return dot", "dot", "is a return missing"),
        ("bp.weight_gradient", "dot(delta, a_below.mT)", "dot(a_below, delta.mT)", "transposed"),
        ("bp.hidden_delta", ".mT", ".T", "use .mT"),
        ("bp.bias_gradient", "axis=-1", "axis=1", "axis=-1"),
        ("rbf.weighted_average", ".mT", ".T", "use .mT"),
        ("ica.deflate", "found.mT", "found.T", "use .mT"),
        ("bp.sgd_update", "parameter - rate", "parameter + rate", "should lower it"),
        ("bp.train_epoch", "db_l, rate", "db_l, -rate", "A step in b"),
        ("rbf.descend", "theta - step", "theta + step", "should lower it"),
        ("marquardt.damped_step", "return -", "return ", "should lower it"),
        ("marquardt.jacobian", "(a[-1], slope)", "(a[-1])", 'output="sigmoid"'),
    ],
)
def test_a_slip_is_blamed_on_its_function_alone_with_a_lead(name, old, new, lead, edit, gradcheck):
    edit(name, old, new)
    status, said, blamed = gradcheck()
    assert (status, blamed) == (1, [name])
    assert lead in said


def test_an_error_in_an_equation_shows_its_file_and_line(edit, gradcheck):
    edit("bp.hidden_delta", "w_next.mT", "w_next")
    lines = Path(bp.__file__).read_text(encoding="utf-8").splitlines()
    [number] = [number for number, line in enumerate(lines, 1) if "w_next.mT" in line]
    _, said, blamed = gradcheck()
    assert blamed == ["bp.hidden_delta"]
    assert f"ValueError at bp.py, line {number}, in hidden_delta" in said
    assert re.search("depend on it: .*bp.backpropagate", said)


def test_a_slip_in_the_function_that_is_differentiated_is_suspected_too(edit, gradcheck):
    edit("rbf.basis", "-beta * d2", "-beta * d2 / 2")
    assert f"look in rbf.basis, ma2021 under (8), {rbf.__file__}" in gradcheck()[1]


def test_a_derivative_that_cannot_be_confirmed_does_not_pass(monkeypatch, gradcheck):
    monkeypatch.setattr(bp, "sigmoid", lambda z, slope: 1.0 * (z > 0))
    monkeypatch.setattr(bp, "sigmoid_derivative", lambda a, slope: 0 * a)
    status, said, _ = gradcheck()
    assert status == 1
    assert "could not be confirmed in bp.sigmoid_derivative" in said


def test_the_table_stays_aligned_under_cp1252(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", "backslashreplace", write_through=True))
    assert commands.gradcheck() == 0
    rows = [line for line in sys.stdout.buffer.getvalue().splitlines() if line.endswith(b" ok")]
    assert len({len(row) for row in rows}) == 1
    assert b"\\" not in b"".join(rows)


def test_neither_command_needs_matplotlib_or_the_test_tools():
    code = "import sys, nnfinance.learn.diagnosis.text, nnfinance.learn.exercises.text; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"matplotlib", "pytest", "hypothesis", "scipy"} & set(loaded)
