"""For `jobs.py`: time each command from start to exit, and measure its peak memory."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import matplotlib
import numpy as np

from nnfinance.report.tables import Table
from tests.simulations import turbulent

ROOT = Path(__file__).resolve().parents[2]
# A child inherits its parent's peak memory, so each job gets a small parent of its own.
STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
job = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024, job.returncode)
"""


def price_file(folder, rows):
    """Write made-up prices, with all six series and the fat tails that make kernel methods slow."""
    prices = turbulent(np.random.default_rng(rows), rows)
    path = Path(folder, f"{rows}.csv")
    table = np.column_stack([prices.dates.astype(str), *prices.series.values()])
    np.savetxt(path, table, fmt="%s", delimiter=",", header=",".join(["date", *prices.series]), comments="")
    return str(path)


def command(*words):
    return ["-m", "nnfinance", *words]


def python(code):
    return ["-c", f"import nnfinance; {code}"]


def jobs(folder, data):
    """Yield each job's name, what it is run on, and Python's arguments."""
    yield "`--help`", "", command("--help")
    yield "`gradcheck`", "", command("gradcheck")
    yield "`exercises bp`", "writing them", command("exercises", "bp")
    with Path(folder, "bp_exercises.py").open("a") as exercises:
        exercises.write("\n" + (ROOT / "tests/learn/answers/bp.py").read_text("utf-8"))
    yield "`exercises bp`", "checking right answers", command("exercises", "bp")

    for rows in (250, 2_500, 25_000):
        file = price_file(folder, rows)
        yield "`compare`", f"{rows:,} rows", command("compare", file)
        yield "`nnfinance.compare`", f"{rows:,} rows", python(f"print(nnfinance.compare({file!r}))")

    source = "the papers' data" if data else "the sample"
    option = ["--data", data] if data else []
    for name in ("liu2011_fig01", "ma2021_fig02", "liu2011_fig09", "liu2011_fig07"):
        yield f"`figure {name}`", source, command("figure", name, *option)
    for name in ("liu2011_fig01", "ma2021_fig02"):
        yield f"`nnfinance.figure`, {name}", source, python(f"nnfinance.figure({name!r}, data={data!r}).savefig('f')")
    for rows in (250, 2_500):
        file = price_file(folder, rows)
        yield "`figure liu2011_fig09 --prices`", f"{rows:,} rows", command("figure", "liu2011_fig09", "--prices", file)
    for name in ("ma2021_table3", "ma2021_table2"):
        yield f"`table {name}`", source, command("table", name, *option)
    yield "`nnfinance.table`, ma2021_table3", source, python(f"print(nnfinance.table('ma2021_table3', data={data!r}))")

    yield "`reproduce`", "the sample", command("reproduce", "--out", "sample")
    if data:
        yield "`reproduce`", source, command("reproduce", "--out", "papers", *option)


def measure(arguments, folder):
    """Give the seconds and the peak megabytes as text. The job runs in `folder`, and finds no data in the cache."""
    environment = {name: value for name, value in os.environ.items() if name != "NNFINANCE_DATA"}
    environment |= {"PYTHONPATH": str(ROOT), "XDG_CACHE_HOME": folder, "MPLCONFIGDIR": matplotlib.get_cachedir()}
    line = [sys.executable, "-c", STOPWATCH, sys.executable, *arguments]
    done = subprocess.run(line, capture_output=True, text=True, cwd=folder, env=environment, check=True)
    seconds, megabytes, status = map(float, done.stdout.split())
    if status != 0:
        print(done.stderr, file=sys.stderr)
        return ["failed", "–"]
    return [f"{seconds:.1f}", f"{megabytes:.0f}"]


def seconds_and_memory(data):
    data = str(data.resolve()) if data else None
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, given, arguments in jobs(folder, data):
            rows.append([name, given, *measure(arguments, folder)])
            print(*rows[-1], file=sys.stderr)
    note = "Each ran once, and is timed by the clock from start to exit. Peak MB is that of the largest process."
    table = Table(["Job", "On", "Seconds", "Peak MB"], rows, text_columns=2)
    return f"{table.markdown()}\n\n{note}"
