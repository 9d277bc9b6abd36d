"""What a column's name says it holds."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from nnfinance.data.prices import SERIES
from nnfinance.errors import Refusal

# Names as `key` spells them, with CSMAR's and RESSET's codes. Of two names for one role, the earlier is taken.
NAMES = {
    "date": "date tradedate tradingdate 日期 交易日期 交易日 trddt idxtrd01 clsdt observationdate datetime timestamp "
    "opentime time 时间 交易时间 unix",
    "open": "open openprice openingprice opening 开盘 开盘价 今开 opnprc wopnprc opnindex idxtrd02 oppr",
    "high": "high highprice highestprice 最高 最高价 高 hiprc hiindex idxtrd03 hipr",
    "low": "low lowprice lowestprice 最低 最低价 低 loprc loindex idxtrd04 lopr",
    "close": "close closeprice closingprice closing closelast 收盘 收盘价 今收 clsprc wclsprc clsindex idxtrd05 clpr "
    "last lastprice latest 最新 最新价 price 价格",
    "adj_close": "adjclose adjustedclose closeadj closeadjusted adjusted 复权收盘价 adjprcwd adjprcnd "
    "adjclpr1 复权价1 adjclpr2 复权价2 考虑现金红利再投资的收盘价的可比价格",
    "volume": "volume vol 成交量 交易量 总手 成交股数 交易股数 dnshrtrd wnshrtrd idxtrd06 trdvol sharestraded "
    "noofshares quantity qty tottrdqty turnovervol 成交数量 tickvol tickvolume",
    "turnover": "amount 成交额 成交金额 交易金额 金额 dnvaltrd wnvaltrd idxtrd07 trdsum money turnover value",
    "ticker": "ticker symbol stocksymbol tscode code stockcode 股票代码 证券代码 指数代码 代码 stkcd indexcd idxcd "
    "stock instrument security asset ric isin 合约 品种 name 股票名称 证券名称 证券简称 名称",
    "status": "tradestatus 交易状态 trdsta",
    "paused": "paused suspended 是否停牌",
}
ROLES = {name: (role, rank) for role, names in NAMES.items() for rank, name in enumerate(names.split())}
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W_]")  # each Chinese character counts as one
FILLER = re.compile(r"total|daily|trad(ed?|ing)|shares?|stock|index|px|s|dq", re.I)
# Beside another word, these mean something else: "Average Price", "Market Value".
VAGUE = {"price", "last", "latest", "价格", "最新", "高", "低", "value", "金额"}
# The previous close, the turnover rate and daily changes are never a series, however they are spelled.
LOOKALIKE = re.compile(
    r"(?<![a-z])(prev|pre[\W_]?cl|prior|yest|change|return)|turnover[\W_]*ra|^turn$|%|pctch|(pct|chg)(?![a-z])"
    r"|昨|[前上]一?日?收|换手|涨跌|收益",
    re.I,
)
DERIVED = re.compile(r"\b([se]?ma \d+|lag|log|diff|next|pred|predicted|forecast|avg|average|mean|scaled)\b|均|预", re.I)
# Vendors spell the adjusted close in too many ways to list.
ADJUSTED = re.compile(
    r"(?!.*(unadj|notadj|[不未]复权|open|high|low|factor))(?=.*(adj|复权)).*(close|price|收盘|复权价)"
)


class Meaning(NamedTuple):
    role: str = ""
    rank: int = 0
    owner: str = ""  # the name's other words: "ZQX" in ZQX.Close, but also "52W" in 52W High


def key(name: str) -> str:
    """Drop case and punctuation: `<Adj. CLOSE>` is `adjclose`."""
    return re.sub(r"[\W_]", "", name.casefold())


@lru_cache(maxsize=10_000)
def meaning(name: str) -> Meaning:
    """Look up the whole name, and then its words. A unit in brackets, "4. " or a word for "daily" is ignored."""
    if len(name) > 200 or LOOKALIKE.search(name):
        return Meaning()
    bare = re.sub(r"^\d\. |24[hH]|(?<=.)[(\[（].*|^(当?日|总|指数)(个股)?(?=[开收最成交])", "", name)
    if listed := ROLES.get(key(name)) or ROLES.get(key(bare)):
        return Meaning(*listed)
    found = by_words([word for word in WORD.findall(bare) if not FILLER.fullmatch(word)])
    if found.role != "adj_close" and ADJUSTED.match(key(name)):
        return Meaning("adj_close", 2 * len(ROLES), found.owner)
    return found


def by_words(words: list[str]) -> Meaning:
    """Find the longest listed name that the words end with, or else begin with."""
    endings = [(words[i:], words[:i]) for i in range(len(words))]
    beginnings = [(words[:i], words[i:]) for i in reversed(range(len(words)))]
    for part, rest in endings + beginnings:
        role, rank = ROLES.get(name := key("".join(part)), ("", 0))
        owner = "".join(word for word in rest if key(word) != "price")
        if role and (not owner or ROLES.get(key(owner), [""])[0] == role):  # as in 收盘Close
            return Meaning(role, len(ROLES) + rank)
        if role in SERIES and name not in VAGUE and not (DERIVED.search(" ".join(rest)) or LOOKALIKE.search(owner)):
            return Meaning(role, len(ROLES) + rank, owner)
    return Meaning()


def role(name: str) -> str:
    return meaning(name).role


def listing(names: Sequence[str]) -> str:
    """Quote the first few distinct names for a message."""
    distinct = [repr(name[:40]) for name in dict.fromkeys(names) if name]
    return ", ".join(distinct[:30]) + (f" and {len(distinct) - 30:,} more" if distinct[30:] else "")


def best(names: Sequence[str], wanted: str) -> list[int]:
    """Return the columns that fit a role best."""
    ranks = {i: meaning(name).rank for i, name in enumerate(names) if role(name) == wanted}
    least = min(ranks.values(), default=0)
    return [i for i, rank in ranks.items() if rank == least]


def find(names: Sequence[str], wanted: str) -> int | None:
    """Return the one column that fits a role best, if any fits."""
    found = best(names, wanted)
    if found[1:]:
        remedy = "choose one with --column, or " * wanted.endswith("close") + "name the columns with --columns"
        raise Refusal(f"columns {found[0] + 1} and {found[1] + 1} both hold the {wanted}; {remedy}")
    return found[0] if found else None


def named(names: Sequence[str], wanted: str, option: str) -> int:
    """Return the column that an option names, by its header or by its role."""
    found = [i for i, name in enumerate(names) if name == wanted]
    found = found or [i for i, name in enumerate(names) if name and key(name) == key(wanted)]
    column = found[0] if len(found) == 1 else find(names, wanted.lower())
    if column is None:
        raise Refusal(f"{option} {wanted!r} must name exactly one of the columns {listing(names)}")
    return column


def given(columns: str) -> list[str]:
    """Split the value of --columns."""
    names = [name.strip() for name in columns.split(",")]
    if unknown := [name for name in names if key(name) and not role(name)]:
        raise Refusal(f"--columns has {listing(unknown)}; use {', '.join(NAMES)}, or - to skip a column")
    return [name if key(name) else "" for name in names]


def choose_ticker(tickers: list[str], wanted: str | None) -> str:
    """Match in spite of case, punctuation and the leading zeros that spreadsheets drop."""
    distinct = list(dict.fromkeys(tickers))
    found = [t for t in distinct if t == wanted]
    found = found or [t for t in distinct if not wanted or key(t).lstrip("0") == key(wanted).lstrip("0")]
    if len(found) != 1:
        cause = f"there is no ticker {wanted!r}" if wanted else "there are several tickers"
        raise Refusal(f"{cause}; choose one of {listing(distinct)} with --ticker")
    return found[0]


def price_of(names: Sequence[str], price: str | None, ticker: str | None) -> str | None:
    """Name the price column where only the headers can hold tickers: A.Close and B.Close, or just A and B."""
    closes = {meaning(names[i]).owner: names[i] for i in best(names, "close") or best(names, "adj_close")}
    if closes and "" not in closes and not price and (ticker or len(closes) > 1):
        return closes[choose_ticker(list(closes), ticker)]
    if ticker and (price or "" in closes):
        raise Refusal("no column holds tickers; leave out --ticker, or name that column with --columns")
    return names[named(names, ticker, "--ticker")] if ticker else price


def assign(names: Sequence[str], price: str | None, has_digits: Callable[[int], bool]) -> dict[str, int]:
    """Map each role to its column. The date column's name must have been blanked."""
    close = named(names, price, "--column") if price else find(names, "close")
    close = find(names, "adj_close") if close is None else close
    close = only_series(names, has_digits) if close is None else close
    # ZQX.High goes with ZQX.Close, and 52W High with nothing. An adjusted close goes with any but another's close.
    others = {meaning(name).owner for name in names} - {"", meaning(names[close]).owner}
    rivals = others & {meaning(name).owner for name in names if role(name) == "close"}
    names = ["" if meaning(name).owner in (rivals if role(name) == "adj_close" else others) else name for name in names]
    own = best(names, "close") == [close]  # if not, the open, high and low belong to another price
    roles = [r for r in NAMES if r != "date" and (own or r not in ("open", "high", "low", "adj_close"))]
    roles = [r for r in roles if r not in ("volume", "turnover") or not best(names, r)[1:]]  # two volumes: use neither
    found = {r: close if r == "close" else find(names, r) for r in roles}
    return {r: i for r, i in found.items() if i is not None and (i != close or r == "close")}


def only_series(names: Sequence[str], has_digits: Callable[[int], bool]) -> int:
    """Take a table's one series, named after the instrument or just "value", for the close."""
    rest = [i for i, name in enumerate(names) if name and role(name) not in ("date", "ticker") and has_digits(i)]
    name = names[rest[0]] if len(rest) == 1 else ""
    unknown = not role(name) or (meaning(name).owner and role(name) != "volume")  # as is "High Yield Index"
    if key(name).endswith("value") or (name and unknown and not LOOKALIKE.search(name)):
        return rest[0]
    raise Refusal(
        f"no close among the column headers {listing(names) or '(none)'}; name the price column with --column, "
        "or all the columns in order with --columns, such as date,open,high,low,close,-"
    )
