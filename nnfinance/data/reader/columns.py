"""What a column's name says it holds."""

import re
from collections.abc import Callable, Sequence

# Names as `key` spells them. Where a file has two names of one role, the earlier is taken.
NAMES = {
    "date": "date tradedate tradingdate 日期 交易日期 交易日 observationdate datetime timestamp time 时间 交易时间",
    "open": "open openprice openingprice 开盘 开盘价 今开",
    "high": "high highprice 最高 最高价 高",
    "low": "low lowprice 最低 最低价 低",
    "close": "close closeprice closingprice closelast 收盘 收盘价 今收 last lastprice pxlast price 价格",
    "adj_close": "adjclose adjustedclose closeadj closeadjusted adjusted 复权收盘价",
    "volume": "volume vol 成交量 交易量 总手 totaltradedquantity sharestraded tickvol tickvolume",
    "turnover": "amount 成交额 成交金额 金额 money turnover value",
    "ticker": "ticker symbol stocksymbol tscode code stockcode 股票代码 证券代码 代码 stock instrument security asset "
    "ric isin 合约 品种 name 股票名称 证券名称 证券简称 名称",
    "status": "tradestatus",
}
ROLES = {name: (role, rank) for role, names in NAMES.items() for rank, name in enumerate(names.split())}
# The previous close, the turnover rate and daily changes are never a series, however they are spelled.
LOOKALIKE = re.compile(
    r"%|\b(prev|pre.?close|prior|change|return)|turnover[\W_]*ra|^turn$|pct|chg|昨|前收|换手|涨跌|收益", re.I
)
# Vendors spell the adjusted close in too many ways to list.
ADJUSTED = re.compile(
    r"(?!.*(unadj|notadj|[不未]复权|open|high|low|factor))(?=.*(adj|复权)).*(close|price|收盘|复权价)"
)


def key(name: str) -> str:
    """Drop case and punctuation: `<Adj. CLOSE>` is `adjclose`."""
    return re.sub(r"[\W_]", "", name.casefold())


def meaning(name: str) -> tuple[str, int]:
    """Return a name's role, "" if it has none, and its rank in that role. A unit in brackets, or "4. ", is ignored."""
    if LOOKALIKE.search(name):
        return "", 0
    listed = ROLES.get(key(name)) or ROLES.get(key(re.sub(r"^\d\. |[(\[（].*", "", name)))
    return listed or (("adj_close", len(ROLES)) if ADJUSTED.match(key(name)) else ("", 0))


def role(name: str) -> str:
    return meaning(name)[0]


def listing(names: Sequence[str]) -> str:
    """Quote the first few distinct names for a message."""
    distinct = [repr(name[:40]) for name in dict.fromkeys(names) if name]
    return ", ".join(distinct[:15]) + (f" and {len(distinct) - 15:,} more" if distinct[15:] else "")


def find(names: Sequence[str], wanted: str) -> int | None:
    """Return the column that best fits a role, if any does."""
    ranked = sorted((meaning(name)[1], i) for i, name in enumerate(names) if role(name) == wanted)
    if ranked[1:] and ranked[0][0] == ranked[1][0]:
        first, second = ranked[0][1] + 1, ranked[1][1] + 1
        raise ValueError(f"columns {first} and {second} both hold the {wanted}; name the columns with --columns")
    return ranked[0][1] if ranked else None


def named(names: Sequence[str], wanted: str, option: str) -> int:
    """Return the column that an option names, by its header or by its role."""
    found = [i for i, name in enumerate(names) if name == wanted]
    found = found or [i for i, name in enumerate(names) if name and key(name) == key(wanted)]
    column = found[0] if len(found) == 1 else find(names, wanted)
    if column is None:
        raise ValueError(f"{option} {wanted!r} must name exactly one of the columns {listing(names)}")
    return column


def given(columns: str) -> list[str]:
    """Split the value of --columns."""
    names = [name.strip() for name in columns.split(",")]
    if unknown := [name for name in names if key(name) and not role(name)]:
        raise ValueError(f"--columns has {listing(unknown)}; use {', '.join(NAMES)}, or - to skip a column")
    return [name if key(name) else "" for name in names]


def assign(names: Sequence[str], price: str | None, has_digits: Callable[[int], bool]) -> dict[str, int]:
    """Map each role to its column. The date column's name must have been blanked."""
    found = {wanted: i for wanted in NAMES if wanted != "date" and (i := find(names, wanted)) is not None}
    close = named(names, price, "--column") if price else found.get("close", found.get("adj_close"))
    if close is None:
        close = only_series(names, has_digits)
    if close != found.get("close"):  # the open, high and low belong to another price
        found = {r: i for r, i in found.items() if r in ("volume", "turnover", "ticker", "status") and i != close}
    return found | {"close": close}


def only_series(names: Sequence[str], has_digits: Callable[[int], bool]) -> int:
    """Take a table's one series, named after the instrument or just "value", for the close."""
    rest = [i for i, name in enumerate(names) if name and role(name) not in ("date", "ticker") and has_digits(i)]
    name = names[rest[0]] if len(rest) == 1 else ""
    if key(name) == "value" or (name and not role(name) and not LOOKALIKE.search(name)):
        return rest[0]
    raise ValueError(
        f"no close among the column headers {listing(names) or '(none)'}; name the price column with --column, "
        "or all the columns in order with --columns, such as date,open,high,low,close,-"
    )
