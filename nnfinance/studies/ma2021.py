"""The study of ma2021: five models on three stocks' weekly closes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from nnfinance import kernels
from nnfinance.data.datasets import Dataset
from nnfinance.data.prices import Prices
from nnfinance.forecast import scaling
from nnfinance.forecast.models import Model, baselines, on_lags
from nnfinance.forecast.windows import Samples
from nnfinance.numerics import checks
from nnfinance.studies.trials import Plan, Trial
from nnfinance.studies.workers import Pending, Workers

FIVE = ("bp", "rbf", "grnn", "svr", "lssvm")
KERNELS = ("svr-linear", "svr-polynomial", "svr", "svr-sigmoid")

# From the paper. On other data, β is chosen by leave-one-out.
LAGS, RUNS = 3, 100
BETA = {"601988": 20.0, "000002": 0.5, "600519": 0.0005}
PUBLISHED_RANGE = {"601988": "2–5", "000002": "5–40", "600519": "80–800"}
# Left open by the paper, and set by convention.
EPOCHS, CENTRES, LSSVM_GAMMA, SVR_COST = 1000, 10, 100.0, 1.0
NETWORK_REFIT = 13  # periods; the other models are refitted on each one


@dataclass(frozen=True)
class Stock:
    dataset: Dataset
    levels: Trial
    changes: Trial
    refitted: Trial
    shuffled: Trial  # looks ahead


def on_levels(dataset: Dataset) -> dict[str, Model]:
    """The models as the paper describes them, and their variants."""
    model, width = on_lags("levels", LAGS), 1 / LAGS
    grnn = replace(model["grnn"], front=scaling.raw, target=scaling.raw_target)
    return baselines() | {
        "linear": model["linear"],
        "bp": model["bp"].fixed(epochs=EPOCHS, runs=RUNS),
        "rbf": model["rbf"].fixed(centres=CENTRES),
        "grnn": grnn.fixed(beta=BETA.get(dataset.key)),
        "svr": model["svr"].fixed(cost=SVR_COST),
        "lssvm": model["lssvm"].fixed(gamma=LSSVM_GAMMA),
        "bp-sigmoid": replace(model["bp"], target=scaling.sigmoid_target).fixed(epochs=EPOCHS, output="sigmoid"),
        "grnn-static": grnn.fixed(beta=BETA.get(dataset.key), dynamic=False),
        "svr-linear": model["svr"].fixed(cost=SVR_COST, kernel=kernels.Linear()),
        "svr-polynomial": model["svr"].fixed(cost=SVR_COST, kernel=kernels.Polynomial(width, degree=3)),
        "svr-sigmoid": model["svr"].fixed(cost=SVR_COST, kernel=kernels.Sigmoid(width)),
    }


def shuffle(samples: Callable[[Prices], Samples], seed: int, prices: Prices) -> Samples:
    """Deal the samples out at random, so that the test weeks lie among the training weeks. This looks ahead."""
    whole = samples(prices)
    n, count = len(whole.y), len(prices) - LAGS  # the same weeks in the same order, whatever the model's inputs
    rows = n - count + checks.generator(seed).permutation(count)
    with_next = np.append(rows, n)
    return Samples(whole.protocol, whole.X[with_next], whole.y[rows], whole.last[with_next], whole.actual[rows])


def start(dataset: Dataset, seed: int, workers: Workers) -> Pending[Stock]:
    levels = on_levels(dataset)
    main = {name: levels[name] for name in ("naive", "drift", "linear", *FIVE)}
    main["bp"] = levels["bp"].fixed(epochs=EPOCHS)
    plans = [
        Plan(levels),
        Plan(baselines() | on_lags("changes", LAGS)),
        # The dynamic GRNN already takes in each week as it comes.
        Plan(main, {name: NETWORK_REFIT if name in ("bp", "rbf") else 1 for name in main if name != "grnn"}),
        Plan({name: replace(model, samples=partial(shuffle, model.samples, seed)) for name, model in main.items()}),
    ]
    pending = [plan.start(dataset, seed, workers) for plan in plans]
    return lambda: Stock(dataset, *(wait() for wait in pending))
