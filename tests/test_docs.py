"""The documents run, their links lead somewhere, and the index is true."""

import doctest
import importlib
import inspect
import re
import shlex
import sys
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import matplotlib
import numpy as np
import pytest

from nnfinance import bp, cli, grnn, ica, kernels, lssvm, rbf, svr
from nnfinance.forecast import windows
from nnfinance.studies import liu2011
from tests.strategies import dataset, regression

ROOT = Path(__file__).parents[1]
NAMES = [
    "README.md",
    "walkthrough.md",
    "figures/README.md",
    "tests/benchmarks/README.md",
    "nnfinance/data/reader/README.md",
]
PAGES = {name: (ROOT / name).read_text("utf-8") for name in NAMES}
MODULES = ("bp", "rbf", "grnn", "kernels", "svr", "lssvm", "ica", "rhd", "pca", "metrics")
SNIPPETS = {
    f"{name}-{k}": code
    for name, text in PAGES.items()
    for k, code in enumerate(re.findall(r"```python\n(.*?)```", text, re.S))
}
ON_THE_PAPERS_DATA = [name for name, code in SNIPPETS.items() if "datasets.load" in code]
INDEX = [row.split(" | ") for row in PAGES["walkthrough.md"].partition("## Index")[2].splitlines() if "](tests/" in row]


def load(file):
    return importlib.import_module(file.removesuffix(".py").replace("/", "."))


def equations():
    """Give every public function of the equation modules, and the kernels and contrasts, which are called too."""
    for module in (load(f"nnfinance/{name}") for name in MODULES):
        for name, value in vars(module).items():
            called = inspect.isfunction(value) or (inspect.isclass(value) and "__call__" in vars(value))
            if called and value.__module__ == module.__name__ and name[0] != "_" and not inspect.isabstract(value):
                yield f"{module.__name__.partition('.')[2]}.{name}", value


def was_run(equation, called):
    """A kernel or a contrast counts if it was called, or gave its derivatives."""
    ways = (
        [vars(equation).get(name) for name in ("__call__", "derivatives")] if inspect.isclass(equation) else [equation]
    )
    return any(inspect.unwrap(way).__code__ in called for way in ways if way)


@contextmanager
def watching(called):
    sys.setprofile(lambda frame, event, argument: called.add(frame.f_code))
    try:
        yield
    finally:
        sys.setprofile(None)


@pytest.fixture
def run_snippet(tmp_path, monkeypatch):
    def run(code, checker=None):
        results = doctest.DocTestRunner(checker).run(doctest.DocTestParser().get_doctest(code, {}, "", "", 0))
        assert (results.failed, results.attempted > 0) == (0, True)

    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    return run


@pytest.mark.parametrize("name", [name for name in SNIPPETS if name not in ON_THE_PAPERS_DATA])
def test_each_snippet_runs_alone_and_prints_what_it_shows(name, run_snippet):
    run_snippet(SNIPPETS[name])


@pytest.mark.parametrize("name", ON_THE_PAPERS_DATA)
def test_the_experiments_give_the_numbers_shown_on_the_papers_data(name, run_snippet, papers_folder, monkeypatch):
    monkeypatch.setenv("NNFINANCE_DATA", str(papers_folder))
    run_snippet(SNIPPETS[name])


class AnyNumbers(doctest.OutputChecker):
    def check_output(self, want, got, flags):
        return want == got or bool(re.search(r"\d", want) and re.search(r"\d", got))


@pytest.mark.parametrize("name", ON_THE_PAPERS_DATA)
def test_the_experiments_run_on_the_sample_and_agree_with_the_studies(name, run_snippet):
    brief = SNIPPETS[name].replace("runs=100", "runs=2").replace("ma2021.Settings()", "ma2021.Settings(runs=2)")
    run_snippet(brief, AnyNumbers())


