"""A table of cells under named columns, which every kind of input becomes."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnfinance.errors import Refusal

Column = NDArray[Any]  # numbers, times, or text as objects
Where = Callable[[int], str]  # gives a cell's place, such as "line 7", from its position in the column

FORMULA = re.compile(r'=[^="]')
UNSAVED_FORMULA = "a formula has no saved value; open the workbook in Excel and save it again"


def as_cell(value: object) -> str:
    """Write a typed value as text. The float 1.234 becomes 1.2340, which cannot be taken for a thousand."""
    if value is None:
        return ""
    text = str(value)
    if not isinstance(value, float):
        return unicodedata.normalize("NFKC", text).strip()
    decimals = text.partition(".")[2]
    return text + "0" if len(decimals) == 3 else text


def bad_cell(place: str, cell: object, expected: str) -> Refusal:
    """Give the error for a cell that is not what its column should hold."""
    if FORMULA.match(str(cell)):
        return Refusal(f"{place}: {UNSAVED_FORMULA}")
    return Refusal(f"{place}: {str(cell)[:40]!r} is not {expected}")


@dataclass
class PriceTable:
    """Rows under named columns. The rows are lists of text cells, or the records of a structured array."""

    names: list[str]
    rows: Column
    places: Column  # each row's number, for messages
    row_name: str = "line"  # "record" in a .day file, and "row" in a pandas object
    separator: str = ""  # of a text file
    tickers: list[str] = field(default_factory=list)  # one for each column, where instruments stand side by side
    zones: dict[int, str] = field(default_factory=dict)  # the time zone of each typed column that has one
    needs_dates: bool = True
    notes: list[str] = field(default_factory=list)
    values: dict[str, Column] = field(default_factory=dict)  # what has been read so far, by role

    def __len__(self) -> int:
        return len(self.rows)

    def column(self, index: int, most: int | None = None) -> Column:
        """Give a column's cells, or at most so many from its top."""
        if self.rows.dtype.names:
            return self.rows[:most][self.rows.dtype.names[index]]
        return np.array([row[index] if index < len(row) else "" for row in self.rows[:most].tolist()], dtype=object)

    def text(self, index: int) -> list[str]:
        """Give a column as text, in which whole numbers have no decimals."""
        column = self.column(index)
        if column.dtype == object:
            return column.tolist()
        return [as_cell(value).removesuffix(".0") for value in column.tolist()]

    def has_digits(self, index: int, most: int | None = None) -> bool:
        column = self.column(index, most)
        if column.dtype != object:
            return column.dtype.kind != "M" and not np.isnan(column).all()
        return any(cell != self.names[index] and re.search(r"\d", cell) for cell in column)

    def label(self, index: int) -> str:
        """Name a column for a message."""
        return repr(self.names[index]) if self.names[index] else f"column {index + 1}"

    def where(self, position: int, role: str = "") -> str:
        """Name a row for a message, as in "line 7" or "line 7, close"."""
        place = f"{self.row_name} {self.places[position]}"
        return f"{place}, {role}" if role else place

    def keep(self, which: Any, note: str) -> None:
        """Keep the rows that a mask, or their positions, pick. If any go, add the note with their number."""
        rows = self.rows[which]
        if len(rows) < len(self):
            self.notes.append(f"{note}: {len(self) - len(rows):,}.")
        self.rows = rows
        self.places = self.places[which]
        self.values = {role: values[which] for role, values in self.values.items()}
        self.require_rows()

    def require_rows(self) -> None:
        if len(self) == 0:
            raise Refusal(" ".join(["no row has a price; check the export, or --column.", *self.notes]))
