"""What the two papers' `Study` share: a model's forecast is computed when it is first asked for, and then kept."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

from nnfinance.data.datasets import Dataset
from nnfinance.errors import Refusal
from nnfinance.forecast import baselines, windows
from nnfinance.forecast.backtest import Model, backtest
from nnfinance.forecast.rows import Forecast, Rows
from nnfinance.forecast.scores import Scores, score
from nnfinance.numerics.failures import AFTER_AN_EDIT, TrainingFailed

SERIES = 5  # three stocks and two sets, for all of which every p-value is adjusted
SIMPLE: dict[str, Model] = {"naive": baselines.last_price, "drift": baselines.drift, "linear": baselines.linear}


@dataclass(frozen=True, repr=False, eq=False)
class BaseStudy:
    """A paper's experiment on one series. `study["pca-bp"]`, or `study.pca_bp`, is that model's forecast."""

    data: Dataset
    settings: Any
    forecasts: dict[str, Forecast] = field(default_factory=dict, init=False)  # those computed so far

    PAPER: ClassVar[str]

    @property
    def models(self) -> Mapping[str, Model]:
        """The paper's models, by name."""
        raise NotImplementedError

    @property
    def rows(self) -> Rows:
        """The samples, of which the last are the test."""
        raise NotImplementedError

    def __getitem__(self, name: str) -> Forecast:
        if name not in self.forecasts:
            recording = self.recording()
            try:
                self.forecasts[name] = recording.marked(recording.run(name))
            finally:  # a refusal depends on the settings too
                self.settings.used.update(recording.settings.used)
        self.settings.used.update(self.forecasts[name].used)
        return self.forecasts[name]

    def __getattr__(self, attribute: str) -> Forecast:
        for name in (*SIMPLE, *self.models):
            if name.replace("-", "_") == attribute:
                return self[name]
        return object.__getattribute__(self, attribute)  # raises the usual AttributeError

    def model(self, name: str) -> Model:
        if name in baselines.BASELINES and name in self.models:
            raise Refusal(f"{name!r} is the name of a last-price forecast; give your model another")
        known = {**SIMPLE, **self.models}
        if name not in known:
            raise Refusal(f"{self.PAPER}'s study has no model {name!r}; it has {', '.join(known)}")
        return known[name]

    def run(self, name: str) -> Forecast:
        """Backtest the named model."""
        model = self.model(name)
        rows = self.rows
        if name == "drift":
            # Its mean is of every training return, whatever the lags leave of them, unless the rows are shuffled.
            returns = windows.lagged(self.data.prices, "changes", 1)
            if (returns.dates[-self.data.test :] == rows.dates[-self.data.test :]).all():
                rows = returns
        try:
            return backtest(model, rows, self.data.test, self.settings, self.settings.refit)
        except TrainingFailed as error:
            raise Refusal(f"{self._place(name)}: {error.cause}; {self._remedy()}") from None
        except Refusal as error:
            raise Refusal(f"{self._place(name)}: {error}") from None

    def _place(self, name: str) -> str:
        """Say which model failed, on what, and with which of the reader's settings: they are the likely cause."""
        changed = self.settings.only(self.settings.used).changed()
        settings = "".join(f", with {setting}={value}" for setting, value in changed.items())
        return f"{name} on {self.data.title}{settings}"

    def _remedy(self) -> str:
        """Name the settings that can mend a training that failed."""
        remedy = f"set eta lower than {self.settings.eta:g}"
        if self.settings.optimiser == "lm":
            remedy = "set optimiser=sgd, or another seed"
        elif self.settings.step == "sum":
            remedy += ", or step=mean"
        return f"{remedy}. {AFTER_AN_EDIT}; if you have edited what the network is fed, see that it is still scaled"

    def recording(self) -> Self:
        """Give a copy whose `settings.used` gathers the names of the settings that its results depend on."""
        twin = replace(self, settings=self.settings.recording())
        twin.forecasts.update(self.forecasts)
        return twin

    def marked(self, forecast: Forecast) -> Forecast:
        """Note on a forecast which settings this recording has used, and any reasons for caution."""
        used = frozenset(self.settings.used)
        return replace(forecast, used=used, looks_ahead=self.settings.only(used).looks_ahead, sample=self.data.sample)

    def score(self, *names: str) -> Scores:
        """Score the named models, after the two last-price forecasts."""
        return score({name: self[name] for name in (*baselines.BASELINES, *names)}, SERIES)

    @property
    def scores(self) -> Scores:
        """The scores of all the models."""
        return self.score("linear", *self.models)

    def __repr__(self) -> str:
        changed = ", ".join(f"{name}={value}" for name, value in self.settings.changed().items())
        if self.settings.looks_ahead:
            changed += ", which looks ahead"
        return (
            f"{self.PAPER}'s study of {self.data}\n"
            f"Settings: {changed or 'the defaults'}\n"
            f"Models: {', '.join(self.models)}. study[name] is a forecast, and study.scores has every score."
        )
