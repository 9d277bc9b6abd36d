"""The table within a file's rows, or within a pandas object."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from nnfinance.data.reader.cells import is_date, is_dated, is_number
from nnfinance.data.reader.columns import key, role
from nnfinance.data.reader.rows import HEAD, Row, spelled

DATE_START = re.compile(r"\d|[a-z]{3,9}\W{1,2}\d\d?\W{1,2}\d\d", re.I)
TOTALS = ("total", "totals", "sum", "average", "合计", "总计")


@dataclass
class Table:
    """Named columns of text. `tickers` has one entry per column where instruments stand side by side."""

    names: list[str]
    rows: list[Row]
    tickers: list[str] = field(default_factory=list)
    unit: str = "line"
    separator: str = ""
    needs_dates: bool = True
    notes: list[str] = field(default_factory=list)

    def column(self, index: int) -> list[str]:
        return [cells[index] for _, cells in self.rows]

    def has_digits(self, index: int) -> bool:
        return any(re.search(r"\d", cells[index]) for _, cells in self.rows if cells[index:] and cells != self.names)

    def label(self, index: int) -> str:
        return repr(self.names[index]) if self.names[index] else f"column {index + 1}"

    def where(self, position: int, role: str = "") -> str:
        return f"{self.unit} {self.rows[position][0]}" + (role and f", {role}")

    def keep(self, rows: list[Row], others: str) -> None:
        """Keep these rows, and note how many others went."""
        if len(rows) < len(self.rows):
            self.notes.append(f"{others}: {len(self.rows) - len(rows):,}.")
        self.rows = rows

    def require_rows(self) -> None:
        if not self.rows:
            raise ValueError(" ".join(["no row has a price; check the export, or --column.", *self.notes]))


def known(cells: list[str]) -> int:
    return sum(bool(role(cell)) for cell in cells)


def header(above: list[Row], price: str | None) -> Row:
    """Pick, of the rows above the data, the one with the most known names. Line 0 means that there is none."""
    # TongDaXin puts spaces between the names, whatever separates the data.
    above = [(n, cells[0].split() if not cells[1:] and known(cells[0].split()) > 4 else cells) for n, cells in above]
    fit = [(n, cells) for n, cells in above if cells[1:] and not any(map(is_date, cells))]
    fit = [(n, cells) for n, cells in fit if known(cells) or price in cells or not any(map(is_number, cells))]
    return max(fit, key=lambda row: (known(row[1]), sum(map(bool, row[1])), row[0]), default=(0, []))


def from_rows(rows: list[Row], price: str | None) -> Table:
    """Find the header, and yfinance's row of tickers. Footers are still among the rows."""
    rows = [row for row in rows if any(row[1])]
    start = next((i for i, (_, cells) in enumerate(rows[:HEAD]) if is_dated(cells)), None)
    if start is None:
        if not rows:
            raise ValueError("the file is empty; export it again")
        line, cells = rows[:2][-1]
        raise ValueError(
            "no row has a price and a date written like 2019-03-04 (not a bare month, or a count of days or seconds); "
            f"line {line} is {', '.join(cells)[:60]!r}"
        )
    line, names = header(rows[:start], price)
    labelled = ((n, cells) for n, cells in rows[:start] if n != line and role(cells[0]) == "ticker" and any(cells[1:]))
    ticker_line, tickers = next((row for row in labelled if spans(row[1], names)), (0, []))
    table = Table(names, [row for row in rows if row[0] not in (line, ticker_line)], tickers and ["", *tickers[1:]])
    table.keep([row for row in table.rows if row[0] > line], "Lines above the header skipped")
    return table


def spans(tickers: list[str], names: list[str]) -> bool:
    """Whether a row puts a ticker over every series."""
    return len(tickers) == len(names) and all(t or role(n) in ("", "date") for t, n in zip(tickers, names))


def is_data(cells: list[str], date: int, close: int) -> bool:
    """A row with the start of a date, a price or several figures is data, however damaged the rest is."""
    day = cells[min(date, len(cells) - 1)]
    if DATE_START.match(day):
        return True
    figures = sum(is_number(part) or is_date(part) for cell in cells for part in re.split(r"[,;\t|]", cell))
    return key(day) not in TOTALS and (figures > 1 or any(map(is_number, cells[close : close + 1])))


def drop_text(table: Table, date: int, close: int) -> None:
    """Drop units, footers and repeated headers, but refuse a header that changes the columns."""
    data: list[Row] = []
    for line, cells in table.rows:
        if cells != table.names and is_data(cells, date, close):
            data.append((line, cells))
        elif data and known(cells) > 1 and any(role(a) != role(b) for a, b in zip(cells, table.names) if a and b):
            raise ValueError(f"line {line} is a second header, with other columns; keep one table per file")
    table.keep(data, "Lines of text skipped")


def check_widths(table: Table) -> None:
    """Refuse a row whose cells may have shifted, or that was cut short."""
    named = max(i + 1 for i, name in enumerate(table.names) if name)
    usual = Counter(len(cells) for _, cells in table.rows).most_common(1)[0][0]
    for line, cells in table.rows:
        if len(cells) != usual or usual < named or any(cells[len(table.names) :]):
            expected = f"most rows have {usual}" if len(cells) != usual else f"{len(table.names)} columns are named"
            raise ValueError(
                f"line {line} has {len(cells)} cells ({', '.join(cells)[:60]!r}), but {expected}; "
                "mend or delete it, or name every column with --columns"
            )


def from_pandas(data: Any) -> Table:
    """Lay out a Series or DataFrame with its index as the first columns."""
    if data.ndim == 1:
        series, levels = [data], [["close"]]
    else:
        series = [data.iloc[:, i] for i in range(data.shape[1])]
        levels = [list(map(spelled, data.columns.get_level_values(i))) for i in range(data.columns.nlevels)]
    names, *others = sorted(levels, key=known, reverse=True)
    index = [data.index.get_level_values(level) for level in range(data.index.nlevels)]
    index = [level for level in index if not level.name or level.name not in names]
    columns = [list(map(spelled, column.tolist())) for column in index + series]
    # `pd.concat` stacks instruments under an index level of text that has no name.
    stacked = [bool(index[1:] and cells and not (is_date(cells[0]) or is_number(cells[0]))) for cells in columns]
    return Table(
        names=[spelled(level.name) or "ticker" * text for level, text in zip(index, stacked)] + names,
        rows=list(enumerate(map(list, zip(*columns)))),
        tickers=[""] * len(index) + others[0] if others else [],
        unit="row",
        needs_dates=data.index.dtype.kind not in "iu",
    )
