"""Check an analytic gradient against central differences, on every coordinate."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nnfinance.errors import Refusal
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


def hint(found: Array, right: Array) -> str:
    """Name the common slip that would turn the right values into those found, if there is one."""

    def near(values: Array) -> bool:
        return values.shape == right.shape and bool(np.abs(values - right).max() <= 1e-5 * np.abs(right).max())

    if found.shape != right.shape:
        transposed = ": is it transposed?" if found.shape == right.shape[::-1] else "."
        return f"The shape is {found.shape}, and should be {right.shape}{transposed}"
    if not (found.any() and right.any() and np.isfinite(found).all()) or near(found):
        return ""
    if near(-found):
        return "The sign is flipped."
    if near(found.T):
        return "It is the transpose of the right answer."
    largest = np.abs(right).argmax()
    factor = found.flat[largest] / right.flat[largest]
    if right.size == 1:
        return f"It is {factor:.5g} times the right value."
    constant = factor and near(found / factor)
    return f"Every value is {factor:.5g} times the right one: look for a constant factor." if constant else ""


@dataclass(frozen=True)
class Result:
    """The worst coordinate of a check, and what became of the rest. In a list, a place starts with its array's."""

    error: float
    where: tuple[int, ...]
    analytic: float
    numerical: float
    size: int = 1  # how many coordinates there are
    failed: tuple[tuple[int, ...], ...] = ()
    undecided: tuple[tuple[int, ...], ...] = ()  # neither confirmed to the tolerance, nor shown to be wrong
    tolerance: float = TOLERANCE
    hint: str = ""

    @property
    def passed(self) -> bool:
        """Whether no coordinate is wrong, and some are confirmed."""
        return not self.failed and len(self.undecided) < self.size

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        if self.failed:
            values = f"analytic {self.analytic:.9g}, numerical {self.numerical:.9g}"
            count = f"{len(self.failed)} of {self.size} coordinates fail"
            return f"FAILED at {list(self.where)}: {values}; {count}. {self.hint}".rstrip()
        if not self.undecided:
            return f"passed: every coordinate agrees to a relative {self.tolerance:g}"
        doubt = (
            f"{len(self.undecided)} of {self.size} coordinates undecidable, the first at {list(self.undecided[0])}: "
            "f has a kink there, or a slope that is zero or lost in its rounding. Try another point."
        )
        return f"passed to a relative {self.tolerance:g}, with {doubt}" if self.passed else f"UNDECIDED: {doubt}"


@np.errstate(all="ignore")  # a long step may leave the domain of f
def _measure(f: Function, x: Array, i: int, analytic: float, h: float, tolerance: float) -> tuple[float, float]:
    """Estimate ∂f/∂xᵢ, and by how much that may be off: 0 if it confirms `analytic`. x: (coordinates,)

    A kink within the step spoils a difference, so shorter steps are tried until rounding would spoil it more.
    """
    at = cache(lambda t: f(np.concatenate([x[:i], [t], x[i + 1 :]])))

    def line(t: Array) -> float:
        return float(at(float(t)))

    t = np.array(x[i])
    best, doubt, noise = np.nan, np.inf, 4 * float(np.spacing(np.abs(at(float(t)))))
    for step in h * 0.1 ** np.arange(6):
        if noise / step > doubt:
            break
        slope = numerical_gradient(line, t, step)
        # The slope to the right less that to the left. It shrinks with the step, except at a kink.
        bend, half_bend = ((line(t + s) - 2 * line(t) + line(t - s)) / s for s in (step, step / 2))
        kink = abs(half_bend) > 0.75 * abs(bend) + tolerance * abs(slope) + noise / step
        if relative_errors(np.array(analytic), slope) <= tolerance and not kink:
            return float(slope), 0.0
        if step == h:  # Over so short a stretch, all that third differences show is the rounding inside f.
            noise = np.fmax(noise, np.abs(np.diff([line(t + h * (1 - k / 9973)) for k in range(10)], 3)).max())
        spread = 3 * noise / step + abs(slope - central_difference(line, t, step)) + abs(half_bend - bend / 2)
        if spread < doubt:
            best, doubt = float(slope), float(spread)
    return best, 1.5 * doubt


def check(
    f: Callable[[Any], Any],
    gradient: Callable[[Any], Any] | ArrayLike,
    x: ArrayLike,
    h: float = STEP,
    tolerance: float = TOLERANCE,
) -> Result:
    """Check `gradient`, a function or its value, against the scalar function f at the point x.

    x is an array, or a list of NumPy arrays such as a network's layers; f then takes such a list, and the gradient
    is one too. A coordinate fails if it is off by more than the relative tolerance, and by more than a kink or
    rounding could explain. The longest step h suits an f that bends over distances of about 1 or less.
    """
    checks.positive("h", h)
    checks.positive("tolerance", tolerance)
    several = isinstance(x, list | tuple) and any(isinstance(part, np.ndarray) and part.ndim for part in x)
    parts = _arrays("x", x, several)
    point, ends = np.concatenate(parts, axis=None), np.cumsum([part.size for part in parts])
    places = [(k, *i) if several else i for k, part in enumerate(parts) for i in np.ndindex(part.shape)]

    def unpack(values: Array) -> list[Array]:
        return [values[end - part.size : end].reshape(part.shape) for part, end in zip(parts, ends)]

    def call(function: Callable[[Any], Any], values: Array) -> Any:
        return function(unpack(values) if several else unpack(values)[0])

    if np.ndim(call(f, point.copy())) != 0:
        raise Refusal("f must return one number; sum its values")
    claimed = _arrays("gradient", call(gradient, point.copy()) if callable(gradient) else gradient, several)
    if len(claimed) != len(parts):
        raise Refusal(f"gradient has {len(claimed)} arrays, but x has {len(parts)}")
    for k, (given, part) in enumerate(zip(claimed, parts)):
        if given.shape != part.shape:
            raise Refusal(f"gradient{f'[{k}]' * several} does not match x. {hint(given, part)}")
    if (point + h / 2 == point).any():
        raise Refusal(f"h = {h:g} is lost in the rounding of x; raise h")

    analytic = np.concatenate(claimed, axis=None)
    measured = [_measure(lambda v: call(f, v), point, i, a, h, tolerance) for i, a in enumerate(analytic)]
    numerical, doubt = checks.finite("f near x", measured).T
    errors = relative_errors(analytic, numerical)
    failed = (errors > tolerance) & (np.abs(analytic - numerical) > doubt)
    undecided = ~failed & (doubt > 0)
    ranks = np.where(undecided, -1.0, errors)
    worst = int(np.isclose(ranks, ranks.max(), atol=0).argmax())  # of those that tie to rounding, the first
    k = places[worst][0] if several else 0
    slip = hint(claimed[k], unpack(numerical)[k]) if failed.any() else ""
    return Result(
        *(float(errors[worst]), places[worst], float(analytic[worst]), float(numerical[worst]), len(point)),
        failed=tuple(compress(places, failed)),
        undecided=tuple(compress(places, undecided)),
        tolerance=tolerance,
        hint=f"In array {k}: {slip}" if slip and len(parts) > 1 else slip,
    )


def _arrays(name: str, values: Any, several: bool) -> list[Array]:
    if values is None:
        raise Refusal(f"{name} is None; is a return missing?")
    return [checks.finite(name, part) for part in (values if several and np.iterable(values) else [values])]
