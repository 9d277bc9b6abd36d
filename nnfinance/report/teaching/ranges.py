"""The check on a picture's settings. Each has a range in which the picture is quick to draw and can be read."""

from numbers import Integral, Real
from typing import Any

from nnfinance.errors import Refusal


def number(name: str, value: Any, least: float, most: float) -> None:
    if isinstance(value, bool) or not (isinstance(value, Real) and least <= value <= most):
        raise Refusal(f"{name} must be a number from {least:g} to {most:g} in this picture, not {value!r}")


def whole_number(name: str, value: Any, least: int, most: int) -> None:
    if isinstance(value, bool) or not (isinstance(value, Integral) and least <= int(value) <= most):
        raise Refusal(f"{name} must be a whole number from {least} to {most} in this picture, not {value!r}")
