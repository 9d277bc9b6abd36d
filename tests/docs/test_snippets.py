"""Each snippet in the documents is plain Python that runs alone, and prints what is shown below it."""

import re
import shlex

import matplotlib
import matplotlib.pyplot as plt
import pytest

from nnfinance import cli
from nnfinance.report import catalogue
from nnfinance.studies import liu2011
from tests.docs.pages import PAGES

SNIPPET = re.compile(r"```python\n(.*?)```(?:\n\n```text\n(.*?)```)?", re.DOTALL)


def snippets(on_the_papers_data):
    """Give each snippet's code and output, named by its page and line."""
    for page, text in PAGES.items():
        for match in SNIPPET.finditer(text):
            code, shown = match.groups(default="")
            line = text.count("\n", 0, match.start()) + 1
            if ("datasets.load" in code) == on_the_papers_data:
                yield pytest.param(code, shown, id=f"{page}:{line}")


@pytest.fixture
def printed_by(tmp_path, monkeypatch, capsys):
    def run(code):
        exec(code, {"__name__": "snippet"})
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))
    monkeypatch.setattr(liu2011, "MODELS", dict(liu2011.MODELS))  # a snippet adds its own
    return run


@pytest.mark.parametrize(("code", "shown"), list(snippets(on_the_papers_data=False)))
def test_each_snippet_prints_what_it_shows(code, shown, printed_by):
    assert printed_by(code) == shown


@pytest.mark.parametrize(("code", "shown"), list(snippets(on_the_papers_data=True)))
def test_the_experiments_give_the_numbers_shown_on_the_papers_data(code, shown, printed_by, papers_folder, monkeypatch):
    monkeypatch.setenv("NNFINANCE_DATA", str(papers_folder))
    assert printed_by(code) == shown


@pytest.mark.parametrize(("code", "shown"), list(snippets(on_the_papers_data=True)))
def test_the_experiments_run_on_the_sample_and_agree_with_the_studies(code, shown, printed_by):
    brief = code.replace("runs=100", "runs=2").replace("ma2021.Settings()", "ma2021.Settings(runs=2)")
    printed = printed_by(brief)
    assert "sample" in printed.lower()
    assert len(printed.splitlines()) == len(shown.splitlines())
    assert ("The study agrees: True" in printed) == ("The study agrees" in shown)


def test_every_question_has_a_folded_answer_with_a_snippet():
    sections = PAGES["walkthrough.md"].split("### Questions")[1:]
    assert sections
    for section in sections:
        questions = re.findall(r"^\*\*\d\. ", section, re.MULTILINE)
        answers = re.findall(r"<details>.*?</details>", section, re.DOTALL)
        assert len(questions) == len(answers) >= 2
        assert all(SNIPPET.search(answer) for answer in answers)


def test_the_commands_in_the_text_are_real():
    text = PAGES["README.md"] + PAGES["walkthrough.md"] + PAGES["figures/README.md"]
    lines = re.findall(r"(?:^|`|bin/)nnfinance ([^#`\n]+)", text, re.MULTILINE)
    commands = [shlex.split(line) for line in lines]
    for name, *arguments in commands:
        cli.parser().parse_args([name, *arguments])
        if name in ("figure", "table") and arguments and not arguments[0].startswith("--"):
            exhibit = catalogue.find(name, arguments[:1])[0]
            settings = {argument.partition("=")[0] for argument in arguments if "=" in argument}
            assert settings <= set(exhibit.defaults)
    shown = {name for name, *_ in commands}
    assert shown == {"figure", "table", "reproduce", "gradcheck", "exercises", "notebook", "read", "compare"}
