"""Any figure or table of the papers, by name and with any settings. Only what it shows is computed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import partial
from itertools import product
from typing import Any, Literal, get_args, get_origin

from nnfinance.data import datasets
from nnfinance.errors import Refusal
from nnfinance.numerics.workers import Job, Run
from nnfinance.report import liu2011, ma2021
from nnfinance.report.exhibit import Exhibit, Paper
from nnfinance.report.tables import LABELS, aligned, assignments
from nnfinance.studies import together
from nnfinance.studies.study import Experiment
from nnfinance.studies.together import Wanted

PAPERS = {"ma2021": ma2021.PAPER, "liu2011": liu2011.PAPER}


def paper_of(exhibit: Exhibit) -> Paper:
    return PAPERS[exhibit.name.partition("_")[0]]


def exhibits(kind: str) -> list[Exhibit]:
    return [exhibit for paper in PAPERS.values() for exhibit in paper.exhibits if exhibit.kind == kind]


def find(kind: str, names: Sequence[str]) -> list[Exhibit]:
    """Give the figures or tables of these names. A paper's name stands for all of its own."""
    known = {exhibit.name: exhibit for exhibit in exhibits(kind)}
    found: dict[str, Exhibit] = {}
    for name in (str(name).lower().removesuffix(".png") for name in names):
        matches = {key: exhibit for key, exhibit in known.items() if name in (key, key.partition("_")[0])}
        if not matches:
            raise Refusal(f"there is no {kind} {name!r}; choose from {', '.join([*known, *PAPERS])}")
        found |= matches
    return list(found.values())


def listing(kind: str) -> Iterator[str]:
    """List the names, and each paper's settings."""
    yield aligned([kind, ""], ([exhibit.name, exhibit.heading] for exhibit in exhibits(kind)), 2)
    for name, paper in PAPERS.items():
        rows = []
        for each in fields(paper.settings):
            words = f" ({', '.join(get_args(each.type))})" if get_origin(each.type) is Literal else ""
            source = "the paper's" if each.metadata["given"] else "ours"
            rows.append([f"{each.name}={each.default}", source, each.metadata["about"] + words])
        yield aligned([f"--set for {name}", "default", ""], rows, 3)


@dataclass(frozen=True)
class Request:
    """Some exhibits, and a study of each series that they show."""

    exhibits: Sequence[Exhibit]
    studies: Mapping[str, Experiment]

    @classmethod
    def of(cls, chosen: Sequence[Exhibit], values: dict[str, Any], data: Any, download: bool = False) -> "Request":
        """Check the settings, then load the data. A setting goes to each paper that has it."""
        valid = list(dict.fromkeys(name for exhibit in chosen for name in paper_of(exhibit).settings.names()))
        if unknown := [name for name in values if name not in valid]:
            raise Refusal(f"there is no setting {unknown[0]!r}; choose from {', '.join(valid)}")
        papers = {key: paper_of(exhibit) for exhibit in chosen for key in exhibit.series}
        settings = {key: paper.settings.among(values) for key, paper in papers.items()}
        folder = datasets.locate(data, download)
        return cls(chosen, {key: p.study(datasets.read(key, folder), settings[key]) for key, p in papers.items()})

    def compute(self, run: Run) -> None:
        """Train the networks on all the cores. The rest is quick, and is computed as it is shown."""
        needed = dict.fromkeys((key, model) for e in self.exhibits for key in e.series for model in e.models)
        wanted = [Wanted(model, [self.studies[key]]) for key, model in needed if model in self.studies[key].NETWORKS]
        run("Training the networks", together.jobs(wanted))

    def drawing(self, files: dict[str, bytes]) -> list[Job]:
        """Give the jobs that draw the figures into `files`."""
        studies = [self.studies[exhibit.series[0]] for exhibit in self.exhibits]
        return [
            Job(partial(e.png, s), partial(files.__setitem__, f"{e.name}.png")) for e, s in zip(self.exhibits, studies)
        ]

    def caption(self, exhibit: Exhibit) -> str:
        study = self.studies[exhibit.series[0]]
        remarks = ["sample prices, not the paper's data" * study.data.sample, assignments(study.settings.changed())]
        return "; ".join(filter(None, [f"{study.PAPER}, {exhibit.heading}", *remarks]))

    def text(self, exhibit: Exhibit) -> str:
        """Give a table, or the scores of what a figure shows."""
        studies = [self.studies[key] for key in exhibit.series]
        lines = [self.caption(exhibit)]
        if exhibit.kind == "table":
            lines.append(aligned(*exhibit.make(*studies)))
        elif exhibit.models:
            lines.append(aligned(*paper_of(exhibit).scores(studies[0], exhibit.models)))
        lines += [
            f"{LABELS[model]} is untrained on {study.data.title}: its training RMSE is {study[model].misfit:.3g} times "
            "a linear regression's. Try more epochs, or another eta."
            for study, model in product(studies, exhibit.models)
            if not study[model].trained
        ]
        return "\n".join(lines)
