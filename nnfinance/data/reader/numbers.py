"""Numbers, as exports spell them. The decimal mark is decided once for a whole file."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from nnfinance.data.reader.table import FORMULA, Column, Where, bad_cell
from nnfinance.numerics import Array

MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}
MISSING = {"", ".", "-", "--", "–", "—", "null", "none", "nan", "na", "n/a", "#n/a", "#n/a n/a", "<na>", "停牌"}
EXPONENTS = {"": "", "k": "e3", "m": "e6", "b": "e9", "t": "e12", "万": "e4", "萬": "e4", "亿": "e8", "億": "e8"}
CURRENCY = r"(?:[a-z]{0,3}[$€£¥₹₩₽元])?"
WITHOUT_GROUP_MARKS = str.maketrans("", "", ",. '’")


def _pattern(mark: str, group_mark: str) -> re.Pattern[str]:
    gap = f"[{group_mark} '’]"
    grouped = rf"[1-9]\d{{0,2}}(?:{gap}\d{{2,3}})*{gap}\d{{3}}"  # 1,234,567, or India's 12,34,567
    return re.compile(
        rf"(?P<sign>[-−+]?){CURRENCY} ?(?P<inner_sign>-?)"  # -$5 or $-5
        rf"(?=[{mark}]?\d)(?P<whole>\d*|{grouped})(?:[{mark}](?P<fraction>\d*))?"
        rf"(?:(?P<exponent>e[-+]?\d+)| ?(?P<suffix>[{''.join(EXPONENTS)}]))? ?{CURRENCY}",
        re.I,
    )


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}  # by decimal mark


def marks_that_fit(cell: str) -> list[str]:
    """Give the decimal marks with which the cell is a number: one for 1.5, and both for 1.234 or 7."""
    return [mark for mark, pattern in PATTERNS.items() if pattern.fullmatch(cell)]


def is_number(cell: str) -> bool:
    """Whether the cell is a number, or a formula that may give one."""
    return bool(marks_that_fit(cell) or FORMULA.match(cell))


def decimal_mark(cells: Iterable[str], least_votes: int = 1) -> str | None:
    """Let each cell that fits only one mark vote for it. Give the winner, if it has enough votes."""
    votes: Counter[str] = Counter()
    for cell in cells:
        marks = marks_that_fit(cell.rstrip("% "))
        if len(marks) == 1:
            votes.update(marks)
    if max(votes.values(), default=0) < least_votes:
        return None
    return votes.most_common(1)[0][0]


def read_cell(cell: str, mark: str) -> float:
    """Read one number: NaN if it is missing, and infinity if it is unreadable."""
    match = PATTERNS[mark].fullmatch(cell)
    if not match:
        return math.nan if cell.lower() in MISSING else math.inf
    sign, inner_sign, whole, fraction, exponent, suffix = match.groups("")
    value = float(f"{whole.translate(WITHOUT_GROUP_MARKS)}.{fraction}{exponent or EXPONENTS[suffix.casefold()]}")
    return -value if inner_sign or sign in ("-", "−") else value


def read(cells: Column, mark: str, where: Where) -> Array:
    """Read a column of numbers, with NaN for its gaps."""
    if cells.dtype.kind == "M":
        raise bad_cell(where(0), cells[0], "a number; name the price column with --column")
    values = _as_floats(cells, mark)
    if np.isinf(values).any():
        first = int(np.isinf(values).argmax())
        if is_number(str(cells[first])):
            expected = f"a number with the decimal mark {mark!r}; mend it, or see --decimal"
        else:
            expected = "a number; mend it"
        raise bad_cell(where(first), cells[first], expected)
    return values


def _as_floats(cells: Column, mark: str) -> Array:
    if mark == "." or cells.dtype != object:
        with suppress(ValueError):  # most columns are typed or plain, and NumPy reads those many times faster
            return cells.astype(float)
    return np.array([read_cell(cell, mark) for cell in cells])
