"""Show which of the report's conclusions move with the seed.

python -m tests.benchmarks.seeds [the papers' data folder]
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

from nnfinance.data import datasets
from nnfinance.report.study_tables import headline_scores
from nnfinance.studies import liu2011, ma2021, reproduction


def main(folder=None):
    data, verdicts = datasets.find(folder and Path(folder)), defaultdict(Counter)
    liu2011.SAMPLES_SEEN, ma2021.NETWORK_REFIT = 1, 100  # no conclusion rests on these slow variants
    for seed in range(10):
        result = reproduction.run(data, seed)
        for claim in result.claims:
            verdicts[claim.claim][claim.verdict] += 1
        for protocol in ("levels", "changes"):
            scores = [(x.dataset.key, s) for x in result.series for s in headline_scores([getattr(x, protocol)])]
            ratios = [s.ratio for _, s in scores]
            winners = [f"{s.model} on {key} ({s.ratio:.3f}, p {s.p_value:.3f})" for key, s in scores if s.beats_naive]
            print(
                f"Seed {seed}, {protocol}: ratios {min(ratios):.3f} to {max(ratios):.3f}; winners {winners}", flush=True
            )
    for claim, counts in verdicts.items():
        print(f"{claim}: {dict(counts)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
