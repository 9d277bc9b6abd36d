"""The notebook is the walkthrough, it runs, and writing it loses nothing."""

import base64
import json
import os
import re
import sys
from importlib.util import find_spec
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


def test_formulas_and_links_take_the_forms_that_jupyter_shows():
    page = "```math\nE[z](x)\n```\n\n[web](https://doi.org/1), [`file`](nnfinance/bp.py), [part](#errata), `f[0](x)`"
    [cell] = notebook.cells(page)
    assert cell["source"] == "$$\nE[z](x)\n$$\n\n[web](https://doi.org/1), `file`, part, `f[0](x)`"


def test_no_cell_of_text_needs_a_file_or_splits_an_answer(written):
    for cell in cells_of(written, "markdown"):
        assert not re.search(r"\]\((?!https:)|```math|!\[", cell["source"])
        assert cell["source"].count("<details>") == cell["source"].count("</details>")


def test_every_picture_shows_before_any_cell_is_run(written):
    for name in PICTURES:
        [cell] = [cell for cell in cells_of(written, "code") if name in cell["source"]]
        assert base64.b64decode(cell["outputs"][0]["data"]["image/png"]).startswith(b"\x89PNG")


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
    with pytest.raises(FileExistsError):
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


@pytest.mark.skipif(not (find_spec("nbclient") and find_spec("ipykernel")), reason='needs pip install -e ".[notebook]"')
def test_it_runs_from_top_to_bottom_in_a_real_kernel(written, tmp_path, monkeypatch):
    import nbclient
    import nbformat

    # A kernel of our own, so that it is this Python with this package, whatever kernels the user has set up.
    kernel = tmp_path / "kernels" / "under-test"
    kernel.mkdir(parents=True)
    command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (kernel / "kernel.json").write_text(json.dumps({"argv": command, "display_name": "Test", "language": "python"}))
    for variable in ("JUPYTER_PATH", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    monkeypatch.delenv("MPLBACKEND", raising=False)

    book = nbformat.read(written, as_version=4)
    nbformat.validate(book)
    loop = nbformat.v4.new_code_cell("for units in (2, 3): nnfinance.figure('liu2011_fig01', hidden=units).show()")
    book.cells.append(loop)
    nbclient.NotebookClient(book, kernel_name="under-test", timeout=600).execute(cwd=str(tmp_path))

    assert sum("image/png" in output.get("data", {}) for output in book.cells.pop().outputs) == 2
    for cell in (cell for cell in book.cells if cell.cell_type == "code"):
        pictures = [output for output in cell.outputs if "image/png" in output.get("data", {})]
        draws = "nnfinance.figure(" in cell.source or "plt.show()" in cell.source
        assert len(pictures) == int(draws), cell.source
        assert not any("Warning" in output.get("text", "") for output in cell.outputs), cell.source
