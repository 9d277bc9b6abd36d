"""Check an analytic gradient against central differences, on every coordinate."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nnfinance.errors import Refusal
from nnfinance.gradcheck import precision, slips
from nnfinance.gradcheck.layout import Layout, Place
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
    """The worst coordinate of a check, and what became of the rest."""

    error: float
    where: Place
    analytic: float
    numerical: float
    size: int = 1  # how many coordinates there are
    failed: tuple[Place, ...] = ()
    undecided: tuple[Place, ...] = ()  # neither confirmed to the tolerance, nor shown to be wrong
    tolerance: float = TOLERANCE
    hint: str = ""
    unconfirmed: tuple[str, ...] = ()  # the arrays with too few confirmed coordinates, such as "array 0"
    precision: str = "float64"  # the shortest in which f or the gradient was computed

    @property
    def passed(self) -> bool:
        """Whether no coordinate is wrong, and enough are confirmed in every array."""
        return not self.failed and not self.unconfirmed

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        if self.failed:
            values = f"analytic {self.analytic:.9g}, numerical {self.numerical:.9g}"
            count = f"{len(self.failed)} of {self.size} coordinates fail"
            return f"FAILED at {list(self.where)}: {values}; {count}. {self.hint}".rstrip()
        if self.unconfirmed:
            return f"UNDECIDED: too few coordinates of {' and '.join(self.unconfirmed)} are confirmed. {self._cause()}"
        if self.undecided:
            count = f"{len(self.undecided)} of {self.size} coordinates undecidable"
            first = f"the first at {list(self.undecided[0])}"
            return f"passed to a relative {self.tolerance:g}, with {count}, {first}. {self._cause()}"
        return f"passed: every coordinate agrees to a relative {self.tolerance:g}"

    def _cause(self) -> str:
        if self.precision != "float64":
            return f"The values are computed in {self.precision}, which has too few digits. Compute in float64."
        return (
            "There the slope is truly zero, or saturation has lost it in rounding, or f has a kink. "
            "Scale the inputs to about 1, or try another point."
        )


def check(
    f: Callable[[Any], Any],
    gradient: Callable[[Any], Any] | ArrayLike,
    x: ArrayLike,
    h: float = STEP,
    tolerance: float = TOLERANCE,
) -> Result:
    """Check `gradient`, a function or its value, against the scalar function f at the point x.

    x is an array, or a list of NumPy arrays such as a network's layers; f then takes such a list, and the gradient
    is one too. The longest step h suits an f that bends over distances of about 1, or any amount less.

    A coordinate fails if it is off by more than the relative tolerance, and by more than a kink or rounding could
    explain. One where both values are 0 counts neither way. The check passes if none fails, and every array has
    coordinates that count, at least half of them confirmed.
    """
    checks.positive("h", h)
    checks.positive("tolerance", tolerance)
    layout = Layout(x)
    point = layout.point
    if (point + h / 2 == point).any():
        raise Refusal(f"h = {h:g} is lost in the rounding of x; raise h")

    def flat_f(values: Array) -> Any:
        return f(layout.like_x(values))

    if np.ndim(flat_f(point.copy())) != 0:
        raise Refusal("f must return one number; sum its values")
    claimed = gradient(layout.like_x(point.copy())) if callable(gradient) else gradient
    claimed_arrays = layout.arrays_in("gradient", claimed)
    analytic = layout.flat_gradient(claimed_arrays)

    f_precision = precision.of_function(flat_f, point, h)
    estimates = [
        _estimate(_along(flat_f, point, i), point[i], analytic[i], h, tolerance, f_precision) for i in range(len(point))
    ]
    numerical, doubt = checks.finite("f near x", estimates).T
    errors = relative_errors(analytic, numerical)
    confirmed = doubt == 0

    precisions = [precision.of_values(array) for array in claimed_arrays]
    for part, stored in zip(layout.parts, precisions):
        if stored != "float64":  # allow the gradient a hundred roundings, at the size of its largest value
            doubt[part] += 100 * precision.epsilon(stored) * np.abs(analytic[part]).max()
    failed = (errors > tolerance) & (np.abs(analytic - numerical) > doubt)
    undecided = ~confirmed & ~failed
    counts = (analytic != 0) | (numerical != 0)
    unconfirmed = [name for name, part in zip(layout.names, layout.parts) if not _enough(confirmed[part], counts[part])]

    worst = _first_largest(np.where(undecided, -1.0, errors))
    return Result(
        error=float(errors[worst]),
        where=layout.places[worst],
        analytic=float(analytic[worst]),
        numerical=float(numerical[worst]),
        size=len(point),
        failed=tuple(layout.places[i] for i in np.flatnonzero(failed)),
        undecided=tuple(layout.places[i] for i in np.flatnonzero(undecided)),
        tolerance=tolerance,
        hint=_hint(layout, analytic, numerical, worst) if failed.any() else "",
        unconfirmed=tuple(unconfirmed),
        precision=max([f_precision, *precisions], key=precision.epsilon),
    )


def _enough(confirmed: NDArray[np.bool_], counts: NDArray[np.bool_]) -> bool:
    """Tell whether an array has coordinates that count, and at least half of them are confirmed."""
    return bool(counts.any() and confirmed[counts].mean() >= 0.5)


def _first_largest(values: Array) -> int:
    """Find the largest value. Of those that tie to rounding, take the first, so that every machine agrees."""
    return int(np.isclose(values, values.max(), atol=0).argmax())


def _hint(layout: Layout, analytic: Array, numerical: Array, worst: int) -> str:
    """Name the slip, if it is a common one, in the array that holds the worst coordinate."""
    number = layout.places[worst][0] if layout.several else 0
    slip = slips.name(layout.split(analytic)[number], layout.split(numerical)[number])
    if slip and len(layout.parts) > 1:
        return f"In array {number}: {slip}"
    return slip


def _along(f: Function, x: Array, i: int) -> Function:
    """Give f as a function of coordinate i alone. It remembers its values, since the differences share them."""

    @cache
    def value_at(t: float) -> float:
        moved = x.copy()
        moved[i] = t
        return float(f(moved))

    return lambda t: value_at(float(t))


def _estimate(f: Function, at: float, analytic: float, h: float, tolerance: float, kind: str) -> tuple[float, float]:
    """Estimate the slope of a function of one number, and by how much that may be off: 0 if it confirms `analytic`.

    A tiny parameter bends f over distances far under h. So we start again from ever shorter steps, and keep the
    estimate that is surest for its size. One that is not sure to within half counts only if it is the first.
    """
    best, doubt = _estimate_from(f, at, analytic, h, tolerance, kind)
    for longest in h * 1e-4 ** np.arange(1, 7):
        if doubt == 0:
            break
        slope, spread = _estimate_from(f, at, analytic, longest, tolerance, kind)
        # Compare spread / |slope| with doubt / |best|. Put as `not … <`, it also replaces a best that is NaN.
        if spread < abs(slope) / 2 and not doubt * abs(slope) < spread * abs(best):
            best, doubt = slope, spread
    return best, doubt


@np.errstate(all="ignore")  # a long step may leave the domain of f, and a short one be lost in rounding
def _estimate_from(
    f: Function, at: float, analytic: float, h: float, tolerance: float, kind: str
) -> tuple[float, float]:
    """Do as `_estimate` does, with steps from h down.

    A kink within the step spoils a difference, so shorter steps are tried until rounding would spoil it more.
    `kind` is the precision in which f computes.
    """
    t = np.array(at)
    noise = 4 * float(np.spacing(np.abs(f(t)).astype(kind)))  # f is taken to be off by four units in its last place
    if kind != "float64":  # f may round its argument too
        noise += precision.epsilon(kind) * abs(at * analytic)
    best, doubt = np.nan, np.inf
    for step in h * 0.1 ** np.arange(6):
        if noise / step > doubt:
            break
        slope = numerical_gradient(f, t, step)
        bend, half_bend = _bend(f, t, step), _bend(f, t, step / 2)
        # Halving the step halves a smooth bend, and leaves a kink's whole. The test lies midway between the two.
        kink = abs(half_bend) > 0.75 * abs(bend) + tolerance * abs(slope) + noise / step
        if relative_errors(np.array(analytic), slope) <= tolerance and not kink:
            return float(slope), 0.0
        if step == h:
            noise = np.fmax(noise, _rounding(f, t, h))
        from_rounding = 3 * noise / step  # [4 D(h/2) − D(h)] / 3 magnifies noise by (8 + 1) / 3h
        from_curvature = abs(slope - central_difference(f, t, step))
        from_kink = abs(half_bend - bend / 2)
        spread = float(from_rounding + from_curvature + from_kink)
        if spread < doubt:
            best, doubt = float(slope), spread
    return best, 1.5 * doubt  # half as much again, since the doubt is itself an estimate


def _bend(f: Function, t: Array, step: float) -> float:
    """Give the slope to the right of t, less that to the left."""
    return float(f(t + step) - 2 * f(t) + f(t - step)) / step


def _rounding(f: Function, t: Array, h: float) -> float:
    """Measure the rounding inside f. Over a stretch of h/1000, that is all that third differences show."""
    gap = h / 9973  # not a round share of h, on which the roundings might repeat and cancel
    return float(np.abs(np.diff([f(t + h - k * gap) for k in range(10)], 3)).max())
