"""Dates and times, as exports spell them. The order of day and month is decided once for a whole file."""

import math
import re
from contextlib import suppress
from datetime import date

import numpy as np

from nnfinance.data.prices import Dates
from nnfinance.data.reader.table import Column, Where, bad_cell
from nnfinance.errors import Refusal
from nnfinance.numerics import Array, Indices

ORDERS = ("dmy", "mdy", "ymd")
MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
MONTHS = {name[:letters]: month for month, name in enumerate(MONTH_NAMES, 1) for letters in range(3, len(name) + 1)}

FIELDS = {
    "y": r"(?P<year>[12]\d{3}|\d\d)",
    "m": rf"(?P<month>\d\d?|(?:{'|'.join(name[:3] for name in MONTH_NAMES)})[a-z]*)",
    "d": r"(?P<day>\d\d?)(?:st|nd|rd|th|日)?",
}
DIGIT_FIELDS = {"y": FIELDS["y"], "m": r"(?P<month>\d\d)", "d": r"(?P<day>\d\d)"}
GAP = "[-/., 年月]{1,3}"
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
CHINESE_WEEKDAY = "(?:[, ]*(?:星期|周|週)?[一二三四五六日])?"
TIME = r"(?:[T, ]+\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[a-z]{1,4})?(?: ?[+-]\d\d?:?\d*)?)?"

# For each order, a date such as 2019-03-04 or "Mar 4, 2019", and one in digits alone, such as 20190304 or 040319.
WRITTEN = {
    order: re.compile(WEEKDAY + GAP.join(FIELDS[letter] for letter in order) + CHINESE_WEEKDAY + TIME, re.I)
    for order in ORDERS
}
IN_DIGITS = {
    order: re.compile("".join(DIGIT_FIELDS[letter] for letter in order) + rf"(?:\.0+|{TIME})", re.I) for order in ORDERS
}
YYYYMMDD = re.compile(rf"[12]\d{{3}}[01]\d[0-3]\d(?:\.0+|{TIME})", re.I)
DAY_THEN_MONTH_NAME = re.compile(r"\d\d?\W[a-z]{3}", re.I)

# These may as well be volumes, so they are dates only in a column that is named as the date.
COUNT = re.compile(r"-?\d{9,19}(?:\.\d+)?")  # seconds since 1970, or 201903041500
SIX_OR_EIGHT_DIGITS = re.compile(r"\d{6}|\d{8}")

CLOCK = re.compile(r"[T ](?P<hour>\d\d?):(?P<minute>\d\d)[\d:.]* ?(?P<zone>.*)", re.I)
UTC = re.compile(r"Z|UTC|GMT|\+00:?0*", re.I)
NO_DAY = np.datetime64("NaT", "D")
YEAR_IN_SECONDS = 365 * 24 * 3600


def is_date(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in (YYYYMMDD, *WRITTEN.values()))


def count(column: Column) -> int:
    """Count the dates in a column."""
    if column.dtype == object:
        return sum(map(is_date, column))
    days = column if column.dtype.kind == "M" else from_yyyymmdd(column)
    return int(np.sum(~np.isnat(days)))


def in_sequence(days: Dates) -> bool:
    """Whether the days run oldest first, or newest first."""
    return bool((days[1:] >= days[:-1]).all() or (days[1:] <= days[:-1]).all())


def from_fields(year: Indices, month: Indices, day: Indices) -> Dates:
    """Give these dates, with NaT ("not a time") for any that does not exist."""
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months + (day - 1).astype("timedelta64[D]")
    exists = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(exists, days, NO_DAY)


