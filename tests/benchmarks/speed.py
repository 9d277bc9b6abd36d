"""Time each method's fit and prediction beside its peer's. Linux only: it reads peak memory from the kernel.

python -m tests.benchmarks.speed [--seed N] [--sizes 340 2200] [NAME ...]
"""

import argparse
import multiprocessing
import resource
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from time import perf_counter

from threadpoolctl import threadpool_limits

from nnfinance.report.tables import markdown
from tests.benchmarks.cases import KINDS, SIZES, cases, data

PATIENCE = 1.5  # seconds for which a side is repeated; its fastest round counts


def measure(name, peer, kind, n, seed):
    """Give seconds to fit and to predict, the megabytes that the peak grew by, and the answer."""
    warnings.simplefilter("ignore")
    if name == "LS-SVM" and n > 10_000:  # on some processors, the peer's threaded Cholesky fails at this size
        threadpool_limits(1)
    X, y, queries = data(kind, n, seed)
    case = cases(X)[name]
    fit, rounds = case.peers[peer] if peer else case.ours, []
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    while sum(map(sum, rounds)) < PATIENCE:
        start = perf_counter()
        predict = fit(X, y)
        middle = perf_counter()
        answer = predict(X if case.on_training_rows else queries)
        rounds.append((middle - start, perf_counter() - middle))
    return *min(rounds, key=sum), (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024, answer


def in_a_new_process(*args):
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(measure, *args).result()


def row(name, case, kind, n, seed):
    ours, peers = (
        in_a_new_process(name, None, kind, n, seed),
        {p: in_a_new_process(name, p, kind, n, seed) for p in case.peers},
    )
    peer = min(peers, key=lambda p: sum(peers[p][:2]))
    theirs, gap = peers[peer], case.disagreement(ours[3], peers[peer][3])
    times = [" + ".join(f"{1000 * t:,.{0 if t > 0.1 else 2}f}" for t in side[:2]) for side in (ours, theirs)]
    ratio, agreement = sum(theirs[:2]) / sum(ours[:2]), f"{gap:.0e}" + ("" if gap <= case.tolerance else " DISAGREE")
    return [name, kind, peer, f"{n:,}", *times, f"**{ratio:,.1f}**", f"{ours[2]:,.0f} / {theirs[2]:,.0f}", agreement]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[""], help="time only the methods whose names contain these")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    args, rows = parser.parse_args(), []
    for (name, case), kind, n in product(cases(data("lags", 50, 0)[0]).items(), KINDS, args.sizes):
        if any(wanted in name for wanted in args.names):
            rows.append(row(name, case, kind, n, args.seed))
            print(*rows[-1], sep=" | ", file=sys.stderr)
    header = ["Method", "Inputs", "Peer", "Rows", "Ours, ms", "Peer, ms", "Times faster", "Peak MB, ours / peer", "Gap"]
    print(markdown(header, rows, text_columns=3))
    return any("DISAGREE" in cells[-1] for cells in rows)


if __name__ == "__main__":
    sys.exit(main())
