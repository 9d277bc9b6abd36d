"""Every analytic derivative in the package, each with the function that it claims to differentiate."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnfinance import bp, gradcheck, ica, lssvm, marquardt, rbf
from nnfinance.errors import Refusal
from nnfinance.gradcheck import slips
from nnfinance.learn.diagnosis.finding import Check, Finding
from nnfinance.learn.equations import SLOPE, Call, Numbers
from nnfinance.numerics import Array
from nnfinance.numerics.layers import moved

# No two sizes are alike, so that a transpose cannot fit by chance.
OUTPUTS, INPUTS, UNITS, SAMPLES = 2, 3, 4, 5
OUTPUT_KINDS: tuple[bp.Output, ...] = ("linear", "sigmoid")


@dataclass(frozen=True)
class Derivative(Check):
    """The claim that `gradient` differentiates f, which returns one number, at a point."""

    f: Call
    gradient: Call
    point: Any

    def run(self) -> Finding:
        result = gradcheck.check(self.f, self.gradient, self.point)
        if result.failed:
            return Finding("FAILED", str(result), result.error)
        return Finding("ok" if result.passed else "UNDECIDED", str(result), result.error)


def checks(seed: int = 0) -> Iterator[Derivative]:
    """List the derivatives. For one step of the chain rule, f is a random mix of that step's values."""
    draw = Numbers(seed)
    yield _sigmoid_derivative(draw)
    for output in OUTPUT_KINDS:
        yield _output_delta(draw, output)
    yield _hidden_delta(draw)
    yield from _layer_gradients(draw)
    for output in OUTPUT_KINDS:
        yield from _backpropagate(draw, output)
    yield from _rbf(draw)
    yield from _lssvm(draw)
    for G in _contrasts():
        yield from _contrast(draw, G)
    for G in _contrasts():
        yield _fixed_point_step(draw, G)
    yield _layer_jacobian(draw)
    for output in OUTPUT_KINDS:
        yield _jacobian(draw, output)
    yield from _normal_equations(draw)


def _partials(name: str, f: Call, gradients: Call, point: dict[str, Any], note: str = "") -> Iterator[Derivative]:
    """Make a claim for each argument of f. `point` gives each one's label and value, and `gradients` returns all."""
    values = list(point.values())

    def by_argument(number: int, label: str) -> Derivative:
        def arguments(value: Any) -> list[Any]:
            return deepcopy([*values[:number], value, *values[number + 1 :]])

        def f_of_one(value: Any) -> Any:
            return f(*arguments(value))

        def gradient(value: Any) -> Any:
            return gradients(*arguments(value))[number]

        return Derivative(name, label, f_of_one, gradient, values[number], note=note)

    return (by_argument(number, label) for number, label in enumerate(point))


def _shaped(value: Any, *shape: int) -> Array:
    """Refuse an equation's value unless it has this shape, before it can broadcast into something else."""
    if value is None:
        raise Refusal("The result is None; is a return missing?")
    if np.shape(value) != shape:
        raise Refusal(slips.in_layout(np.asarray(value), np.zeros(shape)))
    return value


def network(draw: Numbers) -> tuple[list[Array], list[Array], Array]:
    """Draw w, b and x. A linear output stays near ½, where costs with logarithms are defined too."""
    w, b = draw.network([INPUTS, UNITS + 2, UNITS, OUTPUTS])
    w[-1] = w[-1] / 10
    b[-1] = np.full((OUTPUTS, 1), 0.5)
    return w, b, draw.signed(INPUTS, SAMPLES)


def targets(draw: Numbers, output: bp.Output) -> Array:
    """Draw y. A linear output gets errors both under and over 1, so that a cost like Huber's shows both its parts."""
    y = draw.positive(OUTPUTS, SAMPLES)
    return 3 * y if output == "linear" else y


def summed_cost(a: Array, y: Array) -> float:
    """Give Σₓ Cₓ, where Cₓ is the cost of sample x alone."""
    return float(sum(bp.quadratic_cost(a[:, [sample]], y[:, [sample]]) for sample in range(SAMPLES)))


