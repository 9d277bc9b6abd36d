"""Run `compare` on prices whose truth is known.

python -m tests.benchmarks.calibration
"""

import numpy as np

from nnfinance.report.tables import markdown
from nnfinance.studies.workers import workers
from tests.simulations import WORLDS, trial

AR = "AR(1) of 0.5"
# The prices, the models (None for all), the rows in a series, and the number of series.
CASES = [
    *((world, None, 400, 300) for world in WORLDS if world != AR),
    (AR, None, 1001, 100),
    (AR, "linear", 1001, 2000),
]


def main():
    table = []
    with workers() as pool:
        for world, models, rows, n in CASES:
            pending = [pool.start(trial, world, rows, seed, models) for seed in range(n)]
            wins, covered = np.mean([wait() for wait in pending], axis=0)
            table.append([world, models or "all", f"{rows:,}", f"{n:,}", f"{wins:.1%}", f"{covered:.1%}"])
    header = ["Prices", "Models", "Rows", "Series", "A winner is named", "The 90% intervals cover"]
    print(markdown(header, table, text_columns=2))


if __name__ == "__main__":
    main()
