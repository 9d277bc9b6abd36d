"""For `jobs.py`: train the papers' networks here and in other libraries, on made-up prices of the same shape."""

import warnings
from dataclasses import dataclass
from functools import partial
from time import process_time

import numpy as np
from scipy.optimize import least_squares
from scipy.stats import zscore
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from threadpoolctl import threadpool_limits

from nnfinance import bp, marquardt
from nnfinance.numerics import layers
from nnfinance.numerics.samples import Samples
from nnfinance.report.tables import Table
from tests.benchmarks.stacked import INSTALLED
from tests.strategies import lagged, market

EPOCHS = 1_000
ITERATIONS = 100
SEEDS = range(7)  # for Levenberg-Marquardt, whose path depends much on the start


@dataclass(frozen=True)
class Job:
    """A network with one hidden layer and one output, and its paper's settings."""

    paper: str
    rows: int
    inputs: int
    hidden: int

    def __str__(self):
        return f"{self.inputs}-{self.hidden}-1, {self.rows:,} rows"

    @property
    def settings(self):
        if self.paper == "ma2021":
            return {"eta": 0.01, "batch_size": 10}
        return {"eta": 0.1, "batch_size": 32, "threshold": 1e-4}

    def samples(self):
        """Give standardised X and y: lags of the close for ma2021, and a day's series for liu2011."""
        prices = market(np.random.default_rng(0), self.rows + self.inputs)
        if self.paper == "ma2021":
            X, y = lagged(prices.close, self.inputs)
        else:
            X = np.column_stack(list(prices.series.values()))[: self.rows, : self.inputs]
            y = prices.close[1 : self.rows + 1]
        return zscore(X), zscore(y)


FIGURE_7 = [Job("liu2011", 2_170, 6, 13), Job("liu2011", 2_170, 2, 5), Job("liu2011", 2_170, 5, 11)]
FIGURE_2 = [Job("ma2021", 339, 3, 3)]
SET_1 = [Job("liu2011", 300, 6, 13), Job("liu2011", 300, 2, 5)]


def our_bp(job, runs):
    """Give the seconds for all the runs, and their median cost."""
    X, y = job.samples()
    start = process_time()
    network = bp.fit(X, y, (job.hidden,), epochs=EPOCHS, runs=runs, **job.settings)
    seconds = process_time() - start
    assert (network.epochs == EPOCHS).all(), "a run stopped early, so the two sides did different work"
    return seconds, np.median(network.cost)


def their_bp(job):
    """Give scikit-learn's seconds and cost for one run of plain SGD."""
    X, y = job.samples()
    peer = MLPRegressor(
        hidden_layer_sizes=(job.hidden,),
        activation="logistic",
        solver="sgd",
        momentum=0,
        alpha=0,
        learning_rate_init=job.settings["eta"],
        batch_size=job.settings["batch_size"],
        max_iter=EPOCHS,
        n_iter_no_change=EPOCHS,
        random_state=0,
    )
    start = process_time()
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        peer.fit(X, y)
    seconds = process_time() - start
    return seconds, np.mean((peer.predict(X) - y) ** 2) / 2


def stacked_bp(trainer, job, runs):
    """Give a stacking peer's seconds for all the runs, and their median cost. A first epoch loads and compiles it."""
    X, y = job.samples()
    trainer(X, y, (job.hidden,), epochs=1, runs=runs, **job.settings)
    start = process_time()
    costs = trainer(X, y, (job.hidden,), epochs=EPOCHS, runs=runs, **job.settings)
    return process_time() - start, np.median(costs)