def from_yyyymmdd(values: Array) -> Dates:
    """Read numbers such as 20190304, with NaT for those that are no date."""
    possible = (values >= 1000_00_00) & (values < 3000_00_00) & (np.floor(values) == values)
    digits = np.where(possible, values, 0).astype(np.int64)
    return from_fields(digits // 10_000, digits // 100 % 100, digits % 100)


def from_numbers(values: Array) -> Dates:
    """Read 20190304 or 201903041500 as days, and counts since 1970 as times in UTC. Anything else is NaT."""
    values = np.where(np.isfinite(values), values, 0)
    typical = np.quantile(np.abs(values), 0.5, method="lower")
    extra_digits = max(len(f"{typical:.0f}") - len("20190304"), 0)
    days = from_yyyymmdd(values // 10.0**extra_digits)
    if extra_digits == 0 or np.mean(days > np.datetime64("1900")) > 0.9:
        return days

    seconds = values / 1000.0 ** (extra_digits // 3)  # seconds have 9 or 10 digits, and each finer unit three more
    sound = np.abs(seconds) < 250 * YEAR_IN_SECONDS
    longest_gap = np.diff(np.sort(seconds)).max(initial=0)
    if longest_gap > 19 * YEAR_IN_SECONDS:  # a count that lost a digit lies decades from the rest
        sound[np.abs(seconds - np.median(seconds)).argmax()] = False
    return np.where(sound, seconds, np.nan).astype("datetime64[s]")


def from_text(cells: Column, order: str | None, where: Where) -> tuple[Dates, str]:
    """Read the dates in the given order, or else in the one order that fits them all. Return that order too."""
    if not order and DAY_THEN_MONTH_NAME.match(cells[0]):  # nobody means 2017 by 17-Mar-26
        order = "dmy"
    if not order and YYYYMMDD.fullmatch(cells[0]):
        order = "ymd"
    if not order and SIX_OR_EIGHT_DIGITS.fullmatch(cells[0]):
        raise Refusal(f"{where(0)}: {cells[0]!r} is ambiguous; if it is a day, give --date-order ymd, dmy or mdy")

    readings = {each: _read_while_they_fit(cells, each) for each in ([order] if order else ORDERS)}
    complete = {each: days for each, days in readings.items() if len(days) == len(cells)}
    if not complete:
        furthest = max(readings, key=lambda each: len(readings[each]))
        stop = len(readings[furthest])
        expected = f"a date in {furthest} order" if stop or order else "a date, such as 2019-03-04"
        raise bad_cell(where(stop), cells[stop], f"{expected}; mend it, or see --date-order")
    if "ymd" in complete:  # 19/03/04 fits with its year at either end, but only one keeps the rows in sequence
        complete = {each: days for each, days in complete.items() if in_sequence(days)} or complete

    order, *other_orders = complete
    days = complete[order]
    for other in other_orders:
        differs = complete[other] != days
        if differs.any():
            row = int(differs.argmax())
            raise Refusal(
                f"{where(row)}: the day and month order is ambiguous, {cells[row]!r} may be {days[row]} or "
                f"{complete[other][row]}; give --date-order {order} or --date-order {other}"
            )
    return days, order


def _read_while_they_fit(cells: Column, order: str) -> Dates:
    """Read dates up to the first that does not fit the order. A two-digit year is never in the future."""
    this_year = date.today().year
    written, in_digits = WRITTEN[order], IN_DIGITS[order]
    ordinals = []
    with suppress(ValueError, KeyError):  # no such day, or no such month
        for cell in cells:
            match = written.fullmatch(cell) or in_digits.fullmatch(cell)
            if not match:
                break
            year, month, day = match.group("year", "month", "day")
            full_year = int(year) if len(year) == 4 else this_year - (this_year - int(year)) % 100
            month_number = int(month) if month.isdigit() else MONTHS[month.lower()]
            ordinals.append(date(full_year, month_number, int(day)).toordinal())
    return np.datetime64("0000-12-31") + np.array(ordinals, dtype="timedelta64[D]")  # 0001-01-01 is day 1


def clock(cells: Column) -> tuple[Array, bool]:
    """Give the hour of each written time, and whether they are in UTC. A time in another named zone gives NaN."""
    first = CLOCK.search(cells[0])
    zone = first["zone"] if first else ""
    in_utc = bool(UTC.fullmatch(zone))
    if not first or (zone and not in_utc):
        return np.full(len(cells), np.nan), False
    times = [cell[cell.find(":") - len("T16") :] for cell in cells]
    hour_of = {time: _hour(time) for time in set(times)}  # most files have one time, or two
    return np.array([hour_of[time] for time in times]), in_utc


def _hour(time: str) -> float:
    match = CLOCK.search(time)
    return int(match["hour"]) + int(match["minute"]) / 60 if match else math.nan
