"""The notebook is the walkthrough, it runs, and writing it loses nothing."""

import base64
import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from nnfinance.errors import Refusal
from nnfinance.learn import notebook
from nnfinance.report.teaching.pictures import PICTURES

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    path = tmp_path_factory.mktemp("notebook") / "walkthrough.ipynb"
    notebook.write(path)
    return path


@pytest.fixture
def short_page(monkeypatch):
    monkeypatch.setattr(notebook, "walkthrough", lambda: "# A page with nothing to draw\n")


def cells_of(path, kind):
    return [cell for cell in json.loads(path.read_text("utf-8"))["cells"] if cell["cell_type"] == kind]


def test_snippets_become_cells_but_those_in_answers_stay_folded():
    answer = "<details>\n<summary>Answer</summary>\n\n```python\nprint(2)\n```\n\n</details>"
    page = (
        f"Try:\n\n```python\nprint(1)\n```\n\n```text\n1\n```\n\nWhy?\n\n{answer}\n\n## Next\n\n```python\npass\n```\n"
    )
    cells = notebook.cells(page)
    assert [cell["source"] for cell in cells] == ["Try:", "print(1)", f"Why?\n\n{answer}", "## Next", "pass"]
    assert [output["text"] for cell in cells for output in cell.get("outputs", [])] == ["1\n"]


def test_formulas_commands_and_links_take_the_forms_that_jupyter_wants():
    page = "## Ma's task\n\n```math\nE[z](x)\n```\n\n[web](https://doi.org/1), [BP](nnfinance/bp.py), [it](#mas-task), "
    [cell] = notebook.cells(page + "`f[0](x)`, `nnfinance gradcheck`")
    assert cell["source"] == (
        "## Ma's task\n\n$$\nE[z](x)\n$$\n\n[web](https://doi.org/1), BP (`nnfinance/bp.py`), [it](#Ma's-task), "
        "`f[0](x)`, `!nnfinance gradcheck`"
    )


def test_no_cell_of_text_needs_a_file_and_each_answer_is_alone_with_its_question(written):
    for cell in cells_of(written, "markdown"):
        text = cell["source"]
        assert not re.search(r"\]\((?!https:|#)|```math|!\[|```\n\n```text", text)
        assert text.count("<details>") == text.count("</details>") == len(re.findall(r"^\*\*\d\. ", text, re.M)) <= 1


def test_every_picture_shows_before_any_cell_is_run_and_is_in_the_wheel(written):
    shown = re.findall(r"\(figures/(\w+)\.png\)", notebook.walkthrough())
    assert set(PICTURES) < set(shown)
    for name in shown:
        [cell] = [cell for cell in cells_of(written, "code") if name in cell["source"]]
        assert base64.b64decode(cell["outputs"][0]["data"]["image/png"]).startswith(b"\x89PNG")
        assert f'"nnfinance/learn/figures/{name}.png"' in (ROOT / "pyproject.toml").read_text("utf-8")


def test_a_file_of_that_name_is_left_alone(tmp_path):
    path = tmp_path / "walkthrough.ipynb"
    path.write_text("my notes")
    with pytest.raises(Refusal, match="left alone"):
        notebook.write(path)
    assert path.read_text() == "my notes"


def test_a_file_that_appears_meanwhile_is_left_alone_too(tmp_path, monkeypatch):
    path = tmp_path / "walkthrough.ipynb"

    def slow_page():
        path.write_text("my notes")
        return "# A page\n"

    monkeypatch.setattr(notebook, "walkthrough", slow_page)
    with pytest.raises(Refusal, match="left alone"):
        notebook.write(path)
    assert path.read_text() == "my notes"


