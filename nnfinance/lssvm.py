"""Least-squares support vector regression: ma2021, Eqs. (14)–(17). Samples are rows, as in the paper's X.

The multiplier λ of Eq. (15) and the unknown of Eq. (17) differ in sign, which the paper overlooks.
Here λ is the first, and α = −λ the second.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nnfinance import kernels
from nnfinance.kernels import Kernel
from nnfinance.numerics import Array, checks, limits, symmetric
from nnfinance.numerics.blocks import blocks
from nnfinance.numerics.features import features
from nnfinance.svr import kernel_predictor, linear_predictor

LONG = 1_000  # rows from which Eq. (14) is tried before Eq. (17)
MAX_FEATURE_ENTRIES = 80_000_000  # of φ(X): 640 MB


def objective(w_squared: float, xi: Array, gamma: float) -> float:
    """Weigh flatness against squared errors: ma2021, Eq. (14).

        ½‖w‖² + (γ/2)‖ξ‖²

    w_squared: ‖w‖², xi: (n,)
    """
    return float(w_squared + gamma * xi @ xi) / 2


def constraint(w: Array, b: float, xi: Array, phi: Array, y: Array) -> Array:
    """Give what Eq. (14) of ma2021 holds at zero, which makes ξ the errors.

        φ(X) w + b 1 − Y − ξ

    w: (features,), phi: (n, features), xi, y: (n,) -> (n,)
    """
    return phi @ w + b - y - xi


def lagrangian(w: Array, b: float, xi: Array, lam: Array, phi: Array, y: Array, gamma: float) -> float:
    """Price the constraint into the objective: ma2021, Eq. (15).

        L = ½‖w‖² + (γ/2)‖ξ‖² + λᵀ(φ(X) w + b 1 − Y − ξ)

    w: (features,), phi: (n, features), xi, lam, y: (n,)
    """
    return objective(float(w @ w), xi, gamma) + float(lam @ constraint(w, b, xi, phi, y))


def kkt_conditions(
    w: Array, b: float, xi: Array, lam: Array, phi: Array, y: Array, gamma: float
) -> tuple[Array, float, Array, Array]:
    """Give the four derivatives of L that vanish at the solution: ma2021, Eq. (16).

        ∂L/∂w = w + φ(X)ᵀλ,   ∂L/∂b = Σλᵢ,   ∂L/∂ξ = γξ − λ,   ∂L/∂λ = φ(X) w + b 1 − Y − ξ

    Shapes as in `lagrangian`. So w = −φ(X)ᵀλ; the paper drops the minus.
    """
    return w + lam @ phi, float(lam.sum()), gamma * xi - lam, constraint(w, b, xi, phi, y)


def bordered_system(kernel: Kernel, X: Array, y: Array, gamma: float) -> tuple[Array, Array]:
    """Build what is left of (16) once w and ξ are eliminated: ma2021, Eq. (17).

        ⎡ 0   1ᵀ      ⎤ ⎡ b ⎤   ⎡ 0 ⎤
        ⎣ 1   Ω + I/γ ⎦ ⎣ α ⎦ = ⎣ Y ⎦

    X: (n, inputs), y: (n,) -> (n + 1, n + 1), (n + 1,)
    """
    system = np.ones((len(y) + 1, len(y) + 1))
    for rows in blocks(len(X), len(X) // 8):  # so that Ω is never held twice
        system[1:, 1:][rows] = kernel(X[rows], X)
    system.flat[:: len(y) + 2] += 1 / gamma
    system[0, 0] = 0.0
    return system, np.concatenate([[0.0], y])


def solve_dual(kernel: Kernel, X: Array, y: Array, gamma: float) -> tuple[Array, float]:
    """Solve ma2021's Eq. (17) as it stands.

    X: (n, inputs), y: (n,) -> α: (n,), b
    """
    system, right = bordered_system(kernel, X, y, gamma)
    solution = (symmetric.solve if kernel.definite else np.linalg.solve)(system, right)
    return solution[1:], float(solution[0])


def solve_primal(phi: Array, y: Array, gamma: float) -> tuple[Array, float]:
    """Solve ma2021's Eq. (14) on an explicit φ(X), where it is ridge regression. The answer is that of (17).

        (φᵀφ + I/γ) w = φᵀY with φ centred,   b = mean(Y − φw),   α = −γξ

    phi: (n, features), y: (n,) -> α: (n,), b
    """
    mean = phi.mean(axis=0)
    normal = phi.T @ phi - len(y) * np.outer(mean, mean) + np.eye(len(mean)) / gamma
    w = np.linalg.solve(normal, (y - y.mean()) @ phi)
    b = float(y.mean() - mean @ w)
    xi = linear_predictor(phi, w, b) - y
    lam = gamma * (xi - xi.mean())
    # γ magnifies the rounding in ξ, so that φᵀα drifts from w. One Newton step on ∂L/∂w = 0 draws it back.
    drift = phi @ np.linalg.solve(normal, kkt_conditions(w, b, xi, lam, phi, y, gamma)[0])
    return drift - drift.mean() - lam, b


@dataclass(frozen=True)
class Machine:
    """A fitted LS-SVM."""

    kernel: Kernel
    centres: Array  # the training rows; with the linear kernel, less the first
    alpha: Array
    b: float
    objective: float  # Eq. (14) at the solution

    def predict(self, X: ArrayLike) -> Array:
        """f(x) = Σᵢ αᵢ K(xᵢ, x) + b, the line after Eq. (17). X: (samples, inputs) -> (samples,)"""
        X = checks.matrix("X", X, self.centres.shape[1])
        return kernel_predictor(X, self.kernel, self.centres, self.alpha, self.b)


def fit(
    X: ArrayLike, y: ArrayLike, kernel: Kernel | None = None, gamma: float = 100.0, *, max_system: int | None = None
) -> Machine:
    """Solve Eq. (17) or, on a long series whose φ has few features, Eq. (14).

    The kernel is by default Gaussian with its own γ = 1/inputs. With one that is not positive definite,
    (17) is solved all the same, but gives a stationary point of (15) and not a minimum.
    (17) takes 8n² bytes, and is refused for more than `max_system` rows.
    """
    X, y = checks.samples(X, y)
    kernel = kernels.Gaussian(1 / X.shape[1]) if kernel is None else kernel
    # Σα = 0, so with the linear kernel, moving the origin changes only b. It saves raw prices from cancelling.
    origin = X[0] * isinstance(kernel, kernels.Linear)
    X = X - origin
    largest, n = kernels.check(kernel, X), len(y)
    checks.positive("gamma", gamma)
    limits.require("lssvm rows", n)

    target = y - y[0]
    phi = features(kernel, X, min(n // 4, MAX_FEATURE_ENTRIES // n)) if n > LONG and kernel.definite else None
    if phi is None:
        limits.require("lssvm system", n, max_system)
    try:
        alpha, b = solve_dual(kernel, X, target, gamma) if phi is None else solve_primal(phi, target, gamma)
    except np.linalg.LinAlgError:
        alpha, b = np.full(n, np.inf), 0.0
    # A prediction is a sum of terms of size |α| K that cancel. It is worthless if their rounding rivals y.
    if not np.finfo(float).eps * largest * float(np.linalg.norm(alpha)) <= 1e-4 * target.std():
        raise ValueError(f"gamma = {gamma:g} makes Eq. (17) singular to rounding; lower gamma, or scale X")

    xi = -alpha / gamma
    return Machine(
        kernel, X, alpha, float(b + y[0] - alpha @ X @ origin), objective(float(alpha @ (target + xi)), xi, gamma)
    )
