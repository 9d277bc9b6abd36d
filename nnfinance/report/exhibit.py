"""An exhibit is a figure or a table that can be asked for by name. This puts on each the caption that it deserves."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

from nnfinance.numerics.failures import AFTER_AN_EDIT
from nnfinance.report.style import Picture
from nnfinance.report.tables import Table, assignments, label, number, significant
from nnfinance.studies.settings import BaseSettings
from nnfinance.studies.study import BaseStudy

Maker = TypeVar("Maker", bound=Callable[..., Any])

CRITERIA = {"mse": "MSE", "mape": "MAPE %", "mae": "MAE", "rmse": "RMSE", "r": "r"}
SAMPLE = "Sample prices, not the paper's data"


@dataclass(frozen=True)
class Output:
    """An exhibit as it came out. A figure's table has the scores of the models that it shows, if any."""

    name: str
    table: Table
    used: frozenset[str]  # the names of the settings that it depends on
    picture: Picture | None = None
    png: bytes = b""


@dataclass(frozen=True)
class Paper:
    """A paper's study, the criteria by which it scores, and its exhibits in the order in which they are declared."""

    study: type[BaseStudy]
    settings: type[BaseSettings]
    criteria: Sequence[str]
    exhibits: list["Exhibit"] = field(default_factory=list, repr=False)

    def shows(
        self, heading: str, series: Sequence[str], models: Callable[[], Sequence[str]] = list, name: str = ""
    ) -> Callable[[Maker], Maker]:
        """Declare the function below to be "Figure 2. …" or "Table 3. …". It takes a study of each series.

        A figure that the paper lacks has no number, and needs a `name`.
        """
        word, count = heading.partition(".")[0].split()
        kind = "table" if word == "Table" else "figure"
        name = name or f"{self.study.PAPER}_" + (f"table{count}" if kind == "table" else f"fig{int(count):02}")

        def declare(make: Maker) -> Maker:
            self.exhibits.append(Exhibit(self, kind, name, heading, series, models, make))
            return make

        return declare

    def scores(self, study: BaseStudy, models: Sequence[str]) -> Table:
        """Lay out the models' scores under the last price's."""
        scores = study.score(*models)
        rows = []
        for model in ("naive", *models):
            row = [label(model)]
            for key in self.criteria:
                value = getattr(scores[model], key)
                row.append(number(value, ".4f") if key == "r" else significant(value))
            rows.append([*row, number(scores[model].ratio, ".3f")])
        return Table(["Model", *(CRITERIA[key] for key in self.criteria), "RMSE ratio"], rows)

    def leads(self, study: BaseStudy, models: Sequence[str]) -> list[str]:
        """Say of each model with an error under the last price's whether that is more than chance."""
        scores = study.score(*models)
        errors = [key for key in self.criteria if key != "r"]
        notes = []
        for model in models:
            own = scores[model]
            lower = " and ".join(key.upper() for key in errors if getattr(own, key) < getattr(scores["naive"], key))
            if lower:
                notes.append(f"{label(model)} has a lower {lower} than the last price{_where(study)}, {own.chance}.")
        return notes


@dataclass(frozen=True)
class Exhibit:
    """A figure or table of a paper."""

    paper: Paper
    kind: str  # "figure" or "table"
    name: str  # such as liu2011_fig09 or ma2021_table2
    heading: str
    series: Sequence[str]  # the datasets that the paper shows in it
    models: Callable[[], Sequence[str]]  # a function, since a reader may add to MODELS while Python runs
    make: Callable[..., Any]

    @property
    def defaults(self) -> dict[str, Any]:
        return {setting.name: setting.default for setting in fields(self.paper.settings)}

    def output(self, studies: Sequence[BaseStudy]) -> Output:
        studies = [study.recording() for study in studies]
        models = self.models()
        picture = None
        if self.kind == "table":
            table = self.make(*studies)
        else:
            picture = Picture.of(self.make, *studies)
            table = self.paper.scores(studies[0], models) if models else Table([], [])
        notes = list(table.notes)
        for study in studies:
            notes += study.data.notes
            if fitted := [model for model in models if model in study.forecasts]:
                notes += _cautions(study, fitted) + self.paper.leads(study, fitted)

        used = frozenset(name for study in studies for name in study.settings.used)
        remarks = _remarks(studies, used)
        if picture is not None:
            picture.head(f"{self.paper.study.PAPER}, {self.heading.partition('.')[0]}. {picture.get_suptitle()}")
            for line in (*remarks, *notes):
                picture.remark(line)

        titles = [studies[0].data.title] if len(studies) == 1 else []
        caption = "; ".join([f"{self.paper.study.PAPER}, {self.heading}", *titles, *remarks])
        return Output(self.name, replace(table, caption=caption, notes=notes), used, picture)


def _remarks(studies: Sequence[BaseStudy], used: frozenset[str]) -> list[str]:
    """Say how an output differs from the one in the report."""
    if not studies:
        return []
    remarks = []
    if studies[0].data.sample:
        remarks.append(SAMPLE)
    if len(studies) > 1 and not all(study.data.published or study.data.sample for study in studies):
        remarks.append("{} to {}".format(*studies[0].data.prices.dates[[0, -1]]))
    settings = studies[0].settings.only(used)
    if settings.changed():
        remarks.append(f"With {assignments(settings.changed())}{', which looks ahead' if settings.looks_ahead else ''}")
    return remarks


def averaged(study: BaseStudy, models: Sequence[str]) -> list[str]:
    """Give a table's note on the models whose forecast is a mean, if it has any."""
    means = ", ".join(f"{runs} for {label(model)}" for model in models if (runs := len(study[model].runs)) > 1)
    return [f"The scores are of averaged networks: {means}."] if means else []


def _where(study: BaseStudy) -> str:
    return "" if study.data.key == "file" else f" on {study.data.title}"


def _cautions(study: BaseStudy, models: Sequence[str]) -> list[str]:
    """Name the networks whose training, or whose FastICA, stopped short."""
    notes = []
    where = _where(study)
    for model in models:
        forecast = study[model]
        if not forecast.trained:
            knobs = [name for name in ("epochs", "eta", "threshold", "iterations", "centres") if name in forecast.used]
            notes.append(
                f"{label(model)} is untrained{where}: its training RMSE is {forecast.rmse_over_linear:.3g} times "
                f"a linear regression's. Try another value of {' or '.join(knobs) or 'its settings'}. "
                f"{AFTER_AN_EDIT}."
            )
        if not forecast.converged:
            notes.append(f"FastICA did not converge for {label(model)}{where}. Try more starts.")
    return notes


@dataclass(frozen=True)
class Illustration:
    """A picture of the walkthrough. Its settings are the keyword arguments of the function that draws it."""

    name: str
    draw: Callable[..., Picture]
    kind = "figure"

    @property
    def heading(self) -> str:
        return (inspect.getdoc(self.draw) or "").partition("\n")[0].rstrip(".")

    @property
    def defaults(self) -> dict[str, Any]:
        return {name: parameter.default for name, parameter in inspect.signature(self.draw).parameters.items()}

    def output(self, values: Mapping[str, Any]) -> Output:
        own = {name: values[name] for name in self.defaults if name in values}
        picture = Picture.of(lambda: self.draw(**own))
        caption = self.heading
        changed = {name: value for name, value in own.items() if value != self.defaults[name]}
        if changed:
            picture.remark(f"With {assignments(changed)}")
            caption += f"; With {assignments(changed)}"
        return Output(self.name, Table([], [], caption=caption), frozenset(self.defaults), picture)
