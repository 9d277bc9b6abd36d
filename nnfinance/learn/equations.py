"""Each method's equations in the paper's order, with example arguments.

A method's list is made from a source of numbers, three sizes, and a flag that picks the second variant of each
option, such as a sigmoid output. Making a list calls none of the equations, so a broken one cannot break it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pkgutil import resolve_name
from typing import Any

import numpy as np

from nnfinance import ica, kernels
from nnfinance.numerics import Array

Call = Callable[..., Any]
SLOPE = 1.5  # not 1, so that leaving it out shows


@dataclass(frozen=True)
class Equation:
    """A function of the package, and arguments to try it on."""

    name: str  # such as "bp.sigmoid" or "ica.Gauss.derivatives"
    source: str
    arguments: Sequence[Any] = ()

    @property
    def function(self) -> Call:
        return resolve_name(f"nnfinance.{self.name}")

    @property
    def module(self) -> str:
        return self.name.partition(".")[0]

    @property
    def name_in_module(self) -> str:
        return self.name.partition(".")[2]


class Numbers:
    """Random arrays whose values lie from 0.1 to 0.9 in size. With one digit, they are easy to follow by hand."""

    def __init__(self, seed: int | Sequence[int], digits: int = 15) -> None:
        self.rng = np.random.default_rng(seed)
        self.digits = digits

    def positive(self, *shape: int) -> Array:
        return self.rng.uniform(0.1, 0.9, shape).round(self.digits)

    def signed(self, *shape: int) -> Array:
        return np.where(self.rng.random(shape) < 0.5, -1, 1) * self.positive(*shape)

    def whole(self, *shape: int) -> Array:
        """Draw whole numbers from −3 to 3."""
        return self.rng.integers(-3, 4, shape).astype(float)

    def network(self, sizes: Sequence[int], *runs: int) -> tuple[list[Array], list[Array]]:
        """Draw the weights and biases of layers of these sizes, with an axis of runs if one is given."""
        w = [self.signed(*runs, units, below) for below, units in pairwise(sizes)]
        b = [self.signed(*runs, units, 1) for units in sizes[1:]]
        return w, b


def _layer_sizes(inputs: int, outputs: int) -> list[int]:
    """Give a network one hidden layer fewer than it has inputs, so that the examples vary in depth too."""
    hidden = range(outputs + 1, outputs + inputs)
    return [inputs, *hidden, outputs]


def _bp(draw: Numbers, units: int, above: int, samples: int, variant: bool) -> Iterator[Equation]:
    output = "sigmoid" if variant else "linear"
    step = "sum" if variant else "mean"

    # One layer's activations, and the layer above it.
    z = draw.signed(units, samples)
    a = draw.positive(units, samples)
    w, b = draw.signed(above, units), draw.signed(above, 1)
    delta = draw.signed(above, samples)

    # A whole network.
    sizes = _layer_sizes(inputs=above, outputs=units)
    weights, biases = draw.network(sizes)
    x, y = draw.signed(sizes[0], samples), draw.signed(units, samples)
    activations = [x, *(draw.positive(size, samples) for size in sizes[1:])]
    batches = [(x, y)]
    if samples > 1:
        batches.append((draw.signed(sizes[0], 1), draw.signed(units, 1)))

    # The rules of thumb round their result, so only a range of counts shows a slip in them.
    inputs = units + 3 * (samples - 1)  # 1 to 9
    outputs = above + 6 if variant else above

    yield Equation("bp.sigmoid", "ma2021 under (1)", [z, SLOPE])
    yield Equation("bp.weighted_input", "ma2021 (3)", [w, a, b])
    yield Equation("bp.activation", "ma2021 (1), (2)", [w, a, b, SLOPE])
    yield Equation("bp.forward", "ma2021 (2)", [weights, biases, x, SLOPE, output])
    yield Equation("bp.quadratic_cost", "ma2021 (4)", [a, y])
    yield Equation("bp.sigmoid_derivative", "ma2021 after (4)", [a, SLOPE])
    yield Equation("bp.output_delta", "ma2021 after (4)", [a, y, SLOPE, output])
    yield Equation("bp.hidden_delta", "ma2021 after (4)", [w, delta, a, SLOPE])
    yield Equation("bp.weight_gradient", "ma2021 after (4)", [delta, a])
    yield Equation("bp.bias_gradient", "ma2021 after (4)", [delta])
    yield Equation("bp.backpropagate", "ma2021 (5)", [weights, activations, y, SLOPE, output])
    yield Equation("bp.sgd_update", "ma2021 (6), (7)", [w, draw.signed(above, units), 0.3])
    yield Equation("bp.train_epoch", "ma2021 (5)-(7)", [weights, biases, batches, 0.3, SLOPE, output, step])
    yield Equation("bp.still_training", "liu2011 2.2", [draw.positive(samples), 0.5])
    yield Equation("bp.hidden_size_ma", "ma2021, hidden size", [inputs, outputs])
    yield Equation("bp.hidden_size_liu", "liu2011 4.2", [inputs])


def _rbf(draw: Numbers, inputs: int, centres: int, samples: int, variant: bool) -> Iterator[Equation]:
    X, y = draw.signed(samples, inputs), draw.signed(1, samples)
    w = draw.signed(centres, 1)
    c = draw.signed(centres, inputs)
    beta = draw.positive(centres, 1)
    d2 = draw.positive(centres, samples)
    rho = draw.positive(centres, samples)
    phi = draw.signed(1, samples)
    delta = draw.signed(centres, samples)

    yield Equation("rbf.centre_distances", "ma2021 under (8)", [X, c])
    yield Equation("rbf.basis", "ma2021 under (8)", [d2, beta])
    yield Equation("rbf.weighted_average", "ma2021 (8)", [w, rho])
    yield Equation("rbf.output", "ma2021 (8)", [X, w, c, beta])
    yield Equation("bp.quadratic_cost", "ma2021 after (8)", [phi, y])
    yield Equation("rbf.weight_delta", "ma2021 after (8)", [phi, y, rho])
    yield Equation("rbf.exponent_delta", "ma2021 after (8)", [delta, w, phi])
    yield Equation("rbf.centre_gradient", "ma2021 after (8)", [delta, X, c, beta])
    yield Equation("rbf.width_gradient", "ma2021 after (8)", [delta, d2])
    yield Equation("rbf.gradients", "ma2021 after (8)", [X, y, w, c, beta])


def _grnn(draw: Numbers, inputs: int, rows: int, queries: int, variant: bool) -> Iterator[Equation]:
    X = draw.signed(rows + queries, inputs)
    y = draw.signed(rows + queries - 1)
    beta = 1.5

    yield Equation("grnn.output", "ma2021 (9)", [draw.positive(queries, rows), y[:rows], beta])
    yield Equation("grnn.static", "ma2021 after (9)", [X[rows:], X[:rows], y[:rows], beta])
    yield Equation("grnn.dynamic", "ma2021 after (9)", [X, y, rows, beta])


def _svr(draw: Numbers, inputs: int, centres: int, samples: int, variant: bool) -> Iterator[Equation]:
    kernel = kernels.Gaussian(1.5) if variant else kernels.Linear()
    polynomial = kernels.Polynomial(1.5, 3 if variant else 2, 0.3)
    X, y = draw.signed(samples, inputs), draw.signed(samples)
    V = draw.signed(centres, inputs)
    b = 0.3
    w_squared = 0.6
    epsilon = 0.25
    cost = 1.5
    phi = draw.signed(samples + 2, inputs)
    omega = phi @ phi.T + np.eye(len(phi))  # the identity leaves the dual only one solution

    yield Equation("svr.linear_predictor", "ma2021 (10)", [X, draw.signed(inputs), b])
    yield Equation("svr.slack", "ma2021 (11)", [draw.signed(samples), epsilon])
    yield Equation("svr.primal_objective", "ma2021 (12)", [w_squared, draw.positive(samples), cost])
    yield Equation("svr.dual_objective", "ma2021 (12)", [w_squared, draw.signed(samples), y, epsilon])
    yield Equation("svr.solve_dual", "ma2021 (12)", [omega, 4 * draw.signed(samples + 2), cost, epsilon, 1e-12, 1000])
    yield Equation("svr.kernel_predictor", "ma2021 (13)", [X, kernel, V, draw.signed(centres), b])
    yield Equation("kernels.squared_distances", "ma2021 after (17)", [X, V])
    yield Equation("kernels.Linear.__call__", "ma2021 after (17)", [kernels.Linear(), X, V])
    yield Equation("kernels.Polynomial.__call__", "ma2021 after (17)", [polynomial, X, V])
    yield Equation("kernels.Gaussian.__call__", "ma2021 after (17)", [kernels.Gaussian(1.5), X, V])
    yield Equation("kernels.Sigmoid.__call__", "ma2021 after (17)", [kernels.Sigmoid(1.5, 0.3), X, V])


def _lssvm(draw: Numbers, features: int, queries: int, samples: int, variant: bool) -> Iterator[Equation]:
    kernel = kernels.Gaussian(0.7) if variant else kernels.Linear()
    phi, y = draw.signed(samples, features), draw.signed(samples)
    w, b = draw.signed(features), 0.3
    xi = draw.signed(samples)
    lam = draw.signed(samples)
    w_squared = 0.6
    gamma = 1.5

    yield Equation("lssvm.objective", "ma2021 (14)", [w_squared, xi, gamma])
    yield Equation("lssvm.constraint", "ma2021 (14)", [w, b, xi, phi, y])
    yield Equation("lssvm.lagrangian", "ma2021 (15)", [w, b, xi, lam, phi, y, gamma])
    yield Equation("lssvm.kkt_conditions", "ma2021 (16)", [w, b, xi, lam, phi, y, gamma])
    yield Equation("lssvm.bordered_system", "ma2021 (17)", [kernel, phi, y, gamma])
    yield Equation("lssvm.solve_dual", "ma2021 (17)", [kernel, phi, y, gamma])
    yield Equation("lssvm.solve_primal", "ma2021 (14), (17)", [phi, y, gamma])
    yield Equation("svr.kernel_predictor", "ma2021 after (17)", [draw.signed(queries, features), kernel, phi, lam, b])


def _ica(draw: Numbers, signals: int, sources: int, samples: int, variant: bool) -> Iterator[Equation]:
    G = ica.Gauss() if variant else ica.LogCosh(1.5)
    W = draw.signed(sources, signals)
    z = draw.signed(signals, samples)
    u = draw.signed(sources, samples)
    eigenvalues, eigenvectors = draw.positive(signals), draw.signed(signals + sources - 1, signals)

    grid = np.linspace(-1, 1, samples + 3)
    density = np.pad(draw.positive(samples + 1), 1)  # with a zero at each end, where 0 log 0 must count as 0
    density = density / np.trapezoid(density, grid)

    rank = signals + sources
    invertible = draw.signed(rank, rank) + rank * np.eye(rank)
    orthonormal = np.linalg.qr(invertible.T).Q.T

    yield Equation("ica.mix", "liu2011 2.1", [W, z])
    yield Equation("ica.separate", "liu2011 2.1", [W, z])
    yield Equation("ica.whitening_matrix", "liu2011 2.1", [eigenvalues, eigenvectors])
    yield Equation("ica.entropy", "liu2011 2.1", [density, grid])
    yield Equation("ica.negentropy", "liu2011 2.1", [density, grid])
    yield Equation("ica.LogCosh.__call__", "liu2011 2.1", [ica.LogCosh(1.5), u])
    yield Equation("ica.LogCosh.derivatives", "liu2011 2.1", [ica.LogCosh(1.5), u])
    yield Equation("ica.Gauss.__call__", "liu2011 2.1", [ica.Gauss(), u])
    yield Equation("ica.Gauss.derivatives", "liu2011 2.1", [ica.Gauss(), u])
    yield Equation("ica.contrast_negentropy", "liu2011 2.1", [u, G])
    yield Equation("ica.approximate_negentropy", "liu2011 2.1", [u, {ica.LogCosh(): 0.3, ica.Gauss(): 1.5}])
    yield Equation("ica.fixed_point_step", "liu2011 2.1", [W, z, G])
    yield Equation("ica.deflate", "liu2011 2.1", [invertible[-1:], orthonormal[: sources - 1]])
    yield Equation("ica.decorrelate", "liu2011 2.1", [invertible])


def _rhd(draw: Numbers, signals: int, kept: int, half_length: int, variant: bool) -> Iterator[Equation]:
    n = 2 * half_length  # a move takes two rows
    components = kept + 1
    last = components - 1
    # Whole numbers, so that a flat move is flat in whatever order it is summed.
    X, X_hat = draw.whole(n, signals), draw.whole(n, signals)
    mixing, sources = draw.whole(signals, components), draw.whole(n, components)
    distinct_errors = np.argsort(draw.signed(components)) / 2

    yield Equation("rhd.reconstruct", "liu2011 3.2", [mixing, sources, [0, last] if variant else [0]])
    yield Equation("rhd.rhd", "liu2011 3.2", [X, X_hat])
    yield Equation("rhd.rhd_without_each", "liu2011 3.2", [X, mixing, sources, [last] if variant else []])
    yield Equation("rhd.noise_component", "liu2011 3.2", [distinct_errors])
    yield Equation("rhd.tna_order", "liu2011 3.2", [X, mixing, sources])


def _pca(draw: Numbers, variables: int, rank: int, samples: int, variant: bool) -> Iterator[Equation]:
    n = samples + 1  # one observation has no variance
    x = draw.signed(variables, n)
    rising = x + 2 * np.arange(n)  # so that no variable is constant
    mean, s = draw.signed(variables, 1), draw.positive(variables, 1)
    matrix = x @ x.T + np.diag(np.arange(1, variables + 1) / 8)  # the diagonal keeps the eigenvalues apart
    vectors = draw.signed(variables, min(variables, rank))
    eigenvalues = np.sort(np.exp(3 * draw.signed(variables * rank)).round(3))[::-1]  # from about 15 down to 0.07

    yield Equation("pca.moments", "liu2011 2.3", [rising])
    yield Equation("pca.centre", "liu2011 2.3", [x, mean])
    yield Equation("pca.standardise", "liu2011 2.3", [x, mean, s])
    yield Equation("pca.covariance", "liu2011 2.3", [x - x.mean(axis=1, keepdims=True)])
    yield Equation("pca.eigenpairs", "liu2011 2.3", [matrix])
    yield Equation("pca.components", "liu2011 2.3", [x, vectors])
    yield Equation("pca.contribution_rates", "liu2011 2.3", [eigenvalues])
    yield Equation("pca.cumulative_rates", "liu2011 2.3", [eigenvalues])
    yield Equation("pca.components_needed", "liu2011 2.3", [eigenvalues, 0.6 if variant else 0.85])


def _marquardt(draw: Numbers, units: int, below: int, samples: int, variant: bool) -> Iterator[Equation]:
    output = "sigmoid" if variant else "linear"
    delta = draw.signed(units, samples)
    sizes = _layer_sizes(inputs=below, outputs=units)
    weights, _ = draw.network(sizes)
    activations = [draw.positive(size, samples) for size in sizes]
    parameters = units * below
    J = draw.signed(parameters, samples)
    mu = 1.5 if variant else 0.3

    yield Equation("marquardt.layer_jacobian", "in neither paper", [delta, activations[0]])
    yield Equation("marquardt.jacobian", "in neither paper", [weights, activations, SLOPE, output])
    yield Equation("marquardt.normal_equations", "in neither paper", [J, draw.signed(samples)])
    yield Equation("marquardt.damped_step", "in neither paper", [J @ J.T, draw.signed(parameters), mu])


METHODS: dict[str, Callable[[Numbers, int, int, int, bool], Iterator[Equation]]] = {
    "bp": _bp,
    "rbf": _rbf,
    "grnn": _grnn,
    "svr": _svr,
    "lssvm": _lssvm,
    "ica": _ica,
    "rhd": _rhd,
    "pca": _pca,
    "marquardt": _marquardt,
}

# These have no exercise, but `gradcheck` tries them.
STEPS = [
    Equation("rbf.rprop_step", "in neither paper"),
    Equation("rbf.descend", "ma2021 after (8)"),
    Equation("ica.stabilised_step", "in neither paper"),
    Equation("ica.turn", "liu2011 2.1"),
    Equation("ica.symmetric", "liu2011 2.1"),
    Equation("ica.deflation", "liu2011 2.1"),
    Equation("marquardt.descend", "in neither paper"),
]


def equations(method: str, sizes: tuple[int, int, int] = (2, 3, 4), variant: bool = False) -> list[Equation]:
    """List a method's equations, with one-digit examples of these sizes."""
    draw = Numbers([*sizes, variant], digits=1)
    return list(METHODS[method](draw, *sizes, variant))
