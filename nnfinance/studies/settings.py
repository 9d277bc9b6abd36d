"""What the two papers' `Settings` share: how a field is described, checked, and read from text."""

from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self, get_args, get_origin

from nnfinance.errors import Refusal
from nnfinance.numerics import checks


def given(default: Any, about: str) -> Any:
    """A setting that the paper gives."""
    return field(default=default, metadata={"about": about, "given": True})


def ours(default: Any, about: str) -> Any:
    """A setting that the paper leaves open, or in which we depart from it."""
    return field(default=default, metadata={"about": about, "given": False})


@dataclass(frozen=True)
class Checked:
    """Fields that are words, whole numbers or positive numbers, as their types say."""

    def __post_init__(self) -> None:
        for each in fields(self):
            name, value, kinds = each.name, getattr(self, each.name), get_args(each.type) or (each.type,)
            if get_origin(each.type) is Literal:
                checks.one_of(name, value, kinds)
            elif value is not None or type(None) not in kinds:
                checks.RULES.get(name, checks.count if int in kinds else checks.positive)(name, value)

    @classmethod
    def names(cls) -> list[str]:
        return [each.name for each in fields(cls)]

    @classmethod
    def among(cls, values: dict[str, Any]) -> Self:
        """Take those of the values that are this paper's."""
        return cls(**{name: values[name] for name in cls.names() if name in values})

    def changed(self) -> dict[str, Any]:
        """Give the settings that differ from the defaults."""
        return {f.name: getattr(self, f.name) for f in fields(self) if getattr(self, f.name) != f.default}


def parse(assignment: str) -> tuple[str, Any]:
    """Read KEY=VALUE, where the value is a number, None or a word."""
    name, equals, text = (part.strip().lower() for part in assignment.partition("="))
    if not equals:
        raise Refusal(f"--set takes KEY=VALUE, such as hidden=9, not {assignment!r}")
    value: Any = None if text == "none" else text
    with suppress(ValueError):
        value = int(float(text)) if float(text).is_integer() else float(text)
    return name.replace("-", "_"), value
