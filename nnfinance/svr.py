"""Support vector regression: ma2021, Eqs. (10)–(13).

As printed, (11) and (12) bound all the errors together by ε, so noisy data have no solution. The usual R
packages solve soft-margin ε-SVR, and so do we. Samples are rows, as in the paper's X.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nnfinance.kernels import Gaussian, Kernel
from nnfinance.numerics import Array, Indices, checks
from nnfinance.numerics.kernel import DotProduct, expand, prepare
from nnfinance.numerics.svr.solver import Solver

MOST_ROWS_FOR_SMO = 500  # a longer series goes straight to Newton's method, in numerics/svr/
SMO_STEPS_PER_ROW = 20  # if SMO needs more, as with the cubic kernel, Newton's method finishes from its β


def linear_predictor(X: Array, w: Array, b: float) -> Array:
    """Predict with a plane: ma2021, Eq. (10).

        f(x) = w·x + b

    X: (samples, inputs), w: (inputs,) -> (samples,)
    """
    return X @ w + b


def slack(residual: Array, epsilon: float) -> Array:
    """Measure how far each row lies outside the tube: ma2021, Eq. (11), row by row and made soft.

        ξᵢ = max(0, |f(xᵢ) − yᵢ| − ε)

    residual: f(xᵢ) − yᵢ, (samples,) -> (samples,)
    """
    return np.maximum(np.abs(residual) - epsilon, 0.0)


def primal_objective(w_squared: float, xi: Array, cost: float) -> float:
    """Weigh flatness against the rows outside the tube: ma2021, Eq. (12), with slack.

        ½‖w‖² + C Σᵢ ξᵢ

    w_squared: ‖w‖², xi: (samples,), cost: C -> a number
    """
    return w_squared / 2 + cost * float(xi.sum())


def dual_objective(w_squared: float, beta: Array, y: Array, epsilon: float) -> float:
    """Bound Eq. (12) from below, for any β with |βᵢ| ≤ C and Σβᵢ = 0. The bound is tight at the solution.

        yᵀβ − ε Σᵢ |βᵢ| − ½‖w‖²,   where w = Σᵢ βᵢ φ(xᵢ), so ‖w‖² = βᵀΩβ

    w_squared: ‖w‖², beta, y: (samples,) -> a number
    """
    return float(y @ beta - epsilon * np.abs(beta).sum() - w_squared / 2)


def solve_dual(
    omega: Array, y: Array, cost: float, epsilon: float, tol: float, max_steps: int
) -> tuple[Array, float, bool]:
    """Climb the dual of ma2021's Eq. (12) from β = 0, by sequential minimal optimisation (SMO).

        upᵢ = rᵢ − ε, or rᵢ + ε if βᵢ < 0:     the dual's slope as βᵢ rises, where r = y − Ωβ
        downⱼ = rⱼ + ε, or rⱼ − ε if βⱼ > 0:   what it loses as βⱼ falls
        βᵢ rises and βⱼ falls by (upᵢ − downⱼ) / κⱼ, stopping at 0 or ±C,   where κⱼ = Ωᵢᵢ − 2Ωᵢⱼ + Ωⱼⱼ

    No β may rise past C or fall past −C. Each step takes the i of greatest up, and the j that then gains most, the one
    with the greatest (upᵢ − downⱼ) / √κⱼ. It has converged once max up − min down ≤ tol, and b is midway between them.
    omega: (n, n), y: (n,), cost: C -> β: (n,), b, and whether it converged within max_steps
    """
    beta = np.zeros(len(y))
    r = y
    curvature = omega.diagonal()[:, None] - 2 * omega + omega.diagonal()
    curvature = np.maximum(curvature, 1e-12)  # two equal rows have none
    for steps in range(max_steps + 1):
        up = np.where(beta < cost, r - np.where(beta < 0, -epsilon, epsilon), -np.inf)
        down = np.where(beta > -cost, r + np.where(beta > 0, -epsilon, epsilon), np.inf)
        i, lowest = up.argmax(), down.argmin()
        converged = up[i] - down[lowest] <= tol
        if converged or steps == max_steps:
            break

        j = ((up[i] - down) / np.sqrt(curvature[i])).argmax()
        room_to_rise = -beta[i] if beta[i] < 0 else cost - beta[i]
        room_to_fall = beta[j] if beta[j] > 0 else cost + beta[j]
        step = min((up[i] - down[j]) / curvature[i, j], room_to_rise, room_to_fall)
        beta[i] += step
        beta[j] -= step
        r = r - step * (omega[i] - omega[j])
    return beta, float(up[i] + down[lowest]) / 2, bool(converged)


def kernel_predictor(X: Array, kernel: Kernel, centres: Array, beta: Array, b: float) -> Array:
    """Predict with a plane in feature space: ma2021, Eq. (13), with w = Σᵢ βᵢ φ(xᵢ).

        f(x) = wᵀφ(x) + b = Σᵢ βᵢ K(xᵢ, x) + b

    X: (samples, inputs), centres: (n, inputs), beta: (n,) -> (samples,). kernel(U, V) is the matrix of K(uᵢ, vⱼ).
    """
    if kernel.is_linear(X.shape[1]):
        return linear_predictor(X, beta @ centres, b)
    return expand(kernel, X, centres, beta) + b


def definite_part(omega: Array) -> tuple[Array, Array]:
    """Keep the positive eigenvalues of a kernel matrix, which gives the nearest matrix that is an inner product.

        Ω₊ = V Λ Vᵀ

    omega: (n, n) -> V: (n, rank), and Λ's diagonal, rising: (rank,). Under 1e-12 of the largest in size counts as 0.
    """
    values, vectors = np.linalg.eigh(omega)
    kept = values > 1e-12 * np.abs(values).max()
    return vectors[:, kept], values[kept]


@dataclass(frozen=True)
class Machine:
    """A fitted SVR."""

    kernel: Kernel
    centres: Array  # the rows that Eq. (13) sums over: the support vectors; with the linear kernel, centred
    coefficients: Array  # their weights in that sum
    b: float
    beta: Array  # the dual solution, one value for each training row
    steps: int  # of Newton's method; 0 if SMO needed no help
    duality_gap: float  # Eq. (12), with slack, less its lower bound

    @property
    def support(self) -> Indices:
        """The training rows that are support vectors."""
        return np.flatnonzero(self.beta)

    def predict(self, X: ArrayLike) -> Array:
        """X: (samples, inputs) -> (samples,)"""
        X = checks.matrix("X", X, self.centres.shape[1])
        return kernel_predictor(X, self.kernel, self.centres, self.coefficients, self.b)


def path(
    X: ArrayLike,
    y: ArrayLike,
    kernel: Kernel | None = None,
    costs: Iterable[float] = (0.01, 0.1, 1.0, 10.0),
    epsilon: float = 0.1,
    *,
    tol: float = 1e-4,
    max_steps: int = 5000,
) -> Iterator[Machine]:
    """Yield the fit for each cost in turn. On a long series each starts from the last, so rising costs are quickest.

    With a kernel that is not positive definite, such as the sigmoid, (12) has no meaning and the dual has
    local optima. We then solve with Ω₊, and project each new row's kernel values on the same eigenvectors.
    """
    X, y = checks.samples(X, y, epsilon=epsilon, tol=tol, max_steps=max_steps)
    kernel = Gaussian(1 / X.shape[1]) if kernel is None else kernel
    X, y, origin = prepare("svr", kernel, X, y)
    inner, rows = kernel, X  # Ω is inner(rows, rows)
    if not kernel.definite:
        vectors, values = definite_part(kernel(X, X))
        inner, rows = DotProduct(), vectors * np.sqrt(values)

    def primal(w_squared: float, residual: Array, cost: float) -> float:
        return primal_objective(w_squared, slack(residual, epsilon), cost)  # (11), (12)

    solver = Solver(inner, rows, y, epsilon, tol, max_steps, primal)
    for cost in costs:
        problem = solver.problem(cost)
        if len(y) <= MOST_ROWS_FOR_SMO:
            omega = inner(rows, rows)
            found = solve_dual(omega, y, cost, epsilon, 2 * problem.tol, SMO_STEPS_PER_ROW * len(y))
            (beta, f, b), steps = solver.check_and_finish(problem, omega, *found)  # f = Ωβ
        else:
            (beta, f, b), steps = solver.solve(problem)
        w_squared = float(beta @ f)
        gap = primal(w_squared, f + b - y, cost) - dual_objective(w_squared, beta, y, epsilon)
        weights = beta if kernel.definite else vectors @ (beta @ vectors)
        used = weights != 0
        yield Machine(kernel, X[used], weights[used], origin.restore(b, weights, X), beta, steps, gap)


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
    """Solve soft-margin ε-SVR, which is `path` for one cost. The kernel is by default Gaussian with γ = 1/inputs.

    Every row meets its KKT condition to `tol` standard deviations of y, or closer if y has outliers.
    A fit that cannot get there in `max_steps` of Newton's method raises a ValueError with the remedy.
    On a long series, Ω is computed as it is needed, and at most 200 MB of it is kept.
    """
    return next(path(X, y, kernel, [cost], epsilon, tol=tol, max_steps=max_steps))
