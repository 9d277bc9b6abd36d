"""The options of `compare`, their checks, and the models that they ask for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from nnfinance.comparison import lineup
from nnfinance.comparison.own import OwnModel, is_estimator
from nnfinance.errors import Refusal
from nnfinance.forecast.baselines import BASELINES
from nnfinance.forecast.rows import LevelsOrChanges
from nnfinance.numerics import checks, limits

EXAMPLE = 'such as own={"ridge": Ridge()}'


@dataclass(frozen=True)
class Options:
    """How to run the comparison. Messages name each field as its command-line option."""

    protocol: LevelsOrChanges = "changes"
    weekly: bool = False
    start: str | date | None = None
    end: str | date | None = None
    spikes: Literal["keep", "drop"] | None = None
    lags: int = 3
    test_share: float = 0.2
    models: Sequence[str] | None = None
    refit: int | None = None
    seed: int = 0
    own: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        checks.one_of("--protocol", self.protocol, ("changes", "levels"))
        if self.weekly not in (True, False):
            raise Refusal(f"weekly must be True or False, not {self.weekly!r}")
        if self.spikes is not None:
            checks.one_of("--spikes", self.spikes, ("keep", "drop"))
        checks.count("--lags", self.lags)
        limits.require("lags", self.lags)
        if self.refit is not None:
            checks.count("--refit", self.refit)
        checks.count("--seed", self.seed, least=0)
        checks.positive("--test-share", self.test_share)
        if self.test_share >= 1:
            raise Refusal(f"--test-share must be a fraction such as 0.2, not {self.test_share!r}")

    @property
    def design(self) -> lineup.Design:
        return lineup.Design(self.protocol, self.lags, self.refit, self.seed)

    def recipes(self) -> dict[str, lineup.Recipe]:
        """Give those of our models that are asked for, in the usual order, and then all of the user's own."""
        own = _own_recipes(self.own)
        wanted = [name.strip().lower() for name in _names(self.models) if name not in own]
        known = [*BASELINES, *lineup.MODELS]
        for name in wanted:
            if name not in known:
                raise Refusal(f"--models has no {name!r}; choose from {', '.join(known)}")
        return {name: recipe for name, recipe in lineup.MODELS.items() if name in wanted} | own


def _names(models: Any) -> list[str]:
    """Read `models`, which is None for all, one text with commas, or a list of names."""
    if models is None:
        return list(lineup.MODELS)
    if isinstance(models, str):
        return models.split(",")
    if isinstance(models, Iterable) and not isinstance(models, Mapping):
        names = list(models)
        if all(isinstance(name, str) for name in names):
            return names
    raise Refusal(f"models takes only the names of our models; yours go in own, {EXAMPLE}")


def _own_recipes(own: Any) -> dict[str, lineup.Recipe]:
    if own is None:
        return {}
    if not isinstance(own, Mapping):
        raise Refusal(f"own must be a dict of names and models, {EXAMPLE}")
    for name, given in own.items():
        if not (isinstance(name, str) and name.strip() and name.isprintable()):
            raise Refusal(f"own needs a line of text to name each model, not {name!r}")
        if name.strip().lower() in (*BASELINES, *lineup.MODELS, "date", "actual"):
            raise Refusal(f"own cannot use the name {name!r}, which one of our models or columns has; choose another")
        lacks_brackets = is_estimator(given) and isinstance(given, type)  # Ridge, for Ridge()
        if lacks_brackets or not (is_estimator(given) or callable(given)):
            raise Refusal(f"own[{name!r}] must be an object with fit and predict, such as Ridge(), or a fit(X, y)")
    return {name: lineup.Recipe(OwnModel(given)) for name, given in own.items()}
