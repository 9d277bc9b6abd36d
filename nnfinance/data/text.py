"""Users' text, made safe to show. The command line imports this from the start, so it must load quickly."""

from typing import Any

MOST_LISTED = 30


def printable(text: str) -> str:
    """Keep the control characters in a name from reaching the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)


def listing(names: list[str]) -> str:
    """Quote the first few distinct names for a message."""
    quoted = [repr(name[:40]) for name in dict.fromkeys(names) if name]
    if len(quoted) > MOST_LISTED:
        return f"{', '.join(quoted[:MOST_LISTED])} and {len(quoted) - MOST_LISTED:,} more"
    return ", ".join(quoted)


def latest(items: Any, most: int = 5) -> str:
    """List the last few of some dates."""
    text = ", ".join(str(item) for item in items[-most:])
    return f"..., {text}" if len(items) > most else text


def counted(items: Any, most: int = 5) -> str:
    return f"{len(items):,} ({latest(items, most)})"
