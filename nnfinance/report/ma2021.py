"""The figures and tables of ma2021, in the paper's order, made from what its prose describes."""

from collections.abc import Sequence

from nnfinance.data.datasets import STOCKS
from nnfinance.report import diagrams, style
from nnfinance.report.exhibit import Paper
from nnfinance.report.style import Picture
from nnfinance.report.tables import LABELS, Table, figures
from nnfinance.studies.ma2021 import FIVE, KERNELS, PUBLISHED_RANGE, Settings, Study, lag_difference

PAPER = Paper(Study, Settings, ("mse", "mape"))
ALL, BANK = list(STOCKS), ["601988"]


@PAPER.shows("Figure 1. A network with one hidden layer", BANK)
def figure_1(_: Study) -> Picture:
    units = [[f"$a^{layer}_{j + 1}$" for j in range(size)] for layer, size in enumerate([3, 4, 1], 1)]
    weights = {(2, 1, 1): 2, (2, 4, 3): 4, (3, 1, 1): 2, (3, 1, 2): 3, (3, 1, 3): 4, (3, 1, 4): 5}
    return diagrams.network("A 3-4-1 network, with the six weights that ma2021 lists", units, ([], ""), weights)


@PAPER.shows("Table 1. Price ranges", ALL)
def table_1(*stocks: Study) -> Table:
    rows = []
    for data in (stock.data for stock in stocks):
        close, published = data.prices.close, [] if data.sample else [PUBLISHED_RANGE[data.key]]
        rows.append([data.title, str(len(close)), f"{close.min():.2f}–{close.max():.2f}", *published])
    return ["Stock", "Prices", f"Range, {stocks[0].data.unit}", "Published, about"][: len(rows[0])], rows, 1


def _side_by_side(stocks: Sequence[Study], labels: dict[str, str]) -> Table:
    header = [name for stock in stocks for name in (f"{stock.data.prices.name} MSE", "MAPE %")]
    scores = [stock.score(*labels) for stock in stocks]
    rows = [
        [label, *(figures(value) for each in scores for value in (each[model].mse, each[model].mape))]
        for model, label in ({"naive": LABELS["naive"]} | labels).items()
    ]
    return ["Model", *header], rows, 1


@PAPER.shows("Table 2. The five models", ALL, (*FIVE, "grnn-static"))
def table_2(*stocks: Study) -> Table:
    return _side_by_side(stocks, {model: LABELS[model] for model in (*FIVE, "grnn-static")})


@PAPER.shows("Figure 2. Observed and forecast prices", BANK, ["bp"])
def figure_2(stock: Study) -> Picture:
    data, bp = stock.data, stock.bp
    fig, ax = style.figure(f"{data.title}: observed close and BP's forecast, test {data.period}s")
    ax.plot(bp.dates, bp.actual, color=style.INK, label="Observed")
    ax.plot(bp.dates, bp.mean, **style.look("bp") | {"label": f"BP, {style.runs(bp)}"}, ms=2.5)
    if len(bp.runs) > 1:
        band = {"color": style.colour("bp"), "alpha": 0.2, "lw": 0, "label": "Range of the single runs"}
        ax.fill_between(bp.dates, bp.runs.min(axis=0), bp.runs.max(axis=0), **band)
    ax.set_ylabel(f"Close ({data.unit})")
    style.dated(ax)
    style.legend(fig)
    return fig


@PAPER.shows("Table 3. SVR's four kernels", ALL, KERNELS)
def table_3(*stocks: Study) -> Table:
    return _side_by_side(stocks, {model: LABELS[model] for model in KERNELS} | {"svr": "Gaussian SVR"})


@PAPER.shows("Table 4. BP's single runs", ALL, ["bp"])
def table_4(*stocks: Study) -> Table:
    rows = []
    for stock in stocks:
        naive, _, bp = stock.score("bp").values()
        rows.append([stock.data.prices.name, str(bp.runs)])
        for key in PAPER.criteria:
            values = (bp.run_mean.get(key, getattr(bp, key)), bp.spread.get(key), getattr(naive, key))
            rows[-1] += ["–" if value is None else figures(value) for value in values]
    return ["Stock", "Runs", "Mean MSE", "s.d.", "Last price", "Mean MAPE %", "s.d.", "Last price"], rows, 1


@PAPER.shows("Figure 3. The difference eₜ", BANK, ["bp"])
def figure_3(stock: Study) -> Picture:
    data, e = stock.data, lag_difference(stock.bp)
    fig, ax = style.figure(f"{data.title}: each close less BP's forecast of the next one")
    label = rf"$e_t = y_t - \hat{{y}}_{{t+1}}$, {style.runs(stock.bp)}"
    ax.axhline(0, color=style.GREY, lw=0.8)
    ax.plot(stock.bp.dates[:-1], e, **style.look("bp") | {"label": label}, ms=2.5)
    ax.axhline(e.mean(), color=style.INK, ls="--", label=f"Mean, {e.mean():+.3g}")
    ax.set_ylabel(f"$e_t$ ({data.unit})")
    style.dated(ax)
    style.legend(fig)
    return fig
