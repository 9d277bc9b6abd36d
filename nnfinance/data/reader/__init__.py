"""Read one instrument's prices from a file, a pandas object or an array of closes."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from nnfinance.data.prices import Prices
from nnfinance.data.reader import cells, columns, rows
from nnfinance.data.reader.cleaning import one_row_per_date, plausible, priced_rows, read_dates, read_numbers
from nnfinance.data.reader.table import Table, check_widths, drop_text, from_pandas, from_rows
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
    decimal: str | None = None  # "." or ","
    encoding: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        allowed = {"date_order": cells.DATES, "decimal": cells.NUMBERS}
        for name, value in vars(self).items():
            if value is not None and not (isinstance(value, str) and value in allowed.get(name, [value])):
                expected = " or ".join(map(repr, allowed.get(name, []))) or "text"
                raise ValueError(f"--{name.replace('_', '-')} must be {expected}, not {value!r}")


DEFAULTS = ReadOptions()


def read_prices(path: str | PathLike[str], options: ReadOptions = DEFAULTS) -> Prices:
    """Read a text export, an .xlsx workbook or a TongDaXin .day file, of at most 50 MB."""
    path = Path(path)
    try:
        return interpret(load(path, options), path.name, options)
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None


def from_object(data: Any, options: ReadOptions = DEFAULTS) -> Prices:
    """Read a pandas Series or DataFrame as if it were a file, or take an array as closes, oldest first."""
    if hasattr(data, "iloc"):
        return interpret(from_pandas(data), "prices", options)
    if options != DEFAULTS:
        raise ValueError("an array of closes has no columns or tickers; leave out the options for reading")
    close = vector("the array of closes", data).copy()
    return Prices("prices", row_numbers(len(close)), {"close": close})


def row_numbers(count: int) -> Any:
    return np.arange(count)


def load(path: Path, options: ReadOptions) -> Table:
    with path.open("rb") as file:  # a pipe has no size to ask for
        data = file.read(limits.LIMITS["file bytes"][1] + 1)
    limits.require("file bytes", max(len(data), path.stat().st_size))
    if path.suffix.lower() == ".day":
        return Table(rows.DAY_COLUMNS, rows.day_rows(data), unit="record")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError("this is an old .xls or a password-protected workbook; save it as plain .xlsx or CSV")
    if data.startswith(b"PK\x03\x04"):
        lines, title = rows.workbook_rows(data, options.sheet)
        table = from_rows(lines, options.column)
        table.notes.append(f"Read the sheet {title!r}.")
        return table
    lines, separator = rows.text_rows(rows.decoded(data, options.encoding))
    table = from_rows(lines, options.column)
    table.separator = separator
    return table


def interpret(table: Table, name: str, options: ReadOptions) -> Prices:
    date, roles = choose_columns(table, options)
    if table.unit == "line" and date is not None:
        drop_text(table, date, roles["close"])
        table.require_rows()
        check_widths(table)
    if "ticker" in roles:
        choose_rows(table, roles["ticker"], options.ticker)
    if "status" in roles:
        table.keep([row for row in table.rows if row[1][roles["status"]] not in ("0", "0.0")], "Suspended days dropped")
    series = priced_rows(table, read_numbers(table, roles, options.decimal))
    if date is None:
        dates = row_numbers(len(table.rows))
        table.notes.append("No dates were found, so the rows are taken as oldest first.")
    else:
        dates, series = one_row_per_date(table, read_dates(table, date, options.date_order), series)
    vague = "turnover" in roles and columns.key(table.names[roles["turnover"]]) == "turnover"  # may be in percent
    series = plausible(series, table.notes, largest_rate=100 if vague else 1)
    used = {"date": date} | {role: roles[role] for role in series}
    sources = (f"{role} from {table.label(i)}" for role, i in used.items() if i is not None)
    return Prices(options.ticker or name, dates, series, (f"Read {', '.join(sources)}.", *table.notes))


def choose_columns(table: Table, options: ReadOptions) -> tuple[int | None, dict[str, int]]:
    """Return the date column, and the column of every other role."""
    table.require_rows()
    if options.columns:
        rename(table, columns.given(options.columns))
    if not table.names:
        raise ValueError("no header row; name the columns in order with --columns, such as date,-,open,high,low,close")
    date = date_column(table, options.date_column)
    names = ["" if i == date else name for i, name in enumerate(table.names)]
    price = options.column
    if table.tickers:
        chosen = choose_ticker(list(filter(None, table.tickers)), options.ticker)
        names = [name if ticker in ("", chosen) else "" for name, ticker in zip(names, table.tickers)]
    elif options.ticker and columns.find(names, "ticker") is None:  # one column of closes per ticker
        if price or columns.find(names, "close") is not None:
            raise ValueError("no column holds tickers; leave out --ticker, or name that column with --columns")
        price = names[columns.named(names, options.ticker, "--ticker")]
    return date, columns.assign(names, price, table.has_digits)


def rename(table: Table, names: list[str]) -> None:
    """Replace the header. A pandas index keeps its name, unless it is given one too."""
    spare = len(table.names) - len(names)
    if table.unit != "line" and spare not in (0, table.unit == "row"):
        raise ValueError(f"--columns must name every column, in order: {columns.listing(table.names)}")
    table.names = table.names[:spare] + names if table.unit == "row" else names


def date_column(table: Table, name: str | None) -> int | None:
    """Take the column named as the date or else, as pandas leaves its index unnamed, the first full of dates."""
    date = columns.named(table.names, name, "--date-column") if name else columns.find(table.names, "date")
    if date is None:
        head = [row for _, row in table.rows[:20]]
        counts = [sum(cells.is_date(row[i]) for row in head if row[i:]) for i in range(len(table.names))]
        enough = (max(counts, default=0) if table.needs_dates else len(head)) / 2  # a volume can look like 20190304
        date = next((i for i, count in enumerate(counts) if count > enough), None)
    if date is None and table.needs_dates:
        raise ValueError(
            "no column holds dates with a day, such as 2019-03-04; name it with --date-column or --columns"
        )
    return date


def choose_ticker(tickers: list[str], wanted: str | None) -> str:
    distinct = list(dict.fromkeys(tickers))
    found = [t for t in distinct if t == wanted]
    found = found or [t for t in distinct if not wanted or t.lstrip("'").casefold() == wanted.casefold()]
    if len(found) != 1:
        cause = f"there is no ticker {wanted!r}" if wanted else "there are several tickers"
        raise ValueError(f"{cause}; choose one of {columns.listing(distinct)} with --ticker")
    return found[0]


def choose_rows(table: Table, column: int, wanted: str | None) -> None:
    tickers = table.column(column)
    if any(tickers) and not all(tickers):
        raise ValueError(f"{table.where(tickers.index(''))} has no ticker, though other rows do; fill it in")
    chosen = choose_ticker(tickers, wanted)
    table.keep([row for row in table.rows if row[1][column] == chosen], "Rows of other tickers left out")
