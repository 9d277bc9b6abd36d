"""Find the table of prices among a file's lines: its header, and what is only a title, a unit or a footer."""

import re
from collections import Counter
from typing import Any

import numpy as np

from nnfinance.data.reader.dates import COUNT, SIX_OR_EIGHT_DIGITS, is_date
from nnfinance.data.reader.names import SPREADSHEET_ERROR, count_known, role
from nnfinance.data.reader.numbers import is_number
from nnfinance.data.reader.table import FORMULA, UNSAVED_FORMULA, PriceTable
from nnfinance.errors import Refusal

Line = tuple[int, list[str]]  # its number in the file, and its cells

HEAD = 200  # the lines within which the header must come

# A line that describes the columns begins with a label, or has nothing but units.
LABEL = re.compile(
    r"(units?|frequency|currency|multiplier|source"
    r"|[单單]位|[频頻][率度]|[币幣][种別]|(数据)?来源|国家|指标(ID|编码)|时间区间|更新时间):?",
    re.I,
)
UNIT = re.compile(
    r"[(\[]?(in )?"
    r"(usd|eur|gbp|jpy|cny|rmb|hkd|[$€£¥%]|dollars|euros|cents|points?|shares|lots|daily|[万亿]?[元点股手]|日)"
    r"((/| per )[\w ]+)?[)\]]?",
    re.I,
)
# A footer begins with a statistic, with a label and a colon, or with words and a figure that has digit groups.
FOOTER = re.compile(
    r"(grand |sub)?(totals?|sum|average|mean|median|m(ax|in)(imum)?|highest|lowest|count)\b"
    r"|[合总總][计計]|平均|最[高低大小]"
    r"|[^,]{0,40}[^\d]:(?![a-z])"
    r"|[^\d,]+[ $一-鿿]\d{1,3},\d{3}\b",
    re.I,
)
DATE_START = re.compile(r"(?![\d,]+ (rows|records))-?\d|[a-z]{3,9}\W{1,2}\d\d?\W{1,2}\d\d", re.I)
EVENT = re.compile(r"[\d.,:/]+ ?(dividend|stock splits?)", re.I)  # all that follows the date, in Yahoo's table


