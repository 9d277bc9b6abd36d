"""Read one instrument's prices from a file, a pandas object or an array of closes. README.md is the manual."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from nnfinance.data.prices import Prices
from nnfinance.data.reader import cells, cleaning, columns, rows, typed
from nnfinance.data.reader.table import Table, check_widths, drop_text, from_rows
from nnfinance.data.text import printable
from nnfinance.errors import Refusal
from nnfinance.numerics import limits
from nnfinance.numerics.checks import vector


@dataclass(frozen=True)
class ReadOptions:
    """What the file cannot say for itself. Messages name each field as its command-line option."""

    ticker: str | None = None
    column: str | None = None  # the price column, which becomes the close
    date_column: str | None = None
    columns: str | None = None  # every column in order, such as "date,-,open,high,low,close,volume"
    date_order: str | None = None  # "dmy", "mdy" or "ymd"
    decimal: str | None = None  # "point" or "comma", or the mark itself
    encoding: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        allowed = {"date_order": list(cells.DATES), "decimal": list(cells.MARKS)}
        for name, value in vars(self).items():
            if value is not None and not (isinstance(value, str) and value in allowed.get(name, [value])):
                expected = " or ".join(map(repr, allowed.get(name, []))) or "text"
                raise Refusal(f"--{name.replace('_', '-')} must be {expected}, not {value!r}")

    def refuse(self, kind: str, *names: str) -> None:
        """Refuse these options, which mean nothing for this kind of input."""
        for name in names:
            if getattr(self, name) is not None:
                raise Refusal(f"--{name.replace('_', '-')} does not apply to {kind}; leave it out")


DEFAULTS = ReadOptions()


def read_prices(path: str | PathLike[str], options: ReadOptions = DEFAULTS) -> Prices:
    """Read a text export, an .xlsx workbook or a TongDaXin .day file, of at most 50 MB."""
    path, hint = Path(path), ""
    name = printable(path.name)
    with path.open("rb") as file:  # a pipe has no size to ask for
        data = file.read(limits.most("file bytes") + 1)
    try:
        limits.require("file bytes", max(len(data), path.stat().st_size))
        if path.suffix.lower() == ".day":
            options.refuse("a .day file", *(option for option in vars(options) if option != "column"))
            table = typed.from_day_file(data, path.stem)
        elif data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            options.refuse("a workbook", "encoding")
            lines, title = rows.workbook_rows(data, options.sheet)
            table = from_rows(lines, options.column, "")
            table.notes.append(f"Read the sheet {title!r}.")
        else:
            options.refuse("a text file", "sheet")
            hint = "; if that text is garbled, name its encoding with --encoding"
            lines, separator = rows.text_rows(rows.decoded(data, options.encoding))
            table = from_rows(lines, options.column, separator)
        return interpret(table, name, options)
    except ValueError as error:
        raise Refusal(f"{name}: {error}{'' if str(error).isascii() else hint}") from None


def from_object(data: Any, options: ReadOptions = DEFAULTS) -> Prices:
    """Read a pandas Series or DataFrame as if it were a file, or take an array as closes, oldest first."""
    if hasattr(data, "iloc"):
        options.refuse("a pandas object", "encoding", "sheet")
        return interpret(typed.from_pandas(data), "prices", options)
    options.refuse("an array of closes", *vars(options))
    close = vector("the array of closes", data).copy()
    return Prices("prices", row_numbers(len(close)), {"close": close})


def row_numbers(count: int) -> Any:
    return np.arange(count)


def interpret(table: Table, name: str, options: ReadOptions) -> Prices:
    roles, unused = choose_columns(table, options)
    if table.unit == "line":
        drop_text(table, roles["date"], roles["close"])
    if table.separator:  # a workbook's cells cannot shift
        check_widths(table)
    if "ticker" in roles:
        choose_rows(table, roles["ticker"], options.ticker)
    cleaning.drop_marked_days(table, roles)
    cleaning.read_numbers(table, roles, cells.MARKS.get(options.decimal or ""))
    cleaning.drop_unpriced_rows(table)
    if "date" in roles:
        cleaning.read_dates(table, roles["date"], options.date_order)
        cleaning.merge_repeated_days(table)
    else:
        table.notes.append("No dates were found, so the rows are taken as oldest first.")
    cleaning.drop_idle_days(table)
    dates = table.values.pop("date", row_numbers(len(table.rows)))
    vague = "turnover" in roles and "turnover" in columns.key(table.names[roles["turnover"]])  # may be in percent
    series = cleaning.plausible(table.values, table.notes, largest_rate=100 if vague else 1)
    left_out = table.values.keys() - series
    sources = ", ".join(f"{role} from {table.label(i)}" for role, i in roles.items() if role not in left_out)
    spare = [f"Columns not used: {columns.listing(unused)}."] if unused else []
    return Prices(options.ticker or name, dates, series, (f"Read {sources}.", *spare, *table.notes))


def choose_columns(table: Table, options: ReadOptions) -> tuple[dict[str, int], list[str]]:
    """Return the column of each role, and the names of the columns that have none."""
    table.require_rows()
    if options.columns:
        rename(table, columns.given(options.columns))
    if not table.names:
        raise Refusal("no header row; name the columns in order with --columns, such as date,-,open,high,low,close")
    date = date_column(table, options.date_column)
    names = ["" if i == date else name for i, name in enumerate(table.names)]
    price, ticker = options.column, options.ticker
    if table.tickers:
        priced = [owner for name, owner in zip(names, table.tickers) if owner and columns.role(name)]
        chosen = columns.choose_ticker(priced or list(filter(None, table.tickers)), ticker)
        names = [name if owner in ("", chosen) else "" for name, owner in zip(names, table.tickers)]
    elif not columns.best(names, "ticker"):
        price = columns.price_of(names, price, ticker)
    roles = ({} if date is None else {"date": date}) | columns.assign(names, price, table.has_digits)
    unused = [name for i, name in enumerate(names) if name and i not in roles.values()]
    if table.unit == "line" and not options.columns:  # a column may have figures but no name
        nameless = (i for i, name in enumerate(table.names) if not name and i != date)
        unused += [table.label(i) for i in nameless if table.has_digits(i, 20)]
    return roles, unused


def rename(table: Table, names: list[str]) -> None:
    """Replace the header. A pandas index keeps its name, unless it is given one too."""
    spare = len(table.names) - len(names)
    unnamed = table.unit == "line" and not table.separator and any(table.column(len(names), 20))  # in a workbook
    if unnamed or (table.unit == "row" and spare not in (0, 1)):
        raise Refusal(f"--columns must name every column, in order: {columns.listing(table.names) or 'add more'}")
    table.names = table.names[:spare] + names if table.unit == "row" else names


def date_column(table: Table, name: str | None) -> int | None:
    """Take the column named as the date or else, as pandas leaves its index unnamed, the first full of dates."""
    date = columns.named(table.names, name, "--date-column") if name else columns.find(table.names, "date")
    if date is None:
        counts = [cells.count_dates(table.column(i, 20)) for i in range(len(table.names))]
        enough = (max(counts) if table.needs_dates else len(table.rows[:20])) / 2  # a volume can look like 20190304
        date = next((i for i, count in enumerate(counts) if count > enough), None)
    if date is None and table.needs_dates:
        raise Refusal("no column holds dates, such as 2019-03-04; name it with --date-column or --columns")
    return date


def choose_rows(table: Table, column: int, wanted: str | None) -> None:
    tickers = table.text(column)
    if any(tickers) and not all(tickers):
        raise Refusal(f"{table.where(tickers.index(''))} has no ticker, though other rows do; fill it in")
    chosen = columns.choose_ticker(tickers, wanted)
    table.keep([ticker == chosen for ticker in tickers], "Rows of other tickers left out")
