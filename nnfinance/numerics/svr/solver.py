"""The solver for ε-SVR's dual on a long series, and the check on what `svr.solve_dual` gives for a short one.

`problem.py` states the problem. Rows well inside the tube do not matter, so we solve on a *working set*, which grows
until no row outside it objects. There `sketch.py` makes a guess, `leaps.py` corrects it, and `newton.py`, which always
converges, is needed only if that fails. Every answer is checked against all the rows.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nnfinance.errors import Refusal
from nnfinance.numerics import Array, Indices, checks, limits
from nnfinance.numerics.kernel import Kernel
from nnfinance.numerics.svr import gram
from nnfinance.numerics.svr.leaps import leap
from nnfinance.numerics.svr.newton import descend
from nnfinance.numerics.svr.problem import Point, Primal, Problem, Products
from nnfinance.numerics.svr.sketch import Sketch

LEAST_SET = 400  # rows; a smaller working set is no faster, since the time goes on calling NumPy
SPARE = 32  # rows just inside the tube that join the working set too, which often saves a round
MOST_OF_THE_ROWS = 0.4  # a working set larger than this share saves less than another round would cost
STRONGEST_PULL = 1e8  # of one row on f, over y's spread; beyond it, as on unscaled X, guesses are lost in rounding
SAMPLES = (300, 600, 1_200, 2_400)  # rows, from which the size of a long series' solution is forecast


@dataclass
class Solver:
    """Solves for one cost after another, each time starting from what it has already found."""

    kernel: Kernel  # positive definite
    X: Array
    y: Array
    epsilon: float
    accuracy: float  # as a share of y's spread
    max_steps: int
    primal: Primal

    def __post_init__(self) -> None:
        self.largest = float(self.kernel.diagonal(self.X).max()) or 1.0
        self.products = Products(gram.of(self.kernel, self.X), len(self.y))
        self.point = Point(np.zeros(len(self.y)), np.zeros(len(self.y)), float(self.y.mean()))
        self.point_cost = 0.0  # the cost for which `point` was found, or 0 at first

    @cached_property
    def sketch(self) -> Sketch:
        return Sketch(self.kernel, self.X, self.y)

    def problem(self, cost: float) -> Problem:
        checks.settings(cost=cost)
        spread = _spread(self.y, cost * self.largest)
        tol = self.accuracy * spread
        return Problem(self.products, self.primal, self.y, cost, self.epsilon, spread, tol, self.largest)

    def check_and_finish(
        self, whole: Problem, omega: Array, beta: Array, b: float, converged: bool
    ) -> tuple[Point, int]:
        """Take SMO's answer if it is the solution, and else go on from it. Never mend one that claims to be."""
        beta = beta.clip(-whole.cost, whole.cost)  # a step to the bound can round to just past it
        if not whole.is_allowed(beta):
            raise Refusal("svr.solve_dual gave a β that does not sum to 0 within ±cost; was it edited?")
        self.point, self.point_cost = Point(beta, omega @ beta, b), whole.cost
        least, greatest = whole.bias_range(self.point)
        miss = max(least - b, b - greatest)
        if converged and miss <= whole.tol:
            return self.point, 0
        if converged and not miss <= whole.tol + whole.rounding:
            raise Refusal("svr.solve_dual claims to have converged, but the KKT conditions fail; was it edited?")
        return self.solve(whole)

    def solve(self, whole: Problem) -> tuple[Point, int]:
        """Give the solution, and the number of steps that it took."""
        cost = whole.cost
        if cost < self.point_cost:
            return replace(self).solve(whole)  # afresh, since the last β may be past ±cost
        rows = np.flatnonzero(self.point.beta)
        edge_is_checked = self.kernel.is_linear(self.X.shape[1])
        steps = 0
        while (bias := whole.optimal_bias(self.point)) is None:
            if steps >= self.max_steps:
                remedy = "scale X and y to a standard deviation near 1, mend any wild values, or lower cost"
                if hasattr(self.kernel, "degree"):
                    remedy = f"lower the kernel's degree, {remedy}"
                raise Refusal(f"SVR did not converge within max_steps = {self.max_steps:,}; {remedy}")
            rows = self._working_set(whole, rows)
            if len(rows) > limits.most("svr edge") and not edge_is_checked:
                limits.require("svr edge", self._forecast_edge(cost))
                edge_is_checked = True
            steps += self._solve_on(whole, rows, self.max_steps - steps)
        return self.point._replace(b=bias), steps

    def _can_guess(self, whole: Problem) -> bool:
        """Tell whether to try `leaps.py`."""
        return whole.cost * self.largest <= STRONGEST_PULL * whole.spread

    def _working_set(self, whole: Problem, rows: Indices) -> Indices:
        """Add to `rows` those outside the tube, and a few that nearly are."""
        n = len(self.y)
        if self.point_cost > 0:
            excess = np.abs(whole.residual(self.point)) - self.epsilon
        elif self._can_guess(whole):  # there is only the sketch to go by, so allow for errors of half the tube
            guess_cost = self.sketch.refine(whole.cost, whole.spread)
            excess = np.abs(self.sketch.residual(guess_cost, whole.spread)) - self.epsilon / 2
        else:  # an even sample
            return np.arange(0, n, math.ceil(n / LEAST_SET))
        excess[rows] = np.inf
        size = max(int(np.count_nonzero(excess > 0)) + SPARE, LEAST_SET)
        return np.argpartition(-excess, size)[:size] if size < MOST_OF_THE_ROWS * n else np.arange(n)

    def _solve_on(self, whole: Problem, rows: Indices, max_steps: int) -> int:
        """Move `point` to the solution for these rows alone, and give the number of steps."""
        part = replace(whole, tol=whole.tol / 2)  # so that rounding cannot fail the check on all the rows
        if len(rows) < len(self.y):
            part = replace(part, products=Products(gram.of(self.kernel, self.X[rows]), len(rows)), y=self.y[rows])
        point = Point(self.point.beta[rows], self.point.f[rows], self.point.b)
        steps = 0
        if self._can_guess(whole):
            guess_cost = self.sketch.refine(whole.cost, whole.spread)
            if guess_cost > self.point_cost:
                guess = self.sketch.guess(rows, guess_cost, self.epsilon, whole.spread)
                point, steps = leap(part, point, guess, guess_cost, max_steps)
            else:
                point, steps = leap(part, point, point.beta, self.point_cost, max_steps)
        found, b = point.beta, point.b
        if steps == 0 or part.optimal_bias(point) is None:
            found, b, more_steps = descend(part, point, max_steps - steps)
            steps += more_steps

        beta = np.zeros(len(self.y))
        beta[rows] = found
        f = self.products.of(beta, whole.cost) if whole.rounding < whole.tol else self.products.gram.times(beta)
        self.point = Point(beta, f, b)
        self.point_cost = whole.cost
        return steps

    def _forecast_edge(self, cost: float) -> int:
        """Forecast how many rows end on the tube's edge, by how their number grows as a sample doubles.

        The growth slows as the rows crowd together, so the forecast errs high, and can stop once within the limit.
        """
        n = len(self.y)
        edge_before = 1
        for size in SAMPLES:
            rows = np.arange(size) * n // size
            rough = replace(self, X=self.X[rows], y=self.y[rows], accuracy=0.03)
            beta = rough.solve(rough.problem(cost))[0].beta
            on_edge = rough.X[(beta != 0) & (np.abs(beta) < cost)]
            edge = max(len(np.unique(on_edge, axis=0)), 1)  # a row's copies count as one
            power = min(np.log2(edge / edge_before), 1)  # the edge grows as rows to this power
            forecast = round(edge * (n / size) ** power)
            if forecast <= limits.most("svr edge"):
                break
            edge_before = edge
        return forecast


def _spread(y: Array, pull: float) -> float:
    """Give y's standard deviation or, where outliers swell that, the range of the middle half of its values.

    The range is kept above a small share of the deviation, and of a row's greatest `pull` on f, so that a tolerance
    which is a share of it stays clear of rounding.
    """
    deviation = float(y.std())
    values = np.unique(y[:: len(y) // 1_000 + 1])  # a thousand are enough to find the quartiles
    middle = float(values[3 * len(values) // 4] - values[len(values) // 4])
    return min(deviation, max(middle, 1e-8 * deviation, 1e-6 * pull)) or 1.0
