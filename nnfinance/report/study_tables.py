"""The tables of the reproduction report."""

from collections.abc import Iterable, Sequence

from nnfinance.forecast.models import BASELINES, HEADLINE, LABELS
from nnfinance.forecast.scores import Score
from nnfinance.report.tables import digits, markdown, number, p_value
from nnfinance.studies.liu2011 import Index, Inputs
from nnfinance.studies.ma2021 import FIVE, PUBLISHED_RANGE, Stock
from nnfinance.studies.reproduction import Reproduction
from nnfinance.studies.trials import Trial

NAMES = {"mse": "MSE", "mape": "MAPE %", "mae": "MAE", "rmse": "RMSE", "r": "r"}
YARDSTICKS = (*BASELINES, "linear")
AGAINST = ["RMSE ratio", "Hit rate", "p"]
SYMBOLS = {"beta": "β", "gamma": "γ"}


def label(model: str) -> str:
    return LABELS[model][0].upper() + LABELS[model][1:]


def criterion(s: Score, key: str) -> str:
    """Give a score, and beside it the spread of the single runs."""
    value = getattr(s, key)
    spec = {"mape": ".2f", "r": ".4f"}.get(key) or digits(value)
    return number(value, spec) + (f" ± {s.spread[key]:{spec}}" if key in s.spread else "")


def score_row(s: Score, keys: Sequence[str]) -> list[str]:
    name = label(s.model) + ("" if s.converged else " (FastICA did not converge)")
    p = p_value(s.p_value) + (" **wins**" if s.beats_naive else "")
    return [name, *(criterion(s, key) for key in keys), number(s.ratio, ".3f"), number(s.hit_rate, ".0%"), p]


def _grouped(title: str, rows: Iterable[list[str]]) -> list[list[str]]:
    return [["" if i else title, *row] for i, row in enumerate(rows)]


def claims(result: Reproduction) -> str:
    rows = [
        [c.paper, c.claim, f"**{c.verdict}**", c.rule, c.evidence.replace("; ✓", "<br>✓").replace("; ✗", "<br>✗")]
        for c in result.claims
    ]
    return markdown(["Paper", "Claim", "Verdict", "Rule", "Evidence"], rows, 5)


def price_ranges(result: Reproduction) -> str:
    rows = []
    for data in (stock.dataset for stock in result.stocks):
        close, dates = data.prices.close, data.prices.dates
        published = [PUBLISHED_RANGE[data.key]] if result.data.papers else []
        rows.append(
            [
                data.title,
                f"{dates[0]} to {dates[-1]}",
                str(len(close)),
                f"{close.min():.2f}–{close.max():.2f}",
                *published,
            ]
        )
    unit = result.stocks[0].dataset.unit
    return markdown(
        ["Stock", "Period", "Prices", f"Range, {unit}"] + ["Published, about"] * result.data.papers, rows, 2
    )


def stock_scores(stocks: Sequence[Stock], models: Sequence[str]) -> str:
    keys, rows = ("mse", "mape"), []
    for stock in stocks:
        rows += _grouped(stock.dataset.title, (score_row(stock.levels.scores[m], keys) for m in (*YARDSTICKS, *models)))
    return markdown(["Stock", "Model", *(NAMES[key] for key in keys), *AGAINST], rows, 2)


def stability(stocks: Sequence[Stock]) -> str:
    rows = []
    for stock in stocks:
        bp, naive = stock.levels.scores["bp"], stock.levels.scores["naive"]
        row = [stock.dataset.title]
        for key, spec in [("mse", digits(bp.mse)), ("mape", ".2f")]:
            row += [format(value, spec) for value in (bp.run_mean[key], bp.spread[key], getattr(naive, key))]
        rows.append(row)
    return markdown(
        ["Stock", *(f"{NAMES[k]}, {w}" for k in ("mse", "mape") for w in ("mean", "s.d.", "last price"))], rows
    )


def correlations(inputs: Inputs) -> str:
    names = [name.capitalize() for name in inputs.names]
    return markdown(["", *names], ([name, *(f"{r:.4f}" for r in row)] for name, row in zip(names, inputs.correlations)))


def components(inputs: Inputs) -> str:
    fit = inputs.components
    columns = enumerate(zip(fit.eigenvalues, fit.contribution_rates, fit.cumulative_rates), 1)
    rows = ([f"PC{k}", f"{value:.5f}", f"{rate:.3%}", f"{total:.3%}"] for k, (value, rate, total) in columns)
    return markdown(["Component", "Eigenvalue", "Contribution", "Cumulative"], rows)


def reconstruction(inputs: Inputs) -> str:
    rows = []
    for k, (error, negentropy) in enumerate(zip(inputs.denoised.rhd, inputs.negentropy)):
        name = f"IC{k + 1}" + (", the noise" if k == inputs.denoised.noise else "")
        rows.append([name, f"{error:.4f}", str(inputs.order.index(k) + 1), f"{negentropy:.5f}"])
    return markdown(["Left out", "RHD", "Order of removal by TnA", "Its negentropy, by log cosh"], rows)


def index_scores(result: Reproduction, index: Index) -> str:
    keys, published, rows = ("mae", "rmse", "r"), result.published(index.dataset.key), []
    for model, s in index.levels.scores.items():
        theirs = " / ".join(number(published[model].get(key), "") for key in keys) if model in published else ""
        rows.append(score_row(s, keys) + [theirs] * bool(published))
    return markdown(
        ["Model", *(NAMES[key] for key in keys), *AGAINST] + ["Published MAE / RMSE / r"] * bool(published), rows
    )


def changes(result: Reproduction) -> str:
    keys, rows = ("rmse", "mape"), []
    for series in result.series:
        scores = series.changes.scores.values()
        chosen = [
            [f"{SYMBOLS.get(k, k)} {v:g}" for k, v in s.setting.items() if s.model not in BASELINES] for s in scores
        ]
        rows += _grouped(series.dataset.title, ([*score_row(s, keys), ", ".join(c)] for s, c in zip(scores, chosen)))
    return markdown(["Series", "Model", *(NAMES[key] for key in keys), *AGAINST, "Chosen"], rows, 2)


def against_published(result: Reproduction) -> str:
    rows = []
    for index in result.sets:
        for model, theirs in result.published(index.dataset.key).items():
            ours = index.changes.scores[model]
            change = f"{ours.rmse / theirs['rmse'] - 1:+.1%}"
            last = criterion(index.changes.scores["naive"], "rmse")
            rows.append([index.dataset.title, label(model), str(theirs["rmse"]), criterion(ours, "rmse"), change, last])
    return markdown(["Series", "Model", "Published RMSE", "On changes", "Difference", "Last price"], rows, 2)


def splits(stocks: Sequence[Stock]) -> str:
    def cell(s: Score) -> str:
        against = [number(s.ratio, ".2f"), number(s.hit_rate, ".0%"), p_value(s.p_value)]
        return f"{criterion(s, 'mape')} ({', '.join(against)})"

    rows = []
    for stock in stocks:
        cells = (
            [label(m), cell(stock.refitted.scores[m]), cell(stock.shuffled.scores[m])] for m in (*YARDSTICKS, *FIVE)
        )
        rows += _grouped(stock.dataset.title, cells)
    return markdown(["Stock", "Model", "Refitted", "Shuffled split (looks ahead)"], rows, 2)


def headline_scores(trials: Iterable[Trial]) -> list[Score]:
    """Give the scores of the papers' own models."""
    return [s for trial in trials for s in trial.scores.values() if s.model in HEADLINE and s.model not in YARDSTICKS]