def _identity_layer(units: int) -> tuple[Array, Array]:
    """Give the w and b under which a layer's z is its input."""
    return np.eye(units), np.zeros((units, 1))


def _by_input(delta: Any, x: Array) -> Array:
    """Turn an identity layer's δ = ∂C/∂z into ∂C/∂x. They are the same unless `weighted_input` has been edited."""
    w, b = _identity_layer(len(x))
    delta = _shaped(delta, *x.shape)
    return gradcheck.numerical_gradient(lambda x: (delta * bp.weighted_input(w, x, b)).sum(), x)


def _sigmoid_derivative(draw: Numbers) -> Derivative:
    def f(z: Array) -> float:
        return float(bp.sigmoid(z, SLOPE).sum())

    def gradient(z: Array) -> Array:
        return bp.sigmoid_derivative(bp.sigmoid(z, SLOPE), SLOPE)

    return Derivative("bp.sigmoid_derivative", "da/dz", f, gradient, 2 * draw.signed(UNITS, SAMPLES))


def _output_delta(draw: Numbers, output: bp.Output) -> Derivative:
    w, b = _identity_layer(OUTPUTS)
    y = targets(draw, output)
    point = draw.positive(OUTPUTS, SAMPLES) if output == "linear" else draw.signed(OUTPUTS, SAMPLES)

    def cost(x: Array) -> float:
        return summed_cost(bp.forward([w], [b], x, SLOPE, output)[-1], y)

    def gradient(x: Array) -> Array:
        a = bp.forward([w], [b], x, SLOPE, output)[-1]
        return _by_input(bp.output_delta(a, y.copy(), SLOPE, output), x)

    return Derivative("bp.output_delta", "dC/dz", cost, gradient, point, note=f'That is with output="{output}".')


def _hidden_delta(draw: Numbers) -> Derivative:
    w, b = _identity_layer(UNITS)
    w_next, b_next = draw.signed(OUTPUTS, UNITS), draw.signed(OUTPUTS, 1)
    delta_next = draw.signed(OUTPUTS, SAMPLES)

    def hidden(x: Array) -> Array:
        return bp.forward([w, w_next], [b, b_next], x, SLOPE, "linear")[1]

    def cost(x: Array) -> float:
        return float((delta_next * bp.weighted_input(w_next, hidden(x), b_next)).sum())

    def gradient(x: Array) -> Array:
        return _by_input(bp.hidden_delta(w_next.copy(), delta_next.copy(), hidden(x), SLOPE), x)

    return Derivative("bp.hidden_delta", "dC/dz", cost, gradient, draw.signed(UNITS, SAMPLES))


def _layer_gradients(draw: Numbers) -> Iterator[Derivative]:
    w, b = draw.signed(UNITS, INPUTS), draw.signed(UNITS, 1)
    a = draw.signed(INPUTS, SAMPLES)
    delta = draw.signed(UNITS, SAMPLES)

    def cost(w: Array, b: Array) -> float:
        return float((delta * bp.weighted_input(w, a, b)).sum())

    yield Derivative("bp.weight_gradient", "dC/dw", lambda w: cost(w, b), lambda _: bp.weight_gradient(delta, a), w)
    yield Derivative("bp.bias_gradient", "dC/db", lambda b: cost(w, b), lambda _: bp.bias_gradient(delta), b)


def _backpropagate(draw: Numbers, output: bp.Output) -> Iterator[Derivative]:
    w, b, x = network(draw)
    y = targets(draw, output)

    def cost(w: bp.Layers, b: bp.Layers) -> float:
        return summed_cost(bp.forward(w, b, x, SLOPE, output)[-1], y)

    def gradients(w: bp.Layers, b: bp.Layers) -> Any:
        return bp.backpropagate(w, bp.forward(w, b, x, SLOPE, output), y.copy(), SLOPE, output)

    return _partials("bp.backpropagate", cost, gradients, {"dC/dw": w, "dC/db": b}, f'That is with output="{output}".')


