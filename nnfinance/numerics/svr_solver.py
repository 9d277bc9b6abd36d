"""The solver for ε-SVR's dual, which ma2021 leaves to an R package.

    minimise ½ βᵀΩβ − yᵀβ + ε‖β‖₁   with |βᵢ| ≤ C and Σβᵢ = 0

Rows inside the tube do not matter, so `svr_newton` runs on a working set, which grows until no row outside it objects.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from nnfinance.errors import Refusal
from nnfinance.numerics import Array, Indices, checks, limits
from nnfinance.numerics.gram import Gram, OnDemand, Stored
from nnfinance.numerics.svr_newton import Problem, descend

FIRST_ROWS = 400  # a smaller working set is no faster: the time goes on calling NumPy
SAMPLES = (300, 600, 1_200, 2_400)  # rows, from which the size of a long series' solution is forecast


def solve(
    gram: Gram, y: Array, costs: Iterable[float], epsilon: float, accuracy: float, max_steps: int
) -> Iterator[tuple[float, Array, Array, float, int]]:
    """Yield each cost with its β, Ωβ, b and number of Newton steps. `accuracy` is a share of y's spread."""
    n, largest = len(y), gram.largest() or 1.0
    beta, f, b = np.zeros_like(y), np.zeros_like(y), float(y.mean())
    for cost in costs:
        checks.settings(cost=cost)
        shrink = cost / max(cost, np.abs(beta).max())
        beta, f, rows = (shrink * beta).clip(-cost, cost), shrink * f, np.flatnonzero(beta)
        tol, steps, may_not_fit = accuracy * _spread(y, cost * largest), 0, isinstance(gram, OnDemand)
        while (bias := _optimal_bias(beta, y - f, cost, epsilon, tol)) is None:
            if steps >= max_steps:
                remedy = "scale X and y to a standard deviation near 1, mend any wild values, or lower cost"
                raise Refusal(f"SVR did not converge within max_steps = {max_steps:,}; {remedy}")
            excess = np.abs(y - f - b) - epsilon
            typical = float(excess[excess > 0].mean()) if excess.max() > 0 else tol
            sample, rows = len(rows) == 0 and n > FIRST_ROWS, _grow(rows, excess)
            if may_not_fit and len(rows) > limits.most("svr edge"):
                limits.require("svr edge", _forecast_edge(gram, y, cost, epsilon))
                may_not_fit = False

            part = Problem(gram.subset(rows), y[rows], cost, epsilon, tol / 2, largest)
            if sample:  # it only points the way, and at a low cost each of its rows must pull for those left out
                pull = float(np.clip(typical / largest, cost, cost * n / len(rows)))
                part = replace(part, cost=pull, tol=max(part.tol, typical / 50))
            elif len(rows) == n:
                gram = part.gram  # if that stores Ω, it serves the later costs too
            sigma = _first_sigma(part, typical, beta)
            beta[rows], b, taken = descend(part, beta[rows], f[rows], b, sigma, max_steps - steps)
            f, steps = gram.times(beta), steps + taken
        yield cost, beta, f, bias, steps


def _optimal_bias(beta: Array, residual: Array, cost: float, epsilon: float, tol: float) -> float | None:
    """Give the middle of the b with which the KKT conditions hold to `tol`, or None if β is not optimal.

        y − f ≤ ε unless β = C,  y − f ≥ −ε unless β = −C,  y − f ≥ ε if β > 0,  y − f ≤ −ε if β < 0

    beta: (n,), residual = y − Ωβ: (n,)
    """
    least = (residual - np.where(beta >= 0, epsilon, -epsilon))[beta < cost].max()
    greatest = (residual + np.where(beta <= 0, epsilon, -epsilon))[beta > -cost].min()
    return float(least + greatest) / 2 if least - greatest <= 2 * tol and np.abs(beta).max() <= cost else None


def _spread(y: Array, pull: float) -> float:
    """Give y's standard deviation or, where outliers swell that, the range of the middle half of its values.

    The range is kept above what rounding does to y, and to a row's greatest `pull` on f.
    """
    values, deviation = np.unique(y[:: len(y) // 1_000 + 1]), float(y.std())
    middle = float(values[3 * len(values) // 4] - values[len(values) // 4])
    return min(deviation, max(middle, 1e-6 * deviation, 1e-6 * pull)) or 1.0


def _grow(rows: Indices, excess: Array) -> Indices:
    """Add to the working set the rows outside the tube, and a few that nearly are. Start it with an even sample."""
    n = len(excess)
    if len(rows) == 0:
        return np.arange(0, n, -(-n // FIRST_ROWS))
    excess[rows] = np.inf
    size = max(int(np.count_nonzero(excess > 0)) + 32, FIRST_ROWS)
    return np.argpartition(-excess, size)[:size] if size < 0.7 * n else np.arange(n)


def _forecast_edge(gram: Gram, y: Array, cost: float, epsilon: float) -> int:
    """Forecast how many rows end on the tube's edge, by how their number grows as a sample doubles.

    The growth slows as the rows crowd together, so the forecast errs high, and can stop once it is within the limit.
    """
    edge = 1
    for size in SAMPLES:
        rows = np.arange(size) * len(y) // size
        beta = next(solve(gram.subset(rows), y[rows], [cost], epsilon, accuracy=0.03, max_steps=5000))[1]
        before, edge = edge, max(int(np.count_nonzero(np.abs(beta) % cost)), 1)
        forecast = round(edge * (len(y) / size) ** min(np.log2(edge / before), 1))
        if forecast <= limits.most("svr edge"):
            break
    return forecast


def _first_sigma(p: Problem, typical: float, beta: Array) -> float:
    """Start with ramps a fifth as wide as a row's typical distance outside the tube, or wider if the cost is high.

    Wide ramps need few steps but hold many rows, so they are narrowed as the working set grows, unless nearly all
    support vectors are on the tube's edge, and so on a ramp in any case.
    """
    crowd, size = max(1.0, len(p.y) / FIRST_ROWS), np.abs(beta[beta != 0])
    sigma = min(p.cost, 10 * crowd**1.5 * typical / p.largest) * 5 * crowd**0.5 / typical
    if isinstance(p.gram, Stored) and np.count_nonzero(size < size.max(initial=0)) > 0.95 * len(size):
        return min(sigma, 8 / p.largest)
    return sigma