@threadpool_limits.wrap(1)
def against_other_networks():
    one_run = {job: their_bp(job) for job in FIGURE_7 + FIGURE_2}
    peers = {"scikit-learn": lambda job, runs: (runs * one_run[job][0], one_run[job][1])}
    peers |= {name: partial(stacked_bp, trainer) for name, trainer in INSTALLED.items()}
    rows = []
    for name, jobs, runs in [
        ("liu2011, Figure 7: 6-13-1, 2-5-1 and 5-11-1, 2,170 rows", FIGURE_7, 10),
        (f"ma2021, Figure 2: {FIGURE_2[0]}", FIGURE_2, 100),
        (f"One network: {FIGURE_7[0]}", FIGURE_7[:1], 1),
        (f"One network: {FIGURE_2[0]}", FIGURE_2, 1),
    ]:
        (ours, our_cost), *theirs = (np.sum([side(job, runs) for job in jobs], 0) for side in (our_bp, *peers.values()))
        gap = max(abs(cost / our_cost - 1) for _, cost in theirs)
        rows.append([name, str(runs), f"{ours:.1f}", *(f"{seconds / ours:.2f}" for seconds, _ in theirs), f"{gap:.0%}"])
    header = ["Networks", "Runs", "Our seconds", *(f"Times faster than {name}" for name in peers), "Gap"]
    note = (
        f"CPU seconds on one thread for {EPOCHS:,} epochs. scikit-learn trains one network after another, so it is\n"
        "timed on one run of each, and its seconds are multiplied by the runs. Gap is the most by which a peer's\n"
        "final cost, Eq. (4), differs from ours."
    )
    return f"{Table(header, rows).markdown()}\n\n{note}"


def their_descent(X, y, hidden, seed):
    """Run SciPy from our starting weights, with our forward pass and Jacobian. Give each trial's seconds and cost."""
    data = Samples(X, y, (hidden,), 1, seed)
    w, b = layers.one_run(*data.initial_weights(), 0)
    x, y = data.of_run(0)
    latest = {}
    trials = []

    def network(step):
        """Share one forward pass between the errors and the Jacobian, as our own fit does."""
        if not np.array_equal(step, latest.get("step")):
            new_w, new_b = layers.moved(w, b, step)
            latest.update(step=step.copy(), w=new_w, a=bp.forward(new_w, new_b, x))
        return latest["w"], latest["a"]

    def errors(step):
        _, a = network(step)
        trials.append((process_time() - start, bp.quadratic_cost(a[-1], y)))
        return (a[-1] - y).ravel()

    def jacobian(step):
        return marquardt.jacobian(*network(step)).T

    start = process_time()
    least_squares(errors, np.zeros(data.parameters), jacobian, method="lm", max_nfev=ITERATIONS)
    return np.transpose(trials)


def race(job, seed):
    """Give our seconds and SciPy's to the higher of their final costs, and then to within 1% of that cost."""
    X, y = job.samples()
    our_costs = np.array([step.cost[0] for step in marquardt.train(X, y, (job.hidden,), ITERATIONS, seed=seed)])
    their_seconds, their_costs = their_descent(X, y, job.hidden, seed)
    both_reach = max(our_costs.min(), their_costs.min())

    seconds = []
    for target in (both_reach, 1.01 * both_reach):
        steps = 1 + np.argmax(our_costs <= target)
        start = process_time()
        marquardt.fit(X, y, (job.hidden,), steps, seed=seed)
        seconds.append(process_time() - start)
        seconds.append(their_seconds[np.argmax(their_costs <= target)])
    return seconds


@threadpool_limits.wrap(1)
def against_scipy():
    rows = []
    for job in FIGURE_7[:2] + SET_1 + FIGURE_2:
        ours, theirs, ours_nearly, theirs_nearly = np.transpose([race(job, seed) for seed in SEEDS])
        ratios = theirs / ours
        times = [f"{1000 * np.median(ours):,.0f}", f"{1000 * np.median(theirs):,.0f}"]
        faster = [f"**{np.median(ratios):.1f}**", f"{ratios.min():.1f}–{ratios.max():.1f}", "2"]
        rows.append([str(job), *times, *faster, f"{np.median(theirs_nearly / ours_nearly):.1f}"])
    header = ["Levenberg-Marquardt", "Milliseconds", "SciPy's", "Times faster", "Range", "Aim", "To within 1%"]
    note = (
        f"Medians of {len(SEEDS)} seeds, in CPU time on one thread. `marquardt.fit` takes up to {ITERATIONS} steps,\n"
        f'and `least_squares(method="lm")` up to {ITERATIONS} trials from the same weights, with the same Jacobian.\n'
        "Each is timed until it reaches the higher of their two final costs. The last column stops both 1% above it."
    )
    return f"{Table(header, rows).markdown()}\n\n{note}"
