"""The rule by which a claim is judged over the readings of its paper. The claims themselves end each paper's file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nnfinance.evidence.readings import Outcome, Reading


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
    note: Callable[[Sequence[Outcome]], str] | None = None  # more to say, from the sound readings of its first case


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


@dataclass(frozen=True)
class Tried:
    """A reading, whether it meets each case that is not left out, and whether it meets the claim in full."""

    reading: Reading
    cases: dict[Case, bool]
    met: bool


def _try(claim: Claim, readings: Sequence[Reading]) -> list[Tried]:
    """A case that is left out is excused only if another of these readings meets it."""
    found = [{case: met for case in claim.cases if (met := case.under(reading)) is not None} for reading in readings]
    possible = all(any(cases.get(case) for cases in found) for case in claim.cases)
    return [Tried(reading, cases, possible and all(cases.values())) for reading, cases in zip(readings, found) if cases]


def judge(claim: Claim, readings: Sequence[Reading]) -> Verdict:
    """Count the readings that differ for the claim's models. Only the sound ones, which do not look ahead, decide."""
    models = {model for case in claim.cases for model in case.models}
    distinct = [reading for reading in readings if reading.options == reading.essence(models)]
    sound, ahead = (_try(claim, [r for r in distinct if r.looks_ahead == looks]) for looks in (False, True))
    series = claim.cases[0].series[0]
    default = readings[0].outcomes[series].default
    verdict, reason = _decide(sound, len(claim.cases), default.data.test if claim.is_test else None)
    if claim.note and sound:
        reason += " " + claim.note([each.reading.outcomes[series] for each in sound])

    counts = []
    for case in claim.cases:
        own = {each.reading.essence(case.models): each.cases[case] for each in sound if case in each.cases}
        counts.append(f"{case.label} {sum(own.values())}/{len(own)}")
    evidence = "none" if verdict == "does not hold" else ", ".join(counts)
    return Verdict(default.PAPER, claim.text, claim.rule, evidence, verdict, reason, _tally(sound), _tally(ahead))


def _tally(tried: Sequence[Tried]) -> tuple[int, int]:
    return sum(each.met for each in tried), len(tried)


def _decide(sound: Sequence[Tried], cases: int, rows_tested: int | None) -> tuple[str, str]:
    met, count = _tally(sound)
    every = {1: "the one sound reading", 2: "both sound readings"}.get(count, f"all {count} sound readings")
    if not sound:
        return "not judged", "No sound reading has trained networks."
    if met == count:
        return "holds", f"Met under {every}."
    if met:
        return "depends", f"Met under {met} of {count} sound readings. It depends on {_deciding_choice(sound)}."
    if best := max(sum(each.cases.values()) for each in sound):
        return "partly holds", f"At best {best} of {cases} cases, over {every}."
    return (
        "does not hold",
        f"{f'There is no evidence on {rows_tested} rows' if rows_tested else 'Fails'} under {every}.",
    )


def _deciding_choice(sound: Sequence[Tried]) -> str:
    """Name the choice whose options differ most in how often the claim is met, and any that ties with it."""
    spreads = {}
    for position, choice in enumerate(sound[0].reading.choices):
        groups = {o: [each for each in sound if each.reading.options[position] == o] for o in choice.options}
        tallies = {option: _tally(group) for option, group in groups.items() if group}
        shares = [met / count for met, count in tallies.values()]
        counts = ", ".join(f"{option} {met}/{count}" for option, (met, count) in tallies.items())
        if shares[1:]:
            spreads[f"{choice.name} ({counts})"] = round(max(shares) - min(shares), 9)
    return " and on ".join(text for text, spread in spreads.items() if spread == max(spreads.values()))
