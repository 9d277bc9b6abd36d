"""Run `compare` on prices whose truth is known.

python -m tests.benchmarks.calibration
"""

from functools import partial

import numpy as np

from nnfinance.numerics.workers import Job, workers
from nnfinance.report.tables import markdown
from tests.simulations import WALKS, trial

FIRST_SEED = 1000  # BP's recipe was chosen on lower seeds
KERNELS = ("grnn", "svr", "lssvm")
# The prices, the protocol, the models (None for all), the rows in a series, and the number of series.
VERDICTS = [
    *((walk, "changes", None, 400, 120) for walk in WALKS),
    *((walk, "levels", None, 250, 80) for walk in WALKS),
    *((walk, protocol, "linear", 1000, 1000) for protocol in ("changes", "levels") for walk in WALKS),
    ("AR(1) of 0.2", "changes", "linear", 1000, 1000),
    ("AR(1) of 0.1", "changes", "linear", 2500, 1000),
    ("AR(1) of 0.2", "changes", None, 1000, 100),
]
LEARNING = [(world, "changes", ("bp", *KERNELS), 2500, 15) for world in ("sine", "product", "plain walk")]


def trials(run, world, protocol, models, rows, n):
    """Give the winners, the intervals' hits and the ratios, each for every series."""
    results, seeds = [], range(FIRST_SEED, FIRST_SEED + n)
    run(world, (Job(partial(trial, world, rows, seed, models, protocol), results.append) for seed in seeds))
    return zip(*results)


def verdicts(run):
    for world, protocol, models, rows, n in VERDICTS:
        winners, covers, ratios = trials(run, world, protocol, models, rows, n)
        covers = np.concatenate(covers)
        shares = [np.mean([bool(w) for w in winners]), len(covers) / sum(map(len, ratios)), covers.mean()]
        yield [world, protocol, models or "all", f"{rows:,}", f"{n:,}", *(f"{share:.1%}" for share in shares)]


def learning(run):
    for world, protocol, models, rows, n in LEARNING:
        *_, ratios = trials(run, world, protocol, models, rows, n)
        bp, kernel = np.array([[each["bp"], min(each[model] for model in KERNELS)] for each in ratios]).T
        figures = [bp.mean(), bp.max(), kernel.mean(), (bp - kernel).max()]
        yield [world, f"{rows:,}", str(n), *(f"{figure:.3f}" for figure in figures)]


def main():
    with workers() as run:
        header = ["Prices", "Protocol", "Models", "Rows", "Series", "A winner", "Intervals given", "They cover"]
        print(markdown(header, verdicts(run), text_columns=3), end="\n\n")
        header = ["Prices", "Rows", "Series", "BP's ratio", "At worst", "Best kernel model's", "Largest gap"]
        print(markdown(header, learning(run)))


if __name__ == "__main__":
    main()
