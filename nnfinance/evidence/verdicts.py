"""The one rule by which every claim is judged, and the words in which its result is told."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from nnfinance.evidence.readings import SEEDS, Reading
from nnfinance.evidence.trials import Outcome, Outcomes

REDRAWS = 200  # of the seeds, to see whether a verdict rests on them
# The share of the redraws in which a verdict must stay, or it is marked. Nine seeds understate what fresh ones can
# do, so we ask for nearly all.
STEADY = 0.99


@dataclass(frozen=True)
class Tried:
    """What a paper's readings gave, and whether each of them meets one claim."""

    readings: Sequence[Reading]
    outcomes: Sequence[Outcomes]
    met: Sequence[bool]

    @property
    def ours(self) -> Outcomes:
        return self.outcomes[0]

    @property
    def when(self) -> str:
        """Say under which readings the claim is met, such as "only when all rows share one scale"."""
        meeting = [reading for reading, met in zip(self.readings, self.met) if met]
        if len(meeting) == len(self.readings):
            return "in all our readings"
        if not meeting:
            return "in none of our readings"
        first = meeting[0]
        if meeting == [reading for reading in self.readings if reading.training == first.training]:
            return f"only {first.training.phrase}"
        if meeting == [reading for reading in self.readings if reading.choice == first.choice]:
            return f"only {first.choice.phrase}"
        if len(meeting) == 1:
            return f"only {first.choice.phrase}, and {first.training.phrase}"
        return f"in {len(meeting)} of our {len(self.readings)} readings"


@dataclass(frozen=True)
class Claim:
    """Something that a paper says, and how we tell whether a reading bears it out."""

    text: str
    rule: str
    met: Callable[[Outcomes], bool]
    reason: Callable[[Tried], str]  # one sentence, with the numbers
    is_test: bool = False  # a significance test, whose failure is only a lack of evidence
    ours_only: bool = False  # its p-value comes from random walks, which run on our reading only
    on_one_period: Callable[[Outcome], bool] | None = None  # a ranking, which other periods can meet too


@dataclass(frozen=True)
class Verdict:
    """One line of `claims` in results.json."""

    paper: str
    claim: str
    rule: str
    evidence: str  # the names of the readings that meet it
    verdict: str
    reason: str
    sound: tuple[int, int]  # the readings that meet it, and all that decide
    looking_ahead: tuple[int, int]
    kept: float  # the share of redraws of the seeds that give the same verdict

    @property
    def moves_with_the_seed(self) -> bool:
        return self.kept <= STEADY


def decide(met: Sequence[bool], is_test: bool) -> str:
    if all(met):
        return "holds"
    if any(met):
        return "depends"
    return "no evidence" if is_test else "does not hold"


def judge(paper: str, claim: Claim, readings: Sequence[Reading], outcomes: Sequence[Outcomes]) -> Verdict:
    """Judge a claim whole, on each reading's median scores. A reading that looks ahead decides nothing."""
    pairs = list(zip(readings, outcomes))[: 1 if claim.ours_only else None]
    sound = [(reading, each) for reading, each in pairs if not reading.looks_ahead]
    ahead = [claim.met(each) for reading, each in pairs if reading.looks_ahead]
    tried = Tried(
        readings=[reading for reading, _ in sound],
        outcomes=[each for _, each in sound],
        met=[claim.met(each) for _, each in sound],
    )
    verdict = decide(tried.met, claim.is_test)
    return Verdict(
        paper=paper,
        claim=claim.text,
        rule=claim.rule,
        evidence="; ".join(reading.name for reading, met in zip(tried.readings, tried.met) if met) or "none",
        verdict=verdict,
        reason=claim.reason(tried),
        sound=(sum(tried.met), len(tried.met)),
        looking_ahead=(sum(ahead), len(ahead)),
        kept=_redrawn(claim, tried.outcomes).count(verdict) / REDRAWS,
    )


def _redrawn(claim: Claim, outcomes: Sequence[Outcomes]) -> list[str]:
    """Judge again and again, each time on nine seeds drawn with replacement from the nine (a bootstrap)."""
    verdicts = []
    for places in np.random.default_rng(0).integers(SEEDS, size=(REDRAWS, SEEDS)).tolist():
        met = [claim.met({key: outcome.of_seeds(places) for key, outcome in each.items()}) for each in outcomes]
        verdicts.append(decide(met, claim.is_test))
    return verdicts


def ranking(text: str, rule: str, test: Callable[[Outcome], bool], says: str, series: str) -> Claim:
    """Make a claim that models are in some order on every series. `says` is that order, as in "BP is best"."""

    def met(outcomes: Outcomes) -> bool:
        return all(test(outcome) for outcome in outcomes.values())

    def reason(tried: Tried) -> str:
        count = len(tried.ours)
        most = max(sum(test(outcome) for outcome in each.values()) for each in tried.outcomes)
        if most == 0:
            return f"{says} on none of the {count} {series} in our readings."
        if most < count:
            return f"{says} on at most {most} of the {count} {series} in our readings."
        every = "both" if count == 2 else f"all {count}"
        return f"{says} on {every} {series} {tried.when}."

    return Claim(text, rule, met, reason, on_one_period=test)
