"""The papers' claims, each with a rule that the numbers decide. All are judged on price levels, as they were made."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from nnfinance import metrics
from nnfinance.forecast.models import LABELS
from nnfinance.forecast.scores import Score
from nnfinance.studies import efficiency, liu2011
from nnfinance.studies.liu2011 import THREE, Index
from nnfinance.studies.ma2021 import FIVE, KERNELS, Stock

Scores = Mapping[str, Score]
Case = tuple[bool, str]  # whether the rule is met, and the numbers that show it


@dataclass(frozen=True)
class Claim:
    paper: str
    claim: str
    rule: str
    evidence: str
    verdict: str


def judge(paper: str, claim: str, rule: str, cases: Sequence[Case]) -> Claim:
    """A claim holds if every case meets the rule, does not hold if none does, and otherwise partly holds."""
    met = [case[0] for case in cases]
    verdict = "holds" if all(met) else "partly holds" if any(met) else "does not hold"
    return Claim(paper, claim, rule, "; ".join(f"{'✓' if ok else '✗'} {text}" for ok, text in cases), verdict)


def beats(a: Score, b: Score, margin: float = 1.0) -> bool:
    """On both of ma2021's criteria."""
    return margin * a.mse < b.mse and margin * a.mape < b.mape


def _errors(s: Score) -> str:
    return f"{LABELS[s.model]} MSE {s.mse:{'.4g' if s.mse < 1000 else '.0f'}} and MAPE {s.mape:.2f}%"


def _place(scores: Scores, model: str, among: Sequence[str], wanted: int) -> Case:
    places = [1 + sum(getattr(scores[m], key) < getattr(scores[model], key) for m in among) for key in ("mse", "mape")]
    return places == [wanted, wanted], f"place {places[0]} by MSE, {places[1]} by MAPE"


def _duel(scores: Scores, a: str, b: str) -> Case:
    return beats(scores[a], scores[b]), f"{_errors(scores[a])}, {_errors(scores[b])}"


def _svr_second(scores: Scores) -> Case:
    second, text = _place(scores, "svr", FIVE, 2)
    svr, bp = scores["svr"], scores["bp"]
    gap = f"{svr.mse / bp.mse - 1:+.0%} and {svr.mape / bp.mape - 1:+.0%} against BP"
    return second and beats(bp, svr, margin=1.1), f"{text}, {gap}"


def _under_five_percent(scores: Scores) -> Case:
    errors = [scores[model].mape for model in FIVE]
    return max(errors) < 5, f"{min(errors):.1f}% to {max(errors):.1f}%"


def _winners(scores: Scores, among: Sequence[str]) -> Case:
    count, best = sum(scores[model].beats_naive for model in among), min(scores[model].rmse for model in among)
    return count == len(among), f"{count} of {len(among)}, at best {best / scores['naive'].rmse:.2f} times its RMSE"


def _stable(scores: Scores) -> Case:
    shares = [scores["bp"].spread[key] / scores["bp"].run_mean[key] for key in ("mse", "mape")]
    return max(shares) < 0.05, f"{shares[0]:.1%} and {shares[1]:.1%}"


def _no_lag(stock: Stock) -> Case:
    forecast = stock.levels.forecasts["bp"]
    own, lagged = metrics.rmse(forecast.actual, forecast.mean), metrics.rmse(forecast.last, forecast.mean)
    return own < lagged, f"{stock.dataset.prices.name}: {own:.4f} from its target, {lagged:.4f} from the week before"


def _inefficiency(stock: Stock, walks: Sequence[efficiency.Bias]) -> Case:
    forecast = stock.levels.forecasts["bp"]
    real, fooled = efficiency.bias(forecast.actual, forecast.mean), sum(walk.significant for walk in walks)
    text = (
        f"{stock.dataset.prices.name}: mean {real.mean:+.4f}, p = {real.p_value:.2g}; "
        f"the same test calls {fooled} of {len(walks)} random walks inefficient"
    )
    return real.significant and fooled <= 0.1 * len(walks), text


