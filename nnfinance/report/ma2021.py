"""The figures and tables of ma2021, in the paper's order, made from what its prose describes."""

from collections.abc import Sequence

from nnfinance import metrics
from nnfinance.data.datasets import STOCKS
from nnfinance.errors import Refusal
from nnfinance.report import diagrams, style
from nnfinance.report.exhibit import Paper, averaged
from nnfinance.report.style import Picture
from nnfinance.report.tables import Table, digits, label, significant
from nnfinance.studies import ma2021
from nnfinance.studies.ma2021 import Study

PAPER = Paper(Study, ma2021.Settings, ("mse", "mape"))
ALL_STOCKS = list(STOCKS)
BANK_OF_CHINA = ["601988"]


def every_model() -> list[str]:
    return list(ma2021.MODELS)


def every_kernel() -> list[str]:
    return ["svr", *ma2021.OTHER_KERNELS]


def bp_alone() -> list[str]:
    return ["bp"]


def bp_and_added() -> list[str]:
    """BP, and any model that the reader has added."""
    return ["bp", *(name for name in ma2021.MODELS if name not in (*ma2021.FIVE, "grnn-static"))]


@PAPER.shows("Figure 1. A network with one hidden layer", [])
def figure_1() -> Picture:
    units = [[f"$a^{layer}_{j + 1}$" for j in range(size)] for layer, size in enumerate([3, 4, 1], 1)]
    weights = {(2, 1, 1): 2, (2, 4, 3): 4, (3, 1, 1): 2, (3, 1, 2): 3, (3, 1, 3): 4, (3, 1, 4): 5}
    return diagrams.network("A 3-4-1 network, with the six weights that the text lists", units, weights=weights)


@PAPER.shows("Table 1. Price ranges", ALL_STOCKS)
def table_1(*stocks: Study) -> Table:
    header = ["Series", "Prices", style.with_unit("Range", stocks[0].data.unit)]
    published = all(stock.data.published and stock.data.key in STOCKS for stock in stocks)
    if published:
        header.append("Published, about")
    rows = []
    for stock in stocks:
        close = stock.data.prices.close
        low, high = min(close), max(close)
        shown = digits(min(low, high - low or 1, 1), 3)  # two decimals, or more for small or close values
        row = [stock.data.title, str(len(close)), f"{low:{shown}}–{high:{shown}}"]
        if published:
            row.append(ma2021.PUBLISHED_RANGE[stock.data.key])
        rows.append(row)
    return Table(header, rows)


def side_by_side(stocks: Sequence[Study], labels: dict[str, str]) -> Table:
    """Lay out a row for each model, under the last price's, and two columns for each stock."""
    header = ["Model"]
    rows = {model: [name] for model, name in ({"naive": label("naive")} | labels).items()}
    failures = []
    for stock in stocks:
        header += [f"{stock.data.prices.name} MSE", "MAPE %"]
        for model, row in rows.items():
            try:
                score = stock.score(model)[model]
                row += [significant(score.mse), significant(score.mape)]
            except Refusal as error:
                if model == "naive":  # then the rows themselves are at fault
                    raise
                row += ["failed", "–"]
                failures.append(f"Failed: {error}.")
    fitted = [model for model in labels if model in stocks[0].forecasts]
    return Table(header, list(rows.values()), notes=[*failures, *averaged(stocks[0], fitted)])


@PAPER.shows("Table 2. The models", ALL_STOCKS, every_model)
def table_2(*stocks: Study) -> Table:
    return side_by_side(stocks, {model: label(model) for model in every_model()})


