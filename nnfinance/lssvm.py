"""Least-squares support vector regression: ma2021, Eqs. (14)–(17). Samples are rows, as in the paper's X.

The multiplier λ of Eq. (15) and the unknown of Eq. (17) differ in sign, which the paper overlooks.
Here λ is the first, and α = −λ the second.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nnfinance.errors import Refusal
from nnfinance.kernels import Gaussian, Kernel
from nnfinance.numerics import Array, bordered, checks, features
from nnfinance.numerics.kernel import prepare
from nnfinance.svr import kernel_predictor


def objective(w_squared: float, xi: Array, gamma: float) -> float:
    """Weigh flatness against squared errors: ma2021, Eq. (14).

        ½‖w‖² + (γ/2)‖ξ‖²

    w_squared: ‖w‖², xi: (n,) -> a number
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

    w: (features,), phi: (n, features), xi, lam, y: (n,) -> a number
    """
    return objective(float(w @ w), xi, gamma) + float(lam @ constraint(w, b, xi, phi, y))


def kkt_conditions(
    w: Array, b: float, xi: Array, lam: Array, phi: Array, y: Array, gamma: float
) -> tuple[Array, float, Array, Array]:
    """Give the four derivatives of L that vanish at the solution: ma2021, Eq. (16).

        ∂L/∂w = w + φ(X)ᵀλ,   ∂L/∂b = Σλᵢ,   ∂L/∂ξ = γξ − λ,   ∂L/∂λ = φ(X) w + b 1 − Y − ξ

    w: (features,), phi: (n, features), xi, lam, y: (n,) -> (features,), a number, (n,), (n,)
    So w = −φ(X)ᵀλ; the paper drops the minus.
    """
    return w + lam @ phi, float(lam.sum()), gamma * xi - lam, constraint(w, b, xi, phi, y)


def bordered_system(kernel: Kernel, X: Array, y: Array, gamma: float) -> tuple[Array, Array]:
    """Build what is left of (16) once w and ξ are eliminated: ma2021, Eq. (17).

        ⎡ 0   1ᵀ      ⎤ ⎡ b ⎤   ⎡ 0 ⎤
        ⎣ 1   Ω + I/γ ⎦ ⎣ α ⎦ = ⎣ Y ⎦

    X: (n, inputs), y: (n,) -> the matrix: (n + 1, n + 1), the right side: (n + 1,). Ω is kernel(X, X).
    """
    ones = np.ones((len(y), 1))
    return np.block([[0, ones.T], [ones, kernel(X, X) + np.eye(len(y)) / gamma]]), np.append(0, y)


def solve_dual(kernel: Kernel, X: Array, y: Array, gamma: float) -> tuple[Array, float]:
    """Solve the system that `bordered_system` builds: ma2021, Eq. (17).

        1ᵀα = 0,   b 1 + (Ω + I/γ) α = Y

    X: (n, inputs), y: (n,) -> α: (n,), b
    """
    system, right = bordered_system(kernel, X, y, gamma)
    solution = np.linalg.solve(system, right)
    return solution[1:], float(solution[0])


def solve_primal(phi: Array, y: Array, gamma: float) -> tuple[Array, float]:
    """Solve ma2021's Eq. (14) on an explicit φ(X), where it is ridge regression. The answer is that of (17).

        (φ̃ᵀφ̃ + I/γ) w = φ̃ᵀY,   b = mean(Y − φw),   α = γ(Y − φw − b),   where φ̃ is φ less its columns' means

    phi: (n, features), y: (n,) -> α: (n,), b
    """
    centred = phi - phi.mean(axis=0)
    y_mean = float(y.mean())
    normal = centred.T @ centred + np.eye(phi.shape[1]) / gamma
    w = np.linalg.solve(normal, (y - y_mean) @ centred)
    xi = constraint(w, y_mean, np.zeros(len(y)), centred, y)  # the ξ that brings it to zero
    lam = gamma * (xi - xi.mean())
    # γ magnifies the rounding in ξ, so that φᵀα drifts from w. One Newton step on ∂L/∂w = 0 draws it back.
    by_w = kkt_conditions(w, y_mean, xi, lam, centred, y, gamma)[0]
    drift = centred @ np.linalg.solve(normal, np.asarray(by_w, dtype=float))
    return drift - drift.mean() - lam, float(np.mean(y - phi @ w))


@dataclass(frozen=True)
class Machine:
    """A fitted LS-SVM."""

    kernel: Kernel
    centres: Array  # the training rows; with the linear kernel, centred
    alpha: Array
    b: float
    objective: float  # Eq. (14) at the solution
    plane: features.Plane | None = None  # on a long series, the same predictor as w·φ(x) + b, which is quicker

    def predict(self, X: ArrayLike) -> Array:
        """f(x) = Σᵢ αᵢ K(xᵢ, x) + b, the line after Eq. (17). X: (samples, inputs) -> (samples,)"""
        X = checks.matrix("X", X, self.centres.shape[1])
        if self.plane is None:
            return kernel_predictor(X, self.kernel, self.centres, self.alpha, self.b)
        sums, error_bounds = self.plane.apply(X)
        f = sums + self.b
        far = error_bounds > self.plane.tolerance
        f[far] = kernel_predictor(X[far], self.kernel, self.centres, self.alpha, self.b)
        return f


def fit(X: ArrayLike, y: ArrayLike, kernel: Kernel | None = None, gamma: float = 100.0) -> Machine:
    """Solve Eq. (17) or, on a long series whose φ has few features, Eq. (14).

    The kernel is by default Gaussian with its own γ = 1/inputs. With one that is not positive definite,
    (17) is solved all the same, but gives a stationary point of (15) and not a minimum.
    On a long series, (17) takes up to 8n² bytes, so it has a lower limit on the rows than (14).
    """
    X, y = checks.samples(X, y, gamma=gamma)
    kernel = Gaussian(1 / X.shape[1]) if kernel is None else kernel
    X, y, origin = prepare("lssvm", kernel, X, y)

    plane = None
    try:
        if len(X) <= bordered.MOST_AS_PRINTED:
            alpha, b = solve_dual(kernel, X, y, gamma)  # (17)
        elif kernel.is_linear(X.shape[1]) and X.shape[1] < len(X):
            alpha, b = solve_primal(X, y, gamma)  # (14), where φ(X) is X
        elif (factor := features.find(kernel, X, gamma)) is not None:
            alpha, b = solve_primal(factor.phi, y, gamma)  # (14)
            plane = features.plane(factor, alpha, y)
        else:
            alpha, b = bordered.solve_long(kernel, X, y, gamma)  # (17), in less memory
        bordered.require_digits(kernel, X, y, alpha)
    except np.linalg.LinAlgError:
        raise Refusal(f"gamma = {gamma:g} makes Eq. (17) singular to rounding; lower gamma, or scale X") from None

    xi = -alpha / gamma  # (16)
    w_squared = float(alpha @ (y + xi))  # αᵀΩα, by (17)
    return Machine(kernel, X, alpha, origin.restore(b, alpha, X), objective(w_squared, xi, gamma), plane)
