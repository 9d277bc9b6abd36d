"""The rule by which a claim is judged over the readings of its paper. The claims themselves end each paper's file."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from nnfinance.studies.readings import Reading


@dataclass(frozen=True)
class Case:
    """One thing that must be so. `met` takes a reading's outcome on each of the `series`."""

    label: str
    series: tuple[str, ...]
    models: tuple[str, ...]
    met: Callable[..., bool]

    def under(self, reading: Reading) -> bool | None:
        """Tell whether a reading meets it. None leaves it out, because it involves an untrained network."""
        outcomes = [reading.outcomes[key] for key in self.series]
        return self.met(*outcomes) if all(o.trained(model) for o in outcomes for model in self.models) else None


@dataclass(frozen=True)
class Claim:
    text: str
    rule: str
    cases: Sequence[Case]
    is_test: bool = False  # a significance test, whose failure is only a lack of evidence
    note: Callable[[Any], str] | None = None  # more to say, from the default study of the first case


@dataclass(frozen=True)
class Verdict:
    paper: str
    claim: str
    rule: str
    evidence: str  # how often each case is met under the sound readings
    verdict: str
    reason: str
    sound: tuple[int, int]  # the readings that meet every case, and all that count
    looking_ahead: tuple[int, int]


Tried = tuple[Reading, dict[int, bool]]  # and whether it meets each case that is not left out


def judge(claim: Claim, readings: Sequence[Reading]) -> Verdict:
    """Count the readings that differ for the claim's models. Only the sound ones, which do not look ahead, decide."""
    models, tried = {model for case in claim.cases for model in case.models}, []
    for reading in (r for r in readings if r.options == r.essence(models)):
        if cases := {i: met for i, case in enumerate(claim.cases) if (met := case.under(reading)) is not None}:
            tried.append((reading, cases))
    sound, ahead = ([each for each in tried if each[0].looks_ahead == looks] for looks in (False, True))
    default = readings[0].outcomes[claim.cases[0].series[0]].default
    verdict, reason = _decide(sound, default.data.test if claim.is_test else None)
    if verdict in ("holds", "depends") and (n := sum(all(c.values()) and len(c) < len(claim.cases) for _, c in sound)):
        reason += f" {n} of the readings that meet it {'does' if n == 1 else 'do'} so with untrained cases left out."
    reason += f" {claim.note(default)}" if claim.note else ""

    counted = Counter(claim.cases[i].label for _, cases in sound for i in cases)
    passed = Counter(claim.cases[i].label for _, cases in sound for i in cases if cases[i])
    evidence = ", ".join(f"{label} {passed[label]}/{count}" for label, count in counted.items())
    return Verdict(default.PAPER, claim.text, claim.rule, evidence, verdict, reason, _tally(sound), _tally(ahead))


def _tally(tried: Sequence[Tried]) -> tuple[int, int]:
    return sum(all(cases.values()) for _, cases in tried), len(tried)


def _decide(sound: Sequence[Tried], rows_tested: int | None) -> tuple[str, str]:
    met, count = _tally(sound)
    every = (
        "the one sound reading"
        if count == 1
        else "both sound readings"
        if count == 2
        else f"all {count} sound readings"
    )
    if not sound:
        return "not judged", "No sound reading has trained networks."
    if met == count:
        return "holds", f"Met under {every}."
    if met:
        return "depends", f"Met under {met} of {count} sound readings. It depends on {_deciding_choice(sound)}."
    if not any(any(cases.values()) for _, cases in sound):
        found = f"There is no evidence on {rows_tested} rows" if rows_tested else "Every case fails"
        return "does not hold", f"{found}, under {every}."
    best = max((list(cases.values()) for _, cases in sound), key=sum)
    return "partly holds", f"At best {sum(best)} of {len(best)} cases are met, over {every}."


def _deciding_choice(sound: Sequence[Tried]) -> str:
    """Name the choice whose options differ most in how often the claim is met, and any that ties with it."""
    spreads = {}
    for position, choice in enumerate(sound[0][0].choices):
        groups = {option: [each for each in sound if each[0].options[position] == option] for option in choice.options}
        tallies = {option: _tally(group) for option, group in groups.items() if group}
        shares = [met / count for met, count in tallies.values()]
        counts = ", ".join(f"{option} {met}/{count}" for option, (met, count) in tallies.items())
        if shares[1:]:
            spreads[f"{choice.name} ({counts})"] = round(max(shares) - min(shares), 9)
    return " and on ".join(text for text, spread in spreads.items() if spread == max(spreads.values()))
