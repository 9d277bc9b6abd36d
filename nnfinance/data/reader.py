"""Read one instrument's prices from a file, a pandas object or an array of closes."""

from dataclasses import dataclass
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from nnfinance.arrays import Array, vector
from nnfinance.data import cells, columns, rows
from nnfinance.data.prices import SERIES, Dates, Prices
from nnfinance.data.table import Table, check_widths, drop_text, from_pandas, from_rows

Series = dict[str, Array]

RANGE = ("open", "high", "low")
MISLABELLED = 0.2  # the share of rows outside their own high and low that stray errors cannot explain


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
    close = vector("the array of closes", data).copy()
    return Prices("prices", row_numbers(len(close)), {"close": close})


def row_numbers(count: int) -> Any:
    return np.arange(count)


def load(path: Path, options: ReadOptions) -> Table:
    with path.open("rb") as file:
        data = file.read(rows.LARGEST_FILE + 1)
    if len(data) > rows.LARGEST_FILE:
        raise ValueError(f"the file is over the limit of {rows.LARGEST_FILE // 10**6} MB; export one ticker's prices")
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
        require_rows(table)
        check_widths(table)
    if "ticker" in roles and not table.tickers:
        choose_rows(table, roles["ticker"], options.ticker)
    if "status" in roles:
        trading = [row for row in table.rows if row[1][roles["status"]] not in ("0", "0.0")]
        table.keep(trading, "Suspended days dropped")
    series = priced_rows(table, read_numbers(table, roles, options.decimal))
    if date is None:
        dates = row_numbers(len(table.rows))
    else:
        dates, order = cells.dates(table.column(date), options.date_order, table.where)
        table.notes += [f"Dates are in {order} order."] * (order != "ymd" or not table.rows[0][1][date][:4].isdigit())
        dates, series = one_row_per_date(table, dates, series)
    series = plausible(series, table.notes)
    used = {role: i for role, i in {"date": date, **roles}.items() if i is not None and role in ("date", *series)}
    sources = (
        f"{role} from {repr(table.names[i]) if table.names[i] else f'column {i + 1}'}" for role, i in used.items()
    )
    return Prices(options.ticker or name, dates, series, (f"Read {', '.join(sources)}.", *table.notes))


def require_rows(table: Table) -> None:
    if not table.rows:
        raise ValueError(" ".join(["no row has a price; check the export, or --column.", *table.notes]))


def choose_columns(table: Table, options: ReadOptions) -> tuple[int | None, dict[str, int]]:
    """Return the date column, and the column of every other role."""
    require_rows(table)
    if options.columns:
        index = [""] * (table.unit == "row" and options.columns.count(",") + 1 < len(table.names))
        table.names = index + columns.given(options.columns)
        if table.unit != "line" and len(table.names) != len(table.rows[0][1]):
            raise ValueError(f"--columns must name all {len(table.rows[0][1]) - len(index)} columns, in order")
    if not table.names:
        raise ValueError("no header row; name the columns in order with --columns, such as date,-,open,high,low,close")
    date = date_column(table, options.date_column)
    names = ["" if i == date else name for i, name in enumerate(table.names)]
    price = options.column
    if table.tickers:
        chosen = choose_ticker(list(filter(None, table.tickers)), options.ticker)
        names = [name if ticker in ("", chosen) else "" for name, ticker in zip(names, table.tickers)]
    elif options.ticker and columns.find(names, "ticker") is None:  # one column of closes per ticker
        price = names[columns.named(names, options.ticker, "without a column of tickers, --ticker")]
    return date, columns.assign(names, price)


def date_column(table: Table, name: str | None) -> int | None:
    """Take the column named as the date or else, as pandas leaves its index unnamed, the first full of dates."""
    date = columns.named(table.names, name, "--date-column") if name else columns.find(table.names, "date")
    if date is None:
        head = [row for _, row in table.rows[:20]]
        counts = [sum(cells.is_date(row[i]) for row in head if row[i:]) for i in range(len(table.names))]
        enough = 1 if table.needs_dates else len(head) / 2  # a volume can look like 20190304
        date = counts.index(max(counts)) if max(counts) >= enough else None
    if date is None and table.needs_dates:
        raise ValueError("no column holds dates, such as 2019-03-04; name it with --date-column or --columns")
    if date is None:
        table.notes.append("No dates were found, so the rows are taken as oldest first.")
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


