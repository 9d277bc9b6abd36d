"""The sure way to find the zones of `problem.py`: Newton's method, with a search along each step.

With the corners rounded off, the primal is smooth and piecewise quadratic. Solving for the present zones is a Newton
step on it, and going only as far as the primal falls makes the steps converge from any start.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from nnfinance.numerics import Array
from nnfinance.numerics.svr.problem import Point, Problem

# These were found by timing fits. Other values take more steps, and reach the same answer.
NEARLY_FULL = 0.8  # a step this long shows that the zones are nearly right, so σ may double
FLAT_ENOUGH = 0.3  # a search ends where the slope is this share of that at its start
FULL_STEP_SLOPE = 0.9  # or at the full step, if the primal still falls there at under this share


def descend(problem: Problem, point: Point, max_steps: int) -> tuple[Array, float, int]:
    """Solve, starting from `point`. Return β, b and the number of steps."""
    centre = point.beta
    sigma = _first_sigma(problem, point)
    for step in range(1, max_steps + 1):
        residual = problem.residual(point)
        response = problem.response(residual, centre, sigma)
        zones = problem.zones(response)
        goal = problem.solve_zones(zones, centre, sigma, near=point)

        if _is_minimum(problem, goal, zones, centre, sigma):
            if np.abs(goal.beta - centre).max() <= sigma * problem.tol:  # the rounding-off no longer matters
                beta = np.where(goal.beta * zones > 0, goal.beta.clip(-problem.cost, problem.cost), 0.0)
                return beta, goal.b, step
            point = goal
            centre = goal.beta
            sigma = min(4 * sigma, problem.steepest)
            continue

        t = _step_length(point, goal, residual, response, partial(problem.response, centre=centre, sigma=sigma))
        point = _between(point, goal, t)
        if t > NEARLY_FULL and sigma < problem.steepest:
            centre = problem.response(problem.residual(point), centre, sigma)
            sigma = min(2 * sigma, problem.steepest)
    return point.beta, point.b, max_steps


def _first_sigma(problem: Problem, point: Point) -> float:
    """Choose how steep the ramps are at first. Wide ramps need few steps, but hold many rows, so each step is slow.

    The constants were found by timing fits of 340 to 10,000 rows. They affect the time, and not the answer.
    """
    excess = np.abs(problem.residual(point)) - problem.epsilon
    typical_excess = float(excess[excess > 0].mean()) if excess.max() > 0 else problem.tol
    crowding = max(1.0, len(excess) / 400)  # up to 400 rows, every step is quick
    ramp_width = typical_excess / (5 * crowding**0.5)
    # A β of excess/largest takes a lone row to the tube. If the cost is far above that, few rows will reach it.
    likely_beta = min(problem.cost, 10 * crowding**1.5 * typical_excess / problem.largest)
    return min(likely_beta / ramp_width, problem.steepest)


def _is_minimum(problem: Problem, goal: Point, zones: Array, centre: Array, sigma: float) -> bool:
    """Tell whether the zones were right: the goal's β is allowed, up to rounding, and answers its own residuals."""
    size = float(np.abs(goal.beta).max())
    rounding = 1e-9 * size
    if size > problem.cost + rounding or (goal.beta * zones).min() < -rounding or abs(goal.beta.sum()) > rounding:
        return False
    mismatch = problem.response(problem.residual(goal), centre, sigma) - goal.beta
    return bool(np.abs(mismatch).max() <= 0.1 * sigma * problem.tol)  # a tenth of the tolerance, in the units of β


def _between(start: Point, goal: Point, t: float) -> Point:
    """Go a share t of the way."""
    beta = start.beta + t * (goal.beta - start.beta)
    return Point(beta, start.f + t * (goal.f - start.f), start.b + t * (goal.b - start.b))


def _step_length(
    start: Point, goal: Point, residual: Array, response: Array, respond: Callable[[Array], Array]
) -> float:
    """Find roughly the share t of the way to the goal at which the primal is least.

    `respond` gives the β that answers any residuals, and `response` is what it gives for those at the start.
    """
    df = goal.f - start.f
    change = df + (goal.b - start.b)  # in each row's prediction
    flatness_slope = float(df.dot(start.beta))  # of ½‖w‖², at the start
    flatness_curvature = float(df.dot(goal.beta - start.beta))

    def slope(t: float) -> float:
        loss_slope = -float(change.dot(respond(residual - t * change)))
        return flatness_slope + t * flatness_curvature + loss_slope

    return _rough_root(slope, at_zero=flatness_slope - float(change.dot(response)))


def _rough_root(slope: Callable[[float], float], at_zero: float) -> float:
    """Find roughly where a rising function, negative at 0, crosses zero: by false position, starting from t = 1."""
    if at_zero >= 0:  # only by rounding, when the minimum has been reached
        return 1.0
    low, at_low = 0.0, at_zero
    high, at_high = np.inf, np.inf
    t = 1.0
    for _ in range(60):  # more doublings than a float has bits
        value = slope(t)
        still_falling = FULL_STEP_SLOPE if t == 1 else FLAT_ENOUGH
        if still_falling * at_zero <= value <= -FLAT_ENOUGH * at_zero:
            break
        if value < 0:
            low, at_low = t, value
            at_high /= 4  # as in the Illinois method, so that the far end moves too
        else:
            high, at_high = t, value
        t = 2 * t if high == np.inf else low + (high - low) * at_low / (at_low - at_high)
    return t
