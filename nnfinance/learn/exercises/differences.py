"""Compare a student's result with ours, and word a hint."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnfinance.gradcheck import slips
from nnfinance.learn.calls import attempt
from nnfinance.numerics import Array


@dataclass(frozen=True)
class Difference:
    """The first place where two results differ. It has a remark, or the two arrays of one shape."""

    place: str = ""  # such as "[1][0]" in a list of lists
    remark: str = ""
    arrays: tuple[Array, Array] | None = None  # found, right


def real(value: Any) -> Any:
    """Drop an imaginary part that is only rounding. From NumPy 2.5, `np.linalg.eig` always returns one."""
    return np.real_if_close(value, tol=1e-10)


def between(found: Any, right: Any, place: str = "") -> Difference | None:
    """Give None if two results, which may be errors, are the same."""
    if isinstance(found, BaseException) or isinstance(right, BaseException):
        return None if repr(found) == repr(right) else Difference()
    if found is None:
        return Difference(place, "Is a return missing?")
    if isinstance(right, list | tuple):
        if attempt(len, found) != len(right):
            return Difference(place, f"There should be {len(right)} items.")
        for number, (found_item, right_item) in enumerate(zip(found, right)):
            if difference := between(found_item, right_item, f"{place}[{number}]"):
                return difference
        return None

    found = attempt(real, found)
    if isinstance(found, BaseException) or found.dtype.kind not in "biuf":  # boolean, integer, unsigned or float
        return Difference(place, "It should be real numbers.")
    found, right = np.asarray(found, dtype=float), np.asarray(right, dtype=float)
    if found.shape == right.shape and np.allclose(found, right, rtol=1e-8, atol=1e-10):
        return None
    if remark := slips.in_layout(found, right):
        return Difference(place, remark)
    return Difference(place, arrays=(found, right))


def hint(differences: Sequence[Difference]) -> str:
    """Word a hint for the first of the inputs on which an answer is wrong."""
    first = differences[0]
    remark = first.remark or _common_factor(differences)
    return f"Item {first.place} differs. {remark}".rstrip() if first.place else remark


def _common_factor(differences: Sequence[Difference]) -> str:
    """Point out a flipped sign or a constant factor, but only if several inputs show it and all the rest agree."""
    pairs = [difference.arrays for difference in differences if difference.arrays]
    if len(pairs) < 2 or len(pairs) < len(differences):
        return ""
    found, right = (np.concatenate(arrays, axis=None) for arrays in zip(*pairs))
    if len(np.unique(right[right != 0])) < 2:  # one value, however often it comes up, is no evidence
        return ""
    return slips.in_scale(found, right)
