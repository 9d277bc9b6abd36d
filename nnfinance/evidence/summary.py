"""The top of the report: what was found, the verdicts, and the counts of other periods. Every number is computed."""

from collections import Counter
from collections.abc import Callable

from nnfinance.evidence import claims
from nnfinance.evidence.readings import ON_OTHER_PERIODS, READINGS, Reading
from nnfinance.evidence.reproduction import Reproduction
from nnfinance.evidence.trials import Entry, Outcome, select
from nnfinance.evidence.verdicts import Verdict
from nnfinance.report.exhibit import CRITERIA
from nnfinance.report.tables import Table, label, significant
from nnfinance.studies import liu2011, ma2021

RANKED = {"ma2021": ma2021.FIVE, "liu2011": liu2011.THREE}


def findings(result: Reproduction) -> list[str]:
    """Say what was found, in five sentences."""
    counts = Counter(verdict.verdict for verdict in result.verdicts)
    reasons = {verdict.claim: verdict.reason for verdict in result.verdicts}
    return [
        f"Of the two papers' {len(result.verdicts)} claims, {counts['holds']} hold, {counts['depends']} depend on "
        f"settings that the papers leave open, {counts['does not hold']} do not hold, and for "
        f"{counts['no evidence']} there is no evidence.",
        _against_the_last_price(result),
        f"In ma2021's study, {reasons[claims.ma2021.BP_IS_BEST.text]}",
        f"In liu2011's, {reasons[claims.liu2011.ICA_IS_BEST.text]}",
        f"{reasons[claims.liu2011.PCA_BEATS_BP.text].rstrip('.')}; {_pca_without_signal(result)}.",
    ]


def _against_the_last_price(result: Reproduction) -> str:
    winners = set()
    for paper, models in RANKED.items():
        for reading, outcomes in zip(READINGS[paper], claims.under_each_reading(paper, result.readings)):
            if not reading.looks_ahead:
                winners |= {m for each in outcomes.values() for m in models if each.median(m, "beats_naive") > 0.5}
    who = " and ".join(sorted(label(model) for model in winners))
    beaten = f"{who} can beat it" if winners else "no model beats it"
    return (
        'Neither paper tries the forecast "next price = last price", and however we fill in their settings, '
        f"{beaten} by more than chance."
    )


def _pca_without_signal(result: Reproduction) -> str:
    converged = ON_OTHER_PERIODS["liu2011"][1]
    test = claims.liu2011.PCA_BEATS_BP.on_one_period
    assert test is not None
    real, periods = claims.count_periods(test, select(result.periods, dataset="set1", reading=converged.name))
    control, _ = claims.count_periods(test, select(result.controls, dataset="set1", reading=converged.name))
    long, long_periods = claims.count_periods(test, select(result.periods, dataset="set2", reading=converged.name))
    text = (
        f"it then wins in {long} of {long_periods} later long periods and {real} of {periods} short ones, and in "
        f"{control} of those {periods} made into random walks"
    )
    if control > periods / 2:
        text += ", so its lead comes from the larger network's overfitting, and not from the market"
    return text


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
    """Put the median scores of each reading under the published ones."""
    readings = claims.under_each_reading(paper, result.readings)
    keys = list(readings[0])
    if paper == "ma2021":
        criterion = "mape"
        published = [f"all under {ma2021.PUBLISHED_MAPE}"] * len(keys)
        names = [result.studies[key].data.prices.name for key in keys]
    else:
        criterion = "rmse"
        published = ["/".join(_published_rmse(key, model) for model in liu2011.THREE) for key in keys]
        names = [f"Set {key[-1]}" for key in keys]

    rows = [["Published", *published]]
    for reading, outcomes in zip(READINGS[paper], readings):
        row = [f"{reading.name} (looks ahead)" if reading.looks_ahead else reading.name]
        for outcome in outcomes.values():
            row.append("/".join(significant(outcome.median(model, criterion), 2) for model in RANKED[paper]))
        rows.append(row)
    models = "/".join(label(model) for model in RANKED[paper])
    return Table([f"Median {CRITERIA[criterion]} of {models}", *names], rows)


def _published_rmse(key: str, model: str) -> str:
    scores = liu2011.PUBLISHED[key].get(model)
    return f"{scores['rmse']:.0f}" if scores else "–"
