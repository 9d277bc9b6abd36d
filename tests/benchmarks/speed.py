"""Time each method's fit and prediction beside the fastest peer that gives the same answer.

python -m tests.benchmarks.speed [NAME ...] [--seed N] [--sizes 340 2200]
"""

import argparse
import sys
import warnings
from dataclasses import dataclass
from time import process_time

from threadpoolctl import threadpool_limits

from nnfinance.errors import Refusal
from nnfinance.report.tables import Table
from tests.benchmarks.cases import CASES, SIZES, data

PATIENCE = 0.5  # seconds for which a side is repeated; its fastest round counts
NOBODY_WAITS = 0.05  # seconds; below this, NumPy's call overhead decides


@dataclass(frozen=True, order=True)
class Rival:
    """A peer that gave our answer."""

    seconds: float
    name: str
    gap: float


def measure(fit, X, y, queries):
    """Give the seconds that fitting and predicting take, and the answer."""
    rounds = []
    while sum(rounds) < PATIENCE:
        start = process_time()
        answer = fit(X, y)(queries)
        rounds.append(process_time() - start)
    return min(rounds), answer


def duration(seconds):
    if seconds >= 1:
        return f"{seconds:.1f} s"
    return f"{1000 * seconds:.0f} ms" if seconds >= 0.01 else f"{1000 * seconds:.2g} ms"


def race(case, inputs, n, seed):
    """Give one cell of the table, and the fastest peer that gave our answer, or None."""
    X, y, queries = data(inputs, n, seed)
    if case.on_training_rows:
        queries = X
    try:
        seconds, answer = measure(case.ours, X, y, queries)
    except Refusal:
        return "over our limit", None

    peers = [peer for peer in case.peers if n <= peer.most_rows.get(inputs, n)]
    rivals = []
    for peer in peers:
        if peer.warm_up:
            peer.fit(X, y)
        their_seconds, their_answer = measure(peer.fit, X, y, queries)
        their_seconds *= peer.repeats
        gap = case.disagreement(answer, their_answer)
        ratio = their_seconds / seconds
        print(f"{case.name}, {inputs}, {n:,} rows: {ratio:.2f} times {peer.name}, gap {gap:.0e}", file=sys.stderr)
        if gap <= case.tolerance:
            rivals.append(Rival(their_seconds, peer.name, gap))
    if not rivals:
        reason = "peer too slow" if len(peers) < len(case.peers) else "no peer agrees"
        return f"{reason} ({duration(seconds)})", None

    fastest = min(rivals)
    ratio = fastest.seconds / seconds
    if max(seconds, fastest.seconds) < NOBODY_WAITS:
        return f"{ratio:.1f}† ({duration(seconds)})", fastest
    return f"**{ratio:.1f}** ({duration(seconds)})", fastest


def row(case, inputs, sizes, seed):
    races = [race(case, inputs, n, seed) for n in sizes]
    rivals = [rival for _, rival in races if rival is not None]
    names = dict.fromkeys(rival.name for rival in rivals)  # each once, in order
    gap = f"{max(rival.gap for rival in rivals):.0e}" if rivals else "–"
    return [case.name, inputs, ", then ".join(names), *(cell for cell, _ in races), gap]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="time only the methods whose names contain one of these")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    args = parser.parse_args()
    chosen = [case for case in CASES if not args.names or any(name in case.name for name in args.names)]
    if not chosen:
        parser.error(f"no method has such a name; they are: {'; '.join(case.name for case in CASES)}")
    warnings.simplefilter("ignore")  # the peers warn when they stop at their limit of steps
    threadpool_limits(1)
    rows = [row(case, inputs, args.sizes, args.seed) for case in chosen for inputs in case.inputs]
    header = ["Method", "Inputs", "Peer", *(f"{n:,} rows" for n in args.sizes), "Gap"]
    print(Table(header, rows, text_columns=3).markdown())


if __name__ == "__main__":
    main()
