"""Two stock-forecasting papers in plain NumPy.

The equations are in `bp`, `rbf`, `grnn`, `kernels`, `svr`, `lssvm`, `ica`, `rhd`, `pca` and `metrics`.
`figure` draws any figure of the papers, and `compare` runs every model on your own prices.
"""

from dataclasses import fields, replace
from os import PathLike
from typing import TYPE_CHECKING, Any

from nnfinance.errors import Refusal

if TYPE_CHECKING:
    from nnfinance.comparison.text import Report
    from nnfinance.report.style import Picture

__all__ = ["compare", "figure"]
__version__ = "0.2.0"


def figure(name: str, data: str | PathLike[str] | None = None, **settings: Any) -> "Picture":
    """Draw a paper's figure, such as "liu2011_fig09", as a matplotlib Figure.

    The keywords are the fields of that paper's `Settings`, which `nnfinance figure` lists. `data` is the folder
    of the papers' data, as for `datasets.load`.
    """
    from nnfinance.report import catalogue

    exhibit, *others = catalogue.find("figure", [name])
    if others:
        raise Refusal(f"name one figure: {', '.join(each.name for each in (exhibit, *others))}")
    return exhibit.picture(catalogue.Request.of([exhibit], settings, data).studies[exhibit.series[0]])


def compare(data: Any, **options: Any) -> "Report":
    """Backtest every model on a file's path, an array of closes (oldest first), or a pandas Series or DataFrame.

    The options are those of `nnfinance compare`, with underscores: protocol, weekly, start, end, lags,
    test_share, models, refit and seed; and for reading, ticker, column, date_column, columns, date_order,
    decimal, encoding and sheet. Raises ValueError, naming the cause, for prices that cannot be compared.

    `own={"forest": estimator}` adds your models, on the same standardised lags as ours. Each is an object with
    `fit` and `predict`, of which a copy is fitted, or a function like `svr.fit`, which is called with X and y.
    """
    # Imported here, so that the equations and `--help` load nothing that they do not need.
    from nnfinance.comparison import run as comparison
    from nnfinance.comparison.text import Report
    from nnfinance.data import reader

    for_comparing, for_reading = ([f.name for f in fields(kind)] for kind in (comparison.Options, reader.ReadOptions))
    if unknown := [name for name in options if name not in for_comparing + for_reading]:
        raise Refusal(f"compare has no option {unknown[0]!r}; choose from {', '.join(for_comparing + for_reading)}")
    reading = reader.ReadOptions(**{name: options.pop(name) for name in for_reading if name in options})
    settings = comparison.Options(**options)
    prices = (
        reader.read_prices(data, reading) if isinstance(data, str | PathLike) else reader.from_object(data, reading)
    )
    if reading.column and prices.series.pop("adj_close", None) is not None:
        prices = replace(prices, notes=(*prices.notes, "Using the column that was named, and not the adjusted close."))
    return Report(**vars(comparison.run(prices, settings)))
