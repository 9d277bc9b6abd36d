"""A paper's figure or table: what it is called, what it needs, and the function that makes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from nnfinance.report import tables
from nnfinance.report.style import Picture
from nnfinance.report.tables import LABELS, Table
from nnfinance.studies.study import Experiment

F = TypeVar("F", bound=Callable[..., Any])

CRITERIA = {"mse": "MSE", "mape": "MAPE %", "mae": "MAE", "rmse": "RMSE", "r": "r", "ratio": "RMSE ratio"}


@dataclass(frozen=True)
class Exhibit:
    name: str  # such as liu2011_fig09 or ma2021_table2
    heading: str
    series: Sequence[str]
    models: Sequence[str]
    make: Callable[..., Any]  # takes a study of each series

    @property
    def kind(self) -> str:
        return "figure" if "_fig" in self.name else "table"

    def picture(self, study: Experiment) -> Picture:
        """Draw the figure, and say on it how it differs from the report's."""

        def draw() -> Picture:
            fig: Picture = self.make(study)
            if study.data.sample:
                fig.remark("Sample prices, not the paper's data")
            if changed := study.settings.changed():
                fig.remark(f"With {tables.assignments(changed)}" + ", which looks ahead" * study.settings.looks_ahead)
            return fig

        return Picture.of(draw)

    def png(self, study: Experiment) -> bytes:
        return self.picture(study).png()


@dataclass(frozen=True)
class Paper:
    """A paper's exhibits, in the order in which they are declared, and the criteria by which it scores."""

    study: type[Experiment]
    settings: Any
    criteria: Sequence[str]
    exhibits: list[Exhibit] = field(default_factory=list)

    def shows(self, heading: str, series: Sequence[str], models: Sequence[str] = ()) -> Callable[[F], F]:
        """Declare the function below to be "Figure 2. …" or "Table 3. …"."""
        kind, number = heading.partition(".")[0].split()
        name = f"{self.study.PAPER}_" + (f"fig{int(number):02}" if kind == "Figure" else f"table{number}")

        def declare(make: F) -> F:
            self.exhibits.append(Exhibit(name, heading, series, models, make))
            return make

        return declare

    def scores(self, study: Experiment, models: Sequence[str]) -> Table:
        """Lay out the models' scores under the last price's."""
        scores, keys, rows = study.score(*models), [*self.criteria, "ratio"], []
        for model in ("naive", *models):
            values = {key: getattr(scores[model], key) for key in keys}
            specs = {"r": ".4f", "ratio": ".3f"}
            cells = [tables.number(v, specs.get(key) or tables.digits(v)) for key, v in values.items()]
            rows.append([LABELS[model] + " (FastICA did not converge)" * (not scores[model].converged), *cells])
        return ["Model", *(CRITERIA[key] for key in keys)], rows, 1
