"""Tables whose values have types already: TongDaXin's .day files, and pandas objects."""

import re
from typing import Any

import numpy as np

from nnfinance.data.reader.cells import Column, is_date, is_number, spelled
from nnfinance.data.reader.table import Table, known
from nnfinance.errors import Refusal

CODE = re.compile(r"(?:sh#?)?(?<!\d)\d{6}(?!\d)", re.I)
IN_THOUSANDTHS = re.compile(r"(sh#?)?([15]|900)|sh#?(0[12]|20)", re.I)  # funds, bonds and Shanghai's B shares


def from_day_file(data: bytes, name: str) -> Table:
    """Unpack records of eight 32-bit fields. Only the code in the file's name tells the unit of its prices."""
    if len(data) % 32:
        raise Refusal(f"{len(data):,} bytes are not whole .day records of 32 bytes; copy the file again")
    fields = np.frombuffer(data, "<u4").reshape(-1, 8).T
    date, *prices, _, volume, spare = fields.astype(np.int64)
    if len(date) and prices[-1].min() > 9e8:  # any float's bits, as a whole number
        raise Refusal("this .day file is not from Shanghai, Shenzhen or Beijing; export it as text")
    volume = np.where(spare >> 8 == 0xC36400, volume * 100 + (spare & 0xFF), volume)  # too large for its field
    code = CODE.search(name)
    scale, unit = (1000, "thousandths") if code and IN_THOUSANDTHS.match(code[0]) else (100, "hundredths")
    reason = f"as for {code[0]}" if code else "since the name has no code; a fund, bond or B share needs its own name"
    records = np.rec.fromarrays([date, *(price / scale for price in prices), volume, fields[5].view("<f4")])
    notes = [f"Prices were taken to be in {unit}, {reason}.", "They are not adjusted for dividends or splits."]
    names = ["date", "open", "high", "low", "close", "volume", "turnover"]
    return Table(names, records, np.arange(len(records)) + 1, "record", notes=notes)


def pandas_column(data: Any) -> Column:
    """Give numbers as numbers, moments as their own clocks show them, and the rest as text."""
    import pandas as pd  # type: ignore[import-untyped]

    data = pd.Series(data.array)
    kind = pd.api.types.infer_dtype(data)
    if kind in ("integer", "floating", "mixed-integer-float", "decimal"):
        return data.to_numpy(float, na_value=np.nan)
    if kind in ("datetime64", "datetime", "date"):
        local = data.map(lambda day: pd.Timestamp(day).tz_localize(None)) if data.dtype == object else data
        return pd.DatetimeIndex(local).tz_localize(None).to_numpy()
    return np.array(list(map(spelled, data.tolist())), dtype=object)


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
    # `pd.concat` stacks instruments under an index level of text that has no name.
    stacked = [any(isinstance(v, str) and not (is_date(v) or is_number(v)) for v in level[:1]) for level in index]
    return Table(
        names=[spelled(level.name) or "ticker" * (text and len(index) > 1) for level, text in zip(index, stacked)]
        + names,
        rows=np.rec.fromarrays([pandas_column(column) for column in index + series]),
        places=np.arange(len(data)),
        unit="row",
        tickers=[""] * len(index) + others[0] if others else [],
        utc=[i for i, column in enumerate(index + series) if str(column.dtype).endswith(("UTC]", "GMT]"))],
        needs_dates=data.index.dtype.kind not in "iu",
    )
