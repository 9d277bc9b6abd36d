"""Each method's equations in the paper's order, with example arguments, derivatives and errata.

A method's list takes a source of numbers, three sizes, and whether to take the other of each pair of options.
Making a list calls none of the equations, so a broken one cannot break it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pkgutil import resolve_name
from typing import Any

import numpy as np

from nnfinance import bp, ica, kernels, lssvm, rbf
from nnfinance.numerics import Array

Call = Callable[..., Any]


@dataclass(frozen=True)
class Derivative:
    """A claim that an equation gives the derivatives of f at a point, which has one named part for each argument."""

    f: Call
    point: dict[str, Any]
    gradient: Call | None = None  # if it is more than the equation's value on its example arguments


@dataclass(frozen=True)
class Equation:
    name: str
    source: str
    arguments: Sequence[Any]
    derivative: Derivative | None = None
    erratum: str = ""
    misprints: Sequence[Call] = ()  # what a faithful copy of the paper would give on the example arguments

    @property
    def function(self) -> Call:
        return resolve_name(f"nnfinance.{self.name}")


def _bp(draw: Call, p: int, q: int, m: int, other: bool) -> Iterator[Equation]:
    output: bp.Output = "sigmoid" if other else "linear"
    slope, step = 1.5, "sum" if other else "mean"
    a, y, w, b, delta = abs(draw(p, m)), draw(p, m), draw(q, p), draw(q, 1), draw(q, m)
    z, sizes = np.log(a / (1 - a)) / slope, [q, *range(p + 1, p + q), p]
    W, B, x = [draw(units, below) for below, units in pairwise(sizes)], [draw(k, 1) for k in sizes[1:]], draw(q, m)
    A, n, outputs = [x, *(abs(draw(k, m)) for k in sizes[1:])], p + 3 * (m - 1), q + 6 * other

    def sigma(z: Array) -> Array:
        return bp.sigmoid(z, slope)

    def cost(W: list[Array], B: list[Array]) -> Array:
        return m * bp.quadratic_cost(bp.forward(W, B, x, slope, output)[-1], y)

    def first_sample_m_times() -> Any:
        return bp.backpropagate(W, [a_l[:, [0] * m] for a_l in A], y[:, [0] * m], slope, output)

    def size(ln: float) -> float:
        return np.sqrt(0.43 * ln + 0.12 * outputs**2 + 2.54 * n + 0.77 * outputs + 0.35) + 0.51

    poles = [lambda: 1 / (1 - np.exp(-slope * y)), lambda: 1 / (1 - np.exp(-y))]
    yield Equation("bp.sigmoid", "ma2021 under (1)", [y, slope], None, "1 - exp(-z) should be 1 + exp(-z)", poles)
    yield Equation("bp.weighted_input", "ma2021 (3)", [w, a, b])
    yield Equation("bp.activation", "ma2021 (1), (2)", [w, a, b, slope])
    yield Equation("bp.forward", "ma2021 (2)", [W, B, x, slope, output])
    yield Equation("bp.quadratic_cost", "ma2021 (4)", [a, y])
    claim = Derivative(lambda z: sigma(z).sum(), {"da/dz": z})
    yield Equation("bp.sigmoid_derivative", "ma2021 after (4)", [a, slope], claim)
    claim = Derivative(lambda z: m * bp.quadratic_cost(sigma(z) if other else z, y), {"dC/dz": z if other else a})
    yield Equation("bp.output_delta", "ma2021 after (4)", [a, y, slope, output], claim)
    claim = Derivative(lambda z: (delta * (w @ sigma(z))).sum(), {"dC/dz": z})
    yield Equation("bp.hidden_delta", "ma2021 after (4)", [w, delta, a, slope], claim)
    claim = Derivative(lambda w: (delta * bp.weighted_input(w, a, b)).sum(), {"dC/dw": w})
    transposes = [lambda: a @ delta.T, lambda: a @ delta, lambda: np.dot(a, delta)]
    erratum = "dC/dw is printed as a times delta, which is its transpose"
    yield Equation("bp.weight_gradient", "ma2021 after (4)", [delta, a], claim, erratum, transposes)
    claim = Derivative(lambda b: (delta * bp.weighted_input(w, a, b)).sum(), {"dC/db": b})
    yield Equation("bp.bias_gradient", "ma2021 after (4)", [delta], claim)
    claim = Derivative(
        cost,
        {"dC/dw": W, "dC/db": B},
        lambda: bp.backpropagate(W, bp.forward(W, B, x, slope, output), y, slope, output),
    )
    erratum = "the sum is printed with one sample x in every term, and should run over the batch"
    yield Equation("bp.backpropagate", "ma2021 (5)", [W, A, y, slope, output], claim, erratum, [first_sample_m_times])
    yield Equation("bp.sgd_update", "ma2021 (6), (7)", [w, draw(q, p), 0.3])
    batches = [(x, y), (draw(q, 1), draw(p, 1))][: 1 + (m > 1)]
    yield Equation("bp.train_epoch", "ma2021 (5)-(7)", [W, B, batches, 0.3, slope, output, step])
    yield Equation("bp.still_training", "liu2011 2.2", [abs(draw(m)), 0.5])
    erratum = '"ln" is l times n and no logarithm, and m is truncated and not rounded'
    rules = [lambda: round(size(outputs * n)), lambda: round(size(np.log(n))), lambda: int(size(np.log(n)))]
    yield Equation("bp.hidden_size_ma", "ma2021, hidden size", [n, outputs], None, erratum, rules)
    yield Equation("bp.hidden_size_liu", "liu2011 4.2", [n])


def _rbf(draw: Call, p: int, q: int, m: int, other: bool) -> Iterator[Equation]:
    X, y, phi, w, c, delta = draw(m, p), draw(1, m), draw(1, m), draw(q, 1), draw(q, p), draw(q, m)
    beta, d2, rho = abs(draw(q, 1)), abs(draw(q, m)), abs(draw(q, m))

    def cost(w: Array, rho: Array) -> Array:
        return bp.quadratic_cost(rbf.weighted_average(w, rho), y)

    def e() -> Array:
        return rbf.weight_delta(rbf.weighted_average(w, rho), y, rho)

    yield Equation("rbf.centre_distances", "ma2021 under (8)", [X, c])
    yield Equation("rbf.basis", "ma2021 under (8)", [d2, beta])
    yield Equation("rbf.weighted_average", "ma2021 (8)", [w, rho])
    yield Equation("rbf.output", "ma2021 (8)", [X, w, c, beta])
    yield Equation("bp.quadratic_cost", "ma2021 after (8)", [phi, y])
    claim = Derivative(lambda w: cost(w, rho), {"dC/dw": w}, lambda: e().sum(axis=1, keepdims=True))
    yield Equation("rbf.weight_delta", "ma2021 after (8)", [phi, y, rho], claim)
    claim = Derivative(
        lambda s: cost(w, np.exp(s)),
        {"dC/d(log rho)": np.log(rho)},
        lambda: rbf.exponent_delta(e(), w, rbf.weighted_average(w, rho)),
    )
    yield Equation("rbf.exponent_delta", "ma2021 after (8)", [delta, w, phi], claim)
    claim = Derivative(lambda c: (delta * -beta * rbf.centre_distances(X, c)).sum(), {"dC/dc": c})
    yield Equation("rbf.centre_gradient", "ma2021 after (8)", [delta, X, c, beta], claim)
    claim = Derivative(lambda beta: (delta * np.log(rbf.basis(d2, beta))).sum(), {"dC/dbeta": beta})
    yield Equation("rbf.width_gradient", "ma2021 after (8)", [delta, d2], claim)
    point = {"dC/dw": w, "dC/dc": c, "dC/dbeta": beta}
    claim = Derivative(lambda *theta: bp.quadratic_cost(rbf.output(X, *theta), y), point)
    yield Equation("rbf.gradients", "ma2021 after (8)", [X, y, w, c, beta], claim)


def _grnn(draw: Call, p: int, q: int, m: int, other: bool) -> Iterator[Equation]:
    yield Equation("grnn.output", "ma2021 (9)", [abs(draw(m, q)), draw(q), 1.5])
    yield Equation("grnn.static", "ma2021 after (9)", [draw(m, p), draw(q, p), draw(q), 1.5])
    yield Equation("grnn.dynamic", "ma2021 after (9)", [draw(q + m, p), draw(q + m - 1), q, 1.5])


def _svr(draw: Call, p: int, q: int, m: int, other: bool) -> Iterator[Equation]:
    X, V, w, r, kernel = draw(m, p), draw(q, p), draw(p), draw(m), kernels.Gaussian(1.5) if other else kernels.Linear()
    yield Equation("svr.linear_predictor", "ma2021 (10)", [X, w, 0.3])
    erratum = "(11) and (12) put one bound on all the errors together, with no slack; each row needs its own"
    totals = [lambda: max(abs(r).sum() - 0.25, 0), lambda: abs(r).sum() - 0.25]
    totals += [lambda: max(np.linalg.norm(r) - 0.25, 0), lambda: np.full(m, max(abs(r).sum() - 0.25, 0))]
    yield Equation("svr.slack", "ma2021 (11)", [r, 0.25], None, erratum, totals)
    yield Equation("svr.primal_objective", "ma2021 (12)", [0.6, abs(r), 1.5], None, erratum, [lambda: 0.6 / 2])
    yield Equation("svr.dual_objective", "ma2021 (12)", [0.6, r, draw(m), 0.25])
    yield Equation("svr.kernel_predictor", "ma2021 (13)", [X, kernel, V, draw(q), 0.3])
    yield Equation("kernels.squared_distances", "ma2021 after (17)", [X, V])
    for each in (
        kernels.Linear(),
        kernels.Polynomial(1.5, 2 + other, 0.3),
        kernels.Gaussian(1.5),
        kernels.Sigmoid(1.5, 0.3),
    ):
        yield Equation(f"kernels.{type(each).__name__}.__call__", "ma2021 after (17)", [each, X, V])


def _lssvm(draw: Call, p: int, q: int, m: int, other: bool) -> Iterator[Equation]:
    w, b, xi, lam, phi, y, gamma = draw(p), 0.3, draw(m), draw(m), draw(m, p), draw(m), 1.5
    kernel, gap = kernels.Gaussian(0.7) if other else kernels.Linear(), phi @ w + b - y - xi
    yield Equation("lssvm.objective", "ma2021 (14)", [0.6, xi, gamma])
    yield Equation("lssvm.constraint", "ma2021 (14)", [w, b, xi, phi, y])
    arguments = [w, b, xi, lam, phi, y, gamma]
    yield Equation("lssvm.lagrangian", "ma2021 (15)", arguments)
    point = {"dL/dw": w, "dL/db": b, "dL/dxi": xi, "dL/dlambda": lam}
    claim = Derivative(lambda w, b, xi, lam: lssvm.lagrangian(w, b, xi, lam, phi, y, gamma), point)
    erratum = "w = phi(X).T @ lambda has lost a minus sign"
    unsigned = [lambda: (w - lam @ phi, lam.sum(), gamma * xi - lam, gap)]
    yield Equation("lssvm.kkt_conditions", "ma2021 (16)", arguments, claim, erratum, unsigned)
    yield Equation("lssvm.bordered_system", "ma2021 (17)", [kernel, phi, y, gamma])
    yield Equation("lssvm.solve_dual", "ma2021 (17)", [kernel, phi, y, gamma])
    yield Equation("lssvm.solve_primal", "ma2021 (14), (17)", [phi, y, gamma])
    yield Equation("svr.kernel_predictor", "ma2021 after (17)", [draw(q, p), kernel, phi, lam, b])


def _ica(draw: Call, p: int, q: int, m: int, other: bool) -> Iterator[Equation]:
    W, z, u, G = draw(q, p), draw(p, m), draw(q, m), ica.Gauss() if other else ica.LogCosh(1.5)
    grid = np.linspace(-1, 1, m + 2)
    density = np.r_[0, abs(draw(m)), 0]
    density /= np.trapezoid(density, grid)

    def contrast(G: ica.Contrast) -> Iterator[Equation]:
        name = f"ica.{type(G).__name__}"
        yield Equation(f"{name}.__call__", "liu2011 2.1", [G, u])
        claim = Derivative(lambda u, v: G(u).sum() + G.derivatives(v)[0].sum(), {"g = dG/du": u, "g' = dg/du": u})
        yield Equation(f"{name}.derivatives", "liu2011 2.1", [G, u], claim)

    def first_term() -> Array:
        return ica.fixed_point_step(W, z, G) + G.derivatives(W @ z)[1].mean(axis=1, keepdims=True) * W

    yield Equation("ica.mix", "liu2011 2.1", [W, z])
    yield Equation("ica.separate", "liu2011 2.1", [W, z])
    yield Equation("ica.whitening_matrix", "liu2011 2.1", [abs(draw(p)), draw(p + q - 1, p)])
    yield Equation("ica.entropy", "liu2011 2.1", [density, grid])
    yield Equation("ica.negentropy", "liu2011 2.1", [density, grid])
    yield from contrast(ica.LogCosh(1.5))
    yield from contrast(ica.Gauss())
    yield Equation("ica.contrast_negentropy", "liu2011 2.1", [u, G])
    yield Equation("ica.approximate_negentropy", "liu2011 2.1", [u, {ica.LogCosh(): 0.3, ica.Gauss(): 1.5}])
    claim = Derivative(lambda W: G(W @ z).mean(axis=1).sum(), {"dE[G]/dw": W}, first_term)
    yield Equation("ica.fixed_point_step", "liu2011 2.1", [W, z, G], claim)
    square = draw(p + q, p + q) + (p + q) * np.eye(p + q)
    yield Equation("ica.deflate", "liu2011 2.1", [square[-1:], np.linalg.qr(square.T)[0].T[: q - 1]])
    yield Equation("ica.decorrelate", "liu2011 2.1", [square])


def _pca(draw: Call, p: int, q: int, m: int, other: bool) -> Iterator[Equation]:
    x, mean, eigenvalues = draw(p, m + 1), draw(p, 1), np.sort(np.exp(3 * draw(p * q)).round(3))[::-1]
    yield Equation("pca.moments", "liu2011 2.3", [x + 2 * np.arange(m + 1)])
    yield Equation("pca.centre", "liu2011 2.3", [x, mean])
    yield Equation("pca.standardise", "liu2011 2.3", [x, mean, abs(draw(p, 1))])
    yield Equation("pca.covariance", "liu2011 2.3", [x - x.mean(axis=1, keepdims=True)])
    yield Equation("pca.eigenpairs", "liu2011 2.3", [x @ x.T + np.diag(np.arange(1, p + 1) / 8)])
    yield Equation("pca.components", "liu2011 2.3", [x, draw(p, min(p, q))])
    yield Equation("pca.contribution_rates", "liu2011 2.3", [eigenvalues])
    yield Equation("pca.cumulative_rates", "liu2011 2.3", [eigenvalues])
    yield Equation("pca.components_needed", "liu2011 2.3", [eigenvalues, 0.6 if other else 0.85])


def _rhd(draw: Call, p: int, q: int, m: int, other: bool) -> Iterator[Equation]:
    # Whole numbers, so that a flat move is flat in whatever order it is summed.
    X, X_hat, mixing, sources = (np.ceil(3 * draw(*s)) for s in [(2 * m, p), (2 * m, p), (p, q + 1), (2 * m, q + 1)])
    yield Equation("rhd.reconstruct", "liu2011 3.2", [mixing, sources, [0, q][: 1 + other]])
    yield Equation("rhd.rhd", "liu2011 3.2", [X, X_hat])
    yield Equation("rhd.rhd_without_each", "liu2011 3.2", [X, mixing, sources, [q][:other]])
    yield Equation("rhd.noise_component", "liu2011 3.2", [np.argsort(draw(q + 1)) / 2])
    yield Equation("rhd.tna_order", "liu2011 3.2", [X, mixing, sources])


METHODS = {"bp": _bp, "rbf": _rbf, "grnn": _grnn, "svr": _svr, "lssvm": _lssvm, "ica": _ica, "rhd": _rhd, "pca": _pca}


def equations(
    method: str, sizes: Sequence[int] = (2, 3, 4), other: bool = False, seed: int = 0, digits: int = 1
) -> list[Equation]:
    """List a method's equations, on numbers from ±0.1 to ±0.9. With one digit they are easy to follow by hand."""
    rng, (p, q, m) = np.random.default_rng([seed, *sizes, other]), sizes

    def draw(*shape: int) -> Array:
        return rng.uniform(0.1, 0.9, shape).round(digits) * rng.choice([-1, 1], shape)

    return list(METHODS[method](draw, p, q, m, other))
