"""From a table's columns of text to series with one priced row per date."""

from functools import partial
from itertools import compress

import numpy as np

from nnfinance.data.prices import SERIES, Dates
from nnfinance.data.reader import cells
from nnfinance.data.reader.table import Table
from nnfinance.numerics import Array

Series = dict[str, Array]

RANGE = ("open", "high", "low")
MISLABELLED = 0.2  # the share of rows outside their own high and low that stray errors cannot explain


def read_numbers(table: Table, roles: dict[str, int], mark: str | None) -> Series:
    text = {role: table.column(roles[role]) for role in SERIES if role in roles}
    step = len(table.rows) // 500 + 1
    sample = table.rows[::step]
    mark = mark or cells.decimal_mark(cell for column in text.values() for cell in column[::step])
    # Another column may settle it if it is full of numbers, but not a stray remark.
    mark = mark or cells.decimal_mark((cell for _, row in sample for cell in row), least=len(sample) // 2 + 1)
    mark = mark or assumed_mark(table, text)
    if mark == ",":
        table.notes.append("The decimal mark is a comma.")
    return {role: cells.numbers(column, mark, partial(table.where, role=role)) for role, column in text.items()}


def assumed_mark(table: Table, text: dict[str, list[str]]) -> str:
    """Where no cell tells, take the point if the mark cannot matter, or for 1.234 between commas."""
    marks = "," if table.separator == "," else ".,"
    for column in text.values():
        for i, cell in enumerate(column):
            if cells.is_doubtful(cell, marks):
                remedy = "give --decimal . or --decimal ,"
                raise ValueError(f"{table.where(i)}: the decimal mark is ambiguous in {cell!r}; {remedy}")
    return "."


def read_dates(table: Table, column: int, order: str | None) -> Dates:
    text = table.column(column)
    dates, order = cells.dates(text, order, table.where)
    if not text[0][:4].isdigit():
        table.notes.append(f"Dates are in {order} order.")
    return dates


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
    table.require_rows()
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


def plausible(series: Series, notes: list[str], largest_rate: float) -> Series:
    """Leave out series that are empty, or cannot be what their names say."""
    unfit = {role: "empty" for role, values in series.items() if np.isnan(values).all()}
    if "turnover" in series and 0 < np.nan_to_num(series["turnover"]).max() < largest_rate:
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