def read_numbers(table: Table, roles: dict[str, int], mark: str | None) -> Series:
    text = {role: table.column(roles[role]) for role in SERIES if role in roles}
    sample = table.rows[:: len(table.rows) // 500 + 1]
    mark = mark or cells.decimal_mark(cell for _, row in sample for cell in row)
    if mark is None:  # between commas, a point is a decimal point unless the file shows otherwise
        doubtful = "," if table.separator == "," else ".,"
        for column in text.values():
            for i, cell in enumerate(column):
                if (doubtful[0] in cell or "," in cell) and all(p.fullmatch(cell) for p in cells.NUMBERS.values()):
                    raise ValueError(
                        f"{table.where(i)}: the decimal mark is ambiguous in {cell!r}; give --decimal . or --decimal ,"
                    )
    table.notes += ["The decimal mark is a comma."] * (mark == ",")
    return {role: cells.numbers(column, mark or ".", table.where) for role, column in text.items()}


def priced_rows(table: Table, series: Series) -> Series:
    """Drop rows without a close, and those whose prices are all zero, which is how NetEase marks a suspension."""
    close = series["close"]
    others = [np.nan_to_num(series[role]) for role in RANGE if role in series]
    zero = np.all([prices == 0 for prices in (close, *others)], axis=0)
    if not others and (close < 0).any():  # a forward-adjusted price, passing through zero
        zero[:] = False
    missing = np.isnan(close)
    table.keep(list(compress(table.rows, ~missing)), "Rows with no price dropped")
    table.keep(list(compress(table.rows, ~zero[~missing])), "Suspended days, with zero prices, dropped")
    require_rows(table)
    return {role: values[~missing & ~zero] for role, values in series.items()}


def one_row_per_date(table: Table, dates: Dates, series: Series) -> tuple[Dates, Series]:
    """Sort by date and drop exact repeats."""
    distinct, first, group = np.unique(dates, return_index=True, return_inverse=True)
    for role, values in series.items():
        twins = values[first][group]
        differs = (values != twins) & ~(np.isnan(values) & np.isnan(twins))
        if differs.any():
            i = int(differs.argmax())
            raise ValueError(
                f"{table.where(first[group[i]])} and {table.where(i)} conflict: the {role} of {dates[i]} is "
                f"{twins[i]} and {values[i]}; keep one row per date (daily prices, of one ticker)"
            )
    table.keep([table.rows[i] for i in first], "Repeated rows dropped")
    return distinct, {role: values[first] for role, values in series.items()}


def plausible(series: Series, notes: list[str]) -> Series:
    """Leave out series that are empty, or cannot be what their names say."""
    unfit = {role: "empty" for role, values in series.items() if np.isnan(values).all()}
    if "turnover" in series and 0 < np.nan_to_num(series["turnover"]).max() < 1:
        unfit["turnover"] = "a rate, not an amount"
    if "high" in series and "low" in series:
        inner = np.array([series["close"], series.get("open", series["close"])])
        slack = 1e-6 * np.abs(inner)
        outside = ((inner - slack > series["high"]) | (inner + slack < series["low"])).any(axis=0)
        if outside.any():
            notes.append(f"Rows whose open, high, low and close contradict each other: {outside.sum():,}.")
        if outside.mean() > MISLABELLED:
            unfit |= {role: "mislabelled" for role in RANGE if role in series}
    for reason in dict.fromkeys(unfit.values()):
        notes.append(f"Left out as {reason}: {', '.join(role for role in unfit if unfit[role] == reason)}.")
    return {role: values for role, values in series.items() if role not in unfit}