@pytest.mark.parametrize("error", [OSError("the disk is full"), KeyboardInterrupt()])
def test_a_failed_write_leaves_no_file(error, tmp_path, short_page, monkeypatch):
    real_open = Path.open

    def open_and_fail_halfway(path, *args, **kwargs):
        file = real_open(path, *args, **kwargs)

        def write(text):
            file.buffer.write(text[:10].encode())
            raise error

        file.write = write
        return file

    monkeypatch.setattr(Path, "open", open_and_fail_halfway)
    with pytest.raises(Refusal if isinstance(error, OSError) else KeyboardInterrupt):
        notebook.write(tmp_path / "walkthrough.ipynb")
    assert list(tmp_path.iterdir()) == []


@pytest.fixture
def execute(tmp_path, monkeypatch):
    """Run a notebook in a real kernel, on a copy of the package that it may edit."""
    nbclient = pytest.importorskip("nbclient", reason='needs pip install -e ".[notebook]"')
    shutil.copytree(ROOT / "nnfinance", tmp_path / "nnfinance", ignore=shutil.ignore_patterns("*.pyc"))
    # A kernel of our own, so that it is this Python, whatever kernels the user has set up.
    kernel = tmp_path / "kernels" / "under-test"
    kernel.mkdir(parents=True)
    command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (kernel / "kernel.json").write_text(json.dumps({"argv": command, "display_name": "Test", "language": "python"}))
    for variable in ("JUPYTER_PATH", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR", "PYTHONPATH"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.delenv("MPLBACKEND", raising=False)

    def run(book, **options):
        import nbformat

        book = nbformat.reads(json.dumps(book), as_version=4)
        nbformat.validate(book)
        nbclient.NotebookClient(book, kernel_name="under-test", timeout=600, **options).execute(cwd=str(tmp_path))
        return [cell for cell in book.cells if cell.cell_type == "code"]

    return run


def count(kind, cell):
    return sum(kind in output.get("data", {}) for output in cell.outputs)


def test_it_runs_from_top_to_bottom_in_a_real_kernel(written, execute):
    for cell in execute(json.loads(written.read_text("utf-8"))):
        assert count("image/png", cell) == int("nnfinance.figure(" in cell.source or "plt.show()" in cell.source)
        assert count("application/vnd.jupyter.widget-view+json", cell) == int("nnfinance.explore(" in cell.source)
        printed = "".join(output.get("text", "") for output in cell.outputs if output.get("name") == "stdout")
        assert not any("Warning" in output.get("text", "") for output in cell.outputs), cell.source
        assert "sample" in printed.lower() or not (printed and "datasets.load" in cell.source), cell.source


def test_in_a_kernel_edits_count_commands_run_and_refusals_are_short(execute):
    edit = "path = Path('nnfinance/{}.py')\npath.write_text(path.read_text('utf-8').replace({!r}, {!r}), 'utf-8')"
    values = "print(bp.sigmoid(0.0), kernels.squared_distances(np.zeros((1, 4)), np.full((1, 4), 2.0)))"
    snippets = [
        f"from pathlib import Path\nimport numpy as np\nfrom nnfinance import bp, kernels\n{values}",
        edit.format("bp", "return 1.0 / (1.0 + np.exp(-slope * z))", "return np.tanh(slope * z)"),
        edit.format("kernels", "(u_k[:, None] - v_k) ** 2", "np.abs(u_k[:, None] - v_k)"),
        values,
        "!nnfinance exercises pca",
        "for units in (2, 3): nnfinance.figure('liu2011_fig01', hidden=units).show()",
        "nnfinance.figure('ma2021_fig02', lags=0)",
    ]
    page = "".join(f"```python\n{code}\n```\n\n" for code in snippets)
    _, before, _, _, after, command, loop, refused = execute(notebook.notebook(page), allow_errors=True)
    assert (before.outputs[0].text, after.outputs[0].text) == ("0.5 [[16.]]\n", "0.0 [[8.]]\n")
    assert "Wrote pca_exercises.py" in command.outputs[0].text
    assert count("image/png", loop) == 2
    assert refused.outputs[-1].traceback == ["nnfinance: lags must be a whole number of at least 1, not 0"]
