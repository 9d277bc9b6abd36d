"""Check an analytic gradient against central differences, on every coordinate."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nnfinance.numerics import Array, checks

TOLERANCE = 1e-6
STEP = 1e-3

Function = Callable[[Array], float | Array]


def central_difference(f: Function, x: Array, h: float) -> Array:
    """Estimate each ∂f/∂xᵢ from two values of f. The error is of order h², plus rounding of order ε/h.

        [f(x + h eᵢ) − f(x − h eᵢ)] / 2h

    x: any shape -> the same
    """
    estimate = np.empty(x.shape)
    for i in np.ndindex(x.shape):
        up, down = x.copy(), x.copy()
        up[i] += h
        down[i] -= h
        estimate[i] = (f(up) - f(down)) / (up[i] - down[i])
    return estimate


def numerical_gradient(f: Function, x: Array, h: float = STEP) -> Array:
    """Combine two central differences so that their h² errors cancel (Richardson).

        [4 D(h/2) − D(h)] / 3

    That allows a long step, and so little rounding, even where the gradient is small. x: any shape -> the same
    """
    return (4 * central_difference(f, x, h / 2) - central_difference(f, x, h)) / 3


def relative_errors(analytic: Array, numerical: Array) -> Array:
    """Compare each coordinate on its own scale. No absolute tolerance lets a tiny gradient through.

        |a − n| / max(|a|, |n|),   and 0 where both are 0

    Both one shape -> the same
    """
    size = np.maximum(np.abs(analytic), np.abs(numerical))
    return np.abs(analytic - numerical) / np.where(size == 0, 1.0, size)


@dataclass(frozen=True)
class Result:
    """The worst coordinate of a check."""

    error: float
    where: tuple[int, ...]
    analytic: float
    numerical: float

    @property
    def passed(self) -> bool:
        return self.error <= TOLERANCE

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        if self.passed:
            return f"passed: every coordinate agrees to a relative {TOLERANCE:g}"
        return f"FAILED at {list(self.where)}: analytic {self.analytic:.7g}, numerical {self.numerical:.7g}"


def check(f: Function, gradient: Callable[[Array], ArrayLike] | ArrayLike, x: ArrayLike, h: float = STEP) -> Result:
    """Check `gradient`, a function or its value, against the scalar function f at the point x.

    Choose a random x, where no partial derivative is zero: rounding alone is a relative error of 1 there.
    The step h suits an f that bends over distances of about 1; scale it with your x.
    """
    x = checks.finite("x", x)
    checks.positive("h", h)
    if np.ndim(f(x.copy())) != 0:
        raise ValueError("f must return one number; sum its values")
    analytic = checks.finite("gradient", gradient(x.copy()) if callable(gradient) else gradient)
    if analytic.shape != x.shape:
        raise ValueError(f"gradient has shape {analytic.shape}, but x has {x.shape}; is it transposed?")
    if (x + h / 2 == x).any():
        raise ValueError(f"h = {h:g} is lost in the rounding of x; raise h")
    numerical = checks.finite("f near x", numerical_gradient(f, x, h))
    errors = relative_errors(analytic, numerical)
    where = tuple(int(i) for i in np.unravel_index(errors.argmax(), x.shape))
    return Result(float(errors[where]), where, float(analytic[where]), float(numerical[where]))
