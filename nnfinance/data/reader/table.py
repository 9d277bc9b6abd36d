"""The table of prices, and how to find it among a file's rows."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nnfinance.data.reader.cells import FORMULA, UNSAVED, Column, is_date, is_dated, is_number, spelled
from nnfinance.data.reader.columns import role
from nnfinance.data.reader.rows import HEAD, Row
from nnfinance.errors import Refusal

DATE_START = re.compile(r"(?![\d,]+ (rows|records))-?\d|[a-z]{3,9}\W{1,2}\d\d?\W{1,2}\d\d", re.I)
EVENT = re.compile(r"[\d.,:/]+ ?(dividend|stock splits?)", re.I)  # all that follows the date, in Yahoo's table
# A footer starts with a statistic, a label and a colon, or words and a figure with digit groups.
SUMMARY = re.compile(
    r"(grand |sub)?(totals?|sum|average|mean|median|m(ax|in)(imum)?|highest|lowest|count)\b|合计|总计|平均|最[高低大小]"
    r"|[^,]{0,40}[^\d]:(?![a-z])|[^\d,]+[ $一-鿿]\d{1,3},\d{3}\b",
    re.I,
)


@dataclass
class Table:
    """Rows under named columns: lists of text cells, or the records of a structured array."""

    names: list[str]
    rows: Column
    places: Column  # each row's number, for messages
    unit: str = "line"
    separator: str = ""
    tickers: list[str] = field(default_factory=list)  # one for each column, where instruments stand side by side
    utc: list[int] = field(default_factory=list)  # the typed columns whose moments are in UTC
    needs_dates: bool = True
    notes: list[str] = field(default_factory=list)
    values: dict[str, Column] = field(default_factory=dict)  # what has been read so far, by role

    def column(self, index: int, most: int | None = None) -> Column:
        if self.rows.dtype.names:
            return self.rows[:most][self.rows.dtype.names[index]]
        return np.array([row[index] if index < len(row) else "" for row in self.rows[:most].tolist()], dtype=object)

    def text(self, index: int) -> list[str]:
        column = self.column(index)
        return column.tolist() if column.dtype == object else [spelled(v).removesuffix(".0") for v in column.tolist()]

    def has_digits(self, index: int, most: int | None = None) -> bool:
        column = self.column(index, most)
        if column.dtype != object:
            return column.dtype.kind != "M" and not np.isnan(column).all()
        return any(cell != self.names[index] and re.search(r"\d", cell) for cell in column)

    def label(self, index: int) -> str:
        return repr(self.names[index]) if self.names[index] else f"column {index + 1}"

    def where(self, position: int, role: str = "") -> str:
        return f"{self.unit} {self.places[position]}" + (role and f", {role}")

    def keep(self, which: Any, others: str) -> None:
        """Keep the rows that a mask or their positions pick, and note how many others went."""
        rows = self.rows[which]
        if len(rows) < len(self.rows):
            self.notes.append(f"{others}: {len(self.rows) - len(rows):,}.")
        self.rows, self.places = rows, self.places[which]
        self.values = {role: values[which] for role, values in self.values.items()}
        self.require_rows()

    def require_rows(self) -> None:
        if not len(self.rows):
            raise Refusal(" ".join(["no row has a price; check the export, or --column.", *self.notes]))


def known(cells: list[str]) -> int:
    return sum(bool(role(cell)) for cell in cells)


def header(above: list[Row], price: str | None) -> Row:
    """Pick, of the rows above the data, the one with the most known names. Line 0 means that there is none."""
    # TongDaXin puts spaces between the names, whatever separates the data.
    above = [(n, cells[0].split() if not cells[1:] and known(cells[0].split()) > 4 else cells) for n, cells in above]
    fit = [(n, cells) for n, cells in above if cells[1:] and not any(map(is_date, cells))]
    fit = [(n, cells) for n, cells in fit if known(cells) or price in cells or not any(map(is_number, cells))]
    return max(fit, key=lambda row: (known(row[1]), sum(map(bool, row[1])), row[0]), default=(0, []))


def from_rows(rows: list[Row], price: str | None, separator: str) -> Table:
    """Find the header, and yfinance's row of tickers. Footers are still among the rows."""
    rows = [row for row in rows if any(row[1])]
    dated = [i for i, (_, cells) in enumerate(rows[:HEAD]) if is_dated(cells)]
    if not dated:
        if not rows:
            raise Refusal("the file is empty; export it again")
        if any(FORMULA.match(cell) for _, cells in rows[:HEAD] for cell in cells):
            raise Refusal(UNSAVED)
        line, cells = rows[:2][-1]
        raise Refusal(
            "no row has a price and a date written like 2019-03-04 (not a bare month, or a count of days); "
            f"line {line} is {', '.join(filter(None, cells))[:60]!r}"
        )
    # A title may have a date and a number too, but it has no header above it.
    start = next((i for i in dated[:3] if any(known(cells) > 1 for _, cells in rows[:i])), dated[0])
    line, names = header(rows[:start], price)
    labelled = ((n, cells) for n, cells in rows[:start] if n != line and role(cells[0]) == "ticker" and any(cells[1:]))
    ticker_line, tickers = next((row for row in labelled if spans(row[1], names)), (0, []))
    for i in range(2, len(tickers)):  # pandas merges a workbook's equal headers
        names[i] = names[i] or (tickers[i] and names[i - 1])
    rows = [row for row in rows if row[0] not in (line, ticker_line)]
    table = Table(names, np.fromiter((row[1] for row in rows), object), np.array([row[0] for row in rows]))
    table.separator, table.tickers = separator, tickers and ["", *tickers[1:]]
    table.keep(table.places > line, "Lines above the header skipped")
    return table


