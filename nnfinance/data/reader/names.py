"""What a column's name says that it holds: its role, such as "date" or "close"."""

import re
from functools import lru_cache
from typing import NamedTuple

from nnfinance.data.prices import SERIES

# Names as `key` spells them, with the codes of CSMAR, RESSET, CRSP, Wind and iFinD. Of two, the earlier is taken.
NAMES = {
    "date": "date dates tradedate tradingdate 日期 交易日期 交易日 年月日 trddt idxtrd01 clsdt caldt dlycaldt mthcaldt "
    "observationdate datetime timestamp opentime time 时间 交易时间 unix",
    "open": "open openprice openingprice opening 开盘 开盘价 开盘指数 开市 开市价 今开 opnprc wopnprc opnindex "
    "idxtrd02 oppr openprc dlyopen",
    "high": "high highprice highestprice 最高 最高价 最高指数 高 hiprc hiindex idxtrd03 hipr askhi dlyhigh",
    "low": "low lowprice lowestprice 最低 最低价 最低指数 低 loprc loindex idxtrd04 lopr bidlo dlylow",
    "close": "close closeprice closingprice closing closelast 收盘 收盘价 收盘指数 收市 收市价 今收 clsprc wclsprc "
    "clsindex idxtrd05 clpr dlyclose prc dlyprc mthprc last lastprice latest 最新 最新价 price 价格",
    "adj_close": "adjclose adjustedclose closeadj closeadjusted adjusted 复权收盘价 adjprcwd adjprcnd "
    "adjclpr1 复权价1 adjclpr2 复权价2 考虑现金红利再投资的收盘价的可比价格",
    "volume": "volume vol 成交量 交易量 总手 成交股数 交易股数 dnshrtrd wnshrtrd idxtrd06 trdvol dlyvol mthvol "
    "sharestraded noofshares quantity qty tottrdqty turnovervol 成交数量 tickvol tickvolume",
    "turnover": "amount amt 成交额 成交金额 交易金额 金额 dnvaltrd wnvaltrd idxtrd07 trdsum dlyprcvol "
    "money turnover value",
    "ticker": "permno ticker symbol stocksymbol tscode thscode windcode sinfowindcode code stockcode 股票代码 证券代码 "
    "指数代码 同花顺代码 代码 股票代号 证券代号 代号 stkcd indexcd idxcd stock instrument security asset ric isin "
    "cusip permco 合约 品种 name comnam 股票名称 证券名称 股票简称 证券简称 名称 简称",
    "status": "tradestatus 交易状态 trdsta",
    "paused": "paused suspended 是否停牌",
}
LISTED = {name: (role, rank) for role, names in NAMES.items() for rank, name in enumerate(names.split())}
SIMPLIFIED = str.maketrans(
    "開盤價額數證碼號稱簡時間漲換復複權狀態總當個預種約調還報",
    "开盘价额数证码号称简时间涨换复复权状态总当个预种约调还报",
)
LONGEST_NAME = 200

# What is ignored: the "4. " of "4. close", "24h", a unit in brackets, and Chinese for "daily", "total" and "index".
DECORATION = re.compile(r"^\d\. |24[hH]|(?<=.)[(\[（].*|^(当?日|总|指数)(个股)?(?=[开收最成交])")
FILLER = re.compile(r"total|daily|trad(ed?|ing)|shares?|stock|index|px|s|dq|ths", re.I)
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W_]")  # each Chinese character counts as one
# Beside another word, these mean something else: "Average Price", "Market Value".
VAGUE = {"price", "prc", "last", "latest", "价格", "最新", "高", "低", "value", "金额"}

# These are never a series, however they are spelled.
RETURN = re.compile(
    r"(?<![a-z])(change|return)|^(vw|ew|sp|dly|mth|d)?(ret|rtrn)(x|d|wd|nd)?$|pctch|涨跌|收益|报酬|回报", re.I
)
PREVIOUS_CLOSE = re.compile(r"(?<![a-z])(prev|pre[\W_]?cl|prior|yest)|昨|[前上]一?日?收", re.I)
RATE = re.compile(r"turnover[\W_]*ra|^turn$|%|(pct|chg)(?![a-z])|换手", re.I)
DERIVED = re.compile(
    r"\b([se]?ma \d+|[se]ma|lag|log|diff|next|pred|predicted|forecast|avg|average|mean|scaled)\b|均|预", re.I
)
SPREADSHEET_ERROR = re.compile(r"#[\w/]+[!?]|#N/A|###|Err:\d", re.I)  # #NAME?, #DIV/0! and so on

