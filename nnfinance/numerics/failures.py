"""The signs that a network's training has failed."""

import numpy as np

from nnfinance.errors import Refusal
from nnfinance.numerics import Array, Layers, checks

SCALE = "scale X and y to a standard deviation near 1 (y into 0–1 for a sigmoid output)"
AFTER_AN_EDIT = "If you have edited the equations, run `nnfinance gradcheck`"


class TrainingFailed(Refusal):
    """A network diverged or saturated. A caller that did the scaling itself can put its own remedy after `cause`."""

    def __init__(self, cause: str, remedy: str = f"{SCALE}, or lower eta") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause}; {self.remedy}. {AFTER_AN_EDIT}"


def refuse_overflow(biases: Array) -> None:
    """Stop a training whose numbers have run away. The output's biases show it, and are few enough to check often."""
    if not np.abs(biases).max() < checks.LARGEST:
        raise TrainingFailed("the BP network diverged")


def refuse_divergence(cost: Array, y: Array) -> None:
    """Refuse a cost a hundred times worse than an untrained network's, whose outputs are of the order of 1."""
    untrained = (1 + y**2).sum(axis=-2).mean(axis=-1)
    if not (cost <= 100 * untrained).all():
        raise TrainingFailed("the BP network diverged")


def refuse_saturation(predicted: Array, y: Array, derivatives: Layers) -> None:
    """Refuse a run that predicts one number because a whole layer sits where σ′ is nearly 0, and so cannot learn.

    predicted: (runs, outputs, samples), derivatives: σ′ of each sigmoid layer, (runs, units, samples)
    """
    constant = (predicted.std(axis=-1) < 0.01 * _deviation(y)).all(axis=-1)
    for derivative in derivatives:
        stuck = np.abs(derivative).mean(axis=(-2, -1)) < 0.01  # the logistic's σ′ is 0.25 at its steepest
        if (constant & stuck).any():
            raise TrainingFailed("the BP network saturated and predicts a constant")


def refuse_poor_fit_to_large_values(cost: float, x: Array, y: Array) -> None:
    """Refuse a converged network that explains a tenth less of the variance than a line does, if the data is unscaled.

    On scaled data such a fit is only an unlucky local minimum, which the network's cost shows.
    x: (inputs, samples), y: (outputs, samples)
    """
    largest_rms = np.sqrt(np.mean(np.vstack([x, y]) ** 2, axis=-1).max())
    variance = (_deviation(y) ** 2).sum()
    if largest_rms < 10 or variance == 0:
        return
    design = np.vstack([x - x.mean(axis=-1, keepdims=True), np.ones(x.shape[-1])]).T
    residuals = y.T - design @ np.linalg.lstsq(design, y.T)[0]
    squared_error = 2 * cost
    if squared_error > (residuals**2).mean(axis=0).sum() + 0.1 * variance:
        raise TrainingFailed("the BP network saturated and fits worse than a straight line", SCALE)


def _deviation(y: Array) -> Array:
    """Give each output's standard deviation. The subtraction makes a constant's exactly 0."""
    return (y - y[..., :1]).std(axis=-1)
