"""ε-SVR's dual on one set of rows, and the step that both ways of solving it take.

    minimise ½ βᵀΩβ − yᵀβ + ε‖β‖₁   with |βᵢ| ≤ C and Σβᵢ = 0

Adding ‖β − centre‖²/(2σ) rounds off the corners of the ε-insensitive loss. Each row's β then follows from its
residual: it is 0 inside the tube, ±C well outside, and on a *ramp* of width C/σ between. If we knew which of these
five *zones* each row is in, one LS-SVM system on just the ramps' rows would give β. So solving is a search for the
zones. Moving the centre to the last answer, and raising σ, leads to the answer without the rounding-off.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nnfinance.numerics import Array
from nnfinance.numerics.svr.gram import Factored, Gram

RAMP, BOUND = 1, 2  # as `Problem.zones` numbers them

Primal = Callable[[float, Array, float], float]  # ma2021's Eq. (12), from ‖w‖², the residuals and the cost


class Point(NamedTuple):
    """A predictor Σᵢ βᵢ K(xᵢ, x) + b. Until it is the solution, its β need not lie within ±C."""

    beta: Array
    f: Array  # Ωβ
    b: float


class Products:
    """Ωβ, carried forward. Most βᵢ are 0 or ±C and stay so, and only the others need their rows of Ω again."""

    def __init__(self, gram: Gram, n: int) -> None:
        self.gram = gram
        self.signs: Array = np.zeros(n)
        self.product: Array = np.zeros(n)

    def of_signs(self, signs: Array) -> Array:
        """Give Ω times a vector of −1, 0 and 1, from its difference with the last one."""
        self.product = self.product + self.gram.times(signs - self.signs)
        self.signs = signs
        return self.product

    def of(self, beta: Array, cost: float) -> Array:
        """Give Ωβ."""
        signs = np.sign(beta) * (np.abs(beta) == cost)
        return cost * self.of_signs(signs) + self.gram.times(beta - cost * signs)


@dataclass(frozen=True)
class Problem:
    """The dual, with the tolerance to which it is to be solved."""

    products: Products
    primal: Primal
    y: Array
    cost: float
    epsilon: float
    spread: float  # of y
    tol: float  # in the units of y
    largest: float  # of Ω's entries

    @property
    def rounding(self) -> float:
        """Far more than a residual gathers, if it is carried forward from step to step."""
        return float(100 * np.finfo(float).eps * len(self.y) * (self.cost * self.largest + np.abs(self.y).max()))

    @property
    def steepest(self) -> float:
        """The greatest useful σ. Beyond it the ramps are narrower than `tol`, or Ω + I/σ has under 5 digits of I/σ."""
        return min(self.cost / self.tol, 1e11 / self.largest)

    def residual(self, point: Point) -> Array:
        return self.y - point.f - point.b

    def objective(self, point: Point) -> float:
        return self.primal(float(point.beta @ point.f), self.residual(point), self.cost)

    def response(self, residual: Array, centre: Array, sigma: float) -> Array:
        """Give the β that answers each residual: 0 within the tube, then rising with slope σ, up to ±C."""
        pull = centre + sigma * residual
        tube = sigma * self.epsilon
        return (pull - pull.clip(-tube, tube)).clip(-self.cost, self.cost)

    def zones(self, beta: Array) -> Array:
        """Give each row's zone: 0 inside the tube, ±1 on a ramp, and ±2 where β is ±C."""
        return np.sign(beta) + np.trunc(beta / self.cost)

    def solve_zones(self, zones: Array, centre: Array, sigma: float, near: Point) -> Point:
        """Give what the solution would be if every row stayed in its zone. A point `near` it saves digits."""
        gram = self.products.gram
        ramp = (np.abs(zones) == RAMP).nonzero()[0]
        ramp_gram = gram.subset(ramp)  # first, since the products can use any rows that this caches
        signs = np.trunc(zones / BOUND)
        beta = self.cost * signs
        f_bound = self.cost * self.products.of_signs(signs)
        if len(ramp) == 0:  # nothing fixes b, so move it as if one row were on a ramp
            return Point(beta, f_bound, near.b + float(beta.sum()) / sigma)

        right = (self.y - f_bound - near.b + centre / sigma)[ramp] - self.epsilon * zones[ramp]
        on_ramp = np.zeros(len(beta))
        on_ramp[ramp], db = self._solve_ramp(ramp_gram, sigma, right, -float(beta.sum()), near.beta[ramp])
        return Point(beta + on_ramp, f_bound + gram.times(on_ramp), near.b + db)

    def _solve_ramp(self, gram: Gram, sigma: float, right: Array, total: float, beta: Array) -> tuple[Array, float]:
        """Solve (Ω + I/σ) β + db = right with Σβ = total, which is Eq. (17) of ma2021 with σ for γ.

        This solves for a correction to the given β. Woodbury's identity loses the digits of the system's condition
        number, so where that may pass 1e7, a factored Ω has its answer corrected twice more.
        """
        loses_digits = isinstance(gram, Factored) and sigma * self.largest * len(right) >= 1e7
        db = 0.0
        sides = np.ones((len(right), 2))
        for _ in range(3 if loses_digits else 1):
            sides[:, 0] = right - gram.times(beta) - beta / sigma - db
            correction, per_unit_of_b = gram.solve(1 / sigma, sides).T
            beta = beta + correction
            shift = float((beta.sum() - total) / per_unit_of_b.sum())
            beta = beta - shift * per_unit_of_b
            db += shift
        return beta, db

    def is_allowed(self, beta: Array) -> bool:
        return bool(np.abs(beta).max() <= self.cost and abs(beta.sum()) <= 1e-7 * self.cost)

    def bias_range(self, point: Point) -> tuple[float, float]:
        """Give the least and the greatest b that the KKT conditions allow. If β is not optimal, they cross.

        With r = y − Ωβ − b:   r ≤ ε unless β = C,   r ≥ −ε unless β = −C,   r ≥ ε if β > 0,   r ≤ −ε if β < 0
        """
        beta, epsilon = point.beta, self.epsilon
        unbiased = self.y - point.f
        least = (unbiased - np.where(beta >= 0, epsilon, -epsilon))[beta < self.cost].max()
        greatest = (unbiased + np.where(beta <= 0, epsilon, -epsilon))[beta > -self.cost].min()
        return float(least), float(greatest)

    def optimal_bias(self, point: Point) -> float | None:
        """Give the middle of the b with which the KKT conditions hold to `tol`, or None if β is not optimal."""
        if not self.is_allowed(point.beta):
            return None
        least, greatest = self.bias_range(point)
        return (least + greatest) / 2 if least - greatest <= 2 * self.tol else None
