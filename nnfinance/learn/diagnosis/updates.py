"""Every update of the parameters must go downhill. How far it goes is the reader's to choose."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from nnfinance import bp, marquardt, rbf
from nnfinance.learn.diagnosis.derivatives import INPUTS, SAMPLES, UNITS, network, rbf_cost, summed_cost, targets
from nnfinance.learn.diagnosis.finding import Check, Finding
from nnfinance.learn.equations import SLOPE, Call, Numbers
from nnfinance.numerics import Array

LABEL = "direction"
SMALL_RATE = 1e-3  # so that a step down the gradient cannot overshoot


@dataclass(frozen=True)
class Update(Check):
    """The claim that `step` lowers the cost by its change to each part of the start, such as w and b."""

    cost: Call  # of the parts
    step: Call  # from the parts to a sequence of the new parts
    start: dict[str, Any]

    def run(self) -> Finding:
        before = self.cost(*self.start.values())
        stepped = self.step(*deepcopy(list(self.start.values())))
        for part, value in zip(self.start, stepped, strict=True):
            after = self.cost(*(self.start | {part: value}).values())
            if not after < before:
                change = f"A step in {part} takes the cost from {before:.9g} to {after:.9g}"
                return Finding("FAILED", f"{change}, and should lower it. Is a sign flipped?")
        return Finding("ok")


def checks(seed: int = 0) -> Iterator[Update]:
    """List the updates."""
    draw = Numbers(seed)
    yield _sgd_update(draw)
    yield _train_epoch(draw, "mean")
    yield _train_epoch(draw, "sum")
    yield _rbf_descend(draw)
    yield _damped_step(draw)
    yield _marquardt_descend(draw)


def _sgd_update(draw: Numbers) -> Update:
    """Step down the side of a bowl."""
    bottom = 5 * draw.signed(UNITS, INPUTS)

    def cost(w: Array) -> float:
        return float(((w - bottom) ** 2).sum() / 2)

    def step(w: Array) -> list[Array]:
        return [bp.sgd_update(w, w - bottom, SMALL_RATE)]

    return Update("bp.sgd_update", LABEL, cost, step, {"the parameter": draw.signed(UNITS, INPUTS)})


def _train_epoch(draw: Numbers, kind: bp.Step) -> Update:
    w, b, x = network(draw)
    y = targets(draw, "linear")

    def cost(w: bp.Layers, b: bp.Layers) -> float:
        return summed_cost(bp.forward(w, b, x, SLOPE, "linear")[-1], y)

    def step(w: bp.Layers, b: bp.Layers) -> Any:
        return bp.train_epoch(w, b, [(x, y)], SMALL_RATE, SLOPE, "linear", kind)

    return Update("bp.train_epoch", LABEL, cost, step, {"w": w, "b": b}, note=f'That is with step="{kind}".')


def _rbf_descend(draw: Numbers) -> Update:
    X, y = draw.signed(SAMPLES, INPUTS), 3 * draw.positive(1, SAMPLES)
    start = {"w": draw.positive(UNITS, 1), "c": draw.signed(UNITS, INPUTS), "beta": draw.positive(UNITS, 1)}

    def cost(w: Array, c: Array, beta: Array) -> Array:
        return rbf_cost(rbf.output(X, w, c, beta), y)

    def step(w: Array, c: Array, beta: Array) -> Any:
        return rbf.descend(X, y, w, c, beta, 1)

    return Update("rbf.descend", LABEL, cost, step, start)


def _damped_step(draw: Numbers) -> Update:
    """Step down the side of the parabola whose curvature is H."""
    J = draw.signed(UNITS, SAMPLES)
    H = J @ J.T

    def cost(theta: Array) -> Array:
        return theta @ H @ theta / 2

    def step(theta: Array) -> list[Array]:
        return [theta + marquardt.damped_step(H.copy(), H @ theta, 0.3)]

    return Update("marquardt.damped_step", LABEL, cost, step, {"theta": draw.signed(UNITS)})


def _marquardt_descend(draw: Numbers) -> Update:
    """Its steps are long, so only w and b together must lower the cost."""
    w, b, x = network(draw)
    y = targets(draw, "linear")

    def cost(layers: tuple[bp.Layers, bp.Layers]) -> float:
        return summed_cost(bp.forward(*layers, x, SLOPE, "linear")[-1], y)

    def step(layers: tuple[bp.Layers, bp.Layers]) -> list[Any]:
        return [next(marquardt.descend(*layers, x, y, SLOPE, "linear"), layers)]

    return Update("marquardt.descend", LABEL, cost, step, {"theta": (w, b)})
