"""Two stock-forecasting papers in plain NumPy.

The equations are in `bp`, `rbf`, `grnn`, `kernels`, `svr`, `lssvm`, `ica`, `rhd`, `pca`, `marquardt` and `metrics`.
`figure` and `table` give any figure or table of the papers, and `compare` runs every model on your own prices.
"""

from dataclasses import fields
from os import PathLike
from typing import TYPE_CHECKING, Any

from nnfinance.errors import Refusal

if TYPE_CHECKING:
    from nnfinance.comparison.text import Report
    from nnfinance.report.style import Picture
    from nnfinance.report.tables import Table

__all__ = ["compare", "explore", "figure", "table"]
__version__ = "0.4.0"

# Each function imports what it needs, so that the equations and `--help` load nothing that they do not.


def figure(name: str, data: str | PathLike[str] | None = None, download: bool = False, **settings: Any) -> "Picture":
    """Draw a figure of the papers or the walkthrough, such as "liu2011_fig09", as a matplotlib Figure.

    The keywords are the settings that `nnfinance figure` lists, and two that change the data. `end` is a date on
    which the period is to end. `prices` is another of the papers' series, such as "600519", or a file's path.
    `data` is the folder of the papers' data, and `download` fetches them, as for `datasets.load`.
    """
    from nnfinance.report.request import one

    picture = one("figure", name, data, download, settings).picture
    assert picture is not None
    return picture


def table(name: str, data: str | PathLike[str] | None = None, download: bool = False, **settings: Any) -> "Table":
    """Give a table of the papers, such as "ma2021_table2". The other arguments are those of `figure`.

    It prints as text, and shows as a table in Jupyter. Its cells are in `.header` and `.rows`.
    """
    from nnfinance.report.request import one

    return one("table", name, data, download, settings).table


def explore(name: str) -> None:
    """In Jupyter, show a picture of the walkthrough, such as "teach_descent", with a control for each setting."""
    from nnfinance.report import sliders

    sliders.explore(name)


def compare(data: Any, **options: Any) -> "Report":
    """Backtest every model on a file's path, an array of closes (oldest first), or a pandas Series or DataFrame.

    The options are those of `nnfinance compare`, with underscores: protocol, weekly, start, end, spikes,
    lags, test_share, models, refit and seed; and for reading, ticker, column, date_column, columns, date_order,
    decimal, encoding and sheet. Raises ValueError, naming the cause, for prices that cannot be compared.

    `own={"forest": estimator}` adds your models, on the same standardised lags as ours. Each is an object with
    `fit` and `predict`, of which a copy is fitted, or a function like `svr.fit`, which is called with X and y.
    """
    from nnfinance.comparison import run
    from nnfinance.comparison.text import Report
    from nnfinance.data import reader

    for_comparing = [option.name for option in fields(run.Options)]
    for_reading = [option.name for option in fields(reader.ReadOptions)]
    for name in options:
        if name not in for_comparing + for_reading:
            raise Refusal(f"compare has no option {name!r}; choose from {', '.join(for_comparing + for_reading)}")
    reading = reader.ReadOptions(**{name: options[name] for name in for_reading if name in options})
    comparing = run.Options(**{name: options[name] for name in for_comparing if name in options})
    is_path = isinstance(data, str | PathLike)
    prices = reader.read_prices(data, reading) if is_path else reader.from_object(data, reading)
    return Report(**vars(run.run(prices, comparing)))
