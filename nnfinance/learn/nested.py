"""An equation's arguments and results are arrays and numbers, nested in lists and tuples."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nnfinance.learn.equations import Call
from nnfinance.numerics import Array


def map_arrays(change: Call, value: Any) -> Any:
    """Apply `change` to every array, and leave the rest as it is."""
    if isinstance(value, list | tuple | Iterator):
        return [map_arrays(change, part) for part in value]
    return change(value) if isinstance(value, np.ndarray | np.generic) else value


def arrays_in(value: Any) -> list[Array]:
    """List every array and number, as arrays."""
    if isinstance(value, list | tuple):
        return [array for part in value for array in arrays_in(part)]
    return [np.asarray(value)]


def identical(value: Any, other: Any) -> bool:
    """Tell whether two values have the same nesting, shapes and numbers."""
    if isinstance(value, list | tuple):
        return isinstance(other, list | tuple) and len(value) == len(other) and all(map(identical, value, other))
    if isinstance(value, np.ndarray):
        return np.array_equal(value, other)
    return bool(value == other)


def show(value: Any) -> str:
    """Write a value on one line, with arrays as lists."""
    if isinstance(value, tuple):
        return f"({', '.join(map(show, value))})"
    if isinstance(value, list | np.ndarray) and np.iterable(value):
        return f"[{', '.join(map(show, value))}]"
    if isinstance(value, float):
        return f"{value:.9g}"
    return repr(value) if isinstance(value, str) else str(value)
