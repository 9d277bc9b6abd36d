"""Read one instrument's prices from a file, a pandas object or an array of closes. README.md is the manual.

A file becomes lines of cells (lines.py), among which the table is found (layout.py); .day files and pandas objects
are tables already (typed.py). `interpret` then takes every table through the same steps.
"""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from nnfinance.data.prices import Prices
from nnfinance.data.reader import cleaning, columns, days, layout, lines, tickers, typed
from nnfinance.data.reader.options import ReadOptions
from nnfinance.data.reader.table import PriceTable
from nnfinance.data.text import listing, printable
from nnfinance.errors import Refusal
from nnfinance.numerics import limits
from nnfinance.numerics.checks import vector

__all__ = ["ReadOptions", "from_object", "read_prices"]

DEFAULTS = ReadOptions()


def read_prices(path: str | PathLike[str], options: ReadOptions = DEFAULTS) -> Prices:
    """Read a text export, an .xlsx workbook or a TongDaXin .day file, of at most 50 MB."""
    path = Path(path)
    name = printable(path.name)
    with path.open("rb") as file:  # a pipe has no size to ask for
        data = file.read(limits.most("file bytes") + 1)
    is_day_file = path.suffix.lower() == ".day"
    is_workbook = data.startswith((lines.XLSX_START, lines.XLS_START))
    try:
        limits.require("file bytes", max(len(data), path.stat().st_size))
        if is_day_file:
            options.refuse("a .day file", *(option for option in vars(options) if option != "column"))
            table = typed.from_day_file(data, path.stem)
        elif is_workbook:
            options.refuse("a workbook", "encoding")
            sheet, title = lines.from_workbook(data, options.sheet)
            table = layout.find_table(sheet, options.column, separator="")
            table.notes.append(f"Read the sheet {title!r}.")
        else:
            options.refuse("a text file", "sheet")
            text, separator = lines.from_text(lines.decode(data, options.encoding))
            table = layout.find_table(text, options.column, separator)
        return interpret(table, name, options)
    except Refusal as refusal:
        message = f"{name}: {refusal}"
        if not (is_day_file or is_workbook or str(refusal).isascii()):
            message += "; if that text is garbled, name its encoding with --encoding"
        raise Refusal(message) from None


def from_object(data: Any, options: ReadOptions = DEFAULTS) -> Prices:
    """Read a pandas Series or DataFrame as if it were a file, or take an array as closes, oldest first."""
    if hasattr(data, "iloc"):
        options.refuse("a pandas object", "encoding", "sheet")
        return interpret(typed.from_pandas(data), "prices", options)
    options.refuse("an array of closes", *vars(options))
    close = vector("the array of closes", data).copy()
    cleaning.refuse_returns(close)
    row_numbers: Any = np.arange(len(close))  # in place of dates
    return Prices("prices", row_numbers, {"close": close})


def interpret(table: PriceTable, name: str, options: ReadOptions) -> Prices:
    """Choose the table's columns and rows, read their cells, and clean the series."""
    roles, unused = columns.choose(table, options)
    if table.row_name == "line":
        layout.drop_text(table, roles["date"], roles["close"])
    if table.separator:  # a workbook's cells cannot shift
        layout.check_widths(table)
    if "ticker" in roles:
        tickers.keep_one(table, roles, options.ticker)

    cleaning.drop_marked_days(table, roles)
    cleaning.read_numbers(table, roles, options.decimal)
    cleaning.drop_unpriced_rows(table)
    if "date" in roles:
        days.read(table, roles["date"], options.date_order)
        days.sort(table)
    else:
        table.notes.append("No dates were found, so the rows are taken as oldest first.")
    cleaning.refuse_returns(table.values["close"])
    left_out = cleaning.drop_implausible_series(table, roles)
    cleaning.drop_idle_days(table)

    sources = [f"{role} from {table.label(column)}" for role, column in roles.items() if role not in left_out]
    notes = [f"Read {', '.join(sources)}."]
    if unused:
        notes.append(f"Columns not used: {listing(unused)}.")
    dates: Any = table.values.pop("date", np.arange(len(table)))
    return Prices(options.ticker or name, dates, table.values, (*notes, *table.notes))
