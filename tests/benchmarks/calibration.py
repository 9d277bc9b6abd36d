"""Run `compare`, with all its models, on prices whose truth is known.

python -m tests.benchmarks.calibration
"""

import numpy as np

from nnfinance.report.tables import markdown
from nnfinance.studies.workers import workers
from tests.simulations import WORLDS, trial


def main():
    sizes = dict.fromkeys(WORLDS, (400, 300)) | {"AR(1) of 0.5": (1001, 100)}
    with workers() as pool:
        pending = {
            world: [pool.start(trial, world, rows, seed) for seed in range(n)] for world, (rows, n) in sizes.items()
        }
        shares = {world: np.mean([wait() for wait in each], axis=0) for world, each in pending.items()}
    rows = (
        [world, *map(str, sizes[world]), f"{wins:.1%}", f"{covered:.1%}"] for world, (wins, covered) in shares.items()
    )
    print(markdown(["Prices", "Rows", "Series", "A winner is named", "The 90% intervals cover"], rows))


if __name__ == "__main__":
    main()
