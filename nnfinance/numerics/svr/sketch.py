"""A guess at ε-SVR's solution, from a sketch of Ω with few features. It only has to put most rows in the right zone.

The sketch is Ω ≈ φφᵀ + diag(e), where e is what φ leaves unexplained. Its constants were found by timing fits of 600 to
40,000 rows. They affect the time, and not the answer.
"""

import numpy as np

from nnfinance.numerics import Array, Indices
from nnfinance.numerics.cholesky import Factor
from nnfinance.numerics.kernel import Kernel
from nnfinance.numerics.svr.gram import CACHE_BYTES

FEATURES = 3.5  # times √rows: a sketch this wide takes about a quarter of the time that all of Ω does
# A row's β moves its own prediction by e β more than φ says. As shares of y's spread, that error is on average:
NEGLIGIBLE = 1e-3
TOLERABLE = 0.2
ITERATIONS = 15
PENALTY = 0.15  # ADMM's ρ, in units of y's spread over the cost
RELAXATION = 1.7  # Boyd and others (2011), section 3.4.3, advise 1.5 to 1.8


class Ridge:
    """Ridge regression on φ, with a bias, made ready for many targets."""

    def __init__(self, phi: Array, penalty: float) -> None:
        self.phi = phi
        totals = np.ones(len(phi)) @ phi
        products = phi.T @ phi
        products += max(penalty, 1e-12 * products.trace()) * np.eye(len(totals))  # any less is lost in rounding
        self.inverse = np.linalg.inv(products - np.outer(totals, totals) / len(phi))

    def residual(self, y: Array) -> Array:
        residual = y - self.phi @ (self.inverse @ ((y - y.mean()) @ self.phi))
        return residual - residual.mean()


class Sketch:
    """A narrow φ(X), which widens as higher costs need it to."""

    def __init__(self, kernel: Kernel, X: Array, y: Array) -> None:
        n = len(X)
        self.y = y
        self.factor = Factor(kernel, X, min(round(FEATURES * n**0.5), CACHE_BYTES // (8 * n)))

    def refine(self, cost: float, spread: float) -> float:
        """Add the features that this cost needs, and give the greatest cost, up to it, at which a guess is of use."""
        aim = NEGLIGIBLE * spread / cost * len(self.y)
        while self.factor.unexplained.sum() > aim:
            if not self.factor.grow(aim):
                # The error puts a share of the rows on the ramps, so a longer series must have less of it.
                tolerable = TOLERABLE * spread * min(1, 10_000 / len(self.y))
                return min(cost, tolerable / float(self.factor.unexplained.mean()))
        return cost

    def residual(self, cost: float, spread: float) -> Array:
        """Give every row's residual under ridge regression, which shows roughly which rows will matter."""
        return Ridge(self.factor.phi, PENALTY * spread / cost).residual(self.y)

    def guess(self, rows: Indices, cost: float, epsilon: float, spread: float) -> Array:
        """Give β for these rows by ADMM, the alternating direction method of multipliers.

        It keeps two copies of β, and draws them together. One minimises the smooth part of the dual, which is ridge
        regression, and the other the rest, which takes each row alone. `gap` sums their differences so far.
        """
        y, unexplained = self.y[rows], self.factor.unexplained[rows]
        rho = PENALTY * spread / cost
        ridge = Ridge(self.factor.phi[rows], rho)
        beta: Array = np.zeros(len(y))
        gap: Array = np.zeros(len(y))
        for _ in range(ITERATIONS):
            smooth = ridge.residual(y + rho * (beta - gap)) / rho
            target = RELAXATION * smooth + (1 - RELAXATION) * beta + gap
            pull = rho * target
            beta = ((pull - pull.clip(-epsilon, epsilon)) / (rho + unexplained)).clip(-cost, cost)
            gap = target - beta
        return beta
