"""Every figure and table, by name."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Literal, get_args, get_origin

from nnfinance.errors import Refusal
from nnfinance.report import liu2011, ma2021
from nnfinance.report.exhibit import Exhibit, Illustration
from nnfinance.report.tables import aligned, assignments
from nnfinance.report.teaching.pictures import PICTURES

PAPERS = {"ma2021": ma2021.PAPER, "liu2011": liu2011.PAPER}
EXHIBITS: dict[str, Exhibit | Illustration] = {
    **{exhibit.name: exhibit for paper in PAPERS.values() for exhibit in paper.exhibits},
    **{name: Illustration(name, draw) for name, draw in PICTURES.items()},
}


def exhibits(kind: str) -> list[Exhibit | Illustration]:
    return [exhibit for exhibit in EXHIBITS.values() if exhibit.kind == kind]


def find(kind: str, names: Sequence[str]) -> list[Exhibit | Illustration]:
    """Give the figures or tables of these names. A paper's name gives its numbered ones, and "teach" the pictures."""
    known = [exhibit.name for exhibit in exhibits(kind)]
    found = []
    for name in names:
        name = str(name).lower().removesuffix(".png")
        prefixes = (f"{name}_fig", f"{name}_table") if name in PAPERS else f"{name}_"
        matches = [each for each in known if each == name or each.startswith(prefixes)]
        if not matches:
            raise Refusal(f"there is no {kind} {name!r}; choose from {', '.join([*known, *PAPERS])}")
        found += matches
    return [EXHIBITS[name] for name in dict.fromkeys(found)]


def listing(kind: str) -> Iterator[str]:
    """List the names, and the settings that go with them."""
    of_papers = [exhibit for exhibit in exhibits(kind) if isinstance(exhibit, Exhibit)]
    yield aligned([kind, "", "on"], [[each.name, each.heading, ", ".join(each.series)] for each in of_papers], 3)

    of_walkthrough = [exhibit for exhibit in exhibits(kind) if isinstance(exhibit, Illustration)]
    if of_walkthrough:
        rows = [[each.name, assignments(each.defaults), each.heading] for each in of_walkthrough]
        yield aligned(["the walkthrough's", "--set", ""], rows, 3)

    for name, paper in PAPERS.items():
        rows = []
        for setting in fields(paper.settings):
            about = setting.metadata.get("about", "")
            if get_origin(setting.type) is Literal:
                about += f" ({', '.join(get_args(setting.type))})"
            whose = "the paper's" if setting.metadata.get("given") else "ours"
            rows.append([f"{setting.name}={setting.default}", whose, about])
        yield aligned([f"--set for {name}", "default", ""], rows, 3)
