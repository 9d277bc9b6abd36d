"""Users' text, made safe to show. This imports nothing, so that the command line can use it from the start."""


def printable(text: str) -> str:
    """Keep the control characters in a name from reaching the terminal."""
    return "".join(c if c.isprintable() else "?" for c in text)
