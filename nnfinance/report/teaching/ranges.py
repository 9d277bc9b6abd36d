"""The check on a picture's settings. Each has a range in which the picture is quick to draw and can be read."""

from numbers import Integral, Real
from typing import Any

from nnfinance.errors import Refusal


def number(name: str, value: Any, least: float, most: float) -> None:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and least <= value <= most):
        raise Refusal(f"{name} must be a number from {least:g} to {most:g} in this picture, not {value!r}")


def whole_number(name: str, value: Any, least: int, most: int) -> None:
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (is_whole and least <= value <= most):
        raise Refusal(f"{name} must be a whole number from {least} to {most} in this picture, not {value!r}")
