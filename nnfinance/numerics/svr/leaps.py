"""The quick way to find the zones of `problem.py`, from a good guess: solve, move the misplaced rows, and repeat.

This is a primal-dual active-set method. It takes a third of the steps of `newton.py`, but it can go round in circles,
so it gives up when it stops gaining. Its constants were found by timing fits of 600 to 40,000 rows. They affect the
time, and not the answer.
"""

from dataclasses import replace

import numpy as np

from nnfinance.numerics import Array
from nnfinance.numerics.svr.problem import RAMP, Point, Problem

FIRST_WIDTH = 0.04  # of the ramps, as a share of y's spread
SETTLED = 0.4  # once the rows that move are under this share of those on the ramps, the cost or σ rises
RISE = 2  # by this factor
STRAYS = 3  # so few moving rows count as settled, however few are on the ramps
PATIENCE = 5  # steps in a row that may fail to lower the primal
MOST_STEPS = 40  # in all; ten to twenty are usual
FEW = 100  # rows that may always join the ramps in one step, since so small a system takes no time
MANY = 2_000  # and the most that ever may


def leap(problem: Problem, start: Point, guess: Array, guess_cost: float, max_steps: int) -> tuple[Point, int]:
    """Give the solution, or else the best point seen, and the number of steps. `guess` is β at a cost up to C."""
    stage = replace(problem, cost=guess_cost)
    zones = stage.zones(guess)
    centre = guess
    sigma = guess_cost / (FIRST_WIDTH * problem.spread)
    point = start
    best, lowest = start, np.inf
    idle_steps = 0
    for step in range(1, min(max_steps, MOST_STEPS) + 1):
        sigma = min(sigma, stage.steepest)
        point = stage.solve_zones(zones, centre, sigma, near=point)
        if problem.optimal_bias(point) is not None:
            return point, step
        primal = problem.objective(point)
        if primal < lowest:
            best, lowest = point, primal
            idle_steps = 0
        else:
            idle_steps += 1
        if idle_steps == PATIENCE:
            break

        residual = stage.residual(point)
        response = stage.response(residual, centre, sigma)
        wanted = stage.zones(response)
        moves = np.count_nonzero(wanted != zones)
        settled = moves <= max(SETTLED * np.count_nonzero(np.abs(zones) == RAMP), STRAYS)
        zones = _move(zones, wanted, np.abs(np.abs(residual) - stage.epsilon))
        if settled:
            higher_cost = min(RISE * stage.cost, problem.cost)
            centre = response * (higher_cost / stage.cost)
            stage = replace(stage, cost=higher_cost)
            sigma *= RISE
    return (best if lowest < problem.objective(start) else start), step


def _move(zones: Array, wanted: Array, distance: Array) -> Array:
    """Move each row one zone towards the one it wants. Rows that jumped over a ramp would overshoot together.

    The ramps' rows may at most double, and those at the greatest `distance` from the tube's edge join first.
    """
    moved = wanted.clip(zones - 1, zones + 1)
    on_ramp = np.abs(zones) == RAMP
    joining = np.flatnonzero((moved != zones) & ~on_ramp)
    room = min(max(int(np.count_nonzero(on_ramp)), FEW), MANY)
    waiting = joining[np.argsort(-distance[joining])[room:]]
    moved[waiting] = zones[waiting]
    return moved
