"""Run `compare` on prices whose truth is known, and print the tables for this folder's README.

python -m tests.benchmarks.calibration                # in full
python -m tests.benchmarks.calibration --share 0.05   # on a twentieth of the series
"""

import argparse
import math
from functools import partial

import numpy as np

from nnfinance.report.tables import Table
from nnfinance.workers import Job, workers
from tests.simulations import WALKS, missed_signal_trial, trial

FIRST_SEED = 1000  # BP's settings, and the size of a missed signal, were worked out on lower seeds
KERNELS = ("grnn", "svr", "lssvm")
# The prices, the protocol, the models (None for all), the rows in a series, and the number of series.
VERDICTS = [
    *((walk, "changes", None, 400, 50) for walk in WALKS),
    *((walk, "levels", None, 250, 40) for walk in WALKS),
    *((walk, protocol, "linear", 1000, 1000) for protocol in ("changes", "levels") for walk in WALKS),
    ("AR(1) of 0.2", "changes", "linear", 1000, 1000),
    ("AR(1) of 0.1", "changes", "linear", 2500, 1000),
    ("AR(1) of 0.2", "changes", None, 1000, 40),
]
# The prices, the rows in a series, and the number of series.
MISSED = [(walk, rows, 400) for walk in ("plain walk", "heavy-tailed, clustered walk") for rows in (250, 1000, 2500)]
LEARNING = [(world, 2500, 8) for world in ("sine", "product", "plain walk")]


def on_many_seeds(run, share, series, one_trial):
    """Give the result of one_trial(seed) on each series, or on that share of them."""
    results = []
    seeds = range(FIRST_SEED, FIRST_SEED + math.ceil(share * series))
    run("Simulating", [Job(partial(one_trial, seed), results.append) for seed in seeds])
    return results


def verdicts(repeat):
    """How often is a winner named, and do the intervals hold the next price?"""
    lines = []
    for world, protocol, models, rows, series in VERDICTS:
        outcomes = repeat(series, partial(trial, world, rows, models=models, protocol=protocol))
        won = np.mean([bool(outcome.winners) for outcome in outcomes])
        covered = np.concatenate([outcome.covered for outcome in outcomes])
        given = len(covered) / sum(len(outcome.ratios) for outcome in outcomes)
        shares = [f"{share:.1%}" for share in (won, given, covered.mean())]
        lines.append([world, protocol, models or "all", f"{rows:,}", f"{len(outcomes):,}", *shares])
    header = ["Prices", "Protocol", "Models", "Rows", "Series", "A winner", "Intervals given", "They cover"]
    return Table(header, lines, text_columns=3)


def missed_signals(repeat):
    """How often is a signal found, if it has just the size that `compare` says it could have missed?"""
    lines = []
    for walk, rows, series in MISSED:
        sizes, found = zip(*repeat(series, partial(missed_signal_trial, walk, rows)))
        lines.append([walk, f"{rows:,}", f"{len(found):,}", f"{np.median(sizes):.2f}", f"{np.mean(found):.1%}"])
    return Table(["Noise", "Rows", "Series", "Median size that could be missed", "Found at that size"], lines)


def learning(repeat):
    """Does BP learn a curve as well as the best of the kernel models?"""
    lines = []
    for world, rows, series in LEARNING:
        outcomes = repeat(series, partial(trial, world, rows, models=("bp", *KERNELS)))
        bp = np.array([outcome.ratios["bp"] for outcome in outcomes])
        kernel = np.array([min(outcome.ratios[model] for model in KERNELS) for outcome in outcomes])
        figures = [f"{figure:.3f}" for figure in (bp.mean(), bp.max(), kernel.mean(), (bp - kernel).max())]
        lines.append([world, f"{rows:,}", str(len(outcomes)), *figures])
    return Table(["Prices", "Rows", "Series", "BP's ratio", "At worst", "Best kernel model's", "Largest gap"], lines)


def main():
    parser = argparse.ArgumentParser(description="Run `compare` on prices whose truth is known.")
    parser.add_argument("--share", type=float, default=1.0, help="the share of the series to run (1)")
    share = parser.parse_args().share
    with workers() as run:
        repeat = partial(on_many_seeds, run, share)
        for table in (verdicts, missed_signals, learning):
            print(table(repeat).markdown(), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
