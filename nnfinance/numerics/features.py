"""LS-SVM on a long series, through an explicit φ(X) with few features. Neither paper discusses it.

φ leaves out a little of the kernel, E = Ω − φφᵀ. It is used only where the effect of that is provably small.
"""

from dataclasses import dataclass

import numpy as np

from nnfinance.numerics import Array
from nnfinance.numerics.cholesky import Batch, Factor
from nnfinance.numerics.kernel import Kernel

FIT_TOLERANCE = 1e-4  # how far Eq. (17) may be from holding, as a share of the errors ξ
PREDICTION_TOLERANCE = 1e-4  # how far a prediction may be from the full sum, as a share of y's standard deviation
MOST_ENTRIES = 80_000_000  # of φ(X): 640 MB
AT_A_TIME = 4_096  # rows whose features are held while predicting
ROUNDING = float(np.finfo(float).eps)


def find(kernel: Kernel, X: Array, gamma: float) -> Factor | None:
    """Find a narrow φ(X) that gives LS-SVM the answer of Eq. (17), or None.

    Leaving out E puts (17) off by ‖Eα‖ ≤ γ trace(E) ‖ξ‖, so the trace has to be small, and rounding counts towards it.
    """
    if kernel.is_linear(X.shape[1]) or not kernel.definite:
        return None
    max_rank = min(len(X) // 4, MOST_ENTRIES // len(X))  # with more features than n/4, (17) itself is as quick
    factor = Factor(kernel, X, max_rank)
    whole_trace = factor.unexplained.sum()
    allowed = FIT_TOLERANCE / gamma
    if allowed < 10 * ROUNDING * whole_trace:
        return None
    while factor.unexplained.sum() > allowed:
        # Each digit costs more features than the one before, so a factor that is behind now will not catch up.
        on_schedule = whole_trace * (allowed / whole_trace) ** (factor.rank / max_rank)
        if factor.unexplained.sum() > on_schedule or not factor.grow(allowed):
            return None
    return factor


@dataclass(frozen=True)
class Plane:
    """The predictor as w·φ(x), which needs the kernel only at the pivots, and not at every training row.

    It differs from the full sum by Σᵢ αᵢ E(xᵢ, x). E is a kernel too, so by the Cauchy-Schwarz inequality
    that is at most Σᵢ |αᵢ| √E(xᵢ, xᵢ) times √E(x, x). The last is small near the training rows, and large far away.
    """

    kernel: Kernel
    batches: tuple[Batch, ...]
    w: Array  # φ(X)ᵀα
    leverage: float  # Σᵢ |αᵢ| √E(xᵢ, xᵢ)
    tolerance: float  # in the units of y

    def apply(self, X: Array) -> tuple[Array, Array]:
        """Give w·φ(x) for each row, and a bound on its error. X: (samples, inputs) -> (samples,), (samples,)"""
        sums = np.empty(len(X))
        diagonal = self.kernel.diagonal(X)
        unexplained = diagonal.copy()
        for start in range(0, len(X), AT_A_TIME):
            rows = slice(start, start + AT_A_TIME)
            features = np.empty((len(self.w), len(X[rows])))
            for batch in self.batches:
                batch.add_features(self.kernel, X[rows], features, unexplained[rows])
            sums[rows] = self.w @ features
        return sums, self.leverage * _left_out(unexplained, diagonal, len(self.w))


def plane(factor: Factor, alpha: Array, y: Array) -> Plane:
    """Keep what prediction needs of a factor, which is far less than φ(X)."""
    leverage = np.abs(alpha) @ _left_out(factor.unexplained, factor.kernel.diagonal(factor.X), factor.rank)
    tolerance = PREDICTION_TOLERANCE * y.std()
    return Plane(factor.kernel, tuple(factor.batches), alpha @ factor.phi, float(leverage), float(tolerance))


def _left_out(unexplained: Array, diagonal: Array, rank: int) -> Array:
    """Bound √E(x, x), allowing for the rounding in taking `rank` squares off K(x, x)."""
    return np.sqrt(unexplained + rank * ROUNDING * diagonal)
