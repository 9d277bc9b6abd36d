"""What the two papers' `Settings` share: how a field is described and checked, and a record of which were read."""

import copy
from collections.abc import Collection
from dataclasses import Field, dataclass, field, fields, replace
from typing import Any, Literal, Self, get_args, get_origin

from nnfinance.errors import Refusal
from nnfinance.numerics import checks, limits

Optimiser = Literal["sgd", "lm"]
ABOVE_ZERO = ("eta", "beta", "cost", "gamma", "kernel_gamma", "volatile", "tolerance")  # other numbers may be 0


def given(default: Any, about: str) -> Any:
    """A setting that the paper gives."""
    return field(default=default, metadata={"about": about, "given": True})


def ours(default: Any, about: str) -> Any:
    """A setting that the paper leaves open, or in which we depart from it."""
    return field(default=default, metadata={"about": about, "given": False})


@dataclass(frozen=True)
class BaseSettings:
    """Fields that are words, whole numbers or other numbers, as their types say."""

    def __post_init__(self) -> None:
        for setting in fields(self):
            _check(setting, getattr(self, setting.name))

    @property
    def looks_ahead(self) -> bool:
        """Whether a model can see the test rows before it forecasts them."""
        return False

    def changed(self) -> dict[str, Any]:
        """Give the settings that differ from the defaults."""
        return {each.name: value for each in fields(self) if (value := getattr(self, each.name)) != each.default}

    def only(self, names: Collection[str]) -> Self:
        """Keep the named settings, and put the others back to their defaults. That mixture is not checked."""
        twin = type(self)()
        vars(twin).update({name: getattr(self, name) for name in names})
        return twin

    # An output names only the settings that it used, and `stacking` fits a model again only if one of them differs.
    # A list of those would go stale with the reader's first edit, so we watch which ones the code really reads.

    def recording(self) -> Self:
        """Give a copy that adds the name of each setting that is read from it to its `used`."""
        twin = copy.copy(self)
        object.__setattr__(twin, "_used", set())
        object.__setattr__(twin, "_watched", {each.name for each in fields(self)})
        return twin

    @property
    def used(self) -> set[str]:
        return getattr(self, "_used", set())

    def but(self, **changes: Any) -> Self:
        """Change some settings for one model. `dataclasses.replace` alone would count as reading all the others."""
        twin = replace(self.recording(), **changes)
        vars(twin).update(_used=self.used, _watched=getattr(self, "_watched", set()) - set(changes))
        return twin

    def __getattribute__(self, name: str) -> Any:
        """Python calls this for every `settings.name`, and for `vars(settings)`, which reads them all."""
        values = super().__getattribute__("__dict__")
        watched = values.get("_watched", ())
        if name in watched:
            values["_used"].add(name)
        elif watched and name == "__dict__":
            values["_used"].update(watched)
        return super().__getattribute__(name)


def _check(setting: Field[Any], value: Any) -> None:
    name = setting.name
    kinds = get_args(setting.type) or (setting.type,)
    if value is None and type(None) in kinds:
        return
    if isinstance(value, bool) != (bool in kinds):
        raise Refusal(f"{name} must {'be' if bool in kinds else 'not be'} True or False, and is {value!r}")
    if get_origin(setting.type) is Literal:
        checks.one_of(name, value, kinds)
    elif int in kinds:
        checks.count(name, value, least=0 if setting.default == 0 or name == "dropped" else 1)
    elif float in kinds:
        checks.positive(name, value, or_zero=not name.startswith(ABOVE_ZERO))
    if name in limits.LIMITS:
        limits.require(name, value)
