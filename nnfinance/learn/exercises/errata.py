"""What a faithful copy of the papers' misprints would compute, so that an answer that copies one can be told so."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnfinance import bp, lssvm
from nnfinance.learn.equations import Call
from nnfinance.numerics import Array


@dataclass(frozen=True)
class Erratum:
    text: str
    copies: Sequence[Call]  # ways to copy it, each taking the right function's arguments


def _one_sample_in_every_term(w: bp.Layers, a: bp.Layers, y: Array, slope: float, output: bp.Output) -> Any:
    first = np.zeros(y.shape[1], dtype=int)
    return bp.backpropagate(w, [a_l[:, first] for a_l in a], y[:, first], slope, output)


def _hidden_size(ln: float, inputs: int, outputs: int) -> float:
    """Give ma2021's rule before it is made whole, for one meaning of its "ln"."""
    return np.sqrt(0.43 * ln + 0.12 * outputs**2 + 2.54 * inputs + 0.77 * outputs + 0.35) + 0.51


def _without_the_minus(w: Array, b: float, xi: Array, lam: Array, phi: Array, y: Array, gamma: float) -> Any:
    _, *others = lssvm.kkt_conditions(w, b, xi, lam, phi, y, gamma)
    return w - lam @ phi, *others


ONE_BOUND = "(11) and (12) put one bound on all the errors together, with no slack; each row needs its own"

ERRATA = {
    "bp.sigmoid": Erratum(
        "1 - exp(-z) should be 1 + exp(-z)",
        [lambda z, slope: 1 / (1 - np.exp(-slope * z)), lambda z, slope: 1 / (1 - np.exp(-z))],
    ),
    "bp.weight_gradient": Erratum(
        "dC/dw is printed as a times delta, which is its transpose",
        [lambda delta, a: a @ delta.T, lambda delta, a: a @ delta, lambda delta, a: np.dot(a, delta)],
    ),
    "bp.backpropagate": Erratum(
        "the sum is printed with one sample x in every term, and should run over the batch",
        [_one_sample_in_every_term],
    ),
    "bp.hidden_size_ma": Erratum(
        '"ln" is l times n and no logarithm, and m is truncated and not rounded',
        [
            lambda inputs, outputs: round(_hidden_size(outputs * inputs, inputs, outputs)),
            lambda inputs, outputs: round(_hidden_size(np.log(inputs), inputs, outputs)),
            lambda inputs, outputs: int(_hidden_size(np.log(inputs), inputs, outputs)),
        ],
    ),
    "svr.slack": Erratum(
        ONE_BOUND,
        [
            lambda residual, epsilon: np.abs(residual).sum() - epsilon,
            lambda residual, epsilon: max(np.abs(residual).sum() - epsilon, 0),
            lambda residual, epsilon: max(np.linalg.norm(residual) - epsilon, 0),
            lambda residual, epsilon: np.full(len(residual), max(np.abs(residual).sum() - epsilon, 0)),
        ],
    ),
    "svr.primal_objective": Erratum(ONE_BOUND, [lambda w_squared, xi, cost: w_squared / 2]),
    "lssvm.kkt_conditions": Erratum("w = phi(X).T @ lambda has lost a minus sign", [_without_the_minus]),
}
