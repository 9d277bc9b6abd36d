"""The documents run, their links lead somewhere, and the index is true."""

import doctest
import importlib
import inspect
import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import nnfinance
from nnfinance import bp, cli, grnn, ica, kernels, lssvm, svr
from nnfinance.data.datasets import Dataset
from nnfinance.studies import efficiency, liu2011
from tests.strategies import market, regression

ROOT = Path(__file__).parents[1]
PAGES = {
    name: (ROOT / name).read_text("utf-8")
    for name in ("README.md", "walkthrough.md", "figures/README.md", "tests/benchmarks/README.md")
}
MODULES = ("bp", "rbf", "grnn", "kernels", "svr", "lssvm", "ica", "rhd", "pca", "metrics")
SNIPPETS = [(name, code) for name, text in PAGES.items() for code in re.findall(r"```python\n(.*?)```", text, re.S)]


def load(file):
    return importlib.import_module(file.removesuffix(".py").replace("/", "."))


def equations():
    """Give every public function of the equation modules, and the kernels and contrasts, which are called too."""
    for module in (load(f"nnfinance/{name}") for name in MODULES):
        for name, value in vars(module).items():
            called = inspect.isfunction(value) or (inspect.isclass(value) and "__call__" in vars(value))
            if called and value.__module__ == module.__name__ and name[0] != "_" and not inspect.isabstract(value):
                yield f"{module.__name__.partition('.')[2]}.{name}", value


@pytest.mark.parametrize(("page", "code"), SNIPPETS, ids=[f"{name}-{k}" for k, (name, _) in enumerate(SNIPPETS)])
def test_each_snippet_runs_alone_and_prints_what_it_shows(page, code):
    results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(code, {}, page, page, 0))
    assert (results.failed, results.attempted > 0) == (0, True)


def test_the_readmes_commands_are_real():
    commands = re.findall(
        r"(?:^|bin/)nnfinance ([^#\n]+)", "".join(re.findall(r"```sh\n(.*?)```", PAGES["README.md"], re.S)), re.M
    )
    assert {cli.parser().parse_args(shlex.split(command)).run.__name__ for command in commands} == {
        "reproduce",
        "gradcheck",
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


def test_each_linked_test_exists_and_uses_the_functions_in_its_row():
    rows = [row for row in PAGES["walkthrough.md"].splitlines() if "](tests/" in row]
    assert rows
    for row in rows:
        name, file = re.search(r"\[`(test_\w+)`\]\((.*?)\)", row).groups()
        source = inspect.getsource(getattr(load(file), name))
        for module, function, link in re.findall(r"\[`(\w+)\.(\w+)`\]\((.*?)\)", row):
            assert link == f"nnfinance/{module}.py"
            assert re.search(rf"\b{module}\.{function}\b", source), row


def test_the_index_has_every_numbered_equation():
    index = PAGES["walkthrough.md"].partition("## Index of equations")[2]
    assert {int(number) for number in re.findall(r"^\| \((\d+)\) .*nnfinance/.*tests/", index, re.M)} == set(
        range(1, 18)
    )


def test_every_equation_has_a_property_test():
    tests = [test for name in MODULES for test in vars(load(f"tests/test_{name}")).values()]
    source = "".join(inspect.getsource(test) for test in tests if getattr(test, "is_hypothesis_test", False))
    assert [name for name, _ in equations() if not re.search(rf"\b{re.escape(name)}\b", source)] == []


def test_the_models_call_the_equations():
    prices, (X, y), called = market(np.random.default_rng(0), 60), regression(np.random.default_rng(0), 1001), set()
    sys.setprofile(lambda frame, event, argument: called.add(frame.f_code))
    try:
        nnfinance.compare(pd.DataFrame(prices.series))
        liu2011.describe_inputs(Dataset("", "", "", "", prices, 10), 0)
        efficiency.bias(y, X[:, 0])
        bp.fit(X, y, epochs=1, threshold=1e-4)
        grnn.fit(X[:9], y[:9]).predict(X[:9])
        ica.fit(X[:50], contrast=ica.Gauss())
        lssvm.fit(X, y, kernels.Polynomial())
        lssvm.fit(X[:9], y[:9], kernels.Linear())
        svr.fit(X[:9], y[:9], kernels.Sigmoid())
    finally:
        sys.setprofile(None)
    code = {name: inspect.unwrap(vars(value).get("__call__", value)).__code__ for name, value in equations()}
    # These four define what FastICA approximates and what (16) differentiates. No fit can use them.
    unused = {"ica.entropy", "ica.negentropy", "ica.approximate_negentropy", "lssvm.lagrangian"}
    assert {name for name in code if code[name] not in called} == unused
