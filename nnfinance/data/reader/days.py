"""From a table's column of dates to one row for each trading day, oldest first."""

from functools import partial

import numpy as np

from nnfinance.data.prices import AMOUNTS, FRIDAY, SUNDAY, Dates, weekday_counts
from nnfinance.data.reader import dates, numbers
from nnfinance.data.reader.table import Column, PriceTable, bad_cell
from nnfinance.errors import Refusal
from nnfinance.numerics import Array

# The hour in UTC of each zone's midnight, with a second hour if it has summer time.
MIDNIGHTS = {
    "Auckland": (12, 11),
    "Sydney": (14, 13),
    "Tokyo": (15,),
    "Shanghai": (16,),
    "Bangkok": (17,),
    "Dhaka": (18,),
    "Kathmandu": (18.25,),
    "Mumbai": (18.5,),
    "Karachi": (19,),
    "Dubai or Moscow": (20, 21),
    "Athens": (22, 21),
    "Berlin": (23, 22),
    "London": (0, 23),
}
# Hours at which a market that really trades from Sunday to Thursday may close, in UTC and by its own clock.
UTC_CLOSES = (12,)
LOCAL_CLOSES = (12, 13, 14, 15, 17)


def read(table: PriceTable, index: int, order: str | None) -> None:
    """Read the column of dates into the table's values."""
    column = table.column(index)
    if order and column.dtype.kind != "M":
        column = _with_leading_zeros(table.text(index))
    if _is_written_out(column):
        days, order = dates.from_text(column, order, table.where)
        if order != "ymd" or not (column[0][:4].isdigit() and len(column[0]) > len("190304")):
            table.notes.append(f"Dates are in {order} order.")
        hours, in_utc = dates.clock(column)
    elif order in (None, "ymd"):
        days, hours, in_utc = _read_times(table, index, column)
    else:
        raise Refusal("--date-order does not apply to dates that are not written out; leave it out")
    table.values["date"] = _trading_days(days, hours, in_utc, table.notes)


def _with_leading_zeros(cells: list[str]) -> Column:
    """Give 040319 back the zero that it lost when a spreadsheet took it for a number."""
    longest = max(cells, key=len)
    if dates.SIX_OR_EIGHT_DIGITS.fullmatch(longest):
        cells = ["0" + cell if len(cell) == len(longest) - 1 else cell for cell in cells]
    return np.array(cells, dtype=object)


def _is_written_out(column: Column) -> bool:
    """Whether the column is text, other than counts since 1970. One end is enough, as the other may be damaged."""
    if column.dtype != object:
        return False
    ends = column[[0, -1]]
    return any(map(dates.is_date, ends)) or not any(map(dates.COUNT.fullmatch, ends))


def _read_times(table: PriceTable, index: int, column: Column) -> tuple[Dates, Array, bool]:
    """Give the days and hours of typed times or of numbers, and whether they are in UTC."""
    if column.dtype.kind == "M":
        times = column
        zone = table.zones.get(index, "")
    else:
        times = dates.from_numbers(numbers.read(column, ".", partial(table.where, role="date")))
        zone = "UTC"
    if np.isnat(times).any():
        row = int(np.isnat(times).argmax())
        raise bad_cell(table.where(row), column[row], "a date, such as 2019-03-04; mend it, or see --date-order")
    days = times.astype("datetime64[D]")
    in_utc = zone.endswith(("UTC", "GMT"))
    if zone and not in_utc:
        return days, np.full(len(days), np.nan), False
    return days, (times - days) / np.timedelta64(1, "h"), in_utc


