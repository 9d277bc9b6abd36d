"""Numbered lines of text cells, from a text file or a workbook."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from bisect import bisect_left
from itertools import islice
from typing import Any

from nnfinance.data.reader.layout import HEAD, Line, is_dated, sample
from nnfinance.data.reader.table import as_cell
from nnfinance.data.text import listing
from nnfinance.errors import Refusal
from nnfinance.numerics import limits

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp1252"]
SEPARATORS = "\t;|, "
MARKUP = re.compile(r'\s*(<(!|\?xml|html|table)|[{\[]\s*["{\[])', re.I)

XLSX_START = b"PK\x03\x04"
XLS_START = b"\xd0\xcf\x11\xe0"
FORMULA_WITHOUT_VALUE = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^<]*(</f>)?(<v ?/>|<v></v>)?</c>')
ASIAN_DATE_FORMATS = {*range(27, 37), *range(50, 59)}  # built into Excel, but openpyxl takes them for numbers
COLUMNS_A_TO_Z = range(26)


def decode(data: bytes, encoding: str | None) -> str:
    """Turn the bytes into text, with full-width digits and the like in their plain forms."""
    if encoding is None:
        from charset_normalizer import from_bytes

        # Tables of figures look messy beside prose, so more mess is allowed than the default of 0.2.
        guess = from_bytes(data, cp_isolation=ENCODINGS, threshold=0.5).best()
        if guess is None:
            raise Refusal("this is not text, an .xlsx workbook or a .day file; save the prices as CSV or .xlsx")
        encoding = guess.encoding
    try:
        text = data.decode(encoding)
    except (LookupError, ValueError) as error:
        raise Refusal(f"cannot decode the text ({error}); name its encoding with --encoding") from None
    return unicodedata.normalize("NFKC", text).removeprefix("\N{BYTE ORDER MARK}")


def from_text(text: str) -> tuple[list[Line], str]:
    """Split the text at the separator that gives the most lines with a date and a number, and return that too."""
    if MARKUP.match(text):
        raise Refusal("this is a web page, XML or JSON; download or save the prices as CSV or .xlsx")
    limits.require("file lines", max(text.count("\n"), text.count("\r")))
    unsplit = io.StringIO(text, newline=None).readlines()
    filled = [line for line in unsplit if line.strip()]
    head = [line[:10_000] for line in sample(filled)]
    candidates = [separator for separator in SEPARATORS if separator in text]
    separator = max(candidates, key=lambda each: _count_dated(head, each), default=",")

    reader = csv.reader(unsplit, delimiter=separator, skipinitialspace=True, strict=True)
    lines: list[Line] = []
    try:
        for cells in reader:
            lines.append((reader.line_num, list(map(str.strip, cells))))
    except csv.Error as error:
        last_sound_line = lines[-1][0] if lines else 0
        raise Refusal(f"line {last_sound_line + 1} is not valid CSV ({error}); check its quotation marks") from None
    return lines, separator


def _count_dated(head: list[str], separator: str) -> int:
    """Count the lines that this separator splits into a date and a number."""
    rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in head)
    return sum(is_dated([cell.strip() for cell in row], loosely=True) for row in rows)


def from_workbook(data: bytes, title: str | None) -> tuple[list[Line], str]:
    """Return the lines and the title of the named sheet, or of the only one that has dated rows."""
    sheets = _sheets(data)
    if not sheets:
        raise Refusal("no sheet can be read, as in Strict Open XML; save it as a plain Excel workbook (.xlsx) or CSV")
    if not title:
        dated = [name for name, lines in sheets.items() if any(is_dated(cells) for _, cells in sample(lines))]
        if len(dated) <= 1:
            title = dated[0] if dated else next(iter(sheets))
    if title not in sheets:
        raise Refusal(f"the workbook has the sheets {listing(list(sheets))}; choose one with --sheet")
    return sheets[title], title


def _sheets(data: bytes) -> dict[str, list[Line]]:
    if data.startswith(XLS_START):
        raise Refusal("this is an old .xls or a password-protected workbook; save it as plain .xlsx or CSV")
    try:
        import openpyxl  # type: ignore[import-untyped]
    except ImportError:
        raise Refusal("workbooks need the excel extra (pip install openpyxl); or save it as CSV") from None
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            limits.require("file bytes", sum(member.file_size for member in archive.infolist()))
            # If a value is missing, the formulas are read as they are written, so that a message can name them.
            parts = map(archive.read, archive.infolist())
            lacks_values = any(b"</f>" in xml and FORMULA_WITHOUT_VALUE.search(xml) for xml in parts)
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=not lacks_values)
            for index, style in enumerate(book._cell_styles):
                if style.numFmtId in ASIAN_DATE_FORMATS:
                    book._date_formats = book._date_formats | {index}
            return {sheet.title: _sheet_lines(sheet) for sheet in book}
    except Refusal:
        raise
    except Exception as error:  # a damaged workbook raises whatever its zip and XML parsers do
        raise Refusal(f"cannot read this as a workbook ({str(error)!r}); save it as plain .xlsx or CSV") from None


def _sheet_lines(sheet: Any) -> list[Line]:
    """Read the filled rows. Past column Z, keep only the columns that are filled near the top, where the header is."""
    sheet.reset_dimensions()  # some programs state too few rows
    rows = ((number, values) for number, values in enumerate(sheet.values, 1) if any(values))
    head = list(islice(rows, HEAD))
    filled = {column for _, values in head for column, value in enumerate(values) if value is not None}
    kept = sorted(filled.union(COLUMNS_A_TO_Z))

    lines = []
    for number, values in head:  # padded to one width, since any of them may be the header
        lines.append((number, [as_cell(values[column]) if column < len(values) else "" for column in kept]))
    for number, values in rows:
        present = kept[: bisect_left(kept, len(values))]
        lines.append((number, [as_cell(values[column]) for column in present]))
    return lines
