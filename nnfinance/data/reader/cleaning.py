"""From a table's columns to series with one traded day per row."""

from functools import partial

import numpy as np

from nnfinance.data.prices import AMOUNTS, SERIES
from nnfinance.data.reader import cells
from nnfinance.data.reader.table import Table
from nnfinance.errors import Refusal
from nnfinance.numerics import Array

Series = dict[str, Array]

RANGE = ("open", "high", "low")
SUSPENDED = {"status": ("0", "0.0", "停牌", "停牌一天"), "paused": ("1", "1.0", "true", "是")}
MISLABELLED = 0.2  # the share of rows outside their own high and low that stray errors cannot explain


def read_numbers(table: Table, roles: dict[str, int], mark: str | None) -> None:
    found = {role: table.column(roles[role]) for role in SERIES if role in roles}
    if text := [column for column in found.values() if column.dtype == object]:
        step = len(table.rows) // 500 + 1
        sample = table.rows[::step].tolist()
        mark = mark or cells.decimal_mark(cell for column in text for cell in column[::step])
        # Another column may settle it if it is full of numbers, but not a stray remark.
        others = (cell for row in sample for cell in row if isinstance(cell, str))
        mark = mark or cells.decimal_mark(others, least=len(sample) // 2 + 1) or assumed_mark(table, text)
        table.notes += ["The decimal mark is a comma."] * (mark == ",")
    elif mark == ",":
        raise Refusal("--decimal does not apply to numbers that are not text; leave it out")
    for role, column in found.items():
        table.values[role] = cells.numbers(column, mark or ".", partial(table.where, role=role))


def assumed_mark(table: Table, text: list[cells.Column]) -> str:
    """Where no cell tells, take the point if the mark cannot matter, or for 1.234 between commas."""
    marks = "," if table.separator == "," else ".,"
    for column in text:
        for i, cell in enumerate(column):
            if cells.is_doubtful(cell, marks):
                remedy = "give --decimal point or --decimal comma"
                raise Refusal(f"{table.where(i)}: the decimal mark is ambiguous in {cell!r}; {remedy}")
    return "."


def read_dates(table: Table, index: int, order: str | None) -> None:
    column = table.column(index)
    ends = column[[0, -1]]
    if column.dtype == object and (cells.count_dates(ends) or not any(map(cells.STAMP.fullmatch, ends))):
        days, order = cells.dates(column, order, table.where)
        table.notes += [f"Dates are in {order} order."] * (not column[0][:4].isdigit())
        stamps = map(cells.UTC_HOUR.search, column[:: len(column) // 500 + 1])
        hours = np.array([int(stamp[1]) if stamp else 0 for stamp in stamps])
    elif order not in (None, "ymd"):
        raise Refusal("--date-order does not apply to dates that are not written out; leave it out")
    else:
        times, utc = column, index in table.utc
        if column.dtype.kind != "M":
            times, utc = cells.moments(cells.numbers(column, ".", partial(table.where, role="date")))
        for i in np.flatnonzero(np.isnat(times))[:1]:
            raise cells.fault(table.where(i), column[i], "a date, such as 2019-03-04; mend it")
        days = times.astype("datetime64[D]")
        hours = (times - days) / np.timedelta64(1, "h") * utc
    if np.mean(hours >= 15) > 1 / 3:  # from midnight in Tokyo, and after New York has opened
        table.notes.append("Dates come from UTC stamps late in the day, which puts Asian sessions a day early.")
    table.values["date"] = days


def drop_marked_days(table: Table, roles: dict[str, int]) -> None:
    for role, marks in SUSPENDED.items():
        if role in roles:
            table.keep([cell.lower() not in marks for cell in table.text(roles[role])], "Suspended days dropped")


def drop_unpriced_rows(table: Table) -> None:
    """Drop rows without a close, and those whose prices are all zero, which is how NetEase marks a suspension."""
    table.keep(~np.isnan(table.values["close"]), "Rows with no price dropped")
    prices = np.nan_to_num([table.values[role] for role in ("close", *RANGE) if role in table.values])
    if len(prices) > 1 or prices.min() >= 0:  # else a forward-adjusted close, passing through zero
        table.keep(prices.any(axis=0), "Suspended days, with zero prices, dropped")


def merge_repeated_days(table: Table) -> None:
    """Sort by date. A day that is repeated with the same prices keeps its largest volume, which is the latest."""
    dates = table.values["date"]
    _, first, group = np.unique(dates, return_index=True, return_inverse=True)
    for role, values in table.values.items():
        twins = values[first][group]
        differs = (values != twins) & ~(np.isnan(values) & np.isnan(twins))
        if role in AMOUNTS:
            np.fmax.at(values, first[group[differs]], values[differs])
        elif differs.any():
            i = int(differs.argmax())
            raise Refusal(
                f"{table.where(first[group[i]])} and {table.where(i)} conflict: the {role} of {dates[i]} is "
                f"{twins[i]} and {values[i]}; keep one row per date (daily prices, of one ticker)"
            )
    table.keep(first, "Repeated rows dropped")


def drop_idle_days(table: Table) -> None:
    """Drop days that only repeat the last close, once there has been volume: an index's early years have none."""
    series, close = table.values, table.values["close"]
    idle = np.append(False, close[1:] == close[:-1])
    for role in series.keys() & RANGE:
        idle &= (series[role] == close) | (np.nan_to_num(series[role]) == 0)
    amounts = [series[role] for role in AMOUNTS if role in series] or [np.zeros(len(close))]
    traded = np.any(np.abs(amounts) > 1e-12, axis=0)  # some vendors' zero is 6e-39
    idle &= ~traded & np.logical_or.accumulate(traded)
    table.keep(~idle, "Suspended days, with the last close and no volume, dropped")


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
