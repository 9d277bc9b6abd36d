"""Solve ε-SVR's dual on one set of rows, by a proximal-point method with Newton steps inside.

Adding ‖β − centre‖²/(2σ) to the dual rounds off the corners of the ε-insensitive loss. Each row's β then follows from
its residual (`_response`): 0 inside the tube, ±C well outside, and on a ramp of width C/σ between. The primal becomes
smooth and piecewise quadratic, and a Newton step on it is a small LS-SVM system on just the rows that are on a ramp.
Moving the centre to the last answer and raising σ leads to the exact solution.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnfinance.numerics import Array
from nnfinance.numerics.gram import Factored, Gram


@dataclass(frozen=True)
class Problem:
    gram: Gram
    y: Array
    cost: float
    epsilon: float
    tol: float  # in the units of y
    largest: float  # of Ω's entries


def descend(p: Problem, alpha: Array, f: Array, b: float, sigma: float, max_steps: int) -> tuple[Array, float, int]:
    """Solve, starting from w = φ(X)ᵀα with f = Ωα. Return β, b and the number of steps."""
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
    return alpha * (p.cost / max(p.cost, np.abs(alpha).max())), b, max_steps  # scaled into the box, it still sums to 0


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
