"""The array type, and the checks that each method runs once on its input."""

import math
from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]

LARGEST = 1e100  # so that no square, or sum of squares, overflows
BLOCK = 2**16  # the entries of a temporary matrix that stays in the processor's cache


def finite(name: str, values: ArrayLike) -> Array:
    """Return the values as floats, refusing anything empty, non-numeric or non-finite."""
    try:
        array = np.asarray(values)
        if array is not values and isinstance(values, np.ndarray) and np.ma.is_masked(values):
            raise TypeError("some are masked")
        if array.dtype.kind in "cmM":
            raise TypeError(f"its type is {array.dtype}")
        array = array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of real numbers: {error}") from None
    if array.size == 0:
        raise ValueError(f"{name} is empty")
    if not -LARGEST <= array.min() <= array.max() <= LARGEST:
        raise ValueError(f"{name} holds NaN, infinity or a value beyond {LARGEST:g}; drop or mend those rows")
    return array


def matrix(name: str, values: ArrayLike, width: int | None = None, *, stacked: bool = False) -> Array:
    """Check a matrix with samples as rows. If `stacked`, it may have one leading axis of runs."""
    array = finite(name, values)
    if array.ndim not in (2, 2 + stacked):
        hint = f"one input is {name}[:, None], and one sample is {name}[None]"
        raise ValueError(f"{name} must have shape (samples, inputs), not {array.shape}; {hint}")
    if width is not None and array.shape[-1] != width:
        raise ValueError(f"{name} has {array.shape[-1]} columns, but the model was fitted on {width}")
    return array


def vector(name: str, values: ArrayLike, length: int | None = None) -> Array:
    """Check a vector. A single column counts as one, so that it can never broadcast against a row."""
    array = finite(name, values)
    if array.shape[1:] not in ((), (1,)) or array.ndim == 0:
        raise ValueError(f"{name} must have shape (samples,), not {array.shape}")
    if length is not None and len(array) != length:
        raise ValueError(f"{name} has {len(array)} values, but {length} are needed, one for each sample")
    return array.ravel()


def samples(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """Check a regressor's inputs and targets."""
    inputs = matrix("X", X)
    return inputs, vector("y", y, len(inputs))


def positive(name: str, value: Any, *, or_zero: bool = False) -> None:
    """Check a setting that must be a finite number above zero."""
    if not (isinstance(value, Real) and math.isfinite(value) and (float(value) > 0 or (or_zero and value == 0))):
        raise ValueError(f"{name} must be a {'non-negative' if or_zero else 'positive'} number, not {value!r}")


def count(name: str, value: Any, least: int = 1) -> None:
    """Check a setting that must be a whole number."""
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")


def limit(what: str, size: int, most: int, remedy: str) -> None:
    """Refuse a job that is too large, before anything is allocated for it."""
    if size > most:
        raise ValueError(f"{what} is {size:,}, over the limit of {most:,}; {remedy}")


def generator(seed: int) -> np.random.Generator:
    """Return a private random generator, so that NumPy's global state is never touched."""
    count("seed", seed, least=0)
    return np.random.default_rng(seed)


def blocks(rows: int, columns: int) -> Iterator[slice]:
    """Cut a (rows, columns) computation into slices of rows, so that it is never held whole."""
    step = max(BLOCK // max(columns, 1), 8)
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def dot(A: Array, B: Array) -> Array:
    """Give A @ B, by the call that has the least overhead. On a mini-batch, overhead is most of the time."""
    if A.ndim == 2 == B.ndim:
        return A.dot(B)
    return A * B if A.shape[-1] == 1 else A @ B  # a column times a row needs no sum
