"""Time whole jobs through the command line, and read their peak memory. Linux only.

python -m tests.benchmarks.jobs [the papers' data folder]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np

from nnfinance.report.comparison import csv
from nnfinance.report.tables import markdown
from tests.simulations import turbulent
from tests.strategies import market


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
    start = perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "nnfinance", *args], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    with process.stdout:
        output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0 and b"failed" not in output
    return f"{perf_counter() - start:.2f}", f"{usage.ru_maxrss / 1024:,.0f}"


def main(data=None):
    with tempfile.TemporaryDirectory() as folder:
        jobs = {"`--help`": ["--help"], "`gradcheck`": ["gradcheck"]}
        jobs |= {f"`read`, {n:,} rows": ["read", price_file(folder, n)] for n in (10_000, 100_000)}
        jobs |= {f"`compare`, {n:,} rows": ["compare", price_file(folder, n)] for n in (250, 2_520, 25_000)}
        jobs["`reproduce`"] = ["reproduce", "--out", folder, *(["--data", data] if data else [])]
        print(markdown(["Job", "Seconds", "Peak MB"], ([name, *run(*args)] for name, args in jobs.items())))


if __name__ == "__main__":
    main(*sys.argv[1:])
