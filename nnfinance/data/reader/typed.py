"""Tables whose values have types already: TongDaXin's .day files, and pandas objects."""

import re
from typing import Any

import numpy as np

from nnfinance.data.reader.dates import is_date
from nnfinance.data.reader.names import count_known
from nnfinance.data.reader.numbers import is_number
from nnfinance.data.reader.table import Column, PriceTable, as_cell
from nnfinance.errors import Refusal

WHOLE = "<u4"
RECORD = np.dtype(
    [
        *((name, WHOLE) for name in ("date", "open", "high", "low", "close")),
        ("turnover", "<f4"),
        ("volume", WHOLE),
        ("spare", WHOLE),
    ]
)
OVERFLOW = 0xC36400  # in the spare field's top bytes, says that the volume is in hundreds, and its last byte the rest
FLOAT_BITS = 900_000_000  # the bits of any float above 0.0001, read as a whole number, are more than this

CODE = re.compile(r"(?:sh#?)?(?<!\d)\d{6}(?!\d)", re.I)
BOND_OR_REPO = re.compile(r"sh#?(0[12]|1|2)|0[12]|1[0-49]|204", re.I)
FUND_OR_SHANGHAI_B_SHARE = re.compile(r"(sh#?)?(5|900)|1[5-8]", re.I)


def from_day_file(data: bytes, name: str) -> PriceTable:
    """Unpack the records. Only the code in the file's name tells the unit of its prices."""
    if len(data) % RECORD.itemsize:
        raise Refusal(f"{len(data):,} bytes are not whole .day records of {RECORD.itemsize} bytes; copy the file again")
    records = np.frombuffer(data, RECORD)
    if len(records) and records["close"].min() > FLOAT_BITS:
        raise Refusal("this .day file is not from Shanghai, Shenzhen or Beijing; export it as text")

    scale, unit = _unit(name)
    columns = {"date": records["date"].astype(np.int64)}
    for role in ("open", "high", "low", "close"):
        columns[role] = records[role] / scale
    volume = records["volume"].astype(np.int64)
    top_bytes, last_byte = np.divmod(records["spare"], 256)
    columns["volume"] = np.where(top_bytes == OVERFLOW, volume * 100 + last_byte, volume)
    columns["turnover"] = records["turnover"]
    return PriceTable(
        names=list(columns),
        rows=np.rec.fromarrays(list(columns.values())),
        places=np.arange(len(records)) + 1,
        row_name="record",
        notes=[f"Prices were taken to be in {unit}.", "They are not adjusted for dividends or splits."],
    )


def _unit(name: str) -> tuple[int, str]:
    """Give the number by which to divide the prices, and the unit in words, with the reason for it."""
    match = CODE.search(name)
    if not match:
        return 100, "hundredths, since the name has no code; a fund, bond or B share needs its own name"
    code = match[0]
    if BOND_OR_REPO.match(code):
        return 10_000, f"ten-thousandths, as for {code}"
    if FUND_OR_SHANGHAI_B_SHARE.match(code):
        return 1000, f"thousandths, as for {code}"
    return 100, f"hundredths, as for {code}"


def from_pandas(data: Any) -> PriceTable:
    """Lay out a Series or DataFrame with its index as the first columns."""
    if data.ndim == 1:
        series = [data]
        headers = [["close"]]
    else:
        series = [data.iloc[:, column] for column in range(data.shape[1])]
        headers = [list(map(as_cell, data.columns.get_level_values(level))) for level in range(data.columns.nlevels)]
    header, *other_headers = sorted(headers, key=count_known, reverse=True)  # a second level holds tickers

    levels = [data.index.get_level_values(level) for level in range(data.index.nlevels)]
    index = [level for level in levels if not level.name or level.name not in header]
    index_names = [as_cell(level.name) for level in index]
    for position, level in enumerate(index):
        # `pd.concat` stacks instruments under an index level of words that has no name.
        if len(index) > 1 and not index_names[position] and len(level) and _is_word(level[0]):
            index_names[position] = "ticker"
    tickers = [""] * len(index) + other_headers[0] if other_headers else []

    columns = index + series
    return PriceTable(
        names=index_names + header,
        rows=np.rec.fromarrays([_from_pandas_column(column) for column in columns]),
        places=np.arange(len(data)),
        row_name="row",
        tickers=tickers,
        zones={position: str(each.dtype.tz) for position, each in enumerate(columns) if hasattr(each.dtype, "tz")},
        needs_dates=data.index.dtype.kind not in "iu",  # an index of whole numbers only counts the rows
    )


def _is_word(value: object) -> bool:
    return isinstance(value, str) and not is_date(value) and not is_number(value)


def _from_pandas_column(column: Any) -> Column:
    """Give numbers as numbers, times as their own clocks show them, and the rest as text."""
    import pandas as pd  # type: ignore[import-untyped]

    column = pd.Series(column.array)
    kind = pd.api.types.infer_dtype(column)
    if kind in ("integer", "floating", "mixed-integer-float", "decimal"):
        return column.to_numpy(float, na_value=np.nan)
    if kind in ("datetime64", "datetime", "date"):
        if column.dtype == object:  # each may have a zone of its own
            column = column.map(lambda time: pd.Timestamp(time).tz_localize(None))
        return pd.DatetimeIndex(column).tz_localize(None).to_numpy()
    return np.array(list(map(as_cell, column.tolist())), dtype=object)
