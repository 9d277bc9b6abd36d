"""Run both studies: our reading, the same models on log changes and refitted, and then every other reading."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import product
from statistics import mean

from nnfinance.comparison import lineup
from nnfinance.data.datasets import SETS, STOCKS, Dataset
from nnfinance.evidence import readings
from nnfinance.evidence.claims import Verdict, judge
from nnfinance.evidence.readings import Reading
from nnfinance.forecast.baselines import BASELINES
from nnfinance.forecast.rows import Forecast
from nnfinance.forecast.scores import Score, score
from nnfinance.numerics.workers import Job, Run
from nnfinance.studies import liu2011, ma2021, together
from nnfinance.studies.study import SERIES, Experiment
from nnfinance.studies.together import Wanted

CLAIMS = {"ma2021": ma2021.CLAIMS, "liu2011": liu2011.CLAIMS}


@dataclass(frozen=True)
class Reproduction:
    """All that the report shows. Series are keyed as in `datasets.load`."""

    seed: int
    stocks: dict[str, ma2021.Study]
    sets: dict[str, liu2011.Study]
    refitted: dict[str, dict[str, ma2021.Study]]  # for each stock, a study for each model
    readings: dict[str, list[Reading]]  # for each paper; none on the sample, which says nothing about the papers
    changes: dict[str, dict[str, Score]] = field(default_factory=dict)

    @property
    def studies(self) -> dict[str, Experiment]:
        return {**self.stocks, **self.sets}

    @property
    def sample(self) -> bool:
        return self.sets["set1"].data.sample

    def refitted_forecasts(self, key: str) -> dict[str, Forecast]:
        baselines = {name: self.refitted[key]["linear"][name] for name in BASELINES}
        return baselines | {model: study[model] for model, study in self.refitted[key].items()}

    def refitted_scores(self, key: str) -> dict[str, Score]:
        return score(self.refitted_forecasts(key), SERIES)

    @cached_property
    def verdicts(self) -> list[Verdict]:
        return [judge(claim, each) for paper, each in self.readings.items() for claim in CLAIMS[paper]]

    def moved_by_the_seed(self) -> int:
        """Count the verdicts that would change if one of the seeds stood in for their median."""
        alone = [
            replace(self, readings={paper: [r.on_one_seed(k) for r in each] for paper, each in self.readings.items()})
            for k in range(readings.SEEDS)
        ]
        each_claim = zip(self.verdicts, *(one.verdicts for one in alone))
        return sum(len({verdict.verdict for verdict in verdicts}) > 1 for verdicts in each_claim)

    def nearest(self, paper: str) -> tuple[float, dict[str, Experiment]]:
        """Find the reading and seed whose test scores come nearest to the published ones. Give its distance too."""
        trials = [
            {key: outcome.studies[k] for key, outcome in reading.outcomes.items()}
            for reading, k in product(self.readings[paper], range(readings.SEEDS))
        ]
        distance = largest_mape if paper == "ma2021" else mean_gap
        return distance(best := min(trials, key=distance)), best


def largest_mape(stocks: Mapping[str, Experiment]) -> float:
    """ma2021's prose gives only a bound on this."""
    return max(study.scores[model].mape for study in stocks.values() for model in ma2021.FIVE)


def mean_gap(sets: Mapping[str, Experiment]) -> float:
    """Give the mean relative gap to liu2011's eight published errors."""
    return mean(
        abs(getattr(sets[key].scores[model], by) / theirs[by] - 1)
        for key, models in liu2011.PUBLISHED.items()
        for (model, theirs), by in product(models.items(), ("mae", "rmse"))
    )


def on_changes(study: Experiment) -> dict[str, Score]:
    """Score a paper's models as `compare` runs them, on log changes and with their settings tuned."""
    recipes = lineup.LAST_PRICE | (lineup.ON_LAGS if study.PAPER == "ma2021" else lineup.ON_DAILY)
    backtest = partial(lineup.forecast, prices=study.data.prices, test=study.data.test, seed=study.settings.seed)
    return score({name: backtest(recipe)[0] for name, recipe in recipes.items()}, SERIES)


def _wanted(result: Reproduction) -> Iterator[Wanted]:
    yield from (Wanted(model, [study]) for study in result.studies.values() for model in study.MODELS)
    yield from (Wanted(model, [study]) for each in result.refitted.values() for model, study in each.items())
    for each in result.readings.values():
        yield from readings.wanted(each)
    if result.readings:
        yield Wanted("walks", [result.stocks["601988"]])


def run(data: Mapping[str, Dataset], seed: int, run_jobs: Run) -> Reproduction:
    stocks = {key: ma2021.Study(data[key], ma2021.Settings(seed=seed)) for key in STOCKS}
    sets = {key: liu2011.Study(data[key], liu2011.Settings(seed=seed)) for key in SETS}
    refitted = {
        key: {model: ma2021.Study(data[key], replace(each, seed=seed)) for model, each in ma2021.REFITTED.items()}
        for key in STOCKS
    }
    result = Reproduction(seed, stocks, sets, refitted, {})
    if not result.sample:
        result.readings["ma2021"] = readings.every_reading(ma2021.CHOICES, stocks)
        result.readings["liu2011"] = readings.every_reading(liu2011.CHOICES, sets)
    changes = (Job(partial(on_changes, s), partial(result.changes.__setitem__, k)) for k, s in result.studies.items())
    run_jobs("Fitting the models", [*together.jobs(_wanted(result)), *changes])
    return result
