"""Turn walkthrough.md into a Jupyter notebook. A notebook is a JSON file, so this needs no Jupyter.

Each snippet and each picture becomes a code cell that comes with its output, so the notebook reads like the page before
it has been run. The snippets in folded answers stay text, so that running every cell gives no answer away.
"""

import base64
import json
import re
from pathlib import Path
from typing import Any

from nnfinance.data import atomic
from nnfinance.errors import PACKAGE, Refusal

Cell = dict[str, Any]

# A wheel carries the page and its pictures in this folder, and a clone has them at the top.
HOME = PACKAGE / "learn" if (PACKAGE / "learn/walkthrough.md").exists() else PACKAGE.parent

PARTS = re.compile(
    r"^<details>.*?^</details>"  # matched only so that no snippet is found inside it
    r"|^```python\n(?P<code>.*?)\n```(?:\n\n```text\n(?P<printed>.*?)```)?"
    r"|^!\[(?P<caption>[^\]]*)\]\(figures/(?P<picture>\w+)\.png\)",
    re.DOTALL | re.MULTILINE,
)
FORMULA = re.compile(r"^```math\n(.*?)```", re.DOTALL | re.MULTILINE)
LOCAL_LINK = re.compile(r"(?<!\w)\[([^\[\]]*)\]\((?!https?:)([^)\s]*)\)")  # not after a name, as in f[0](x)
PICTURE_WIDTH = 880  # pixels on the screen

HOW_TO = """\
**Using this notebook.** Run the cell below first, with Shift+Enter, and then any other. What the cells show before
they are run comes from the papers' data. Without those data they run on sample prices, and say so; the text then
describes other numbers than you see. A command that begins with `!` runs in a cell of its own. An edit to a file such
as `nnfinance/bp.py` counts from the next cell that you run.

If Python cannot find nnfinance, choose the kernel that `nnfinance notebook` named. Or run
`%pip install -e "CLONE[notebook]"`, with your clone's folder for CLONE, and restart the kernel."""
SET_UP = """\
DOWNLOAD = False  # True fetches the papers' data, 2 MB, once
FOLDER = ""       # or name a folder that has them already

%reload_ext autoreload
%autoreload 2
import os
import sysconfig

import nnfinance
from nnfinance.data import datasets

os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]  # for !nnfinance
if FOLDER:
    os.environ["NNFINANCE_DATA"] = FOLDER
datasets.load("set1", download=DOWNLOAD)"""


def write(path: Path) -> None:
    """Write the notebook, unless a file of that name exists: it may hold the reader's work."""
    try:
        atomic.create(path, json.dumps(notebook(walkthrough()), indent=1) + "\n")
    except FileExistsError:
        raise Refusal(f"{path} exists, so it is left alone; for a fresh notebook, rename it") from None


def walkthrough() -> str:
    return (HOME / "walkthrough.md").read_text(encoding="utf-8")


def notebook(page: str) -> dict[str, Any]:
    """Lay the page out in version 4.5 of Jupyter's format, after a cell that sets Python up."""
    opening = [*text_cells(HOW_TO), code_cell(SET_UP)]
    return {
        "cells": [cell | {"id": f"cell-{number}", "metadata": {}} for number, cell in enumerate(opening + cells(page))],
        "metadata": {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }


def cells(page: str) -> list[Cell]:
    page = for_jupyter(page)
    found = []
    position = 0
    for part in PARTS.finditer(page):
        if part["code"]:
            printed = [{"output_type": "stream", "name": "stdout", "text": part["printed"]}] if part["printed"] else []
            cell = code_cell(part["code"], *printed)
        elif part["picture"]:
            cell = picture_cell(part["picture"], part["caption"])
        else:
            continue
        found += [*text_cells(page[position : part.start()]), cell]
        position = part.end()
    return found + text_cells(page[position:])


def for_jupyter(page: str) -> str:
    """Write formulas, commands and links as Jupyter wants them."""
    # A heading's anchor is in lower case and has no punctuation on GitHub, but keeps both in Jupyter.
    headings = [heading.replace(" ", "-") for heading in re.findall(r"^##+ (.*)", page, re.MULTILINE)]
    anchors = {"#" + re.sub(r"[^\w-]", "", heading.lower()): "#" + heading for heading in headings}

    def link(match: re.Match[str]) -> str:
        text, target = match.groups()
        if target in anchors or target.endswith(".png"):
            return f"[{text}]({anchors.get(target, target)})"
        file = target.partition("#")[0]  # the notebook may be far from the clone, so we give the path within that
        return text if file in text else f"{text} (`{file}`)"

    page = re.sub(r"`nnfinance (?!notebook)", "`!nnfinance ", page)
    return LOCAL_LINK.sub(link, FORMULA.sub(r"$$\n\1$$", page))


def text_cells(text: str) -> list[Cell]:
    """Start a cell at each heading, and at each question, so that a cell holds at most one answer."""
    text = text.replace("```\n\n```text", "```\n\nIt prints:\n\n```text")
    sections = re.split(r"^(?=##+ |\*\*\d\. )", text, flags=re.MULTILINE)
    return [{"cell_type": "markdown", "source": section.strip()} for section in sections if section.strip()]


def code_cell(code: str, *outputs: dict[str, Any]) -> Cell:
    return {"cell_type": "code", "source": code, "outputs": outputs, "execution_count": None}


def picture_cell(name: str, caption: str) -> Cell:
    """Put the page's picture under the call that draws it again."""
    png = base64.b64encode((HOME / f"figures/{name}.png").read_bytes()).decode()
    picture = {
        "output_type": "display_data",
        "data": {"image/png": png, "text/plain": caption},
        "metadata": {"image/png": {"width": PICTURE_WIDTH}},
    }
    return code_cell(f'nnfinance.{"explore" if name.startswith("teach") else "figure"}("{name}")', picture)
