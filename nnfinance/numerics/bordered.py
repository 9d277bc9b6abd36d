"""LS-SVM's Eq. (17) in floating point: solving it on a long series, and telling when it is singular."""

import numpy as np

from nnfinance.numerics import Array, limits, symmetric
from nnfinance.numerics.kernel import Kernel, fill

MOST_AS_PRINTED = 1_000  # the most rows for which Eq. (17) is built as it is printed
MOST_ROUNDING = 1e-4  # in a prediction, as a share of y's standard deviation


def solve_long(kernel: Kernel, X: Array, y: Array, gamma: float) -> tuple[Array, float]:
    """Give the α and b of `lssvm.solve_dual`, with one matrix in memory where that has several."""
    limits.require("lssvm system", len(X))
    system = np.zeros((len(X) + 1, len(X) + 1))
    fill(system[1:, 1:], kernel, X, lower=kernel.definite)
    system[0, 1:] = 1.0
    system[1:, 0] = 1.0
    rows = np.arange(1, len(X) + 1)
    system[rows, rows] += 1 / gamma
    solution = symmetric.solve(system, np.append(0, y), kernel.definite)
    return solution[1:], float(solution[0])


def require_digits(kernel: Kernel, X: Array, y: Array, alpha: Array) -> None:
    """Refuse an α so large that the terms of a prediction, which cancel, leave a rounding error that rivals y."""
    size = np.sqrt(np.abs(kernel.diagonal(X)))  # |K(xᵢ, xⱼ)| is at most sizeᵢ sizeⱼ
    rounding = np.finfo(float).eps * size.max() * np.linalg.norm(alpha * size)
    if np.isnan(rounding) or rounding > MOST_ROUNDING * y.std():
        raise np.linalg.LinAlgError