def test_the_commands_are_real():
    shell = "".join(re.findall(r"```sh\n(.*?)```", PAGES["README.md"] + PAGES["figures/README.md"], re.S))
    commands = [shlex.split(command) for command in re.findall(r"^nnfinance ([^#\n]+)", shell, re.M)]
    assert all(cli.parser().parse_args(command).run for command in commands)
    assert {name for name, *_ in commands} == {
        "reproduce",
        "figure",
        "table",
        "gradcheck",
        "exercises",
        "read",
        "compare",
    }


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", ["README.md", "walkthrough.md"])
def test_every_name_in_the_text_exists(page):
    names = re.findall(rf"`({'|'.join(MODULES)}|gradcheck)\.(?!py`)(\w+)", PAGES[page])
    assert names
    assert [name for module, name in names if not hasattr(load(f"nnfinance/{module}"), name)] == []


def test_each_linked_test_exists():
    links = re.findall(r"\[`(test_\w+)`\]\((.*?)\)", PAGES["walkthrough.md"])
    assert links
    assert [name for name, file in links if not hasattr(load(file), name)] == []


def test_the_index_has_every_numbered_equation():
    index = PAGES["walkthrough.md"].partition("## Index of equations")[2]
    assert {int(number) for number in re.findall(r"^\| \((\d+)\) .*nnfinance/.*tests/", index, re.M)} == set(
        range(1, 18)
    )


class Enough(BaseException):
    """Ends a property after a few examples. Hypothesis lets it through."""


def run_by(test, monkeypatch):
    """Give the code that a property's body runs on its first examples."""
    called, body, examples = set(), test.hypothesis.inner_test, count(1)

    def watched(*args, **kwargs):
        with watching(called):
            body(*args, **kwargs)
        if next(examples) == 3:
            raise Enough

    monkeypatch.setattr(test.hypothesis, "inner_test", watched)
    marks = [mark.args for mark in getattr(test, "pytestmark", []) if mark.name == "parametrize"]
    with suppress(Enough):
        test(**{name: values[0] for name, values in marks})
    return called


@pytest.mark.parametrize("module", MODULES)
def test_a_property_runs_every_equation(module, monkeypatch):
    """Each is run by some property of its module's tests, and by the very one that the index names."""
    tests = vars(load(f"tests/test_{module}"))
    called = {name: run_by(test, monkeypatch) for name, test in tests.items() if hasattr(test, "hypothesis")}
    own = {name: value for name, value in equations() if name.startswith(f"{module}.")}
    unverified = {name for name, value in own.items() if not any(was_run(value, each) for each in called.values())}
    assert unverified <= {"bp.train", "bp.fit"}  # their properties are in test_bp_training.py
    for _, _, functions, _, test in INDEX:
        for name in set(re.findall(r"`(.+?)`", functions)) & set(own):
            assert was_run(own[name], called[test.split("`")[1]]), name


def every_prediction():
    """Fit each method in each of its ways."""
    X, y = regression(np.random.default_rng(0), 1001)
    short, study = (X[:30], y[:30]), liu2011.Study(dataset(), liu2011.Settings(epochs=1, starts=2, components=None))
    models = [
        bp.fit(*short, [bp.hidden_size_ma(3)], epochs=1),
        rbf.fit(*short, epochs=2),
        grnn.fit(*short),
        *(svr.fit(*short, kernel) for kernel in (None, kernels.Linear(), kernels.Sigmoid())),
        lssvm.fit(*short, kernels.Linear()),
        lssvm.fit(X, y, kernels.Polynomial()),
    ]
    found = [grnn.fit(*short).predict_dynamic(*short), ica.fit(X[:50], contrast=ica.Gauss()).transform(X)]
    found += [study.pca_bp.mean, study.ica_bp.mean, windows.lagged(study.data.prices, "levels").X]
    return np.concatenate([*(model.predict(X) for model in models), *found], axis=None)


def with_role(*roles):
    return {name for row in INDEX if row[3].startswith(roles) for name in re.findall(r"`(\w+\.\w+)`", row[2])}


def test_the_index_tells_which_functions_the_fits_compute_with(monkeypatch):
    with watching(called := set()):
        before = every_prediction()
    ran = {name for name, value in equations() if was_run(value, called)}
    assert with_role("computes") <= ran
    assert with_role("defines") & ran == set()

    for name in with_role("checks", "defines"):
        monkeypatch.setattr(f"nnfinance.{name}", lambda first, *_: first * np.nan)
    np.testing.assert_array_equal(every_prediction(), before)
