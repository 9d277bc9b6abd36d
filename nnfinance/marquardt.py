"""Levenberg-Marquardt: a faster way to train the network of `bp`. It is in neither paper.

Gradient descent uses only the slope of the cost. This method also estimates its curvature, from the derivative of
every output by every weight, and so needs far fewer steps. See Hagan and Menhaj (1994),
doi 10.1109/72.329697.

As in `bp`, samples are columns. θ is the vector of all the parameters: each layer's weights, row by row, and then its
biases. The functions above `train` see one network, with no axis of runs.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from nnfinance import bp, pca
from nnfinance.bp import Layers, Output
from nnfinance.numerics import Array, checks, failures, layers, limits, memory
from nnfinance.numerics.samples import Samples

FIRST_MU = 1e-3
SMALLEST_MU = 1e-20  # so that μ never rounds to 0, from where multiplying could not raise it
LARGEST_MU = 1e10  # if even so short a step does not lower the cost, the network has converged
TINY = 0.2  # an input's standard deviation


def layer_jacobian(delta: Array, a_below: Array) -> Array:
    """Give each sample's derivatives by one layer's weights and biases. `bp.weight_gradient` sums the same products.

        ∂aᴸ/∂wˡⱼₖ = δˡⱼ aˡ⁻¹ₖ,   ∂aᴸ/∂bˡⱼ = δˡⱼ

    delta: (units, samples), a_below: (below, samples) -> (units × below + units, samples), in the order of θ
    """
    by_weight = delta[:, None, :] * a_below[None, :, :]
    return np.concatenate([by_weight.reshape(-1, delta.shape[1]), delta])


def jacobian(w: Layers, a: Layers, slope: float = 1.0, output: Output = "linear") -> Array:
    """Differentiate the output, not the cost, by starting BP's recursion at δᴸ = 1, or at σ′(zᴸ) for a sigmoid output.

        Jᵢₓ = ∂aᴸ(x)/∂θᵢ

    w: the list of weights, a: from `bp.forward` -> (parameters, samples)
    With several outputs, each has its own columns, in the order of aᴸ.ravel().
    """
    checks.settings(output=output)
    columns = []
    for unit in range(len(a[-1])):
        delta: Array = np.zeros(a[-1].shape)
        delta[unit] = 1.0
        if output == "sigmoid":
            delta = delta * bp.sigmoid_derivative(a[-1], slope)
        rows = [layer_jacobian(delta, a[-2])]
        for layer in range(len(w) - 1, 0, -1):
            delta = bp.hidden_delta(w[layer], delta, a[layer], slope)
            rows.insert(0, layer_jacobian(delta, a[layer - 1]))
        columns.append(np.concatenate(rows))
    return columns[0] if len(columns) == 1 else np.concatenate(columns, axis=1)


def normal_equations(J: Array, e: Array) -> tuple[Array, Array]:
    """Give the curvature and the gradient of ½‖e‖², where e = aᴸ − y. The curvature treats aᴸ as linear in θ.

        H = J Jᵀ,   g = J e

    J: (parameters, samples), e: (samples,) -> H: (parameters, parameters), g: (parameters,)
    """
    return J @ J.T, J @ e


def damped_step(H: Array, g: Array, mu: float) -> Array:
    """Step to the bottom of that parabola if the damping μ is small, and a little way downhill if it is large.

        Δθ = −(H + μI)⁻¹ g = −(J Jᵀ + μI)⁻¹ J e

    H: (parameters, parameters), g: (parameters,) -> (parameters,)
    """
    return -np.linalg.solve(H + mu * np.eye(len(g)), g)


def descend(
    w: Layers, b: Layers, x: Array, y: Array, slope: float = 1.0, output: Output = "linear"
) -> Iterator[tuple[Layers, Layers]]:
    """Yield w and b after each step, until no step lowers the cost.

        θ → θ + Δθ and μ → μ/10 if that lowers the cost; otherwise try again with 10μ

    x: (inputs, samples), y: (outputs, samples)
    """
    mu = FIRST_MU
    a: Layers = bp.forward(w, b, x, slope, output)
    while found := _step_that_lowers_the_cost(w, b, a, y, mu, slope, output):
        w, b, a, mu = found
        mu = max(mu / 10, SMALLEST_MU)
        yield w, b


@np.errstate(over="ignore", invalid="ignore")  # a wild step is simply not kept
def _step_that_lowers_the_cost(
    w: Layers, b: Layers, a: Layers, y: Array, mu: float, slope: float, output: Output
) -> tuple[Layers, Layers, Layers, float] | None:
    """Raise μ until a step lowers the cost. Give the new w, b and activations with that μ, or None if none does."""
    cost = bp.quadratic_cost(a[-1], y)
    H, g = normal_equations(jacobian(w, a, slope, output), (a[-1] - y).ravel())
    while mu <= LARGEST_MU:
        with suppress(np.linalg.LinAlgError):  # H is singular, and μ still too small to mend that
            new_w, new_b = layers.moved(w, b, damped_step(H, g, mu))
            new_a = bp.forward(new_w, new_b, a[0], slope, output)
            if bp.quadratic_cost(new_a[-1], y) < cost:
                return new_w, new_b, new_a, mu
        mu *= 10
    return None


def _descend_magnified(
    w: Layers, b: Layers, x: Array, y: Array, slope: float, output: Output
) -> Iterator[tuple[Layers, Layers]]:
    """Run `descend` with any tiny input standardised, and give the layers that do the same on x itself.

    Such an input needs huge weights, which the damping would never let the steps reach.
    """
    mean, s = pca.moments(x)
    mean, s = np.where(s < TINY, mean, 0.0), np.where(s < TINY, s, 1.0)
    for new_w, new_b in descend(w, b, pca.standardise(x, mean, s), y, slope, output):
        first = new_w[0] / s.T
        yield [first, *new_w[1:]], [new_b[0] - first @ mean, *new_b[1:]]


def train(
    X: ArrayLike,
    y: ArrayLike,
    hidden: Sequence[int] = (3,),
    iterations: int = 100,
    runs: int = 1,
    seed: int | Sequence[int] = 0,
    *,
    slope: float = 1.0,
    output: Output = "linear",
) -> Iterator[bp.Network]:
    """Train `runs` networks from the weights that `bp.train` starts with, and yield them after each step.

    X, y and the seeds are as for `bp.train`, and each run trains exactly as it would alone. A run that has converged
    stops changing, and the network's `epochs` counts each run's steps. Raises ValueError if a run ends saturated, or
    if unscaled data leaves it much worse than a linear regression.
    """
    checks.settings(iterations=iterations, slope=slope, output=output)
    data = Samples(X, y, hidden, runs, seed)
    limits.require("marquardt weights", data.parameters)
    jacobian_size = data.parameters * data.outputs * data.n
    limits.require("marquardt jacobian", jacobian_size)
    memory.expect(jacobian_size)

    w, b = data.initial_weights()
    latest = [layers.one_run(w, b, run) for run in range(data.runs)]
    descents = [_descend_magnified(*latest[run], *data.of_run(run), slope, output) for run in range(data.runs)]
    steps = np.zeros(data.runs, dtype=np.intp)
    for iteration in range(iterations):
        any_moved = False
        for run, descent in enumerate(descents):
            if stepped := next(descent, None):
                latest[run] = stepped
                steps[run] += 1
                any_moved = True
        if not any_moved and iteration > 0:  # a start that cannot be improved is still yielded once
            break
        network = bp.Network(*layers.all_runs(latest), slope, output, steps.copy(), data.x, data.y)
        yield network
    for run, cost in enumerate(network.cost):
        failures.refuse_poor_fit_to_large_values(cost, *data.of_run(run))
    network.refuse_failure()


def fit(
    X: ArrayLike,
    y: ArrayLike,
    hidden: Sequence[int] = (3,),
    iterations: int = 100,
    runs: int = 1,
    seed: int | Sequence[int] = 0,
    *,
    slope: float = 1.0,
    output: Output = "linear",
) -> bp.Network:
    """Give the last network of `train`, which explains the arguments."""
    networks = train(X, y, hidden, iterations, runs, seed, slope=slope, output=output)
    return deque(networks, maxlen=1)[0]