def of_ma2021(stocks: Sequence[Stock], walks: Sequence[efficiency.Bias]) -> list[Claim]:
    def each(case: Callable[[Scores], Case]) -> list[Case]:
        results = [(stock.dataset.prices.name, *case(stock.levels.scores)) for stock in stocks]
        return [(ok, f"{name}: {text}") for name, ok, text in results]

    both = "by MSE and by MAPE"
    claims = [
        ("BP is the best model on each stock", f"First of the five {both}", each(lambda s: _place(s, "bp", FIVE, 1))),
        ("GRNN is the worst on each stock", f"Last of the five {both}", each(lambda s: _place(s, "grnn", FIVE, 5))),
        ("SVR is second, at least 10% behind BP", f"Second, and over 1.1 times BP, {both}", each(_svr_second)),
        ("Every MAPE is under 5%", "The largest of the five is under 5%", each(_under_five_percent)),
        ("All five have predictive power", "Each beats the last price", each(lambda s: _winners(s, FIVE))),
        (
            "The linear kernel is SVR's best",
            f"First of the four {both}",
            each(lambda s: _place(s, "svr-linear", KERNELS, 1)),
        ),
        ("BP still beats the linear kernel", "Lower MSE and MAPE", each(lambda s: _duel(s, "bp", "svr-linear"))),
        ("Dynamic GRNN beats static", "Lower MSE and MAPE", each(lambda s: _duel(s, "grnn", "grnn-static"))),
        ("BP is stable over 100 runs", "The deviations of MSE and MAPE are under 5% of their means", each(_stable)),
        (
            "BP's forecast only seems to lag the price",
            "By RMSE, it is nearer its target than the price of the week before",
            [_no_lag(stocks[0])],
        ),
        (
            "The mean of eₜ shows that the market is inefficient",
            "A t-test at 5% finds the mean non-zero, and does so on at most 10% of fair random walks",
            [_inefficiency(stocks[0], walks)],
        ),
    ]
    return [judge("ma2021", *claim) for claim in claims]


def _ranking(index: Index) -> list[Case]:
    cases = []
    for a, b in [("ica-bp", "pca-bp"), ("pca-bp", "bp")]:
        first, second = index.levels.scores[a], index.levels.scores[b]
        ok = first.mae < second.mae and first.rmse < second.rmse and (first.r or 0) > (second.r or 0)
        cases.append(
            (
                ok,
                " against ".join(
                    f"{LABELS[s.model]} (MAE {s.mae:.1f}, RMSE {s.rmse:.1f}, r {s.r:.3f})" for s in (first, second)
                ),
            )
        )
    return cases


def _narrowing(sets: Sequence[Index], key: str) -> Case:
    small, large = (getattr(i.levels.scores["pca-bp"], key) - getattr(i.levels.scores["ica-bp"], key) for i in sets)
    return abs(large) < small, f"{key.upper()}: {small:+.1f} on Set 1, {large:+.1f} on Set 2"


def of_liu2011(sets: Sequence[Index]) -> list[Claim]:
    shares = [index.inputs.components.cumulative_rates[1] for index in sets]
    volatile = {model: liu2011.errors_on_volatile_days(sets[1].levels.forecasts[model]) for model in THREE}
    claims = [
        (
            "Two principal components carry 99%",
            "Their cumulative rate on the training rows is over 99%",
            [(bool(share > 0.99), f"Set {k}: {share:.2%}") for k, share in enumerate(shares, 1)],
        ),
        *(
            (
                f"ICA-BP beats PCA-BP, which beats BP, on Set {k}",
                "Each step is better by MAE, RMSE and r",
                _ranking(index),
            )
            for k, index in enumerate(sets, 1)
        ),
        (
            "ICA-BP's lead over PCA-BP narrows on the larger set",
            "PCA-BP's error less ICA-BP's is positive on Set 1, and smaller in size on Set 2",
            [_narrowing(sets, key) for key in ("mae", "rmse")],
        ),
        (
            "The errors are largest on volatile days",
            "On Set 2, over half of the largest tenth of the relative errors fall on volatile days",
            [(share > 0.5, f"{LABELS[model]}: {share:.0%}") for model, share in volatile.items()],
        ),
    ]
    return [judge("liu2011", *claim) for claim in claims]
