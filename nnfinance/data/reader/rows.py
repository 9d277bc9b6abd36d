"""Rows of text cells, from a text file, a workbook or a TongDaXin .day file."""

import csv
import io
import re
import struct
import unicodedata
import warnings
import zipfile
from itertools import islice

from nnfinance.data.reader.cells import is_dated
from nnfinance.data.reader.columns import listing
from nnfinance.numerics import limits

Row = tuple[int, list[str]]  # its line number, and its cells

HEAD = 200  # the rows within which the table must begin
MARKUP = re.compile(r'\s*(<(!|\?xml|html|table)|[{\[]\s*["{\[])', re.I)
DAY_RECORD = struct.Struct("<5IfI4x")
DAY_COLUMNS = ["date", "open", "high", "low", "close", "turnover", "volume"]


def spelled(value: object) -> str:
    """Write a typed value as a cell. The float 1.234 becomes 1.2340, which cannot pass for a thousand."""
    text = "" if value is None else str(value)
    if isinstance(value, float):
        return text + "0" * (text[-4:-3] == "." and "e" not in text)
    return unicodedata.normalize("NFKC", text).strip()


def decoded(data: bytes, encoding: str | None) -> str:
    import chardet

    encoding = encoding or chardet.detect(data, max_bytes=len(data) + 1)["encoding"]
    if encoding is None:
        raise ValueError("this is not text, an .xlsx workbook or a .day file; save the prices as CSV or .xlsx")
    try:
        return unicodedata.normalize("NFKC", data.decode(encoding)).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise ValueError(f"cannot decode the text ({error}); name its encoding with --encoding") from None


def text_rows(text: str) -> tuple[list[Row], str]:
    """Split the text at the separator that gives the most rows with a date and a number, and return it too."""
    if MARKUP.match(text):
        raise ValueError("this is a web page, XML or JSON; download or save the prices as CSV or .xlsx")
    limits.require("file lines", max(text.count("\n"), text.count("\r")))
    lines = io.StringIO(text, newline=None).readlines()
    head = [line[:10_000] for line in islice(filter(str.strip, lines), HEAD)]

    def dated_lines(separator: str) -> int:
        rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in head)
        return sum(is_dated([cell.strip() for cell in row]) for row in rows)

    separator = max("\t;|, ", key=dated_lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[Row] = []
    try:
        rows.extend((reader.line_num, list(map(str.strip, cells))) for cells in reader)
    except csv.Error as error:
        line = rows[-1][0] + 1 if rows else 1
        raise ValueError(f"line {line} is not valid CSV ({error}); check its quotation marks") from None
    return rows, separator


def sheets(data: bytes) -> dict[str, list[list[str]]]:
    try:
        import openpyxl  # type: ignore[import-untyped]
    except ImportError:
        raise ValueError("workbooks need the excel extra (pip install openpyxl); or save it as CSV") from None
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            unpacked = sum(member.file_size for member in archive.infolist())
            limits.require("file bytes", unpacked)
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            for sheet in book:
                sheet.reset_dimensions()  # some programs state too few rows
            return {sheet.title: [list(map(spelled, row)) for row in sheet.values] for sheet in book}
    except Exception as error:  # a damaged workbook raises whatever its zip and XML parsers do
        raise ValueError(f"cannot read this as a workbook ({error}); save it again as .xlsx or CSV") from None


def workbook_rows(data: bytes, title: str | None) -> tuple[list[Row], str]:
    """Return the rows and title of the named sheet, or of the only one that has dated rows."""
    book = sheets(data)
    dated = [name for name, rows in book.items() if any(map(is_dated, rows[:HEAD]))]
    titles = [title] if title else dated or list(book)[:1]
    if len(titles) != 1 or titles[0] not in book:
        raise ValueError(f"the workbook has the sheets {listing(list(book))}; choose one with --sheet")
    rows = [(line, cells) for line, cells in enumerate(book[titles[0]], 1) if any(cells)]
    width = max((i + 1 for _, cells in rows for i, cell in enumerate(cells) if cell), default=0)
    return [(line, (cells + [""] * width)[:width]) for line, cells in rows], titles[0]


def day_rows(data: bytes) -> list[Row]:
    """Unpack the records into `DAY_COLUMNS`. Prices are stored in hundredths."""
    if len(data) % DAY_RECORD.size:
        raise ValueError(f"{len(data):,} bytes are not whole .day records of 32 bytes; copy the file again")
    return [
        (record, [str(day), *(spelled(price / 100) for price in prices), spelled(turnover), str(volume)])
        for record, (day, *prices, turnover, volume) in enumerate(DAY_RECORD.iter_unpack(data), 1)
    ]
