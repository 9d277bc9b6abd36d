"""What the two papers' `Settings` share: how a field is described and checked, and a record of which were read."""

import copy
from collections.abc import Collection
from dataclasses import Field, dataclass, field, fields
from typing import Any, Literal, Self, get_args, get_origin

from nnfinance.errors import Refusal
from nnfinance.numerics import checks, limits

Optimiser = Literal["sgd", "lm"]
ABOVE_ZERO = ("eta", "beta", "cost", "gamma", "kernel_gamma", "volatile")  # other numbers may be 0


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
        values = vars(self)
        return {each.name: values[each.name] for each in fields(self) if values[each.name] != each.default}

    def only(self, names: Collection[str]) -> Self:
        """Keep the named settings, and put the others back to their defaults."""
        return type(self)(**{name: value for name, value in self.changed().items() if name in names})

    # An output names only the settings that it used. A list of those would go stale with the reader's first edit,
    # so we watch which ones the code really reads.

    def recording(self) -> Self:
        """Give a copy that adds the name of each setting that is read from it to its `used`."""
        twin = copy.copy(self)
        vars(twin)["_used"] = set()
        return twin

    @property
    def used(self) -> set[str]:
        return vars(self).get("_used", set())

    def but(self, **changes: Any) -> Self:
        """Change some settings for one model. `dataclasses.replace` would do, but it reads every setting."""
        checked = type(self)(**self.changed() | changes)
        twin = copy.copy(self)
        vars(twin).update(vars(checked))
        vars(twin)["_fixed"] = {*changes, *vars(self).get("_fixed", ())}
        return twin

    def fewer_of(self, *names: str) -> int:
        """Give the smallest of the named settings. It overrides the others, so it alone counts as read."""
        return getattr(self, min(names, key=vars(self).__getitem__))

    def __getattribute__(self, name: str) -> Any:
        """Python calls this for every `settings.name`. A recording notes the name, unless `but` has overridden it."""
        values = super().__getattribute__("__dict__")
        if "_used" in values and name in values and name not in values.get("_fixed", ()):
            values["_used"].add(name)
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
        checks.count(name, value, least=0 if setting.default == 0 else 1)
    elif float in kinds:
        checks.positive(name, value, or_zero=not name.startswith(ABOVE_ZERO))
    if name in limits.LIMITS:
        limits.require(name, value)
