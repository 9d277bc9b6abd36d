"""Time whole jobs here and in a checkout of the release, in turns, and give each as a share. Linux only.

python -m tests.benchmarks.jobs RELEASE [--data DIR] [--only WORD] [--repeats N]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import matplotlib
import numpy as np

from nnfinance.comparison.text import csv
from nnfinance.report.tables import markdown, number
from tests.simulations import turbulent

HERE = Path(__file__).resolve().parents[2]
# A child inherits its parent's peak, so the parent must be a small process of its own.
STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
assert b"failed" not in subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, check=True).stdout
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def price_file(folder, rows):
    """Write made-up prices, with all six series and the fat tails that make kernel methods slow."""
    prices, path = turbulent(np.random.default_rng(rows), rows), Path(folder, f"{rows}.csv")
    path.write_text(csv(prices.dates, prices.series))
    return str(path)


def command(*args):
    return "-m", "nnfinance", *args


def python(code):
    return "-c", f"import nnfinance; {code}"


def jobs(folder, data):
    """Yield each job's name, its arguments, those of the release's job that it is held against, and its target."""
    same = [("`--help`", command("--help"), None), ("`gradcheck`", command("gradcheck"), None)]
    same += [(f"`read`, {n:,} rows", command("read", price_file(folder, n)), None) for n in (10_000, 100_000)]
    for n, target in [(250, 1), (2_500, 0.5), (25_000, 1)]:
        file = price_file(folder, n)
        same.append((f"`compare`, {n:,} rows", command("compare", file), target))
        same.append((f"`nnfinance.compare`, {n:,} rows", python(f"print(nnfinance.compare({file!r}))"), target))
    source = ("--data", data) if data else ()
    offline, whole = command("reproduce"), command("reproduce", *source)
    same.append(("`reproduce`, offline", offline, 0.5))
    same += [("`reproduce`, the papers' data", whole, 2.5)] * bool(data)
    yield from ((name, args, args, target) for name, args, target in same)

    # The release could draw a figure only by reproducing everything.
    for name, target in [
        ("liu2011_fig01", None),
        ("ma2021_fig02", 0.2),
        ("liu2011_fig09", 0.2),
        ("liu2011_fig07", 0.3),
    ]:
        yield f"`figure {name}`", command("figure", name, *source), whole, target
        yield f"`nnfinance.figure`, {name}", python(f"nnfinance.figure({name!r}, {data!r}).png()"), whole, target
    yield "`figure ma2021 liu2011`", command("figure", "ma2021", "liu2011", *source), whole, 0.4


@cache
def timed(checkout, args, repeat):
    """Give the seconds and the peak megabytes of one run, in an empty folder and with no data in the cache."""
    with tempfile.TemporaryDirectory() as folder:
        env = {key: value for key, value in os.environ.items() if key != "NNFINANCE_DATA"}
        env |= {"PYTHONPATH": str(checkout), "XDG_CACHE_HOME": folder, "MPLCONFIGDIR": matplotlib.get_cachedir()}
        line = [sys.executable, "-c", STOPWATCH, sys.executable, *args]
        done = subprocess.run(line, capture_output=True, text=True, cwd=folder, env=env)
    if done.returncode:
        sys.exit(done.stderr)
    return tuple(map(float, done.stdout.split()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, help="a checkout of the release")
    parser.add_argument("--data", type=Path, help="the papers' data; without it, figures are of the sample")
    parser.add_argument("--only", default="", metavar="WORD", help="run only the jobs with this in their name")
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="keep the best of so many runs (3)")
    given, table = parser.parse_args(), []
    if not (given.release / "nnfinance").is_dir():  # or the installed package would be timed in its place
        parser.error(f"{given.release} is not a checkout")
    with tempfile.TemporaryDirectory() as folder:
        for name, ours, theirs, target in jobs(folder, given.data and str(given.data.resolve())):
            if given.only in name:
                print(name, file=sys.stderr)
                runs = [(timed(HERE, ours, k), timed(given.release.resolve(), theirs, k)) for k in range(given.repeats)]
                (now, peak), (before, _) = map(min, zip(*runs))
                table.append(
                    [name, f"{now:.2f}", f"{before:.2f}", f"{now / before:.2f}", number(target, "g"), f"{peak:.0f}"]
                )
    print(markdown(["Job", "Seconds", "The release's", "Share", "Target", "Peak MB"], table))


if __name__ == "__main__":
    main()
