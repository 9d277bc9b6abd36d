"""Users' text, made safe to show. This imports nothing, so that the command line can use it from the start."""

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
