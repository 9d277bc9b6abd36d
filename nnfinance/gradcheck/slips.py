"""Recognise the common slips that turn right values into wrong ones. Each function gives a sentence, or ""."""

import numpy as np

from nnfinance.numerics import Array

CLOSE = 1e-5  # of the largest right value: loose enough for values that come from differences


def name(found: Array, right: Array) -> str:
    """Name whichever slip explains the values found."""
    return in_layout(found, right) or in_scale(found, right)


def in_layout(found: Array, right: Array) -> str:
    """Point out a wrong shape, or a transpose."""
    if found.shape != right.shape:
        shapes = f"The shape is {found.shape}, and should be {right.shape}"
        return f"{shapes}: is it transposed?" if found.shape == right.shape[::-1] else f"{shapes}."
    if _close(found.T, right) and not _close(found, right) and not _close(-found, right):
        return "It is the transpose of the right answer."
    return ""


def in_scale(found: Array, right: Array) -> str:
    """Point out a flipped sign, or a constant factor. Both arrays have one shape."""
    if not right.any() or not np.isfinite(np.append(found, right)).all() or _close(found, right):
        return ""
    if _close(-found, right):
        return "The sign is flipped."
    if np.count_nonzero(right) < 2:  # any number is some multiple of any other
        return ""
    largest = np.abs(right).argmax()
    factor = found.flat[largest] / right.flat[largest]
    if factor != 0 and _close(found / factor, right):
        return f"Every value is {factor:.5g} times the right one: look for a constant factor."
    return ""


def _close(values: Array, right: Array) -> bool:
    if values.shape != right.shape or not np.isfinite(right).all():
        return False
    return bool(np.all(np.abs(values - right) <= CLOSE * np.abs(right).max(initial=0)))
