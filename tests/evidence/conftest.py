from dataclasses import replace
from functools import partial

import pytest

from nnfinance.data.datasets import KEYS
from nnfinance.evidence import reproduction
from nnfinance.studies import liu2011, ma2021
from nnfinance.workers import in_turn
from tests.strategies import dataset

BRIEF = {
    "ma2021": {"epochs": 3, "iterations": 2, "eta": 0.05, "centres": 3},
    "liu2011": {"epochs": 3, "iterations": 2, "eta": 0.02},
}


def made_up(key, seed):
    """Fifty rows, of which ten are the test, and a history that holds two later periods."""
    whole = dataset(key, 70, 10, seed)
    return replace(whole, prices=whole.prices.take(slice(50)), history=whole.prices, published=True)


@pytest.fixture(scope="session")
def small_reproduction():
    """All that `reproduce` computes, briefly trained on made-up prices."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ma2021, "Settings", partial(ma2021.Settings, **BRIEF["ma2021"]))
        patch.setattr(liu2011, "Settings", partial(liu2011.Settings, **BRIEF["liu2011"]))
        return reproduction.run({key: made_up(key, seed) for seed, key in enumerate(KEYS)}, 0, in_turn)
