"""Read a table's numbers, and drop the rows and series that cannot be used."""

from functools import partial

import numpy as np

from nnfinance.data.prices import AMOUNTS, BAR, SERIES
from nnfinance.data.reader import numbers
from nnfinance.data.reader.names import key
from nnfinance.data.reader.table import Column, PriceTable
from nnfinance.errors import Refusal
from nnfinance.numerics import Array

SUSPENDED = {"status": ("0", "0.0", "停牌", "停牌一天"), "paused": ("1", "1.0", "true", "是")}
VOTING_ROWS = 500  # about so many, evenly spread, decide the decimal mark
MISLABELLED = 0.2  # the share of rows outside their own high and low that stray errors cannot explain


def drop_marked_days(table: PriceTable, roles: dict[str, int]) -> None:
    for role, marks in SUSPENDED.items():
        if role in roles:
            table.keep([cell.lower() not in marks for cell in table.text(roles[role])], "Suspended days dropped")


def read_numbers(table: PriceTable, roles: dict[str, int], decimal: str | None) -> None:
    """Read each series into the table's values."""
    columns = {role: table.column(roles[role]) for role in SERIES if role in roles}
    text_columns = [column for column in columns.values() if column.dtype == object]
    mark = numbers.MARKS[decimal] if decimal else _decimal_mark(table, text_columns)
    if mark == ",":
        if not text_columns:
            raise Refusal("--decimal does not apply to numbers that are not text; leave it out")
        table.notes.append("The decimal mark is a comma.")

    for role, column in columns.items():
        values = numbers.read(column, mark, partial(table.where, role=role))
        if key(table.names[roles[role]]) in ("prc", "askhi", "bidlo") and (values < 0).any():
            table.notes.append(f"CRSP's minus sign, which marks a quote and not a trade, was removed from the {role}.")
            values = np.abs(values)
        table.values[role] = values


def _decimal_mark(table: PriceTable, text_columns: list[Column]) -> str:
    """Let the series decide the mark, or else the other columns. If none can, it must not matter."""
    if not text_columns:
        return "."
    step = len(table) // VOTING_ROWS + 1
    mark = numbers.decimal_mark(cell for column in text_columns for cell in column[::step])
    if mark is None:
        rows = table.rows[::step].tolist()
        all_cells = (cell for row in rows for cell in row if isinstance(cell, str))
        mark = numbers.decimal_mark(all_cells, least_votes=len(rows) // 2 + 1)  # so that a stray remark cannot decide
    if mark is not None:
        return mark

    for column in text_columns:
        for row, cell in enumerate(column):
            has_a_mark = "," in cell or ("." in cell and table.separator != ",")  # between commas, 1.234 is a decimal
            if has_a_mark and len(numbers.marks_that_fit(cell)) == 2:
                remedy = "give --decimal point or --decimal comma"
                raise Refusal(f"{table.where(row)}: the decimal mark is ambiguous in {cell!r}; {remedy}")
    return "."


def drop_unpriced_rows(table: PriceTable) -> None:
    """Drop rows without a close, and those whose prices are all zero, which is how NetEase marks a suspension."""
    table.keep(~np.isnan(table.values["close"]), "Rows with no price dropped")
    prices = np.nan_to_num([table.values[role] for role in ("close", *BAR) if role in table.values])
    passes_through_zero = len(prices) == 1 and prices.min() < 0  # as a forward-adjusted close can
    if not passes_through_zero:
        table.keep(prices.any(axis=0), "Suspended days, with zero prices, dropped")


def refuse_returns(close: Array) -> None:
    """Returns change sign about every other row. Prices may cross zero, but seldom, and they then stay there."""
    negative = close[close != 0] < 0
    sign_changes = np.count_nonzero(negative[1:] != negative[:-1])
    if sign_changes > max(3, len(negative) / 5):
        raise Refusal(
            f"these numbers look like returns, and not prices: they change sign {sign_changes:,} times in "
            f"{len(close):,} rows; export the prices, or compound the returns into a price index"
        )


def drop_implausible_series(table: PriceTable, roles: dict[str, int]) -> list[str]:
    """Leave out the series that are empty, or cannot be what their names say, and return their roles."""
    series = table.values
    reasons = {role: "empty" for role, values in series.items() if np.isnan(values).all()}
    if "turnover" in series and _is_a_rate(series["turnover"], table.names, roles["turnover"]):
        reasons["turnover"] = "a rate, not an amount"
    if "high" in series and "low" in series:
        inside = np.array([series["close"], series.get("open", series["close"])])
        rounding = 1e-6 * np.abs(inside)
        contradicts = ((inside - rounding > series["high"]) | (inside + rounding < series["low"])).any(axis=0)
        if contradicts.any():
            table.notes.append(f"Rows whose open, high, low and close contradict each other: {contradicts.sum():,}.")
        if contradicts.mean() > MISLABELLED:
            reasons |= {role: "mislabelled" for role in BAR if role in series}

    for reason in dict.fromkeys(reasons.values()):
        left_out = [role for role in reasons if reasons[role] == reason]
        table.notes.append(f"Left out as {reason}: {', '.join(left_out)}.")
    table.values = {role: values for role, values in series.items() if role not in reasons}
    return list(reasons)


def _is_a_rate(turnover: Array, header: list[str], column: int) -> bool:
    """The word "turnover" can also mean the share of a company that changed hands, as a fraction or in percent."""
    as_read_prints_it = header == ["date", *(role for role in SERIES if role in header)]
    may_be_percent = "turnover" in key(header[column]) and not as_read_prints_it
    return 0 < float(np.nan_to_num(turnover).max()) < (100 if may_be_percent else 1)


def drop_idle_days(table: PriceTable) -> None:
    """Drop days that only repeat the last close, once there has been volume: an index's early years have none."""
    series = table.values
    close = series["close"]
    unmoved = np.append(False, close[1:] == close[:-1])
    for role in series.keys() & BAR:
        unmoved &= (series[role] == close) | (np.nan_to_num(series[role]) == 0)
    traded = np.zeros(len(close), dtype=bool)
    for role in series.keys() & AMOUNTS:
        traded |= np.abs(series[role]) > 1e-12  # some vendors' zero is 6e-39
    trading_has_begun = np.logical_or.accumulate(traded)
    idle = unmoved & ~traded & trading_has_begun
    table.keep(~idle, "Suspended days, with the last close and no volume, dropped")
