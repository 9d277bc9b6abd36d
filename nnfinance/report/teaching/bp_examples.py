"""Small made-up problems for back-propagation, worked by the package's own functions."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from nnfinance import bp, gradcheck, marquardt, metrics
from nnfinance.numerics import Array, checks

# One sample's way through a 1-1-1 network.


@dataclass(frozen=True)
class Sweep:
    """Every number of a forward and a backward pass. Each pair is for the hidden layer and then the output layer."""

    w: list[float]
    b: list[float]
    z: list[float]
    a: list[float]
    cost: float
    sigmoid_slope: float  # σ′(z²)
    delta: list[float]
    dw: list[float]
    db: list[float]


def on_paper(x: float, y: float) -> Sweep:
    """Work the walkthrough's example for one sample."""
    w = [np.array([[1.0]]), np.array([[4.0]])]
    b = [np.array([[-2.0]]), np.array([[0.0]])]
    target = np.array([[float(y)]])
    a = bp.forward(w, b, np.array([[float(x)]]))
    z = [bp.weighted_input(w[0], a[0], b[0]), bp.weighted_input(w[1], a[1], b[1])]
    output_delta = bp.output_delta(a[2], target)
    hidden_delta = bp.hidden_delta(w[1], output_delta, a[1])
    dw, db = bp.backpropagate(w, a, target)
    return Sweep(
        w=_numbers(w),
        b=_numbers(b),
        z=_numbers(z),
        a=_numbers(a[1:]),
        cost=bp.quadratic_cost(a[2], target).item(),
        sigmoid_slope=bp.sigmoid_derivative(a[1]).item(),
        delta=_numbers([hidden_delta, output_delta]),
        dw=_numbers(dw),
        db=_numbers(db),
    )


def _numbers(layers: bp.Layers) -> list[float]:
    return [layer.item() for layer in layers]


# Networks of one input, fitted to a wave on a rising line.

EDGE = 2.0  # the training inputs run from −EDGE to EDGE
NOISE = 0.3  # in the example of overfitting, the standard deviation of the targets about the true curve


def true_curve(x: Array) -> Array:
    return 0.6 * x + 0.7 * np.sin(2.5 * x)


def noisy_rows(x: Array, noise: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """x: (rows,) -> X: (rows, 1), y: (rows,)"""
    return x[:, None], true_curve(x) + rng.normal(0, noise, len(x))


def unit_parts(network: bp.Network, x: Array) -> Array:
    """Give what each hidden unit adds to the output, w³ a². x: (samples,) -> (units, samples)"""
    hidden = network.activations(x[None])[1][0]
    return network.weights[1][0].T * hidden


def fitted_curve(hidden: int, seed: int) -> tuple[Array, Array, bp.Network]:
    """Train a network by gradient descent. Give its training rows too."""
    X, y = noisy_rows(np.linspace(-EDGE, EDGE, 40), 0.1, checks.generator(seed))
    return X, y, bp.fit(X, y, (hidden,), eta=0.2, batch_size=10, epochs=1000, seed=seed)


@dataclass(frozen=True)
class History:
    """A network's RMSE after each step of its training, and the network at the end."""

    training: list[float]
    test: list[float]
    network: bp.Network


def overfitting(sizes: list[int], rows: int, seed: int) -> tuple[Array, Array, list[History]]:
    """Train a network of each size by Levenberg-Marquardt, and test it on fresh rows. Give the training rows too."""
    rng = checks.generator(seed)
    X, y = noisy_rows(rng.uniform(-EDGE, EDGE, rows), NOISE, rng)
    X_test, y_test = noisy_rows(np.linspace(X.min(), X.max(), 500), NOISE, rng)
    histories = []
    for hidden in sizes:
        networks = list(marquardt.train(X, y, (hidden,), iterations=250, seed=seed))
        training = [metrics.rmse(y, network.predict(X)) for network in networks]
        test = [metrics.rmse(y_test, network.predict(X_test)) for network in networks]
        histories.append(History(training, test, networks[-1]))
    return X, y, histories


# Descent with only two numbers to learn: one sigmoid unit's weight and bias.

STEPS = 30
START = (2.5, 0.5)  # w and b
UNIT_X = np.linspace(-2, 4, 13)[None]
UNIT_Y = bp.sigmoid(UNIT_X - 1) + 0.05 * np.cos(7 * UNIT_X)  # the cosine keeps the least cost above 0


def unit_cost(w: Array, b: Array) -> Array:
    """Give the cost for each pair of a weight and a bias. w, b: one shape -> the same"""
    a = bp.forward([w.reshape(-1, 1, 1)], [b.reshape(-1, 1, 1)], UNIT_X, output="sigmoid")
    return bp.quadratic_cost(a[-1], UNIT_Y).reshape(w.shape)


@dataclass(frozen=True)
class Surface:
    """The cost over a grid of weights and biases."""

    w: Array
    b: Array
    cost: Array
    best: Array  # the grid's w and b of least cost


def cost_surface() -> Surface:
    w, b = np.meshgrid(np.linspace(0, 3, 61), np.linspace(-2.2, 0.8, 61))
    cost = unit_cost(w, b)
    return Surface(w, b, cost, np.array([w.flat[cost.argmin()], b.flat[cost.argmin()]]))


def _start() -> tuple[bp.Layers, bp.Layers]:
    return [np.array([[START[0]]])], [np.array([[START[1]]])]


def descent_path(eta: float) -> Array:
    """Descend with all the samples in one batch. -> (steps + 1, 2), holding w and b"""
    w, b = _start()
    path = [START]
    for _ in range(STEPS):
        w, b = bp.train_epoch(w, b, [(UNIT_X, UNIT_Y)], eta, output="sigmoid")
        path.append((w[0].item(), b[0].item()))
    return np.array(path)


def marquardt_path() -> Array:
    """The same by Levenberg-Marquardt, which stops when no step lowers the cost."""
    steps = islice(marquardt.descend(*_start(), UNIT_X, UNIT_Y, output="sigmoid"), STEPS)
    return np.array([START, *((w[0].item(), b[0].item()) for w, b in steps)])


def outcome(path: Array, surface: Surface) -> str:
    """Describe a path by what happened on it. It has arrived once its cost stays within a tenth of the least."""
    last_away = np.flatnonzero(unit_cost(*path.T) > 1.1 * surface.cost.min())[-1]
    if last_away < len(path) - 1:
        return f"Arrives in {last_away + 1} steps"
    moves = np.diff(path, axis=0)
    turned_back = (np.vecdot(moves[1:], moves[:-1]) < 0).any()
    distances = np.linalg.norm(path - surface.best, axis=1)
    if turned_back or distances[-1] > distances[0]:
        return "Too large: overshoots"
    return "Too small: not there yet"


# Finite differences.


def difference_errors(z: float) -> tuple[Array, dict[str, Array]]:
    """Give step sizes, and the relative error of three estimates of σ′(z) at each."""
    point = np.array(float(z))
    steps = np.logspace(-13, 0, 105)
    exact = bp.sigmoid_derivative(bp.sigmoid(point))
    estimates = {
        "One-sided": (bp.sigmoid(point + steps) - bp.sigmoid(point)) / steps,
        "Central": np.array([gradcheck.central_difference(bp.sigmoid, point, h) for h in steps]),
        "Two central, combined": np.array([gradcheck.numerical_gradient(bp.sigmoid, point, h) for h in steps]),
    }
    return steps, {name: gradcheck.relative_errors(exact, estimate) for name, estimate in estimates.items()}
