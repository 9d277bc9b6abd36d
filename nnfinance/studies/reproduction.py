"""Run both studies."""

from dataclasses import dataclass

from nnfinance.data.datasets import Data
from nnfinance.numerics import checks
from nnfinance.studies import claims, efficiency, liu2011, ma2021
from nnfinance.studies.workers import workers


@dataclass(frozen=True)
class Reproduction:
    data: Data
    seed: int
    stocks: list[ma2021.Stock]
    sets: list[liu2011.Index]
    walks: list[efficiency.Bias]
    claims: list[claims.Claim]  # none on the sample, which says nothing about the papers

    @property
    def series(self) -> list[ma2021.Stock | liu2011.Index]:
        return [*self.stocks, *self.sets]

    def published(self, key: str) -> dict[str, dict[str, float]]:
        """The scores that liu2011 gives for a set. They mean nothing beside the sample."""
        return liu2011.PUBLISHED.get(key, {}) if self.data.papers else {}


def run(data: Data, seed: int = 0) -> Reproduction:
    checks.count("--seed", seed, least=0)
    with workers() as pool:
        pending_walks = pool.start(efficiency.on_random_walks, data.stocks[0], ma2021.EPOCHS, seed)
        pending_stocks = [ma2021.start(dataset, seed, pool) for dataset in data.stocks]
        pending_sets = [liu2011.start(dataset, seed, pool) for dataset in data.sets]
        pool.wait()
    stocks, sets, walks = [wait() for wait in pending_stocks], [wait() for wait in pending_sets], pending_walks()
    verdicts = claims.of_ma2021(stocks, walks) + claims.of_liu2011(sets) if data.papers else []
    return Reproduction(data, seed, stocks, sets, walks, verdicts)
