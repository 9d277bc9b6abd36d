"""Choose the column for each role, from the header and the user's options."""

from nnfinance.data.prices import AMOUNTS, BAR
from nnfinance.data.reader import dates, tickers
from nnfinance.data.reader.names import NAMES, VOLUME_IN, is_lookalike, is_return, key, meaning, role
from nnfinance.data.reader.options import ReadOptions
from nnfinance.data.reader.table import PriceTable
from nnfinance.data.text import listing
from nnfinance.errors import Refusal

SAMPLE = 20  # the rows that are looked at to see what a column holds


def choose(table: PriceTable, options: ReadOptions) -> tuple[dict[str, int], list[str]]:
    """Return the column of each role, and the names of the columns that have none."""
    table.require_rows()
    if options.columns:
        _rename(table, options.columns)
    if not table.names:
        raise Refusal("no header row; name the columns in order with --columns, such as date,-,open,high,low,close")

    # A column is put out of the running by blanking its name in this copy of the header.
    header = list(table.names)
    roles = {}
    date = _date_column(table, options.date_column)
    if date is not None:
        roles["date"] = date
        header[date] = ""
    price = options.column
    if table.tickers:
        header = _one_tickers_header(header, table.tickers, options.ticker)
    elif not _best(header, "ticker"):
        price = _price_named_by_ticker(header, price, options.ticker)
    roles |= _roles_beside(header, _close_column(table, header, price))
    if options.column and "adj_close" in roles:
        del roles["adj_close"]
        table.notes.append("Using the column that was named, and not the adjusted close.")

    spare = [column for column in range(len(header)) if column not in roles.values()]
    unused = [header[column] for column in spare if header[column]]
    if table.row_name == "line" and not options.columns:  # a column may have figures but no name
        unused += [
            table.label(column) for column in spare if not table.names[column] and table.has_digits(column, SAMPLE)
        ]
    return roles, unused


def _rename(table: PriceTable, columns: str) -> None:
    """Replace the header by the value of --columns. A pandas index keeps its name, unless it is given one too."""
    names = [name.strip() if key(name) else "" for name in columns.split(",")]
    unknown = [name for name in names if name and not role(name)]
    if unknown:
        raise Refusal(f"--columns has {listing(unknown)}; use {', '.join(NAMES)}, or - to skip a column")
    if table.row_name == "row":
        if len(names) == len(table.names) - 1:
            names.insert(0, table.names[0])
        complete = len(names) == len(table.names)
    else:  # the widths of a text file's lines are checked later
        complete = bool(table.separator) or not any(table.column(len(names), SAMPLE))
    if not complete:
        raise Refusal(f"--columns must name every column, in order: {listing(table.names) or 'add more'}")
    table.names = names


def _best(header: list[str], wanted: str) -> list[int]:
    """Return the columns that fit a role best."""
    ranks = {column: meaning(name).rank for column, name in enumerate(header) if role(name) == wanted}
    lowest = min(ranks.values(), default=0)
    return [column for column, rank in ranks.items() if rank == lowest]


def _find(header: list[str], wanted: str) -> int | None:
    """Return the one column that fits a role best, if any fits."""
    found = _best(header, wanted)
    if len(found) > 1:
        remedy = "name the columns with --columns"
        if wanted in ("close", "adj_close"):
            remedy = f"choose one with --column, or {remedy}"
        raise Refusal(f"columns {found[0] + 1} and {found[1] + 1} both hold the {wanted}; {remedy}")
    return found[0] if found else None


def _named(header: list[str], wanted: str, option: str) -> int:
    """Return the column that an option names: by its exact name, by its name loosely spelled, or by its role."""
    found = [column for column, name in enumerate(header) if name == wanted]
    if not found:
        found = [column for column, name in enumerate(header) if name and key(name) == key(wanted)]
    column = found[0] if len(found) == 1 else _find(header, wanted.lower())
    if column is None:
        raise Refusal(f"{option} {wanted!r} must name exactly one of the columns {listing(header)}")
    return column


