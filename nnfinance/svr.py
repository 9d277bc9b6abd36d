"""Support vector regression: ma2021, Eqs. (10)–(13).

As printed, (11) and (12) bound all the errors together by ε, so noisy data have no solution. The usual R
packages solve soft-margin ε-SVR, and so do we. Samples are rows, as in the paper's X.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nnfinance import kernels
from nnfinance.kernels import Kernel, Linear
from nnfinance.numerics import Array, Indices, checks, gram, limits, svr_solver


def linear_predictor(X: Array, w: Array, b: float) -> Array:
    """Predict with a plane: ma2021, Eq. (10).

        f(x) = w·x + b

    X: (samples, inputs), w: (inputs,) -> (samples,)
    """
    return X @ w + b


def slack(residual: Array, epsilon: float) -> Array:
    """Measure how far each row lies outside the tube: ma2021, Eq. (11), row by row and made soft.

        ξᵢ = max(0, |f(xᵢ) − yᵢ| − ε)

    residual: (samples,) -> (samples,)
    """
    return np.maximum(np.abs(residual) - epsilon, 0.0)


def primal_objective(w_squared: float, xi: Array, cost: float) -> float:
    """Weigh flatness against the rows outside the tube: ma2021, Eq. (12), with slack.

        ½‖w‖² + C Σᵢ ξᵢ

    w_squared: ‖w‖², xi: (samples,)
    """
    return w_squared / 2 + cost * float(xi.sum())


def dual_objective(w_squared: float, beta: Array, y: Array, epsilon: float) -> float:
    """Bound Eq. (12) from below, for any β with |βᵢ| ≤ C and Σβᵢ = 0. The bound is tight at the solution.

        yᵀβ − ε Σᵢ |βᵢ| − ½‖w‖²,   where w = Σᵢ βᵢ φ(xᵢ), so ‖w‖² = βᵀΩβ

    beta, y: (samples,)
    """
    return float(y @ beta - epsilon * np.abs(beta).sum() - w_squared / 2)


def kernel_predictor(X: Array, kernel: Kernel, centres: Array, beta: Array, b: float) -> Array:
    """Predict with a plane in feature space: ma2021, Eq. (13), with w = Σᵢ βᵢ φ(xᵢ).

        f(x) = wᵀφ(x) + b = Σᵢ βᵢ K(xᵢ, x) + b

    X: (samples, inputs), centres: (n, inputs), beta: (n,) -> (samples,)
    """
    if isinstance(kernel, Linear):
        return linear_predictor(X, beta @ centres, b)
    return kernel.expand(X, centres, beta) + b


def definite_part(omega: Array) -> tuple[Array, Array]:
    """Keep the positive eigenvalues of a kernel matrix, which gives the nearest matrix that is an inner product.

        Ω₊ = V Λ Vᵀ

    omega: (n, n) -> V: (n, rank), and Λ's diagonal: (rank,)
    """
    values, vectors = np.linalg.eigh(omega)
    kept = values > 1e-12 * np.abs(values).max()
    return vectors[:, kept], values[kept]


@dataclass(frozen=True)
class Machine:
    """A fitted SVR."""

    kernel: Kernel
    centres: Array  # the rows that Eq. (13) sums over: the support vectors
    coefficients: Array  # their weights in that sum
    b: float
    beta: Array  # the dual solution, one value for each training row
    converged: bool
    steps: int
    duality_gap: float  # Eq. (12), with slack, less its lower bound

    @property
    def support(self) -> Indices:
        """The training rows that are support vectors."""
        return np.flatnonzero(self.beta)

    def predict(self, X: ArrayLike) -> Array:
        """X: (samples, inputs) -> (samples,)"""
        X = checks.matrix("X", X, self.centres.shape[1])
        return kernel_predictor(X, self.kernel, self.centres, self.coefficients, self.b)


def fit(
    X: ArrayLike,
    y: ArrayLike,
    kernel: Kernel | None = None,
    cost: float = 1.0,
    epsilon: float = 0.1,
    *,
    tol: float = 1e-4,
    max_steps: int = 5000,
) -> Machine:
    """Solve soft-margin ε-SVR. The kernel is by default Gaussian with γ = 1/inputs.

    `converged` says whether every row meets its KKT condition to `tol` standard deviations of y.

    With a kernel that is not positive definite, such as the sigmoid, (12) has no meaning and the dual has
    local optima. We then solve with Ω₊, and project each new row's kernel values on the same eigenvectors.
    """
    X, y = checks.samples(X, y)
    kernel = kernels.Gaussian(1 / X.shape[1]) if kernel is None else kernel
    largest = kernels.check(kernel, X) or 1.0
    checks.positive("cost", cost)
    checks.positive("epsilon", epsilon, or_zero=True)
    checks.positive("tol", tol)
    checks.count("max_steps", max_steps)
    kind = ", linear" if isinstance(kernel, Linear) else "" if kernel.definite else ", indefinite"
    limits.require(f"svr rows{kind}", len(X))

    omega: gram.Gram
    if kernel.definite:
        # Σβ = 0, so moving the origin changes only b. It keeps raw prices from drowning in their mean.
        omega = gram.Factored(X - X[0]) if isinstance(kernel, Linear) else gram.OnDemand(kernel, X)
    else:
        vectors, values = definite_part(kernel(X, X))
        omega, largest = gram.Factored(vectors * np.sqrt(values)), float((vectors**2 @ values).max()) or 1.0
    target = y - y[0]
    problem = svr_solver.Problem(omega, target, cost, epsilon, tol * (float(target.std()) or 1.0), largest)
    beta, fitted, b, steps, converged = svr_solver.solve(problem, max_steps)

    w_squared, xi = float(beta @ fitted), slack(fitted + b - target, epsilon)
    gap = primal_objective(w_squared, xi, cost) - dual_objective(w_squared, beta, target, epsilon)
    coefficients = beta if kernel.definite else vectors @ (beta @ vectors)
    centres, coefficients = X[coefficients != 0], coefficients[coefficients != 0]
    # Undo both shifts, by matching the solver's value on the first row.
    b += y[0] + fitted[0] - kernel_predictor(X[:1], kernel, centres, coefficients, 0.0)[0]
    return Machine(kernel, centres, coefficients, float(b), beta, converged, steps, gap)