def sample(lines: list[Any]) -> list[Any]:
    """Give the first lines, and as many from all over the rest, since the first dates may have no prices."""
    return lines[:HEAD] + lines[HEAD :: len(lines) // HEAD + 1]


def is_dated(cells: list[str], loosely: bool = False) -> bool:
    """Whether a line has a date and, in another cell, a number. Loosely, 190304 passes for a date too."""
    for column, cell in enumerate(cells):
        if is_date(cell) or COUNT.fullmatch(cell) or (loosely and SIX_OR_EIGHT_DIGITS.fullmatch(cell)):
            return any(map(is_number, cells[:column] + cells[column + 1 :]))
    return False


def find_table(lines: list[Line], price: str | None, separator: str) -> PriceTable:
    """Find the header, and yfinance's line of tickers. Units and footers are still among the rows."""
    lines = [line for line in lines if any(line[1])]
    head = sample(lines)
    above = head[: _start_of_data(head)]
    header_number, header = _header(above, price)
    tickers_number, tickers = _tickers([line for line in above if line[0] != header_number], header)
    for column in range(2, len(tickers)):  # pandas merges a workbook's equal headers
        if tickers[column] and not header[column]:
            header[column] = header[column - 1]

    lines = [line for line in lines if line[0] not in (header_number, tickers_number)]
    rows = np.fromiter((cells for _, cells in lines), object)
    places = np.array([number for number, _ in lines])
    table = PriceTable(header, rows, places, separator=separator, tickers=tickers)
    table.keep(places > header_number, "Lines above the header skipped")
    return table


def _start_of_data(head: list[Line]) -> int:
    """Give the position of the first line of prices."""
    if not head:
        raise Refusal("the file is empty; export it again")
    rows = [cells for _, cells in head]
    dated = [position for position, cells in enumerate(rows) if is_dated(cells)]
    if not dated:
        dated = [position for position, cells in enumerate(rows) if is_dated(cells, loosely=True)]
    if not dated:
        if any(FORMULA.match(cell) for cells in rows for cell in cells):
            raise Refusal(UNSAVED_FORMULA)
        if any(is_date(cells[0]) and cells[-1].endswith("%") for cells in rows):
            raise Refusal("the only numbers are percentages, which look like returns; export the prices")
        number, cells = head[1] if len(head) > 1 else head[0]
        raise Refusal(
            "no row has a price and a date written like 2019-03-04 (not a bare month, or a count of days); "
            f"line {number} is {', '.join(filter(None, cells))[:60]!r}"
        )
    for position in dated[:3]:  # a title may have a date and a number too, but it has no header above it
        if any(count_known(cells) > 1 for cells in rows[:position]):
            return position
    return dated[0]


def _header(above: list[Line], price: str | None) -> Line:
    """Pick the line above the data that is most like a header. Line 0 means that there is none."""
    candidates = []
    for number, cells in above:
        if len(cells) == 1 and count_known(cells[0].split()) > 4:
            cells = cells[0].split()  # TongDaXin puts spaces between the names, whatever separates the data
        has_names = count_known(cells) > 0 or price in cells or not any(map(is_number, cells))
        if len(cells) > 1 and has_names and not any(map(is_date, cells)):
            candidates.append((number, cells))

    def merit(line: Line) -> tuple[int, ...]:
        """Each of these decides only where those before it tie."""
        number, cells = line
        distinct_names = set(cells) - {""}
        return not _describes_columns(cells), count_known(cells), price in cells, len(distinct_names), number

    return max(candidates, key=merit, default=(0, []))


def _describes_columns(cells: list[str]) -> bool:
    """Whether a line gives the columns' units, frequency or source, or a spreadsheet's errors, and not their names."""
    roles = set(map(role, cells)) - {""}
    if len(roles) > 1 or role(cells[0]) == "date":
        return False
    if LABEL.fullmatch(cells[0]) or any(map(SPREADSHEET_ERROR.match, cells)):
        return True
    return all(UNIT.fullmatch(cell) for cell in cells[1:] if cell)


def _tickers(above: list[Line], header: list[str]) -> Line:
    """Find a line that begins with "Ticker" and puts one over every series. Line 0 means that there is none."""
    for number, cells in above:
        is_a_second_header = "date" in map(role, cells)
        if role(cells[0]) != "ticker" or not any(cells[1:]) or len(cells) != len(header) or is_a_second_header:
            continue
        if all(ticker or role(name) in ("", "date") for ticker, name in zip(cells, header)):
            return number, ["", *cells[1:]]
    return 0, []


def drop_text(table: PriceTable, date: int, close: int) -> None:
    """Drop units, footers and repeated headers, but refuse a header that changes the columns."""
    is_data = np.array([cells != table.names and _is_data(cells, date, close) for cells in table.rows])
    data_has_begun = np.logical_or.accumulate(is_data)
    for row in np.flatnonzero(~is_data & data_has_begun).tolist():
        if _is_another_header(table.rows[row], table.names):
            raise Refusal(f"{table.where(row)} is a second header, with other columns; keep one table per file")
    table.keep(is_data, "Lines of text skipped")


def _is_data(cells: list[str], date: int, close: int) -> bool:
    """A line with the start of a date, a price or several figures is data, however damaged the rest is."""
    if DATE_START.match(cells[date] if date < len(cells) else cells[-1]):
        is_full = len(cells) > 2 and cells[-1] != ""
        return is_full or not EVENT.fullmatch("".join(cells[1:]))
    if LABEL.fullmatch(cells[0]) or FOOTER.match(",".join(filter(None, cells))):
        return False
    figures = sum(is_number(cell) or is_date(cell) for cell in cells)
    has_a_price = close < len(cells) and is_number(cells[close])
    has_another_separator = is_dated(re.split("[,;\t|]", cells[0]))
    return figures > 1 or has_a_price or has_another_separator


def _is_another_header(cells: list[str], header: list[str]) -> bool:
    if count_known(cells) < 2 or re.search(r"\d[.,]\d", " ".join(cells)):
        return False
    return any(role(cell) != role(name) for cell, name in zip(cells, header) if cell and name)


def check_widths(table: PriceTable) -> None:
    """Refuse a line whose cells may have shifted, or that was cut short."""
    last_named = max(number for number, name in enumerate(table.names, 1) if name)
    usual = Counter(map(len, table.rows)).most_common(1)[0][0]
    for number, cells in zip(table.places.tolist(), table.rows.tolist()):
        if len(cells) != usual:
            expected = f"most rows have {usual}"
        elif usual < last_named or any(cells[len(table.names) :]):
            expected = f"{len(table.names)} columns are named"
        else:
            continue
        raise Refusal(
            f"line {number} has {len(cells)} cells ({', '.join(cells)[:60]!r}), but {expected}; "
            "mend or delete it, or name every column with --columns"
        )