def rbf_cost(phi: Array, y: Array) -> Array:
    """Give the cost that `rbf` uses, which is BP's unless the reader has given it its own."""
    return vars(rbf)["quadratic_cost"](phi, y)


def _rbf(draw: Numbers) -> Iterator[Derivative]:
    X, y = draw.signed(SAMPLES, INPUTS), 3 * draw.positive(1, SAMPLES)
    w = draw.positive(UNITS, 1)
    c = draw.signed(UNITS, INPUTS)
    beta = draw.positive(UNITS, 1)
    d2 = draw.positive(UNITS, SAMPLES)
    rho = draw.positive(UNITS, SAMPLES)
    delta = draw.signed(UNITS, SAMPLES)

    def cost_of_weights(w: Array) -> Array:
        return rbf_cost(rbf.weighted_average(w, rho), y)

    def e() -> Array:
        return _shaped(rbf.weight_delta(rbf.weighted_average(w, rho), y, rho.copy()), UNITS, SAMPLES)

    shared = "The RBF network uses BP's cost, so a new cost there needs a new weight_delta too."
    yield Derivative("rbf.weight_delta", "dC/dw", cost_of_weights, lambda _: e().sum(1, keepdims=True), w, note=shared)

    def cost_of_exponents(log_rho: Array) -> Array:
        return rbf_cost(rbf.weighted_average(w, np.exp(log_rho)), y)

    def by_exponents(_: Array) -> Array:
        return rbf.exponent_delta(e(), w, rbf.weighted_average(w, rho))

    yield Derivative("rbf.exponent_delta", "dC/d(log rho)", cost_of_exponents, by_exponents, np.log(rho))

    def cost_of_centres(c: Array) -> float:
        return float((delta * np.log(rbf.basis(rbf.centre_distances(X, c), beta))).sum())

    def cost_of_widths(beta: Array) -> float:
        return float((delta * np.log(rbf.basis(d2, beta))).sum())

    yield Derivative(
        "rbf.centre_gradient", "dC/dc", cost_of_centres, lambda c: rbf.centre_gradient(delta, X, c, beta), c
    )
    yield Derivative("rbf.width_gradient", "dC/dbeta", cost_of_widths, lambda _: rbf.width_gradient(delta, d2), beta)

    def cost(w: Array, c: Array, beta: Array) -> Array:
        return rbf_cost(rbf.output(X, w, c, beta), y)

    def gradients(w: Array, c: Array, beta: Array) -> Any:
        return rbf.gradients(X, y, w, c, beta)

    yield from _partials("rbf.gradients", cost, gradients, {"dC/dw": w, "dC/dc": c, "dC/dbeta": beta})


def _lssvm(draw: Numbers) -> Iterator[Derivative]:
    phi, y = draw.signed(SAMPLES, INPUTS), draw.signed(SAMPLES)
    gamma = 1.5

    def lagrangian(w: Array, b: float, xi: Array, lam: Array) -> float:
        return lssvm.lagrangian(w, b, xi, lam, phi, y, gamma)

    def gradients(w: Array, b: float, xi: Array, lam: Array) -> Any:
        return lssvm.kkt_conditions(w, b, xi, lam, phi, y, gamma)

    point = {
        "dL/dw": draw.signed(INPUTS),
        "dL/db": 0.3,
        "dL/dxi": draw.signed(SAMPLES),
        "dL/dlambda": draw.signed(SAMPLES),
    }
    return _partials("lssvm.kkt_conditions", lagrangian, gradients, point)


def _contrasts() -> list[Any]:
    """Give one of each contrast in `ica`, including any that the reader has added."""
    kinds = [value for value in vars(ica).values() if isinstance(value, type) and "derivatives" in vars(value)]
    return [ica.LogCosh(1.5) if kind is ica.LogCosh else kind() for kind in kinds]


