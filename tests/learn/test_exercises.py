"""The files in answers/ are plain transcriptions of the stubs: `.T`, `sum(axis=1)`, loops, and no axis of runs.

Students keep such files from one version to the next, so the names and the arguments in them must not change.
"""

import errno
from pathlib import Path
from unittest.mock import Mock

import pytest

from nnfinance.errors import Refusal
from nnfinance.learn import commands
from nnfinance.learn.equations import METHODS, equations
from nnfinance.learn.exercises import marking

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
        return commands.exercises(method), capsys.readouterr().out

    return run


@each_method
def test_a_new_file_has_every_formula_and_is_all_to_do(method, hand_in):
    assert hand_in(method)[0] == 0
    text = Path(f"{method}_exercises.py").read_text(encoding="utf-8")
    for equation in equations(method):
        assert all(line.strip() in text for line in (equation.function.__doc__ or "").splitlines())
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
def test_importing_our_functions_answers_nothing(method, hand_in):
    modules = [*{equation.module for equation in equations(method)}, method]  # svr and lssvm share a name
    status, out = hand_in(method, "".join(f"from nnfinance.{module} import *\n" for module in modules))
    assert status == 0
    assert f"0 right, 0 wrong, {len(equations(method))} to do" in out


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
        ("marquardt", "-np.linalg", "np.linalg", "damped_step", "sign is flipped"),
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


@pytest.mark.parametrize(
    ("method", "text"),
    [
        ("bp", "from nnfinance import bp\ndef sigmoid(z, slope): return bp.sigmoid(z, slope) + 0"),
        ("bp", "from nnfinance.bp import sigmoid as ours\nsigmoid = lambda *arguments: ours(*arguments)"),
        ("svr", "from nnfinance import kernels\nclass Linear(kernels.Linear): pass"),
        ("svr", "class Linear:\n    def __call__(self, U, V): return self(U, V)"),
    ],
)
def test_an_answer_that_calls_our_function_of_that_name_is_still_to_do(method, text, hand_in):
    _, out = hand_in(method, text)
    assert "0 right, 0 wrong" in out
    assert "nnfinance's own function" in out


def test_an_answer_may_call_our_other_functions_even_if_they_call_ours_of_its_name(hand_in):
    text = "from nnfinance import pca\ndef centre(x, mean): return pca.standardise(x, mean, 1.0)"
    assert "1 right, 0 wrong" in hand_in("pca", text)[1]


@pytest.mark.parametrize(
    ("method", "text", "argument"),
    [
        ("bp", "def sigmoid_derivative(a, slope):\n    a *= 1 - a\n    return slope * a", "a"),
        ("bp", "def sgd_update(p, g, rate):\n    p -= rate * g\n    return p", "parameter"),
        ("bp", answers("bp").replace("    w, b = list(w), list(b)\n", ""), "w and b"),
        ("rhd", answers("rhd").replace("    errors[list", "    dropped += dropped\n    errors[list"), "dropped"),
    ],
    ids=["array", "update", "lists", "longer list"],
)
def test_an_answer_that_changes_an_argument_is_wrong(method, text, argument, hand_in):
    status, out = hand_in(method, text)
    assert (status, " 1 wrong" in out) == (1, True)
    assert f"It changes what it was given as {argument}," in out


def test_a_complex_result_is_right_only_if_it_is_real(hand_in):
    text = "def centre(x, mean): return x - mean + {}"
    assert "1 right" in hand_in("pca", text.format("0j"))[1]
    assert "should be real numbers" in hand_in("pca", text.format("1j"))[1]


@pytest.mark.parametrize("body", ["print(z)", "pass", "continue"])
def test_an_endless_loop_is_stopped_at_its_line(body, hand_in, monkeypatch):
    monkeypatch.setattr(marking, "SECONDS_PER_CALL", 0.01)
    status, out = hand_in("bp", f"def sigmoid(z, slope):\n    while True: {body}")
    assert status == 1
    assert "EndlessLoop at bp_exercises.py, line 2, in sigmoid" in out
    assert len(out.splitlines()) < 60


