"""Dates and numbers, as exports spell them. Each spelling is decided once for a whole file."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnfinance.data.prices import Dates
from nnfinance.errors import Refusal
from nnfinance.numerics import Array

Column = NDArray[Any]  # numbers, moments, or text as objects
Where = Callable[[int], str]  # a cell's place, from its position in the column

NO_DAY = np.datetime64("NaT", "D")
MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {name[:n]: i for i, name in enumerate(MONTH_NAMES.split(), 1) for n in range(3, 10)}
FIELDS = {
    "y": r"(?P<y>[12]\d{3}|\d\d)",
    "m": rf"(?P<m>\d\d?|(?:{'|'.join(name[:3] for name in MONTH_NAMES.split())})[a-z]*)",
    "d": r"(?P<d>\d\d?)(?:st|nd|rd|th|日)?",
}
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
TIME = r"(?:[T, ]+\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[a-z]{1,4})?(?: ?[+-]\d\d?:?\d*)?)?"
CHINESE_WEEKDAY = "(?:[, ]*(?:星期|周)?[一二三四五六日])?"
COMPACT = re.compile(rf"(?P<y>[12]\d{{3}})(?P<m>[01]\d)(?P<d>[0-3]\d)(?:\.0+|{TIME})", re.I)
DATES = {
    order: re.compile(
        WEEKDAY + "[-/., 年月]{1,3}".join(FIELDS[field] for field in order) + CHINESE_WEEKDAY + TIME, re.I
    )
    for order in ("dmy", "mdy", "ymd")
}
STAMP = re.compile(r"-?\d{9,19}(?:\.\d+)?")  # may as well be a volume, so only a header makes it a date
UTC_HOUR = re.compile(r"[T ](\d\d):[\d:.]+ ?(?:Z|(?:UTC|GMT)(?![+-])|\+00:?0*)$", re.I)

FORMULA = re.compile(r'=[^="]')
UNSAVED = "a formula has no saved value; open the workbook in Excel and save it again"
MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}
MISSING = {"", ".", "-", "--", "–", "—", "null", "none", "nan", "na", "n/a", "#n/a", "<na>", "停牌"}
SCALES = {"": "", "k": "e3", "m": "e6", "b": "e9", "t": "e12", "万": "e4", "亿": "e8"}
UNGROUP = str.maketrans("", "", ",. '’")
CURRENCY = r"(?:[a-z]{0,3}[$€£¥₹₩₽元])?"
NUMBERS = {
    mark: re.compile(
        rf"([-−+]?){CURRENCY} ?(-?)(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}})"
        rf"(?:[{mark}](\d*))?(?:(e[-+]?\d+)| ?([kmbt万亿]))? ?{CURRENCY}",
        re.I,
    )
    for mark, group in (".,", ",.")
}


def spelled(value: object) -> str:
    """Write a value as a cell. The float 1.234 becomes 1.2340, which cannot pass for a thousand."""
    text = "" if value is None else str(value)
    if isinstance(value, float):
        return text + "0" * (text[-4:-3] == "." and "e" not in text)
    return unicodedata.normalize("NFKC", text).strip()


def fault(place: str, cell: object, cause: str) -> ValueError:
    return Refusal(f"{place}: {UNSAVED}" if FORMULA.match(str(cell)) else f"{place}: {str(cell)[:40]!r} is not {cause}")


def is_date(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in (COMPACT, *DATES.values()))


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in NUMBERS.values()) or bool(FORMULA.match(cell))


def is_dated(cells: Sequence[str]) -> bool:
    """Whether a row has a date and, in another cell, a number."""
    day = next((i for i, cell in enumerate(cells) if is_date(cell) or STAMP.fullmatch(cell)), None)
    return day is not None and any(is_number(cell) for i, cell in enumerate(cells) if i != day)


def count_dates(column: Column) -> int:
    if column.dtype.kind == "O":
        return sum(map(is_date, column))
    return int(np.sum(~np.isnat(column if column.dtype.kind == "M" else compact_days(column))))


def compact_days(values: Array) -> Dates:
    """Read numbers such as 20190304, with NaT for those that are no date."""
    whole = np.where((values >= 1e7) & (values < 3e7) & (np.floor(values) == values), values, 0).astype(np.int64)
    year, month, day = whole // 10_000, whole // 100 % 100, whole % 100
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months + (day - 1).astype("timedelta64[D]")
    return np.where((month >= 1) & (month <= 12) & (days.astype(months.dtype) == months), days, NO_DAY)


def moments(values: Array) -> tuple[Dates, bool]:
    """Read 20190304, 201903041500, or seconds since 1970 or their thousandths and so on. Say if they are in UTC."""
    values = np.where(np.isfinite(values), values, 0)
    digits = len(f"{np.sort(np.abs(values))[(len(values) - 1) // 2]:.0f}")
    days = compact_days(values // 10.0 ** max(digits - 8, 0))
    if digits <= 8 or np.mean(days > np.datetime64("1900")) > 0.9:
        return days, False
    seconds = values / 1000.0 ** max((digits - 8) // 3, 0)
    sound = np.abs(seconds) < 8e9
    if np.diff(np.sort(seconds)).max(initial=0) > 6e8:  # a stamp that lost a digit lies decades from the rest
        sound[np.abs(seconds - np.median(seconds)).argmax()] = False
    return np.where(sound, seconds, np.nan).astype("datetime64[s]"), True


def days_in_order(cells: Column, order: str) -> Dates:
    """Read dates up to the first that does not fit the order. A two-digit year is never in the future."""
    days, pattern, this_year = [], DATES[order], date.today().year
    with suppress(ValueError, KeyError):
        for cell in cells:
            if not (match := pattern.fullmatch(cell) or (order == "ymd" and COMPACT.fullmatch(cell))):
                break
            y, m, d = match.group("y", "m", "d")
            year = int(y) if len(y) == 4 else this_year - (this_year - int(y)) % 100
            days.append(date(year, int(m) if m.isdigit() else MONTHS[m.lower()], int(d)).toordinal())
    return np.datetime64("0000-12-31") + np.array(days, dtype="timedelta64[D]")


def in_sequence(days: Dates) -> bool:
    return bool((days[1:] >= days[:-1]).all() or (days[1:] <= days[:-1]).all())


def dates(cells: Column, order: str | None, where: Where) -> tuple[Dates, str]:
    """Read the dates in the one order that fits them all, and return that order too."""
    if not order and re.match(r"\d\d?\W[a-z]{3}", cells[0], re.I):  # nobody means 2017 by 17-Mar-26
        order = "dmy"
    readings = {name: days_in_order(cells, name) for name in ([order] if order else DATES)}
    best, reached = max(((name, len(days)) for name, days in readings.items()), key=lambda pair: pair[1])
    if reached < len(cells):
        kind = f"a date in {best} order" if reached or order else "a date, such as 2019-03-04"
        raise fault(where(reached), cells[reached], f"{kind}; mend it, or see --date-order")
    readings = {name: days for name, days in readings.items() if len(days) == len(cells)}
    if "ymd" in readings:  # 19/03/04 fits with its year at either end, but only one keeps the rows in sequence
        readings = {name: days for name, days in readings.items() if in_sequence(days)} or readings
    (best, days), *others = readings.items()
    for name, other in others:
        if (other != days).any():
            i = int(np.argmax(other != days))
            raise Refusal(
                f"{where(i)}: the day and month order is ambiguous, {cells[i]!r} may be {days[i]} or {other[i]}; "
                f"give --date-order {best} or --date-order {name}"
            )
    return days, best


def decimal_mark(cells: Iterable[str], least: int = 1) -> str | None:
    """Return the mark of most telling cells, if `least` agree: 1.5 and 1,234,567 tell, 1.234 does not."""
    fits = ([mark for mark in NUMBERS if NUMBERS[mark].fullmatch(cell.rstrip("% "))] for cell in cells)
    votes = Counter(marks[0] for marks in fits if len(marks) == 1)
    return votes.most_common(1)[0][0] if max(votes.values(), default=0) >= least else None


def is_doubtful(cell: str, marks: str) -> bool:
    """Whether a number has one of these marks, which may as well group its thousands."""
    return any(map(cell.__contains__, marks)) and all(pattern.fullmatch(cell) for pattern in NUMBERS.values())


def number(cell: str, mark: str) -> float:
    """Read one number: NaN if it is missing, infinity if it is unreadable."""
    if not (match := NUMBERS[mark].fullmatch(cell)):
        return math.nan if cell.lower() in MISSING else math.inf
    sign, inner_sign, whole, fraction, exponent, scale = match.groups("")
    value = float(f"{whole.translate(UNGROUP)}.{fraction}{exponent or SCALES[scale.casefold()]}")
    return -value if inner_sign or sign in ("-", "−") else value


def numbers(cells: Column, mark: str, where: Where) -> Array:
    """Read a column of numbers, with NaN for its gaps."""
    if cells.dtype.kind == "M":
        raise fault(where(0), cells[0], "a number; name the price column with --column")
    try:  # most columns are typed or plain, and these are read many times faster
        values = cells.astype(float) if mark == "." or cells.dtype != object else None
    except ValueError:
        values = None
    if values is None:
        values = np.array([number(cell, mark) for cell in cells])
    if np.isinf(values).any():
        i = int(np.isinf(values).argmax())
        hint = f" with the decimal mark {mark!r}; mend it, or see --decimal" * is_number(str(cells[i]))
        raise fault(where(i), cells[i], f"a number{hint or '; mend it'}")
    return values
