"""Time each method's fit and prediction beside the fastest peer that gives the same answer.

python -m tests.benchmarks.speed [--seed N] [--sizes 340 2200] [NAME ...]
"""

import argparse
import sys
import warnings
from time import process_time

from threadpoolctl import threadpool_limits

from nnfinance.report.tables import markdown
from tests.benchmarks.cases import SIZES, cases, data

PATIENCE = 0.3  # seconds for which a side is repeated; its fastest round counts


def measure(fit, X, y, queries):
    """Give the seconds that fitting and predicting take, and the answer."""
    rounds = []
    while sum(rounds) < PATIENCE:
        start = process_time()
        answer = fit(X, y)(queries)
        rounds.append(process_time() - start)
    return min(rounds), answer


def race(name, kind, n, seed):
    """Give our seconds, how many times faster that is than the best peer, that peer, and the gap in the answers."""
    X, y, queries = data(kind, n, seed)
    case = cases(X)[name]
    queries = X if case.on_training_rows else queries
    (ours, answer), agreeing = measure(case.ours, X, y, queries), []
    for peer, fit in case.peers.items():
        seconds, theirs = measure(fit, X, y, queries)
        gap, ratio = case.disagreement(answer, theirs), seconds * case.peer_repeats / ours
        print(f"{name}, {kind}, {n:,} rows: {ratio:.2f} times {peer}, with a gap of {gap:.0e}", file=sys.stderr)
        if gap <= case.tolerance:
            agreeing.append((ratio, peer.partition(",")[0], gap))
    if not agreeing:
        sys.exit(f"No peer gives our answer to within {case.tolerance:g}.")
    return ours, *min(agreeing)


def row(name, kind, sizes, seed):
    seconds, ratios, peers, gaps = zip(*(race(name, kind, n, seed) for n in sizes))
    cells = [
        f"**{ratio:,.1f}** ({1000 * t:,.{0 if t > 0.01 else 1 if t > 0.001 else 2}f} ms)"
        for ratio, t in zip(ratios, seconds)
    ]
    return [name, kind, " / ".join(peers if len(set(peers)) > 1 else peers[:1]), *cells, f"{max(gaps):.0e}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[""], help="time only the methods whose names contain these")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    args = parser.parse_args()
    warnings.simplefilter("ignore")  # the peers warn when they stop at their limit of steps
    threadpool_limits(1)
    rows = [
        row(name, kind, args.sizes, args.seed)
        for name, case in cases(data("lags", 50, 0)[0]).items()
        for kind in case.kinds
        if any(wanted in name for wanted in args.names)
    ]
    print(markdown(["Method", "Inputs", "Peer", *(f"{n:,} rows" for n in args.sizes), "Gap"], rows, text_columns=3))


if __name__ == "__main__":
    main()
