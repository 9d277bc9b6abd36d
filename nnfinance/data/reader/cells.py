"""Dates and numbers, as exports spell them. Each spelling is decided once for a whole file."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date

import numpy as np

from nnfinance.data.prices import Dates
from nnfinance.numerics import Array

Where = Callable[[int], str]  # a cell's place, from its position in the column

MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {name[:n]: i for i, name in enumerate(MONTH_NAMES.split(), 1) for n in range(3, 10)}
FIELDS = {
    "y": r"(?P<y>[12]\d{3}|\d\d)",
    "m": rf"(?P<m>\d\d?|(?:{'|'.join(name[:3] for name in MONTH_NAMES.split())})[a-z]*)",
    "d": r"(?P<d>\d\d?)(?:st|nd|rd|th|日)?",
}
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
TIME = r"(?:[T, ]+\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[a-z]{1,4})?(?: ?[+-]\d\d:?\d*)?)?"
CHINESE_WEEKDAY = "(?:[, ]*(?:星期|周)?[一二三四五六日])?"
COMPACT = re.compile(rf"(?P<y>[12]\d{{3}})(?P<m>[01]\d)(?P<d>[0-3]\d)(?:\.0+|{TIME})", re.I)
DATES = {
    order: re.compile(
        WEEKDAY + "[-/., 年月]{1,3}".join(FIELDS[field] for field in order) + CHINESE_WEEKDAY + TIME, re.I
    )
    for order in ("dmy", "mdy", "ymd")
}

MISSING = {"", ".", "-", "--", "–", "—", "null", "none", "nan", "na", "n/a", "#n/a", "<na>"}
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


def is_date(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in (COMPACT, *DATES.values()))


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in NUMBERS.values())


def is_dated(cells: Sequence[str]) -> bool:
    """Whether a row has a date and, in another cell, a number."""
    day = next((i for i, cell in enumerate(cells) if is_date(cell)), None)
    return day is not None and any(is_number(cell) for i, cell in enumerate(cells) if i != day)


def days_in_order(cells: Sequence[str], order: str) -> Dates:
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


def dates(cells: Sequence[str], order: str | None, where: Where) -> tuple[Dates, str]:
    """Read the dates in the one order that fits them all, and return that order too."""
    if not order and re.match(r"\d\d?\W[a-z]{3}", cells[0], re.I):  # nobody means 2017 by 17-Mar-26
        order = "dmy"
    readings = {name: days_in_order(cells, name) for name in ([order] if order else DATES)}
    best, reached = max(((name, len(days)) for name, days in readings.items()), key=lambda pair: pair[1])
    if reached < len(cells):
        kind = f"a date in {best} order" if reached or order else "a date, such as 2019-03-04"
        raise ValueError(f"{where(reached)}: {cells[reached][:40]!r} is not {kind}; mend it, or see --date-order")
    readings = {name: days for name, days in readings.items() if len(days) == len(cells)}
    if "ymd" in readings:  # 19/03/04 fits with its year at either end, but only one keeps the rows in sequence
        readings = {name: days for name, days in readings.items() if in_sequence(days)} or readings
    (best, days), *others = readings.items()
    for name, other in others:
        if (other != days).any():
            i = int(np.argmax(other != days))
            raise ValueError(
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


def numbers(cells: Sequence[str], mark: str, where: Where) -> Array:
    """Read a column of numbers, with NaN for its gaps."""
    try:  # most columns are plain, and these are read many times faster
        values = np.array(cells, dtype=float) if mark == "." else None
    except ValueError:
        values = None
    if values is None:
        values = np.array([number(cell, mark) for cell in cells])
    if np.isinf(values).any():
        i = int(np.isinf(values).argmax())
        hint = f" with the decimal mark {mark!r}; mend it, or see --decimal" if is_number(cells[i]) else "; mend it"
        raise ValueError(f"{where(i)}: {cells[i][:40]!r} is not a number{hint}")
    return values
