"""The prices that the tests of `compare` share."""

from pathlib import Path

import numpy as np
import pandas as pd

import nnfinance
from tests.strategies import market

MADE_UP = Path(__file__).parents[1] / "data" / "made_up"
PRICES = market(np.random.default_rng(0), 150)
FRAME = pd.DataFrame(PRICES.series, index=pd.DatetimeIndex(PRICES.dates))


def compare(data, **options):
    """Run only the linear model, which is quick, unless others are named."""
    return nnfinance.compare(data, **{"models": ["linear"]} | options)
