"""The solver for ε-SVR's dual. Machinery: ma2021 leaves this to an R package.

    minimise ½ βᵀΩβ − yᵀβ + ε‖β‖₁   with |βᵢ| ≤ C and Σβᵢ = 0

It is a proximal-point method with Newton steps inside. Adding ‖β − centre‖²/(2σ) to the dual rounds off
the corners of the ε-insensitive loss. Each row's β then follows from its residual (`_response`): 0 inside
the tube, ±C well outside, and on a ramp of width C/σ between. The primal becomes smooth and piecewise
quadratic, and a Newton step on it is a small LS-SVM system on just the rows that are on a ramp. Moving the
centre to the last answer and raising σ leads to the exact solution.

Rows inside the tube do not matter, so all this runs on a working set, which grows until no row outside it objects.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from nnfinance.numerics import Array, checks
from nnfinance.numerics.gram import Factored, Gram, Stored, largest

FIRST_ROWS = 400  # a smaller working set is no faster: the time goes on calling NumPy


@dataclass(frozen=True)
class Problem:
    gram: Gram
    y: Array
    cost: float
    epsilon: float
    tol: float  # in the units of y
    largest: float  # of Ω's entries


def bias_bounds(beta: Array, residual: Array, cost: float, epsilon: float) -> tuple[float, float]:
    """Give the least and the greatest b that the KKT conditions allow. β is optimal when least ≤ greatest.

        y − f ≤ ε unless β = C,  y − f ≥ −ε unless β = −C,  y − f ≥ ε if β > 0,  y − f ≤ −ε if β < 0

    beta: (n,), residual = y − Ωβ: (n,)
    """
    least = (residual - np.where(beta >= 0, epsilon, -epsilon))[beta < cost]
    greatest = (residual + np.where(beta <= 0, epsilon, -epsilon))[beta > -cost]
    return float(least.max()), float(greatest.min())


def solve(
    gram: Gram, y: Array, costs: Iterable[float], epsilon: float, tol: float, max_steps: int
) -> Iterator[tuple[float, Array, Array, float, int]]:
    """Yield each cost with its β, Ωβ, b and number of Newton steps. `tol` is in standard deviations of y."""
    n, tol, scale = len(y), tol * (float(y.std()) or 1.0), largest(gram) or 1.0
    beta, fitted, b = np.zeros_like(y), np.zeros_like(y), float(y.mean())
    rows, fresh = np.arange(0, n, -(-n // FIRST_ROWS)), True
    for cost in costs:
        checks.settings(cost=cost)
        shrink = cost / max(cost, np.abs(beta).max())
        beta, fitted, steps = (shrink * beta).clip(-cost, cost), shrink * fitted, 0
        while True:
            residual = y - fitted
            least, greatest = bias_bounds(beta, residual, cost, epsilon)
            if least - greatest <= 2 * tol:
                break
            if steps >= max_steps:
                raise ValueError(f"SVR did not converge in {steps:,} steps; scale X and y, or lower cost")
            excess = np.abs(residual - b) - epsilon
            typical = float(excess[excess > 0].mean()) if excess.max() > 0 else tol
            if not fresh:  # take in the rows that object, and a few that nearly do
                excess[rows] = 0.0
                size = len(rows) + int(np.count_nonzero(excess > 0)) + 32
                excess[rows] = np.inf
                rows = np.argpartition(-excess, size)[:size] if size < 0.7 * n else np.arange(n)
            part = Problem(
                gram if len(rows) == n and isinstance(gram, Stored) else gram.subset(rows),
                y[rows],
                cost,
                epsilon,
                tol / 2,
                scale,
            )
            if len(rows) == n:
                gram = part.gram
            elif fresh:  # the first working set only has to point the way
                part = replace(part, tol=max(tol / 2, typical / 50))
            sigma = _first_sigma(part, typical)
            beta[rows], b, taken = _descend(part, beta[rows], fitted[rows], b, sigma, max_steps - steps)
            fitted, steps, fresh = gram.times(beta), steps + taken, False
        yield cost, beta, fitted, (least + greatest) / 2, steps


def _first_sigma(p: Problem, typical: float) -> float:
    """Start with ramps a fifth as wide as a row's typical distance outside the tube, or wider if the cost is high.

    Wide ramps need few steps but hold many rows, so they are narrowed as the working set grows.
    """
    crowd = max(1.0, len(p.y) / FIRST_ROWS)
    return min(p.cost, 10 * crowd**1.5 * typical / p.largest) * 5 * crowd**0.5 / typical


def _descend(p: Problem, alpha: Array, f: Array, b: float, sigma: float, max_steps: int) -> tuple[Array, float, int]:
    """Solve on one working set, from w = φ(X)ᵀα with f = Ωα. Return β, b and the number of steps."""
    steepest = min(p.cost / p.tol, 1e11 / p.largest)  # beyond this, 1/σ is lost in the rounding of Ω
    sigma, centre, held, f_held = min(sigma, steepest), alpha, np.zeros(len(f)), np.zeros(len(f))
    for step in range(1, max_steps + 1):
        pull = centre + sigma * (p.y - f - b)
        beta = _response(pull, sigma * p.epsilon, p.cost)
        at_bound = np.abs(beta) == p.cost
        ramp = ((beta != 0) ^ at_bound).nonzero()[0]
        held, before = beta * at_bound, held
        f_held += p.gram.times(held - before)  # few rows change sides, so this is cheap

        goal = np.zeros(len(f))
        right = (f - f_held + beta / sigma)[ramp]
        goal[ramp], db = _newton_system(p, p.gram.subset(ramp), sigma, right, -float(held.sum()), alpha[ramp])
        df = f_held + p.gram.times(goal) - f
        goal += held

        t, exact = _step_length(p, sigma, pull, beta, alpha, goal, df, db)
        alpha, f, b = alpha + t * (goal - alpha), f + t * df, b + t * db
        if exact and np.abs(goal - centre).max() <= sigma * p.tol:
            return np.where(goal * beta > 0, goal.clip(-p.cost, p.cost), 0.0), b, step
        if exact or (t > 0.8 and sigma < steepest):
            centre = goal if exact else _response(centre + sigma * (p.y - f - b), sigma * p.epsilon, p.cost)
            sigma = min(sigma * (4 if exact else 2), steepest)
    return _feasible(alpha, p.cost), b, max_steps


def _response(pull: Array, tube: float, cost: float) -> Array:
    """Give the β that answers a pull: nothing within ±tube, then one for one, up to ±cost."""
    return np.minimum(np.maximum(pull - np.minimum(np.maximum(pull, -tube), tube), -cost), cost)


def _newton_system(
    p: Problem, gram: Gram, sigma: float, right: Array, total: float, beta: Array
) -> tuple[Array, float]:
    """Solve (Ω + I/σ) β + db = right with Σβ = total, which is Eq. (17) of ma2021 with σ for γ.

    It solves for a correction to the given β, and does so again if Ω is large enough for rounding to matter.
    """
    if len(right) == 0:
        return right, -total / sigma  # nothing curves the primal along b: move as if one row did
    db, sides = 0.0, np.ones((len(right), 2))
    for _ in range(1 if sigma * p.largest * len(right) < 1e7 or not isinstance(gram, Factored) else 3):
        sides[:, 0] = right - gram.times(beta) - beta / sigma - db
        u, v = gram.solve(1 / sigma, sides).T
        beta = beta + u
        shift = float((beta.sum() - total) / v.sum())
        beta, db = beta - shift * v, db + shift
    return beta, db


def _step_length(
    p: Problem, sigma: float, pull: Array, beta: Array, alpha: Array, goal: Array, df: Array, db: float
) -> tuple[float, bool]:
    """Choose how far to go from α towards the Newton goal, and tell whether the goal is the exact minimum."""
    change, tube = df + db, sigma * p.epsilon
    pull_change = sigma * change
    at_goal = _response(pull - pull_change, tube, p.cost)
    if np.abs(at_goal - goal).max() <= 0.1 * sigma * p.tol:
        rounding = 1e-9 * np.abs(goal).max()
        inside = (goal * np.sign(beta)).min() >= -rounding and np.abs(goal).max() <= p.cost + rounding
        if inside and abs(goal.sum()) <= rounding:
            return 1.0, True
    constant, curvature = float(df.dot(alpha)), float(df.dot(goal - alpha))

    def slope(t: float) -> float:
        response = at_goal if t == 1 else _response(pull - t * pull_change, tube, p.cost)
        return constant + t * curvature - float(change.dot(response))

    return _root(slope, constant - float(change.dot(beta))), False


def _root(slope: Callable[[float], float], at_zero: float) -> float:
    """Find roughly where a rising function, negative at 0, crosses zero: false position, starting from t = 1."""
    low, at_low, high, at_high, t = 0.0, at_zero, np.inf, np.inf, 1.0
    if at_zero >= 0:  # only by rounding, when the minimum has been reached
        return t
    for _ in range(60):
        value = slope(t)
        if (0.9 if t == 1 else 0.3) * at_zero <= value <= -0.3 * at_zero:  # a full step is worth favouring
            break
        if value < 0:
            low, at_low, at_high = t, value, at_high / 4
        else:
            high, at_high = t, value
        t = 2 * t if high == np.inf else low + (high - low) * at_low / (at_low - at_high)
    return t


def _feasible(alpha: Array, cost: float) -> Array:
    """Shrink an unfinished α into the box. It already sums to zero, and scaling keeps that."""
    return alpha * (cost / max(cost, np.abs(alpha).max()))
