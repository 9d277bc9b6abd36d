"""Turn walkthrough.md into a Jupyter notebook. A notebook is a JSON file, so this needs no Jupyter.

Each snippet and each picture becomes a code cell that comes with its output, so the notebook reads like the page before
it has been run. The snippets in folded answers stay text, so that running every cell gives no answer away.
"""

import base64
import inspect
import json
import os
import re
from pathlib import Path
from typing import Any

from nnfinance.data import atomic
from nnfinance.errors import Refusal
from nnfinance.report import style
from nnfinance.report.teaching.pictures import PICTURES

Cell = dict[str, Any]

PARTS = re.compile(
    r"^<details>.*?^</details>"  # matched only so that no snippet is found inside it
    r"|^```python\n(?P<code>.*?)\n```(?:\n\n```text\n(?P<printed>.*?)```)?"
    r"|^!\[(?P<caption>[^\]]*)\]\(figures/(?P<picture>teach_\w+)\.png\)",
    re.DOTALL | re.MULTILINE,
)
FORMULA = re.compile(r"^```math\n(.*?)```", re.DOTALL | re.MULTILINE)
LOCAL_LINK = re.compile(r"(?<!\w)\[([^\[\]]*)\]\((?!https?:)[^)\s]*\)")  # not after a name, as in f[0](x)
PICTURE_WIDTH = 880  # pixels on the screen


def write(path: Path) -> None:
    """Write the notebook, unless a file of that name exists: it may hold the reader's work."""
    if os.path.lexists(path):
        raise Refusal(f"{path} exists, so it is left alone; for a fresh notebook, rename it or use another folder")
    atomic.create(path, json.dumps(notebook(walkthrough()), indent=1) + "\n")


def walkthrough() -> str:
    """Read the page. A wheel carries it in this folder, and a clone has it at the top."""
    page = Path(__file__).with_name("walkthrough.md")
    if not page.exists():
        page = Path(__file__).parents[2] / "walkthrough.md"
    return page.read_text(encoding="utf-8")


def notebook(page: str) -> dict[str, Any]:
    """Lay the page out in version 4.5 of Jupyter's format."""
    return {
        "cells": [cell | {"id": f"cell-{number}", "metadata": {}} for number, cell in enumerate(cells(page))],
        "metadata": {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }


def cells(page: str) -> list[Cell]:
    found = []
    position = 0
    for part in PARTS.finditer(page):
        if part["code"]:
            cell = snippet_cell(part["code"], part["printed"])
        elif part["picture"]:
            cell = picture_cell(part["picture"], part["caption"])
        else:
            continue
        found += [*text_cells(page[position : part.start()]), cell]
        position = part.end()
    return found + text_cells(page[position:])


def text_cells(text: str) -> list[Cell]:
    """Start a cell at each heading. Links to files and headings become plain, since they would lead nowhere."""
    text = FORMULA.sub(r"$$\n\1$$", text)
    text = LOCAL_LINK.sub(r"\1", text)
    sections = re.split(r"^(?=##+ )", text, flags=re.MULTILINE)
    return [{"cell_type": "markdown", "source": section.strip()} for section in sections if section.strip()]


def snippet_cell(code: str, printed: str | None) -> Cell:
    outputs = [{"output_type": "stream", "name": "stdout", "text": printed}] if printed else []
    return {"cell_type": "code", "source": code, "outputs": outputs, "execution_count": None}


def picture_cell(name: str, caption: str) -> Cell:
    """Draw a picture, under the call that draws it again. The call spells out its settings, ready to be changed."""
    draw = PICTURES[name]
    settings = ", ".join(f"{each.name}={each.default!r}" for each in inspect.signature(draw).parameters.values())
    picture = {
        "output_type": "display_data",
        "data": {"image/png": base64.b64encode(style.png(draw)).decode(), "text/plain": caption},
        "metadata": {"image/png": {"width": PICTURE_WIDTH}},
    }
    code = f"import nnfinance\n\nnnfinance.figure({name!r}, {settings})"
    return {"cell_type": "code", "source": code, "outputs": [picture], "execution_count": None}
