"""Time whole jobs through the command line, and read their peak memory. Linux only.

python -m tests.benchmarks.jobs [the papers' data folder]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from nnfinance.report.comparison import csv
from nnfinance.report.tables import markdown
from tests.simulations import turbulent
from tests.strategies import market

# A child inherits its parent's peak, so the parent must be a small process of its own.
STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
assert b"failed" not in subprocess.run(sys.argv[1:], capture_output=True, check=True).stdout
print(f"{time.perf_counter() - start:.2f} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f}")
"""


def price_file(folder, rows):
    """Write made-up prices, with all six series and the fat tails that make kernel methods slow."""
    rng = np.random.default_rng(rows)
    prices = market(rng, rows)
    factor = turbulent(rng, rows).close / prices.close
    series = {key: values if key == "volume" else values * factor for key, values in prices.series.items()}
    path = Path(folder, f"{rows}.csv")
    path.write_text(csv(prices.dates, series))
    return path


def run(*args):
    command = [sys.executable, "-c", STOPWATCH, sys.executable, "-m", "nnfinance", *args]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def main(data=None):
    with tempfile.TemporaryDirectory() as folder:
        jobs = {"`--help`": ["--help"], "`gradcheck`": ["gradcheck"]}
        jobs |= {f"`read`, {n:,} rows": ["read", price_file(folder, n)] for n in (10_000, 100_000)}
        jobs |= {f"`compare`, {n:,} rows": ["compare", price_file(folder, n)] for n in (250, 2_520, 25_000)}
        jobs["`reproduce`"] = ["reproduce", "--out", folder, *(["--data", data] if data else [])]
        print(markdown(["Job", "Seconds", "Peak MB"], ([name, *run(*args)] for name, args in jobs.items())))


if __name__ == "__main__":
    main(*sys.argv[1:])
