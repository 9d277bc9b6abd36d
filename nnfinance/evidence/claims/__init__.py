"""Both papers' claims, judged on the readings and counted on the other periods."""

from collections.abc import Callable, Sequence

from nnfinance.evidence.claims import liu2011, ma2021
from nnfinance.evidence.readings import READINGS
from nnfinance.evidence.trials import Entry, Outcome, Outcomes, grouped, outcomes, select
from nnfinance.evidence.verdicts import Verdict, judge

CLAIMS = {"ma2021": ma2021.CLAIMS, "liu2011": liu2011.CLAIMS}
CRITERIA = {"ma2021": ma2021.CRITERIA, "liu2011": liu2011.CRITERIA}


def under_each_reading(paper: str, readings: Sequence[Entry]) -> list[Outcomes]:
    own = select(readings, paper=paper)
    return [outcomes(own, reading, CRITERIA[paper]) for reading in READINGS[paper]]


def verdicts(readings: Sequence[Entry]) -> list[Verdict]:
    found = []
    for paper, claims in CLAIMS.items():
        results = under_each_reading(paper, readings)
        found += [judge(paper, claim, READINGS[paper], results) for claim in claims]
    return found


def count_periods(test: Callable[[Outcome], bool], entries: Sequence[Entry]) -> tuple[int, int]:
    """Give how many of the periods in one reading's entries pass a test by RMSE, and how many there are."""
    periods = grouped(entries, "dataset", "end").values()
    return sum(test(Outcome(grouped(own, "model"), ["rmse"])) for own in periods), len(periods)
