"""Training stacks many networks on a leading axis of runs. An equation must give each run what it would get alone."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import numpy as np

from nnfinance import ica
from nnfinance.learn.calls import attempt
from nnfinance.learn.diagnosis.derivatives import INPUTS, OUTPUT_KINDS, OUTPUTS, SAMPLES, UNITS
from nnfinance.learn.diagnosis.finding import Check, Finding
from nnfinance.learn.equations import SLOPE, Numbers
from nnfinance.learn.nested import arrays_in, identical, map_arrays

LABEL = "axis of runs"
RUNS = 7
ADVICE = (
    "In training, its arrays have a leading axis of runs. So use .mT and not .T, @ and not np.dot,\n"
    "  and count axes from the end, as in axis=-1 and shape[-1]."
)


@dataclass(frozen=True)
class Stacked(Check):
    """The claim that a function keeps the runs apart. Its arguments with three axes have one value for each run."""

    arguments: Sequence[Any]

    def run(self) -> Finding:
        function = resolve_name(f"nnfinance.{self.name}")
        alone = [arrays_in(function(*_of_run(self.arguments, run))) for run in range(RUNS)]
        again = arrays_in(function(*_of_run(self.arguments, 0)))
        repeatable = identical(again, alone[0])  # if not, the reader has made it random, and only shapes can be checked
        together = attempt(function, *deepcopy(self.arguments))
        if isinstance(together, BaseException):
            return Finding("FAILED", f"It fails on a stack of runs.\n  {ADVICE}", cause=together)
        for found, each_run in zip(arrays_in(together), zip(*alone), strict=True):
            right = np.stack(each_run)
            if found.shape not in (right.shape, right.shape[1:]):  # a value that the runs share may come just once
                shapes = f"{RUNS} runs give the shape {found.shape}, and should give {right.shape}."
                return Finding("FAILED", f"{shapes}\n  {ADVICE}")
            if repeatable and not np.allclose(found, right, rtol=1e-8, atol=1e-10, equal_nan=True):
                return Finding("FAILED", f"A run gets other values in a stack than alone.\n  {ADVICE}")
        return Finding("ok")


def _of_run(arguments: Sequence[Any], run: int) -> Any:
    """Copy one run's arguments."""
    return map_arrays(lambda array: np.copy(array[run] if array.ndim == 3 else array), arguments)


def checks(seed: int = 0) -> Iterator[Stacked]:
    """List the equations that get an axis of runs, with arguments shaped as they are in training and forecasting."""
    draw = Numbers(seed)
    for name, arguments in [*_bp(draw), *_rbf(draw), *_ica(draw)]:
        yield Stacked(name, LABEL, arguments)


def _bp(draw: Numbers) -> Iterator[tuple[str, list[Any]]]:
    w, b = draw.network([INPUTS, UNITS, OUTPUTS], RUNS)
    x, y = draw.signed(RUNS, INPUTS, SAMPLES), draw.positive(RUNS, OUTPUTS, SAMPLES)
    hidden = draw.positive(RUNS, UNITS, SAMPLES)
    last = draw.positive(RUNS, OUTPUTS, SAMPLES)
    delta = draw.signed(RUNS, OUTPUTS, SAMPLES)
    rate = draw.positive(RUNS, 1, 1) / 100

    yield "bp.sigmoid", [x, SLOPE]
    yield "bp.sigmoid_derivative", [hidden, SLOPE]
    for inputs, targets in [(x, y), (x[0], y[0])]:  # the runs may have their own samples, or share them
        yield "bp.weighted_input", [w[0], inputs, b[0]]
        yield "bp.activation", [w[0], inputs, b[0], SLOPE]
        yield "bp.quadratic_cost", [last, targets]
    yield "bp.hidden_delta", [w[1], delta, hidden, SLOPE]
    yield "bp.weight_gradient", [delta, hidden]
    yield "bp.bias_gradient", [delta]
    yield "bp.sgd_update", [w[0], draw.signed(RUNS, UNITS, INPUTS), rate]
    for output in OUTPUT_KINDS:
        yield "bp.forward", [w, b, x, SLOPE, output]
        yield "bp.forward", [w, b, x[0], SLOPE, output]
        yield "bp.output_delta", [last, y, SLOPE, output]
        yield "bp.backpropagate", [w, [x, hidden, last], y, SLOPE, output]
    for step in ("mean", "sum"):
        yield "bp.train_epoch", [w, b, [(x, y)], rate, SLOPE, "sigmoid", step]


def _rbf(draw: Numbers) -> Iterator[tuple[str, list[Any]]]:
    X, y = draw.signed(SAMPLES, INPUTS), draw.positive(1, SAMPLES)
    w = draw.positive(RUNS, UNITS, 1)
    c = draw.signed(RUNS, UNITS, INPUTS)
    beta = draw.positive(RUNS, UNITS, 1)
    d2 = draw.positive(RUNS, UNITS, SAMPLES)
    rho = draw.positive(RUNS, UNITS, SAMPLES)
    phi = draw.positive(RUNS, 1, SAMPLES)
    delta = draw.signed(RUNS, UNITS, SAMPLES)

    yield "rbf.centre_distances", [X, c]
    yield "rbf.basis", [d2, beta]
    yield "rbf.weighted_average", [w, rho]
    yield "rbf.output", [X, w, c, beta]
    yield "rbf.weight_delta", [phi, y, rho]
    yield "rbf.exponent_delta", [delta, w, phi]
    yield "rbf.centre_gradient", [delta, X, c, beta]
    yield "rbf.width_gradient", [delta, d2]
    yield "rbf.gradients", [X, y, w, c, beta]
    yield "rbf.rprop_step", [np.abs(c), draw.signed(*c.shape), draw.signed(*c.shape)]
    yield "rbf.descend", [X, y, w, c, beta, 2]


def _ica(draw: Numbers) -> Iterator[tuple[str, list[Any]]]:
    """ICA's runs are its starts."""
    W = draw.signed(RUNS, INPUTS, INPUTS)
    rotation = np.linalg.qr(draw.signed(RUNS, INPUTS, INPUTS)).Q
    z = 2 * draw.signed(INPUTS, SAMPLES)
    max_iter = 2

    yield "ica.stabilised_step", [W, z, ica.LogCosh(), 0.5]
    yield "ica.deflate", [W[:, :1], rotation[:, :2]]
    yield "ica.decorrelate", [W]
    yield "ica.turn", [W, rotation]
    yield "ica.symmetric", [W, z, ica.LogCosh(), ica.TOL, max_iter]
    yield "ica.deflation", [W, z, ica.LogCosh(), ica.TOL, max_iter]
