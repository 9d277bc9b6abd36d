"""Rows of text cells, from a text file or a workbook."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from bisect import bisect_left
from itertools import islice
from typing import Any

from nnfinance.data.reader.cells import is_dated, spelled
from nnfinance.data.reader.columns import listing
from nnfinance.errors import Refusal
from nnfinance.numerics import limits

Row = tuple[int, list[str]]  # its line number, and its cells

HEAD = 200  # the rows within which the table must begin
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp1252"]
MARKUP = re.compile(r'\s*(<(!|\?xml|html|table)|[{\[]\s*["{\[])', re.I)
BARE_FORMULA = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^<]*(</f>)?(<v ?/>|<v></v>)?</c>')
ASIAN_DATES = {*range(27, 37), *range(50, 59)}  # formats built into Excel, which openpyxl takes for numbers


def decoded(data: bytes, encoding: str | None) -> str:
    if encoding is None:
        from charset_normalizer import from_bytes

        # Tables of figures look messy beside prose, so more mess is allowed than the default of 0.2.
        guess = from_bytes(data, cp_isolation=ENCODINGS, threshold=0.5).best()
        if guess is None:
            raise Refusal("this is not text, an .xlsx workbook or a .day file; save the prices as CSV or .xlsx")
        encoding = guess.encoding
    try:
        return unicodedata.normalize("NFKC", data.decode(encoding)).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise Refusal(f"cannot decode the text ({error}); name its encoding with --encoding") from None


def text_rows(text: str) -> tuple[list[Row], str]:
    """Split the text at the separator that gives the most rows with a date and a number, and return it too."""
    if MARKUP.match(text):
        raise Refusal("this is a web page, XML or JSON; download or save the prices as CSV or .xlsx")
    limits.require("file lines", max(text.count("\n"), text.count("\r")))
    lines = io.StringIO(text, newline=None).readlines()
    head = [line[:10_000] for line in islice(filter(str.strip, lines), HEAD)]

    def dated_lines(separator: str) -> int:
        rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in head)
        return sum(is_dated([cell.strip() for cell in row]) for row in rows)

    separator = max((mark for mark in "\t;|, " if mark in text), key=dated_lines, default=",")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[Row] = []
    try:
        rows.extend((reader.line_num, list(map(str.strip, cells))) for cells in reader)
    except csv.Error as error:
        line = rows[-1][0] + 1 if rows else 1
        raise Refusal(f"line {line} is not valid CSV ({error}); check its quotation marks") from None
    return rows, separator


def sheet_rows(sheet: Any) -> list[Row]:
    """Read the filled rows. Past column Z, keep only the columns that are filled near the top, where the header is."""
    sheet.reset_dimensions()  # some programs state too few rows
    lines = (row for row in enumerate(sheet.values, 1) if any(row[1]))
    head = list(islice(lines, HEAD))
    kept = sorted({*range(26), *(i for _, values in head for i, value in enumerate(values) if value is not None)})
    top = [(n, [spelled(values[i]) if i < len(values) else "" for i in kept]) for n, values in head]
    return top + [(n, [spelled(values[i]) for i in kept[: bisect_left(kept, len(values))]]) for n, values in lines]


def sheets(data: bytes) -> dict[str, list[Row]]:
    if not data.startswith(b"PK"):
        raise Refusal("this is an old .xls or a password-protected workbook; save it as plain .xlsx or CSV")
    try:
        import openpyxl  # type: ignore[import-untyped]
    except ImportError:
        raise Refusal("workbooks need the excel extra (pip install openpyxl); or save it as CSV") from None
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            limits.require("file bytes", sum(member.file_size for member in archive.infolist()))
            # With a value missing, formulas are read as such, so that a message can name them.
            saved = not any(
                b"</f>" in xml and BARE_FORMULA.search(xml) for xml in map(archive.read, archive.infolist())
            )
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=saved)
            book._date_formats |= {i for i, style in enumerate(book._cell_styles) if style.numFmtId in ASIAN_DATES}
            return {sheet.title: sheet_rows(sheet) for sheet in book}
    except Exception as error:  # a damaged workbook raises whatever its zip and XML parsers do
        raise Refusal(f"cannot read this as a workbook ({str(error)!r}); save it again as .xlsx or CSV") from None


def workbook_rows(data: bytes, title: str | None) -> tuple[list[Row], str]:
    """Return the rows and title of the named sheet, or of the only one that has dated rows."""
    book = sheets(data)
    dated = [name for name, rows in book.items() if any(is_dated(cells) for _, cells in rows[:HEAD])]
    titles = [title] if title else dated or list(book)[:1]
    if len(titles) != 1 or titles[0] not in book:
        raise Refusal(f"the workbook has the sheets {listing(list(book))}; choose one with --sheet")
    return book[titles[0]], titles[0]
