"""Each setting of a picture has a range in which the picture is quick to draw and can be read."""

from collections.abc import Callable
from functools import wraps
from numbers import Integral, Real
from typing import Any

from nnfinance.errors import Refusal
from nnfinance.numerics import checks
from nnfinance.report.style import Picture

Draw = Callable[..., Picture]
Range = tuple[Any, ...]  # the least and the most, both int or both float, and then None if allowed; or some words


def within(**ranges: Range) -> Callable[[Draw], Draw]:
    """Declare the ranges of the function below. Its settings are checked by them, and its sliders made from them."""

    def declare(draw: Draw) -> Draw:
        @wraps(draw)
        def checked(**settings: Any) -> Picture:
            for name in ranges.keys() & settings:
                _check(name, settings[name], ranges[name])
            return draw(**settings)

        vars(checked)["ranges"] = ranges
        return checked

    return declare


def _check(name: str, value: Any, allowed: Range) -> None:
    if isinstance(allowed[0], str):
        return checks.one_of(name, value, allowed)
    if value is None and None in allowed:
        return
    least, most = allowed[:2]
    kind, word = (Integral, "whole number") if isinstance(least, int) else (Real, "number")
    if isinstance(value, bool) or not (isinstance(value, kind) and least <= value <= most):
        raise Refusal(f"{name} must be a {word} from {least:g} to {most:g} in this picture, not {value!r}")