def spans(tickers: list[str], names: list[str]) -> bool:
    """Whether a row puts a ticker over every series."""
    if len(tickers) != len(names) or "date" in map(role, tickers):  # with a date, it is the header in other words
        return False
    return all(t or role(n) in ("", "date") for t, n in zip(tickers, names))


def is_data(cells: list[str], date: int, close: int) -> bool:
    """A row with the start of a date, a price or several figures is data, however damaged the rest is."""
    if DATE_START.match(cells[min(date, len(cells) - 1)]):
        return bool(cells[2:] and cells[-1]) or not EVENT.fullmatch("".join(cells[1:]))
    if SUMMARY.match(",".join(filter(None, cells))):
        return False
    figures = sum(is_number(cell) or is_date(cell) for cell in cells)
    return figures > 1 or any(map(is_number, cells[close : close + 1])) or is_dated(re.split("[,;\t|]", cells[0]))


def drop_text(table: Table, date: int, close: int) -> None:
    """Drop units, footers and repeated headers, but refuse a header that changes the columns."""
    data = np.array([cells != table.names and is_data(cells, date, close) for cells in table.rows])
    for i in np.flatnonzero(~data & np.logical_or.accumulate(data)).tolist():
        cells = table.rows[i]
        roles = ((role(a), role(b)) for a, b in zip(cells, table.names) if a and b)
        if known(cells) > 1 and not re.search(r"\d[.,]\d", " ".join(cells)) and any(a != b for a, b in roles):
            raise Refusal(f"{table.where(i)} is a second header, with other columns; keep one table per file")
    table.keep(data, "Lines of text skipped")


def check_widths(table: Table) -> None:
    """Refuse a row whose cells may have shifted, or that was cut short."""
    named = max(i + 1 for i, name in enumerate(table.names) if name)
    usual = Counter(map(len, table.rows)).most_common(1)[0][0]
    for line, cells in zip(table.places.tolist(), table.rows.tolist()):
        if len(cells) != usual or usual < named or any(cells[len(table.names) :]):
            expected = f"most rows have {usual}" if len(cells) != usual else f"{len(table.names)} columns are named"
            raise Refusal(
                f"line {line} has {len(cells)} cells ({', '.join(cells)[:60]!r}), but {expected}; "
                "mend or delete it, or name every column with --columns"
            )
