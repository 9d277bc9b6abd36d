"""Run both studies: our reading in full, every reading on nine seeds, and the other periods with their controls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from nnfinance.comparison import lineup
from nnfinance.data.datasets import SETS, STOCKS, Dataset
from nnfinance.evidence import claims, periods
from nnfinance.evidence.readings import ON_OTHER_PERIODS, READINGS, SEEDS, seeds
from nnfinance.evidence.trials import Entry, Trial, lag_measures, select
from nnfinance.evidence.verdicts import Verdict
from nnfinance.forecast.scores import Scores, score
from nnfinance.forecast.significance import against_chance
from nnfinance.studies import liu2011, ma2021, stacking
from nnfinance.studies.study import SERIES, BaseStudy
from nnfinance.workers import Job, Run

PAPER_OF = dict.fromkeys(STOCKS, "ma2021") | dict.fromkeys(SETS, "liu2011")
NEEDED = {"ma2021": (*ma2021.FIVE, "grnn-static", "svr-linear"), "liu2011": (*liu2011.THREE, "ica-bp-all")}


@dataclass
class Reproduction:
    """All that the report shows. Series are keyed as in `datasets.load`."""

    seed: int
    studies: dict[str, BaseStudy]  # our reading, with all its runs
    changes: dict[str, Scores] = field(default_factory=dict)  # the models as `compare` runs them
    # The sample says nothing about the papers, and so has none of the following.
    readings: list[Entry] = field(default_factory=list)
    periods: list[Entry] = field(default_factory=list)
    controls: list[Entry] = field(default_factory=list)  # the same periods, with no signal in the prices
    verdicts: list[Verdict] = field(default_factory=list)

    @property
    def sample(self) -> bool:
        return self.studies["set1"].data.sample


@dataclass
class Plan:
    """The trials behind the verdicts, before they have run."""

    readings: list[Trial] = field(default_factory=list)
    periods: list[Trial] = field(default_factory=list)
    controls: list[Trial] = field(default_factory=list)
    walks: list[Trial] = field(default_factory=list)  # only BP runs on these


def plan(data: Mapping[str, Dataset], seed: int) -> Plan:
    trials = Plan()
    nine = seeds(seed)
    rng = np.random.default_rng(seed)
    for key, dataset in data.items():
        paper = PAPER_OF[key]
        trials.readings += [Trial.of(paper, dataset, reading, each) for reading in READINGS[paper] for each in nine]
        for k, period in enumerate(periods.other_periods(dataset)):
            control = periods.without_signal(period, rng)
            for reading in ON_OTHER_PERIODS[paper]:
                trials.periods.append(Trial.of(paper, period, reading, nine[k % SEEDS]))
                if key != "set2":  # its long periods take most of the time as it is
                    trials.controls.append(Trial.of(paper, control, reading, nine[k % SEEDS]))
    for k, walk in enumerate(periods.random_walks(data["601988"], rng)):
        trials.walks.append(Trial.of("ma2021", walk, READINGS["ma2021"][0], nine[k % SEEDS]))
    return trials


def run(data: Mapping[str, Dataset], seed: int, run_jobs: Run) -> Reproduction:
    studies: dict[str, BaseStudy] = {key: ma2021.Study(data[key], ma2021.Settings(seed=seed)) for key in STOCKS}
    studies |= {key: liu2011.Study(data[key], liu2011.Settings(seed=seed)) for key in SETS}
    for study in studies.values():
        for name in NEEDED[study.PAPER]:
            study.model(name)  # refuses now, and not after the training, if the reader has removed it
    result = Reproduction(seed, studies)
    trials = Plan() if result.sample else plan(data, seed)

    wanted = [(model, study) for study in studies.values() for model in study.models]
    for trial in trials.readings + trials.periods + trials.controls:
        wanted += [(model, trial.study) for model in trial.models]
    wanted += [("bp", trial.study) for trial in trials.walks]
    changes = [Job(partial(on_changes, s), partial(result.changes.__setitem__, key)) for key, s in studies.items()]
    run_jobs("Fitting the models", stacking.jobs(wanted) + changes)

    if not result.sample:
        scoring = [
            Job(partial(entries, trials.readings), result.readings.extend),
            Job(partial(entries, trials.periods), result.periods.extend),
            Job(partial(entries, trials.controls), result.controls.extend),
        ]
        run_jobs("Scoring", scoring)
        add_p_values_from(trials.walks, result.readings)
        result.verdicts = claims.verdicts(result.readings)
    return result


def on_changes(study: BaseStudy) -> Scores:
    """Score a paper's models as `compare` runs them, on log changes and with their settings tuned."""
    forecasts = lineup.on_changes(study.data.prices, study.data.test, study.settings.seed, study.PAPER == "liu2011")
    return score(forecasts, SERIES)


def entries(trials: Sequence[Trial]) -> list[Entry]:
    return [entry for trial in trials for entry in trial.entries()]


def add_p_values_from(walks: Sequence[Trial], readings: Sequence[Entry]) -> None:
    """Rank BP's lead and bias on Bank of China among those that it shows on the random walks."""
    by_chance = [lag_measures(trial.study["bp"]) for trial in walks]
    for entry in select(readings, dataset="601988", model="bp", reading=walks[0].reading.name):
        for measure in ("lead", "bias"):
            entry[f"{measure}_p"] = against_chance(entry[measure], [walk[measure] for walk in by_chance])
