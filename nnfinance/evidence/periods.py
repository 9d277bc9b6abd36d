"""Other data for the papers' experiments: other periods of their series, and prices with no signal in them."""

from dataclasses import replace

import numpy as np

from nnfinance import metrics
from nnfinance.data.datasets import SETS, Dataset

WALKS = 100


def other_periods(data: Dataset) -> list[Dataset]:
    """Slide the experiment by whole test lengths, so that no two tests overlap. The index slides only forwards."""
    dates = (data.history or data.prices).dates
    own_end = int(np.searchsorted(dates, data.prices.dates[-1]))
    earliest = own_end if data.key in SETS else len(data.prices) - 1
    ends = [end for end in range(earliest, len(dates)) if (end - own_end) % data.test == 0 and end != own_end]
    return [data.ending(str(dates[end])) for end in ends]


def without_signal(data: Dataset, rng: np.random.Generator) -> Dataset:
    """Give each log return a random sign. That keeps the calm and the wild stretches, and leaves nothing to predict.

    A day's other prices and its turnover move with its close. Its volume, which counts shares, stays.
    """
    close = data.prices.close
    returns = metrics.log_return(close) * rng.choice([-1, 1], len(close) - 1)
    factor = close[0] * np.exp(np.append(0, returns).cumsum()) / close
    series = {name: values if name == "volume" else values * factor for name, values in data.prices.series.items()}
    return replace(data, prices=replace(data.prices, series=series), published=False, history=None)


def random_walks(data: Dataset, rng: np.random.Generator) -> list[Dataset]:
    """Make fair walks, in which the expected next price is exactly the last one, as volatile as the training rows."""
    close = data.prices.close
    volatility = metrics.log_return(close[: -data.test]).std()
    steps = rng.normal(-(volatility**2) / 2, volatility, (WALKS, len(close)))
    walks = close[0] * np.exp(steps.cumsum(axis=1))
    return [
        replace(data, prices=replace(data.prices, series={"close": walk}), published=False, history=None)
        for walk in walks
    ]