def _contrast(draw: Numbers, G: ica.Contrast) -> Iterator[Derivative]:
    name = f"ica.{type(G).__name__}.derivatives"
    u = 2 * draw.signed(UNITS, SAMPLES)

    def g(u: Array) -> Array:
        return G.derivatives(u)[0]

    def g_prime(u: Array) -> Array:
        return G.derivatives(u)[1]

    yield Derivative(name, "g = dG/du", lambda u: G(u).sum(), g, u)
    yield Derivative(name, "g' = dg/du", lambda u: g(u).sum(), g_prime, u)


def _fixed_point_step(draw: Numbers, G: ica.Contrast) -> Derivative:
    z = draw.signed(INPUTS, SAMPLES)

    def mean_contrast(W: Array) -> float:
        return float(G(ica.separate(W, z)).mean(axis=1).sum())

    def first_term(W: Array) -> Array:
        """The step is E[z g] − E[g′] w, and its first term is the gradient of E[G]."""
        _, g_prime = G.derivatives(ica.separate(W, z))
        second_term = g_prime.mean(axis=1, keepdims=True) * W
        return _shaped(ica.fixed_point_step(W, z, G), UNITS, INPUTS) + second_term

    return Derivative("ica.fixed_point_step", "dE[G]/dw", mean_contrast, first_term, draw.signed(UNITS, INPUTS))


def _layer_jacobian(draw: Numbers) -> Derivative:
    """Here θ is a move from the layer that is drawn."""
    start = draw.network([INPUTS, UNITS])
    theta = draw.signed(UNITS * INPUTS + UNITS)
    a = draw.signed(INPUTS, SAMPLES)
    delta = draw.signed(UNITS, SAMPLES)
    mix = draw.signed(SAMPLES)

    def mixed_outputs(theta: Array) -> Array:
        [w], [b] = moved(*start, theta)
        return (delta * bp.weighted_input(w, a, b)).sum(axis=0) @ mix

    def gradient(theta: Array) -> Array:
        return _shaped(marquardt.layer_jacobian(delta, a), len(theta), SAMPLES) @ mix

    return Derivative("marquardt.layer_jacobian", "da/dtheta", mixed_outputs, gradient, theta)


def _jacobian(draw: Numbers, output: bp.Output) -> Derivative:
    w, b, x = network(draw)
    theta = np.zeros(sum(layer.size for layer in w + b))  # no move from w and b
    mix = draw.signed(OUTPUTS * SAMPLES)

    def mixed_outputs(theta: Array) -> Array:
        return bp.forward(*moved(w, b, theta), x, SLOPE, output)[-1].ravel() @ mix

    def gradient(theta: Array) -> Array:
        J = marquardt.jacobian(w, bp.forward(w, b, x, SLOPE, output), SLOPE, output)
        return _shaped(J, len(theta), len(mix)) @ mix

    note = f'That is with output="{output}".'
    return Derivative("marquardt.jacobian", "da/dtheta", mixed_outputs, gradient, theta, note=note)


def _normal_equations(draw: Numbers) -> Iterator[Derivative]:
    """For errors that are linear in θ, H is exactly the derivative of g."""
    J = draw.signed(UNITS, SAMPLES)
    theta = draw.signed(UNITS)
    y = draw.signed(SAMPLES)
    mix = draw.signed(UNITS)

    def cost(theta: Array) -> float:
        return float(((theta @ J - y) ** 2).sum() / 2)

    def g(theta: Array) -> Array:
        return marquardt.normal_equations(J, theta @ J - y)[1]

    def mixed_curvature(theta: Array) -> Array:
        return mix @ _shaped(marquardt.normal_equations(J, theta @ J - y)[0], UNITS, UNITS)

    yield Derivative("marquardt.normal_equations", "g = dC/dtheta", cost, g, theta)
    yield Derivative("marquardt.normal_equations", "H = dg/dtheta", lambda t: mix @ g(t), mixed_curvature, theta)
