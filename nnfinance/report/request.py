"""From some names, settings and data to their figures or tables. Only what they show is computed."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from nnfinance.data import datasets
from nnfinance.data.datasets import Dataset
from nnfinance.errors import Refusal
from nnfinance.forecast.networks import BP
from nnfinance.report import catalogue
from nnfinance.report.exhibit import Exhibit, Illustration, Output
from nnfinance.report.tables import assignments
from nnfinance.studies import stacking
from nnfinance.studies.study import BaseStudy
from nnfinance.workers import Job, Run, in_turn

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    """Some exhibits, the settings that were given, and the studies that each exhibit shows."""

    exhibits: Sequence[Exhibit | Illustration]
    values: Mapping[str, Any]
    studies: Mapping[str, Sequence[BaseStudy]]  # by the exhibit's name; exhibits of one series share their study
    idle: Mapping[str, Any] = field(default_factory=dict)  # `end` and `prices`, if no exhibit has data to apply them to

    @classmethod
    def of(
        cls,
        exhibits: Sequence[Exhibit | Illustration],
        values: Mapping[str, Any],
        data: Any = None,
        download: bool = False,
        end: Any = None,
        prices: Any = None,
    ) -> "Request":
        """Check the settings, and then load the data. A setting goes to each exhibit that has one of its name."""
        known = list(dict.fromkeys(name for exhibit in exhibits for name in exhibit.defaults))
        for name in values:
            if name not in known:
                raise Refusal(f"there is no setting {name!r}; choose from {', '.join(known) or 'none'}")
        of_papers = [exhibit for exhibit in exhibits if isinstance(exhibit, Exhibit)]
        settings = {
            exhibit.name: exhibit.paper.settings(**{name: values[name] for name in values if name in exhibit.defaults})
            for exhibit in of_papers
        }

        keys = list(dict.fromkeys(key for exhibit in of_papers for key in exhibit.series))
        if not keys:
            idle = {name: value for name, value in [("end", end), ("prices", prices)] if value is not None}
            return cls(exhibits, values, {}, idle)
        loaded = _load(keys, data, download, end, prices)

        shared: dict[tuple[str, str], BaseStudy] = {}
        studies: dict[str, list[BaseStudy]] = {}
        for exhibit in of_papers:
            studies[exhibit.name] = []
            for dataset in {loaded[key].key: loaded[key] for key in exhibit.series}.values():
                study = exhibit.paper.study(dataset, settings[exhibit.name])
                studies[exhibit.name].append(shared.setdefault((study.PAPER, dataset.key), study))
        return cls(exhibits, values, studies)

    def train(self, run: Run) -> None:
        """Train the networks on all the cores. The other models are quick, and are fitted as they are shown."""
        wanted = []
        for exhibit in self.exhibits:
            if isinstance(exhibit, Exhibit):
                for study in self.studies.get(exhibit.name, []):
                    wanted += [(name, study) for name in exhibit.models() if isinstance(study.model(name), BP)]
        run("Training the networks", stacking.jobs(dict.fromkeys(wanted)))

    def render(self, run: Run) -> list[Output]:
        """Lay out the tables here, or draw the figures as PNG files on all the cores."""
        outputs: dict[str, Output] = {}
        jobs = []
        for exhibit in self.exhibits:
            studies = self.studies.get(exhibit.name, [])
            if exhibit.kind == "table":
                outputs[exhibit.name] = _output(exhibit.name, studies, self.values)
            else:
                draw = partial(_as_png, exhibit.name, studies, self.values)
                jobs.append(Job(draw, partial(outputs.__setitem__, exhibit.name)))
        run("Drawing", jobs)
        return [outputs[exhibit.name] for exhibit in self.exhibits]

    def report_idle_settings(self, outputs: Sequence[Output]) -> None:
        """Warn of the settings that no output used, and name those that they did."""
        used = {name for output in outputs for name in output.used}
        idle = {name: value for name, value in self.values.items() if name not in used} | dict(self.idle)
        if not idle:
            return
        in_order = dict.fromkeys(name for exhibit in self.exhibits for name in exhibit.defaults if name in used)
        verb = "has" if len(idle) == 1 else "have"
        what = outputs[0].name if len(outputs) == 1 else "any of these"
        applying = f"The settings that apply are {', '.join(in_order)}." if used else "No setting applies."
        log.warning("%s %s no effect on %s. %s", assignments(idle), verb, what, applying)


def one(kind: str, name: str, data: Any, download: bool, keywords: Mapping[str, Any]) -> Output:
    """Give one figure or table, computed in this process, so that models added to MODELS from Python count."""
    exhibits = catalogue.find(kind, [name])
    if len(exhibits) > 1:
        raise Refusal(f"name one {kind}: {', '.join(exhibit.name for exhibit in exhibits)}")
    values = {key: value for key, value in keywords.items() if key not in ("end", "prices")}
    request = Request.of(exhibits, values, data, download, keywords.get("end"), keywords.get("prices"))
    request.train(in_turn)
    output = _output(exhibits[0].name, request.studies.get(exhibits[0].name, []), values)
    request.report_idle_settings([output])
    return output


def _load(keys: Sequence[str], data: Any, download: bool, end: Any, prices: Any) -> dict[str, Dataset]:
    """Give the dataset to use for each of the papers' series."""
    if prices is None:
        folder = datasets.locate(data, download)
        return {key: datasets.read(key, folder, end) for key in keys}

    choices = f"one of {', '.join(datasets.KEYS)}, or a file's path"
    if not isinstance(prices, str | int | os.PathLike):
        raise Refusal(f"prices must be {choices}, not a {type(prices).__name__}")
    name = str(prices)
    path = os.path.expanduser(name)  # noqa: PTH111  (Path's own methods raise on some odd names)
    if name.lower() in datasets.KEYS:
        dataset = datasets.read(name.lower(), datasets.locate(data, download), end)
    elif os.path.exists(path):  # noqa: PTH110
        dataset = datasets.from_file(Path(path), end)
    else:
        raise Refusal(f"--prices must be {choices}, and there is no file {name!r}")
    return dict.fromkeys(keys, dataset)


def _output(name: str, studies: Sequence[BaseStudy], values: Mapping[str, Any]) -> Output:
    exhibit = catalogue.EXHIBITS[name]
    return exhibit.output(studies) if isinstance(exhibit, Exhibit) else exhibit.output(values)


def _as_png(name: str, studies: Sequence[BaseStudy], values: Mapping[str, Any]) -> Output:
    output = _output(name, studies, values)
    assert output.picture is not None
    return replace(output, picture=None, png=output.picture.png())
