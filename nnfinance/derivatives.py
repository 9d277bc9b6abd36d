"""Every analytic derivative in the package, each paired with the function it claims to differentiate.

`nnfinance gradcheck` and `pytest -m gradcheck` both run this list.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from nnfinance import bp, gradcheck, ica, lssvm, rbf
from nnfinance.numerics import Array, checks

Rng = np.random.Generator


@dataclass(frozen=True)
class Derivative:
    """A claim that `gradient[i]` is the derivative of f(*point) by its argument i, for each i in `by`."""

    name: str
    source: str
    f: Callable[..., Any]
    point: Sequence[Any]
    gradient: Sequence[Any]
    by: Sequence[int] = (0,)

    def check(self) -> gradcheck.Result:
        """Give the worst coordinate of all."""
        results = (gradcheck.check(partial(self._vary, i), self.gradient[i], self.point[i]) for i in self.by)
        return max(results, key=lambda result: result.error)

    def _vary(self, i: int, value: Array) -> Any:
        return self.f(*self.point[:i], value, *self.point[i + 1 :])


def every_derivative(seed: int = 0) -> list[Derivative]:
    """Set up each check at a random point."""
    rng = checks.generator(seed)
    networks = [d for output in ("sigmoid", "linear") for d in _network(rng, output)]
    return [*_layer(rng), *networks, *_rbf(rng), *_lagrangian(rng), *_contrasts(rng)]


def _layer(rng: Rng) -> Iterator[Derivative]:
    z, slope, y = rng.normal(size=(3, 4)), rng.uniform(0.5, 2), rng.uniform(size=(3, 4))
    w, delta, a = rng.normal(size=(2, 3)), rng.normal(size=(2, 4)), bp.sigmoid(z, slope)

    def sigma(z: Array) -> Array:
        return bp.sigmoid(z, slope)

    yield Derivative(
        "BP σ′(z), with slope λ",
        "ma2021 (1), liu2011 §2.2",
        lambda z: sigma(z).sum(),
        [z],
        [bp.sigmoid_derivative(a, slope)],
    )
    yield Derivative(
        "BP output delta",
        "ma2021 after (4)",
        lambda z: 4 * bp.quadratic_cost(sigma(z), y),
        [z],
        [bp.output_delta(a, y, slope, "sigmoid")],
    )
    yield Derivative(
        "BP delta recursion",
        "ma2021 after (4)",
        lambda z: (delta * (w @ sigma(z))).sum(),
        [z],
        [bp.hidden_delta(w, delta, a, slope)],
    )


def _network(rng: Rng, output: Any) -> Iterator[Derivative]:
    sizes, slope, m = rng.integers(2, 5, size=rng.integers(3, 6)), rng.uniform(1, 2), 6
    w = [rng.normal(size=(units, below)) for below, units in pairwise(sizes)]
    b = [-w_l.sum(axis=1, keepdims=True) / 2 for w_l in w]  # unsaturated, so no gradient is lost in rounding
    x, y, layers = rng.normal(size=(sizes[0], m)), rng.normal(size=(sizes[-1], m)), len(w)

    def cost(*theta: Array) -> Array:
        return bp.quadratic_cost(bp.forward(theta[:layers], theta[layers:], x, slope, output)[-1], y)

    dw, db = bp.backpropagate(w, bp.forward(w, b, x, slope, output), y, slope, output)
    gradient, shape = [total / m for total in dw + db], f"{'-'.join(map(str, sizes))}, {output} output"
    yield Derivative(f"BP ∂C/∂w, {shape}", "ma2021 (4)–(6)", cost, w + b, gradient, range(layers))
    yield Derivative(f"BP ∂C/∂b, {shape}", "ma2021 (4), (5), (7)", cost, w + b, gradient, range(layers, 2 * layers))


def _rbf(rng: Rng) -> Iterator[Derivative]:
    X, y = rng.normal(size=(12, 3)), rng.normal(size=(1, 12))
    point = [rng.normal(size=(4, 1)), rng.normal(size=(4, 3)), rng.uniform(0.2, 1, size=(4, 1))]

    def cost(*theta: Array) -> Array:
        return bp.quadratic_cost(rbf.output(X, *theta), y)

    for i, name in enumerate(["∂C/∂w, weights", "∂C/∂c, centres", "∂C/∂β, widths"]):
        yield Derivative(f"RBF {name}", "ma2021 (8)", cost, point, rbf.gradients(X, y, *point), [i])


def _lagrangian(rng: Rng) -> Iterator[Derivative]:
    w, b, xi, lam, phi, y = (rng.normal(size=shape) for shape in [(3,), (), (7,), (7,), (7, 3), (7,)])
    point: list[Any] = [w, b, xi, lam, phi, y, rng.uniform(0.5, 5)]
    for i, name in enumerate("wbξλ"):
        yield Derivative(
            f"LS-SVM ∂L/∂{name}", "ma2021 (15), (16)", lssvm.lagrangian, point, lssvm.kkt_conditions(*point), [i]
        )


def _contrasts(rng: Rng) -> Iterator[Derivative]:
    yield from _contrast(rng, "log cosh", ica.LogCosh(rng.uniform(1, 2)))
    yield from _contrast(rng, "Gauss", ica.Gauss())


def _contrast(rng: Rng, name: str, G: ica.Contrast) -> Iterator[Derivative]:
    u, w, z = rng.uniform(-2.5, 2.5, size=(8, 1)), rng.normal(size=(1, 3)), rng.laplace(size=(3, 40))
    g, g_prime = G.derivatives(u)  # each mean is over one value
    yield Derivative(f"ICA g = G′, {name}", "liu2011 §2.1", lambda u: G(u).sum(), [u], [g])
    yield Derivative(f"ICA g′, {name}", "liu2011 §2.1", lambda u: G.derivatives(u)[0].sum(), [u], [g_prime[:, None]])
    first_term = ica.fixed_point_step(w, z, G) + G.derivatives(w @ z)[1] * w
    yield Derivative(f"ICA ∂E G(w·z)/∂w, {name}", "liu2011 §2.1", lambda w: G(w @ z).mean(), [w], [first_term])