# Vendors spell the adjusted close in too many ways to list.
ADJUSTED = re.compile(r"adj|复权|调整|还原")
NOT_ADJUSTED_CLOSE = re.compile(r"unadj|notadj|[不未](复权|调整|还原)|open|high|low|factor")
A_PRICE = re.compile(r"close|price|收盘|收市|复权价")

# "Volume ETH" counts coins, and "Volume USD" counts money.
VOLUME_IN = re.compile(r"(?i:vol(?:ume)?)[ _](?P<unit>[A-Z]{3,5}|(?i:btc|eth|usdt?))")
MONEY = re.compile(r"\w{0,2}USD\w?|EUR|GBP|JPY|CNY|KRW", re.I)


class Meaning(NamedTuple):
    role: str = ""
    rank: int = 0  # of two columns with one role, the lower rank is taken
    owner: str = ""  # the name's other words: "ZQX" in ZQX.Close, but also "52W" in 52W High


def key(name: str) -> str:
    """Drop case and punctuation: `<Adj. CLOSE>` is `adjclose`."""
    return re.sub(r"[\W_]", "", name.casefold())


def is_return(name: str) -> bool:
    """Whether a name is that of a return or a change. A total return index is a price."""
    name = name.translate(SIMPLIFIED)
    return bool(RETURN.search(name)) and not key(name).endswith(("index", "指数"))


def is_lookalike(name: str) -> bool:
    """Whether a name is that of a return, a rate or the previous close."""
    name = name.translate(SIMPLIFIED)
    return is_return(name) or bool(RATE.search(name) or PREVIOUS_CLOSE.search(name))


@lru_cache(maxsize=10_000)
def meaning(name: str) -> Meaning:
    """Look up the whole name, and then its words."""
    if len(name) > LONGEST_NAME or is_lookalike(name) or SPREADSHEET_ERROR.match(name):
        return Meaning()
    name = name.translate(SIMPLIFIED)
    bare = DECORATION.sub("", name)
    listed = LISTED.get(key(name)) or LISTED.get(key(bare))
    if listed:
        return Meaning(*listed)

    found = _by_words([word for word in WORD.findall(bare) if not FILLER.fullmatch(word)])
    last_rank = 2 * len(LISTED)
    if found.role != "adj_close" and _is_adjusted_close(key(name)):
        return Meaning("adj_close", last_rank, found.owner)
    if found.role == "volume" and VOLUME_IN.fullmatch(name) and MONEY.fullmatch(found.owner):
        return Meaning("turnover", last_rank, found.owner)
    return found


def _is_adjusted_close(name: str) -> bool:
    return bool(ADJUSTED.search(name) and A_PRICE.search(name) and not NOT_ADJUSTED_CLOSE.search(name))


def _by_words(words: list[str]) -> Meaning:
    """Find the longest listed name that the words end with, or else begin with. It ranks below any whole name."""
    endings = [(words[cut:], words[:cut]) for cut in range(len(words))]
    beginnings = [(words[:cut], words[cut:]) for cut in reversed(range(len(words)))]
    for part, other_words in endings + beginnings:
        name = key("".join(part))
        if name not in LISTED:
            continue
        found_role, rank = LISTED[name]
        owner = "".join(word for word in other_words if key(word) != "price")
        said_twice = key(owner) in NAMES[found_role].split()  # as in 收盘Close
        if not owner or said_twice:
            return Meaning(found_role, len(LISTED) + rank)
        is_derived = DERIVED.search(" ".join(other_words)) or is_lookalike(owner)
        if found_role in SERIES and name not in VAGUE and not is_derived:
            return Meaning(found_role, len(LISTED) + rank, owner)
    return Meaning()


def role(name: str) -> str:
    """Give the role that a name stands for, or "" if it is not known."""
    return meaning(name).role


def count_known(cells: list[str]) -> int:
    return sum(1 for cell in cells if role(cell))