def _date_column(table: PriceTable, name: str | None) -> int | None:
    """Take the column named as the date or else, as pandas leaves its index unnamed, the first full of dates."""
    named = _named(table.names, name, "--date-column") if name else _find(table.names, "date")
    if named is not None:
        return named
    counts = [dates.count(table.column(column, SAMPLE)) for column in range(len(table.names))]
    full = max(counts) if table.needs_dates else min(len(table), SAMPLE)
    for column, count in enumerate(counts):
        if count > full / 2:  # one is not enough, since a volume can look like 20190304
            return column
    if table.needs_dates:
        raise Refusal("no column holds dates, such as 2019-03-04; name it with --date-column or --columns")
    return None


def _one_tickers_header(header: list[str], owners: list[str], wanted: str | None) -> list[str]:
    """Where each column has a ticker above it, blank the names under all tickers but the chosen one."""
    with_prices = [owner for name, owner in zip(header, owners) if owner and role(name)]
    chosen = tickers.choose(with_prices or [owner for owner in owners if owner], wanted)
    return [name if owner in ("", chosen) else "" for name, owner in zip(header, owners)]


def _price_named_by_ticker(header: list[str], price: str | None, ticker: str | None) -> str | None:
    """Name the price column where only the names can hold tickers: A.Close and B.Close, or just A and B."""
    candidates = _best(header, "close") or _best(header, "adj_close")
    closes = {meaning(header[column]).owner: header[column] for column in candidates}
    if price or "" in closes:
        if ticker:
            raise Refusal("no column holds tickers; leave out --ticker, or name that column with --columns")
        return price
    if len(closes) > 1 or (closes and ticker):
        return closes[tickers.choose(list(closes), ticker)]
    return header[_named(header, ticker, "--ticker")] if ticker else None


def _close_column(table: PriceTable, header: list[str], price: str | None) -> int:
    """Take the column that was named, or the close, or the adjusted close, or else the table's only series."""
    if price:
        return _named(header, price, "--column")
    for wanted in ("close", "adj_close"):
        column = _find(header, wanted)
        if column is not None:
            return column

    others = [column for column, name in enumerate(header) if name and role(name) not in ("date", "ticker")]
    series = [column for column in others if table.has_digits(column)]
    if len(series) == 1 and _may_be_a_price(header[series[0]]):
        return series[0]
    returns = [header[column] for column in series if is_return(header[column])]
    hint = f", and the numbers under {listing(returns)} look like returns" if returns else ""
    raise Refusal(
        f"no close among the column headers {listing(header) or '(none)'}{hint}; name the price column with "
        "--column, or all the columns in order with --columns, such as date,open,high,low,close,-"
    )


def _may_be_a_price(name: str) -> bool:
    """Whether a table's only series is named "value", or after its instrument, as is "High Yield Index"."""
    if key(name).endswith("value"):
        return True
    if is_lookalike(name) or role(name) == "volume" or VOLUME_IN.fullmatch(name):
        return False
    return not role(name) or bool(meaning(name).owner)


def _roles_beside(header: list[str], close: int) -> dict[str, int]:
    """Give the close, and the columns that go with it, by role."""
    owner = meaning(header[close]).owner
    rivals = {meaning(name).owner for name in header if role(name) == "close"}
    header = [name if _goes_with(name, owner, rivals) else "" for name in header]
    is_the_close = _best(header, "close") == [close]

    roles = {}
    for wanted in NAMES:
        if wanted == "close":
            roles[wanted] = close
            continue
        if wanted == "date" or (wanted in (*BAR, "adj_close") and not is_the_close):
            continue
        column = _find_amount(header, wanted) if wanted in AMOUNTS else _find(header, wanted)
        if column is not None and column != close:
            roles[wanted] = column
    return roles


def _find_amount(header: list[str], wanted: str) -> int | None:
    """Of two volumes take neither, as none is needed; but of "Volume ETH" and "Volume BTC", take the first."""
    found = _best(header, wanted)
    if len(found) == 1 or (found and VOLUME_IN.fullmatch(header[found[0]])):
        return found[0]
    return None


def _goes_with(name: str, owner: str, rivals: set[str]) -> bool:
    """Whether a column goes with this owner's close: ZQX.High with ZQX.Close, and 52W High with nothing."""
    if meaning(name).owner in ("", owner):
        return True
    # The other words of "Split Adj Close" and "Volume ETH" name an owner only if it has a close of its own.
    if role(name) == "adj_close" or VOLUME_IN.fullmatch(name):
        return meaning(name).owner not in rivals
    return False