def test_ctrl_c_names_the_function_and_the_line(hand_in, capsys):
    with pytest.raises(KeyboardInterrupt):
        hand_in("bp", "def sigmoid(z, slope):\n    raise KeyboardInterrupt")
    assert "bp_exercises.py, line 2, in sigmoid" in capsys.readouterr().err


def test_a_breakpoint_does_not_wait_unseen(hand_in):
    assert "breakpoint() is skipped" in hand_in("pca", "def centre(x, mean):\n    breakpoint()\n    return x")[1]


def test_a_print_is_shown_for_the_failing_input_only(hand_in):
    noisy = answers("pca").replace("    return x - mean", "    print('here', x.shape)\n    return x - mean")
    assert "here" not in hand_in("pca", noisy)[1]
    _, out = hand_in("pca", noisy.replace("return x - mean", "return x - mean[0]"))
    assert out.count("here") == 1
    assert "here (2, 2)" in out


@pytest.mark.parametrize(
    "definition",
    [
        "def activation(w, a, b, slope): return weighted_input(w, None, b)",
        "def activation(w, a, b, slope): return numpy.linalg.inv(w[0])",
        "def activation(w, a): return w @ a",
    ],
)
def test_an_error_points_to_the_students_line_wherever_it_is_raised(definition, hand_in):
    assert "bp_exercises.py, line 2" in hand_in("bp", f"import numpy\n{definition}")[1]


@pytest.mark.parametrize(
    "text",
    [
        "def sigmoid(z, slope): return 1 / (1 + 2.5 ** (-slope * z))",
        "def quadratic_cost(a, y): return ((y - a) ** 2).sum() / 2",
        "def hidden_size_liu(inputs): return 2 * inputs + 1 + (inputs == 1)",
    ],
)
def test_a_factor_that_differs_between_inputs_is_not_mentioned(text, hand_in):
    status, out = hand_in("bp", text)
    assert status == 1
    assert "times" not in out


@pytest.mark.parametrize(
    ("encoding", "word"), [("cp1252", "café"), ("gbk", "梯度"), ("utf-16", "σ"), ("utf-16-le", "sigma")]
)
@pytest.mark.parametrize("lines_before", [0, 5])
def test_a_file_in_another_encoding_is_told_to_be_utf_8(encoding, word, lines_before, hand_in):
    Path("bp_exercises.py").write_text("\n" * lines_before + f"# {word}\n", encoding=encoding)
    with pytest.raises(Refusal, match="save it as UTF-8"):
        hand_in("bp")


def test_a_file_from_notepad_is_read(hand_in):
    assert "1 right" in hand_in("bp", "\ufeffdef hidden_size_liu(inputs):\r\n    return 2 * inputs + 1\r\n")[1]


def test_a_failed_write_leaves_no_file(hand_in, monkeypatch):
    usual_open = Path.open

    def open_on_a_full_disk(path, *arguments, **options):
        file = usual_open(path, *arguments, **options)
        file.write("half")
        file.write = Mock(side_effect=OSError(errno.ENOSPC, "No space left on device"))
        return file

    monkeypatch.setattr(Path, "open", open_on_a_full_disk)
    with pytest.raises(Refusal, match=r"bp_exercises.py: No space left"):
        hand_in("bp")
    assert list(Path().iterdir()) == []


def test_answers_written_into_the_stubs_of_a_class_are_marked(hand_in):
    hand_in("svr")
    before, kernel, after = Path("svr_exercises.py").read_text(encoding="utf-8").partition("class Linear")
    after = after.replace("raise NotImplementedError", "return U @ V.T", 1)
    assert "1 right, 0 wrong" in hand_in("svr", before + kernel + after)[1]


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
    with pytest.raises(Refusal, match="bp, rbf, grnn, svr, lssvm, ica, rhd, pca, marquardt"):
        hand_in("../bp")


def test_an_eigenvector_that_is_right_but_for_its_sign_is_told_so(hand_in):
    text = "import numpy as np\ndef eigenpairs(R):\n    values, U = np.linalg.eigh(R)\n    return values[::-1], {}"
    assert "right but for an eigenvector's sign" in hand_in("pca", text.format("U[:, ::-1]"))[1]
    assert "right but for" not in hand_in("pca", text.format("U"))[1]