def _trading_days(days: Dates, hours: Array, in_utc: bool, notes: list[str]) -> Dates:
    """Mend the days of UTC stamps at a zone's midnight: Monday begins in Shanghai at 16:00 UTC on Sunday."""
    zone = _zone_at_midnight(days, hours)
    closes = UTC_CLOSES if in_utc else LOCAL_CLOSES
    may_be_a_close = any(np.all(hours == close) for close in closes)
    if zone and not may_be_a_close:
        notes.append(f"The times were taken for midnight in {zone}, written in UTC, so the dates are those of {zone}.")
        at_midnight = np.isin(hours, MIDNIGHTS[zone]) & (hours > 0)
        return np.where(at_midnight, days + np.timedelta64(1, "D"), days)
    if zone:
        notes.append(f"Dates are taken as written. If the times are midnight in {zone}, in UTC, they are a day early.")
    elif in_utc and np.mean(hours >= MIDNIGHTS["Tokyo"][0]) > 1 / 3:
        notes.append("Dates come from UTC stamps late in the day, which puts Asian sessions a day early.")
    return days


def _zone_at_midnight(days: Dates, hours: Array) -> str | None:
    """Name the zone at whose midnight nearly all the stamps lie, if they fall on Sundays and hardly on Fridays."""
    counts = weekday_counts(days[hours > 0])
    if counts[SUNDAY] <= 4 * counts[FRIDAY]:
        return None
    shares = {zone: float(np.isin(hours, midnights).mean()) for zone, midnights in MIDNIGHTS.items()}
    zone = max(shares, key=lambda each: shares[each])
    return zone if shares[zone] > 0.8 else None  # the last row may have the time of the download


def sort(table: PriceTable) -> None:
    """Put the rows oldest first, each day once. A day repeated with the same prices keeps its largest volume."""
    if not dates.in_sequence(table.values["date"]):
        _undo_swap(table)
    days = table.values["date"]
    _, first_rows, day_of_row = np.unique(days, return_index=True, return_inverse=True)
    twins = first_rows[day_of_row]  # for each row, the first that has its date
    for role, values in table.values.items():
        differs = (values != values[twins]) & ~(np.isnan(values) & np.isnan(values[twins]))
        if role in AMOUNTS:
            np.fmax.at(values, twins[differs], values[differs])
        elif differs.any():
            row = int(differs.argmax())
            raise Refusal(
                f"{table.where(twins[row])} and {table.where(row)} conflict: the {role} of {days[row]} is "
                f"{values[twins[row]]} and {values[row]}; keep one row per date (daily prices, of one ticker)"
            )
    if not dates.in_sequence(days[np.sort(first_rows)]):
        table.notes.append("The rows were in no order, and were sorted by date.")
    table.keep(first_rows, "Repeated rows dropped")


def swap_day_and_month(days: Dates) -> Dates:
    """Swap day and month wherever the day is 12 or less, as old pandas did when it read 04/03/2019."""
    months = days.astype("datetime64[M]")
    years_since_1970, month_index = np.divmod(months.astype(np.int64), 12)
    day = (days - months).astype(np.int64) + 1
    swapped = dates.from_fields(1970 + years_since_1970, month=day, day=month_index + 1)
    return np.where(day <= 12, swapped, days)


def _undo_swap(table: PriceTable) -> None:
    """Recognise swapped days and months: swapping them back turns most leaps backwards into shorter steps forwards.

    To sort such rows would shuffle the prices, and a shuffled series is easy to forecast.
    """
    days = table.values["date"]
    restored = swap_day_and_month(days)
    direction = 1 if np.mean(restored[1:] >= restored[:-1]) >= 0.5 else -1  # oldest first, or newest first
    steps = direction * np.diff(days).astype(np.int64)
    restored_steps = direction * np.diff(restored).astype(np.int64)
    mended = (restored_steps > 0) & (restored_steps <= -steps)
    if mended.sum() <= np.sum(steps < 0) / 2:
        return
    if dates.in_sequence(restored):
        table.values["date"] = restored
        table.notes.append(
            "The order of the rows shows that day and month were swapped wherever the day is 12 or less. "
            f"Dates swapped back: {np.sum(restored != days):,}."
        )
    elif mended.sum() > 2:  # one or two can be chance
        row = int(mended.argmax())
        raise Refusal(
            f"{table.where(row + 1)}: {days[row + 1]} follows {days[row]}, so day and month seem to be swapped in "
            "some rows, and swapping them all back does not restore the order; export the prices again"
        )
