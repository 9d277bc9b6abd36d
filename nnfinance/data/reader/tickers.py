"""Choose one instrument out of several."""

import re
from collections import defaultdict

from nnfinance.data.reader.names import key, role
from nnfinance.data.reader.table import PriceTable
from nnfinance.data.text import listing
from nnfinance.errors import Refusal

# Exchanges mark a name for a time: XD, XR or DR on the day of a dividend, N or C when it is new, ST under a warning.
MARK = re.compile(r"^(XD|XR|DR)(?=.*[一-鿿 ])|^(S?\*?ST|[NC])(?=[一-鿿])| \(?(XD|XR)\)?$")
NAME_COLUMN = re.compile(r"name|comnam|名[称稱]|[简簡][称稱]", re.I)


def _matching(tickers: list[str], wanted: str) -> list[str]:
    """Match exactly, or else in spite of case, punctuation and the leading zeros that spreadsheets drop."""
    if wanted in tickers:
        return [wanted]
    return [ticker for ticker in dict.fromkeys(tickers) if key(ticker).lstrip("0") == key(wanted).lstrip("0")]


def choose(tickers: list[str], wanted: str | None) -> str:
    """Give the ticker that is wanted, or the only one."""
    found = _matching(tickers, wanted) if wanted else list(set(tickers))
    if len(found) != 1:
        cause = f"there is no ticker {wanted!r}" if wanted else "there are several tickers"
        raise Refusal(f"{cause}; choose one of {listing(tickers)} with --ticker")
    return found[0]


def keep_one(table: PriceTable, roles: dict[str, int], wanted: str | None) -> None:
    """Keep one instrument's rows, where a column says whose each row is."""
    tickers = table.text(roles["ticker"])
    if any(tickers) and not all(tickers):
        raise Refusal(f"{table.where(tickers.index(''))} has no ticker, though other rows do; fill it in")
    if "date" in roles and len(set(tickers)) > 1:
        dates = table.text(roles["date"])
        holds_names = NAME_COLUMN.search(table.names[roles["ticker"]])
        if holds_names and not wanted and len(set(dates)) == len(dates):
            table.notes.append(f"No date repeats, so these were taken for one instrument's names: {listing(tickers)}.")
            return
        tickers = _unmarked(tickers, dates)
    if wanted and not _matching(tickers, wanted):
        wanted = _ticker_of_alias(table, tickers, wanted)
    chosen = choose(tickers, wanted)
    table.keep([ticker == chosen for ticker in tickers], "Rows of other tickers left out")


def _unmarked(names: list[str], dates: list[str]) -> list[str]:
    """Give a marked name its usual form, which is missing on the marked days. A mark may cut its end off: XD示例股."""
    dates_of: dict[str, set[str]] = defaultdict(set)
    for name, date in zip(names, dates):
        dates_of[name].add(date)
    plain = {name: key(name) for name in dates_of if not MARK.search(name)}
    usual = {}
    for marked in dates_of.keys() - plain:
        stem = key(MARK.sub("", marked))
        fits = [name for name in plain if plain[name].startswith(stem) and dates_of[name].isdisjoint(dates_of[marked])]
        if len(fits) == 1:
            usual[marked] = fits[0]
    return [usual.get(name, name) for name in names]


def _ticker_of_alias(table: PriceTable, tickers: list[str], alias: str) -> str:
    """Look in the other columns of codes and names, and give the ticker of the rows that have the alias there."""
    for column, name in enumerate(table.names):
        if role(name) == "ticker":
            cells = table.text(column)
            matches = _matching(cells, alias)
            found = {ticker for ticker, cell in zip(tickers, cells) if cell in matches}
            if len(found) == 1:
                return found.pop()
    return alias
