"""The files in answers/ are plain transcriptions of the stubs: `.T`, `sum(axis=1)`, loops, and no axis of runs."""

from pathlib import Path

import pytest

from nnfinance.learn import commands as learning
from nnfinance.learn.equations import METHODS, equations

each_method = pytest.mark.parametrize("method", METHODS)


def answers(method):
    return (Path(__file__).parent / "answers" / f"{method}.py").read_text(encoding="utf-8")


@pytest.fixture
def hand_in(tmp_path, monkeypatch, capsys):
    """Check a student's file. Give the exit status and what is printed."""
    monkeypatch.chdir(tmp_path)

    def run(method, text=None):
        if text is not None:
            Path(f"{method}_exercises.py").write_text(text, encoding="utf-8")
        return learning.exercises(method), capsys.readouterr().out

    return run


@each_method
def test_a_new_file_has_every_formula_and_is_all_to_do(method, hand_in):
    assert hand_in(method)[0] == 0
    text = Path(f"{method}_exercises.py").read_text(encoding="utf-8")
    assert all((equation.function.__doc__ or "") in text for equation in equations(method))
    assert text.count("raise NotImplementedError") == len(equations(method))
    status, out = hand_in(method)
    assert (status, out.splitlines()[-1]) == (0, f"0 right, 0 wrong, {len(equations(method))} to do.")
    assert Path(f"{method}_exercises.py").read_text(encoding="utf-8") == text


@each_method
def test_a_plain_transcription_passes_and_fits_the_same_model(method, hand_in):
    before = [equation.function for equation in equations(method)]
    status, out = hand_in(method, answers(method))
    assert (status, "0 wrong, 0 to do" in out, "The two fits agree" in out) == (0, True, True)
    assert [equation.function for equation in equations(method)] == before


@each_method
def test_every_reference_function_passes(method, hand_in):
    paths = {tuple(equation.name.split(".")[:2]) for equation in equations(method)}
    status, out = hand_in(method, "".join(f"from nnfinance.{module} import {name}\n" for module, name in paths))
    assert (status, "The two fits agree" in out) == (0, True)


@each_method
def test_a_slip_of_a_twentieth_of_a_percent_fails_in_every_function(method, hand_in):
    planting = """
def off(value):
    return [off(part) for part in value] if isinstance(value, (list, tuple)) else 1.0005 * value
def slipped(function):
    return lambda *arguments: off(function(*arguments))
"""
    names = [equation.name.partition(".")[2] for equation in equations(method)]
    status, out = hand_in(method, answers(method) + planting + "".join(f"{n} = slipped({n})\n" for n in names))
    assert (status, f"0 right, {len(names)} wrong" in out) == (1, True)


@pytest.mark.parametrize(
    ("method", "right", "slip", "name", "lead"),
    [
        ("bp", "slope * a * (1 - a)", "a * (1 - a)", "sigmoid_derivative", "0.66667 times"),
        ("bp", "w_next.T @", "w_next @", "hidden_delta", "ValueError at bp_exercises.py, line 37"),
        ("bp", "delta @ a_below.T", "-delta @ a_below.T", "weight_gradient", "sign is flipped"),
        ("bp", "(2 * y.shape[1])", "y.shape[1]", "quadratic_cost", "2 times"),
        ("bp", "axis=1, keepdims=True", "axis=1", "bias_gradient", "should be (1, 1)"),
        ("bp", "return 2 * inputs", "2 * inputs", "hidden_size_liu", "yours: None"),
        ("grnn", "X[:t], y[:t]", "X[:first], y[:first]", "dynamic", "first = 1"),
        ("svr", "-self.gamma *", "-0.5 * self.gamma *", "Gaussian", "gamma=1.5"),
        ("pca", "values[order], np", "-values[order], np", "eigenpairs", "Item [0] differs. The sign is flipped"),
        ("bp", "1 + np.exp(-slope * z)", "1 - np.exp(-slope * z)", "sigmoid", "erratum"),
        ("bp", "1 + np.exp(-slope * z)", "1 - np.exp(-z)", "sigmoid", "erratum"),
        ("bp", "delta @ a_below.T", "a_below @ delta.T", "weight_gradient", "erratum"),
        ("bp", "np.floor", "round", "hidden_size_ma", "erratum"),
        ("bp", "outputs * inputs", "np.log(inputs)", "hidden_size_ma", "erratum"),
        ("svr", "abs(residual) -", "sum(abs(residual)) -", "slack", "erratum"),
        ("svr", " + cost * sum(xi)", "", "primal_objective", "erratum"),
        ("lssvm", "b * np.ones(len(y))", "b * np.eye(len(y))", "constraint", "The shape is"),
        ("lssvm", "w + phi.T", "w - phi.T", "kkt_conditions", "erratum"),
    ],
)
def test_a_slip_is_blamed_on_its_function_alone_with_a_lead(method, right, slip, name, lead, hand_in):
    status, out = hand_in(method, answers(method).replace(right, slip))
    assert (status, " 1 wrong" in out) == (1, True)
    assert lead in out.partition(f"\n{name} is wrong")[2]
    assert ("erratum" in out) == (lead == "erratum")


def test_the_smallest_failing_input_is_shown_with_both_outputs(hand_in):
    _, out = hand_in("pca", "def contribution_rates(eigenvalues):\n    return eigenvalues / eigenvalues.max()")
    given, yours, right = (line.partition("[")[2].split(", ") for line in out.splitlines() if "[" in line)
    assert (len(given), yours[0], len(right)) == (2, "1", 2)


def test_a_function_may_rest_on_one_that_is_still_to_do(hand_in):
    text = "def sigmoid(z, slope): pass\ndef activation(w, a, b, slope): return sigmoid(weighted_input(w, a, b), slope)"
    status, out = hand_in("bp", text)
    assert (status, "1 right, 0 wrong" in out) == (0, True)


def test_an_answer_may_call_the_package(hand_in):
    names = [equation.name.partition(".")[2] for equation in equations("pca")]
    text = "from nnfinance import pca\n" + "".join(f"def {name}(*a): return pca.{name}(*a)\n" for name in names)
    assert "The two fits agree" in hand_in("pca", text)[1]


@pytest.mark.parametrize(("on_many", "said"), [("2 * z", "DISAGREE"), ("z[99]", "IndexError at pca_exercises.py")])
def test_the_fit_really_runs_the_answers(on_many, said, hand_in):
    slip = f"vectors.T @ (z if z.size < 50 else {on_many})"
    status, out = hand_in("pca", answers("pca").replace("vectors.T @ z", slip))
    assert (status, "0 wrong" in out, said in out) == (1, True, True)


@pytest.mark.parametrize("line", ["def sigmoid(z:", "  x = 1", "import numpi", "raise SystemExit"])
def test_a_file_that_does_not_run_gets_its_line(line, hand_in):
    status, out = hand_in("bp", f"# σ\nimport numpy\n{line}\n")
    assert (status, "line 3" in out) == (1, True)


def test_an_unknown_method_lists_the_known_ones(hand_in):
    with pytest.raises(ValueError, match="bp, rbf, grnn, svr, lssvm, ica, rhd, pca"):
        hand_in("../bp")