@PAPER.shows("Figure 2. Observed and forecast prices", BANK_OF_CHINA, bp_and_added)
def figure_2(stock: Study) -> Picture:
    data = stock.data
    looks = style.looks(bp_and_added())
    what = "BP's forecast" if len(looks) == 1 else "forecasts"
    fig, ax = style.figure(f"{style.title(data)}: observed close and {what}, test {data.period}s")
    ax.plot(stock.bp.dates, stock.bp.actual, color=style.INK, label="Observed")
    for model, look in looks.items():
        forecast = stock[model]
        ax.plot(forecast.dates, forecast.mean, **look | {"label": style.named(model, forecast)}, ms=2.5)
    runs = stock.bp.runs
    if len(runs) > 1:
        band = {"color": style.colour("bp"), "alpha": 0.2, "lw": 0, "label": "Range of BP's single runs"}
        ax.fill_between(stock.bp.dates, runs.min(axis=0), runs.max(axis=0), **band)
    ax.set_ylabel(style.with_unit("Close", data.unit))
    style.dated(ax)
    style.legend(fig, 4)
    return fig


@PAPER.shows("Table 3. SVR's kernels", ALL_STOCKS, every_kernel)
def table_3(*stocks: Study) -> Table:
    return side_by_side(stocks, {model: label(model) for model in every_kernel()} | {"svr": "Gaussian SVR"})


@PAPER.shows("Table 4. BP's single runs", ALL_STOCKS, bp_alone)
def table_4(*stocks: Study) -> Table:
    rows = []
    for stock in stocks:
        scores = stock.score("bp")
        bp, naive = scores["bp"], scores["naive"]
        row = [stock.data.prices.name, str(bp.runs)]
        for key in PAPER.criteria:
            mean = bp.run_mean.get(key, getattr(bp, key))  # a single run is its own mean
            row += [significant(mean), significant(bp.spread.get(key)), significant(getattr(naive, key))]
        rows.append(row)
    return Table(["Series", "Runs", "Mean MSE", "s.d.", "Last price", "Mean MAPE %", "s.d.", "Last price"], rows)


@PAPER.shows("Figure 3. The difference eₜ", BANK_OF_CHINA, bp_alone)
def figure_3(stock: Study) -> Picture:
    e = ma2021.lag_difference(stock.bp)
    fig, ax = style.figure(f"{style.title(stock.data)}: each close less BP's forecast of the next")
    name = rf"$e_t = y_t - \hat{{y}}_{{t+1}}$ of {style.named('bp', stock.bp)}"
    ax.axhline(0, color=style.GREY, lw=0.8)
    ax.plot(stock.bp.dates[:-1], e, **style.look("bp") | {"label": name}, ms=2.5)
    ax.axhline(e.mean(), color=style.INK, ls="--", label=f"Mean, {e.mean():+.3g}")
    ax.set_ylabel(style.with_unit("$e_t$", stock.data.unit))
    style.dated(ax)
    style.legend(fig)
    return fig


@PAPER.shows("Extra figure. BP's lag", BANK_OF_CHINA, bp_alone, name="ma2021_lag")
def lag(stock: Study) -> Picture:
    data, bp = stock.data, stock.bp
    fig, axes = style.figure(f"{style.title(data)}: what BP's close fit amounts to, test {data.period}s", 1, 3)
    panels = [
        ("Against its target", bp.actual, bp.mean, "Close", "Forecast"),
        ("Against the last close", bp.last, bp.mean, "Last close", "Forecast"),
        ("As a change", bp.actual - bp.last, bp.mean - bp.last, "Actual change", "Forecast change"),
    ]
    for ax, (title, x, y, x_name, y_name) in zip(axes, panels):
        ax.plot(x, y, ls="", ms=3, alpha=0.7, **style.look("bp"))
        ax.axline((x[0], x[0]), slope=1, color=style.GREY, lw=0.8, ls=":", label="Equality")
        ax.set_title(f"{title}: r = {metrics.correlation(x, y):.3f}")
        ax.set(xlabel=style.with_unit(x_name, data.unit), ylabel=style.with_unit(y_name, data.unit))
        ax.set_aspect("equal", adjustable="datalim")
    style.legend(fig)
    return fig
