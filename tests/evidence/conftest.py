from dataclasses import replace
from functools import partial

import pytest

from nnfinance.data.datasets import KEYS
from nnfinance.evidence import reproduction
from nnfinance.evidence.readings import Choice
from nnfinance.studies import liu2011, ma2021
from tests.strategies import dataset


def in_turn(doing, jobs):
    for job in jobs:
        job.keep(job.run())


@pytest.fixture(scope="session")
def small_grid():
    """Every reading of both papers, briefly trained on made-up prices."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ma2021, "CHOICES", (*ma2021.CHOICES[:-1], Choice.of("epochs", ("bp",), 3, 12)))
        patch.setattr(ma2021, "REFITTED", {m: replace(s, epochs=3) for m, s in ma2021.REFITTED.items()})
        patch.setattr(ma2021, "Settings", partial(ma2021.Settings, epochs=3, runs=10, eta=0.3, centres=3))
        patch.setattr(liu2011, "Settings", partial(liu2011.Settings, epochs=30, runs=2, threshold=0.004))
        patch.setattr(liu2011, "CHOICES", tuple(map(fewer_starts, liu2011.CHOICES)))
        data = {key: dataset(key, 50, 10, seed) for seed, key in enumerate(KEYS)}
        return reproduction.run(data, 5, in_turn)


def fewer_starts(choice):
    return replace(choice, options={k: v | {"starts": 2} if "40" in k else v for k, v in choice.options.items()})
