"""The top of the report: what was found, the verdicts, and the counts of other periods. Every number is computed."""

from collections.abc import Callable

from nnfinance.data.datasets import SETS
from nnfinance.evidence import claims
from nnfinance.evidence.readings import ON_OTHER_PERIODS, READINGS, Reading
from nnfinance.evidence.reproduction import Reproduction
from nnfinance.evidence.trials import Entry, Outcome, select
from nnfinance.evidence.verdicts import Verdict
from nnfinance.forecast.scores import Scores
from nnfinance.report.exhibit import CRITERIA
from nnfinance.report.tables import Table, label, significant
from nnfinance.studies import liu2011, ma2021

RANKED = {"ma2021": ma2021.FIVE, "liu2011": liu2011.THREE}
# The claims that the report opens with, and what it calls them there.
HEADLINES = {
    "BP is the best model": "BP as ma2021's best single model",
    "GRNN is the worst": "GRNN as its worst",
    "SVR is second, 10% behind BP": "SVR as ma2021's runner-up",
    "The errors are largest on volatile days": "liu2011's larger errors on volatile days",
    "ICA-BP is the best of the three": "ICA-BP as liu2011's best",
    "PCA-BP beats BP": "PCA-BP ahead of BP",
}


def findings(result: Reproduction) -> list[str]:
    """Say what was found, in five sentences."""
    verdicts = {verdict.claim: verdict for verdict in result.verdicts}
    met: dict[bool, list[str]] = {True: [], False: []}
    for claim, phrase in HEADLINES.items():
        met[READINGS[verdicts[claim].paper][0].name in verdicts[claim].evidence].append(phrase)
    mapes = claims.ma2021.count_mapes(claims.under_each_reading("ma2021", result.readings)[0])

    sets = [result.studies[key].scores for key in SETS]
    above = [liu2011.PUBLISHED[key]["ica-bp"]["rmse"] / scores["naive"].rmse - 1 for key, scores in zip(SETS, sets)]
    return [
        f"Our defaults reproduce {', '.join(met[True])}, and {mapes} errors that ma2021 puts under 5%.",
        f"They do not reproduce {', or '.join(met[False]) or 'everything'}.",
        f'liu2011\'s own best errors are {above[0]:.0%} and {above[1]:.0%} above those of "next price = last price", '
        f"and {_winners(result)} beats that forecast by more than chance.",
        f"As for the rankings, {verdicts['BP is the best model'].reason[:-1]}; {verdicts['PCA-BP beats BP'].reason}",
        f"With its noise component dropped, ICA-BP's RMSE is {_errors(sets, 'ica-bp')} points on liu2011's two "
        f"periods, and with none dropped it is {_errors(sets, 'ica-bp-all')}.",
    ]


def _errors(sets: list[Scores], model: str) -> str:
    return " and ".join(f"{scores[model].rmse:.0f}" for scores in sets)


def _winners(result: Reproduction) -> str:
    winners = set()
    for paper, models in RANKED.items():
        for reading, outcomes in zip(READINGS[paper], claims.under_each_reading(paper, result.readings)):
            if not reading.looks_ahead:
                winners |= {m for each in outcomes.values() for m in models if each.median(m, "beats_naive") > 0.5}
    return " and ".join(sorted(label(model) for model in winners)) or "none of our models"


def verdict_table(result: Reproduction) -> Table:
    rows = [[verdict.paper, verdict.claim, _marked(verdict), verdict.reason] for verdict in result.verdicts]
    return Table(["Paper", "Claim", "Verdict", "Why"], rows, text_columns=4)


def _marked(verdict: Verdict) -> str:
    if verdict.moves_with_the_seed:
        return f"**{verdict.verdict}** (can move with the seed)"
    return f"**{verdict.verdict}**"


def periods_table(result: Reproduction, paper: str) -> Table:
    """Count the periods that meet each ranking, and in brackets the same with no signal in the prices."""

    def beats_the_last_price(outcome: Outcome) -> bool:
        return any(outcome.beats(model, "naive") for model in RANKED[paper])

    tests = {claim.text: claim.on_one_period for claim in claims.CLAIMS[paper] if claim.on_one_period}
    tests["Some model's RMSE is under the last price's"] = beats_the_last_price

    header = [paper]
    rows = {name: [name] for name in tests}
    for group, wanted, reading in _columns(paper):
        real = select(result.periods, reading=reading.name, **wanted)
        controls = select(result.controls, reading=reading.name, **wanted)
        option = reading.choice if paper == "ma2021" else reading.training
        header.append(f"{claims.count_periods(beats_the_last_price, real)[1]} {group}, {option.name}")
        for name, test in tests.items():
            rows[name].append(_count(test, real, controls))
    return Table(header, list(rows.values()))


def _columns(paper: str) -> list[tuple[str, dict[str, str], Reading]]:
    """Give each column's name for its periods, the entries that it selects, and its reading."""
    groups = {"periods": {"paper": paper}}
    if paper == "liu2011":
        groups = {"like Set 1": {"dataset": "set1"}, "like Set 2": {"dataset": "set2"}}
    return [(name, wanted, reading) for name, wanted in groups.items() for reading in ON_OTHER_PERIODS[paper]]


def _count(test: Callable[[Outcome], bool], real: list[Entry], controls: list[Entry]) -> str:
    met, _ = claims.count_periods(test, real)
    if not controls:
        return str(met)
    by_chance, _ = claims.count_periods(test, controls)
    return f"{met} ({by_chance})"


def medians_table(result: Reproduction, paper: str) -> Table:
    """Give the median scores of each reading."""
    readings = claims.under_each_reading(paper, result.readings)
    criterion = "mape" if paper == "ma2021" else "rmse"
    names = [result.studies[key].data.title for key in readings[0]]
    rows = []
    for reading, outcomes in zip(READINGS[paper], readings):
        row = [f"{reading.name} (looks ahead)" if reading.looks_ahead else reading.name]
        for outcome in outcomes.values():
            row.append("/".join(significant(outcome.median(model, criterion), 2) for model in RANKED[paper]))
        rows.append(row)
    models = "/".join(label(model) for model in RANKED[paper])
    return Table([f"Median {CRITERIA[criterion]} of {models}", *names], rows)
