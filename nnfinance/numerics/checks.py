"""The checks that each method runs once on its input."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nnfinance.errors import Refusal
from nnfinance.numerics import Array

LARGEST = 1e100  # so that no square, or sum of squares, overflows


def finite(name: str, values: ArrayLike) -> Array:
    """Return the values as floats, refusing anything empty, non-numeric or non-finite."""
    try:
        array = np.asarray(values)
        is_subclass = array is not values and isinstance(values, np.ndarray)  # np.ma is slow to import
        if is_subclass and np.ma.is_masked(values):
            raise TypeError("some are masked")
        if array.dtype.kind in "cmM":  # complex numbers, durations and dates
            raise TypeError(f"its type is {array.dtype}")
        array = array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise Refusal(f"{name} must be an array of real numbers: {error}") from None
    if array.size == 0:
        raise Refusal(f"{name} is empty")
    if not -LARGEST <= array.min() <= array.max() <= LARGEST:
        raise Refusal(f"{name} holds NaN, infinity or a value beyond {LARGEST:g}; drop or mend those rows")
    return array


def matrix(name: str, values: ArrayLike, width: int | None = None, *, stacked: bool = False) -> Array:
    """Check a matrix with samples as rows. If `stacked`, it may have one leading axis of runs."""
    array = finite(name, values)
    allowed_axes = (2, 3) if stacked else (2,)
    if array.ndim not in allowed_axes:
        hint = f"one input is {name}[:, None], and one sample is {name}[None]"
        raise Refusal(f"{name} must have shape (samples, inputs), not {array.shape}; {hint}")
    if width is not None and array.shape[-1] != width:
        raise Refusal(f"{name} has {array.shape[-1]} columns, but the model was fitted on {width}")
    return array


def vector(name: str, values: ArrayLike, length: int | None = None) -> Array:
    """Check a vector. A single column counts as one, so that it can never broadcast against a row."""
    array = finite(name, values)
    is_column = array.ndim == 2 and array.shape[1] == 1
    if array.ndim != 1 and not is_column:
        raise Refusal(f"{name} must have shape (samples,), not {array.shape}")
    if length is not None and len(array) != length:
        raise Refusal(f"{name} has {len(array)} values, but {length} are needed, one for each sample")
    return array.ravel()


def positive(name: str, value: Any, *, or_zero: bool = False) -> None:
    """Check a setting that must be a finite number above zero, or may also be zero."""
    is_number = isinstance(value, Real) and math.isfinite(value)
    if or_zero and not (is_number and value >= 0):
        raise Refusal(f"{name} must be a non-negative number, not {value!r}")
    if not or_zero and not (is_number and value > 0):
        raise Refusal(f"{name} must be a positive number, not {value!r}")


def count(name: str, value: Any, least: int = 1) -> None:
    """Check a setting that must be a whole number."""
    if not isinstance(value, Integral) or int(value) < least:
        raise Refusal(f"{name} must be a whole number of at least {least}, not {value!r}")


def one_of(name: str, value: Any, choices: Sequence[str]) -> None:
    """Check a setting that must be one of a few words."""
    if not (isinstance(value, str) and value in choices):
        raise Refusal(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def layer_sizes(name: str, value: Any) -> None:
    """Check a setting that lists the number of units in each layer."""
    if np.array(value, dtype=object).ndim != 1:
        raise Refusal(f"{name} must list the layers' sizes, such as (3,), not {value!r}")
    for units in value:
        count(name, units)


RULES: dict[str, Callable[[str, Any], None]] = {
    **dict.fromkeys(["eta", "slope", "beta", "cost", "gamma", "tol"], positive),
    **dict.fromkeys(["threshold", "epsilon"], partial(positive, or_zero=True)),
    **dict.fromkeys(["batch_size", "epochs", "runs", "starts", "centres", "degree"], count),
    **dict.fromkeys(["iterations", "max_steps", "max_iter"], count),
    "hidden": layer_sizes,
    "seed": partial(count, least=0),
    "output": partial(one_of, choices=("linear", "sigmoid")),
    "step": partial(one_of, choices=("mean", "sum")),
    "scheme": partial(one_of, choices=("symmetric", "deflation")),
}


def settings(**given: Any) -> None:
    """Check each setting by the rule for its name."""
    for name, value in given.items():
        RULES[name](name, value)


def samples(X: ArrayLike, y: ArrayLike, **given: Any) -> tuple[Array, Array]:
    """Check a regressor's inputs, targets and settings."""
    inputs = matrix("X", X)
    settings(**given)
    return inputs, vector("y", y, len(inputs))


def generator(seed: int) -> np.random.Generator:
    """Return a private random generator, so that NumPy's global state is never touched."""
    settings(seed=seed)
    return np.random.default_rng(seed)
