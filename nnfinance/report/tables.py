"""Tables, as Markdown or as aligned text."""

from collections.abc import Iterable, Sequence

Rows = Iterable[Sequence[str]]


def number(value: float | None, spec: str) -> str:
    return "–" if value is None else format(value, spec)


def digits(value: float, significant: int = 4) -> str:
    """Give a format that shows numbers of this size to so many significant digits, without an exponent."""
    return f".{max(significant - 1 - int(f'{value:e}'.partition('e')[2]), 0)}f"


def p_value(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else number(value, ".3f")


def markdown(header: Sequence[str], rows: Rows, text_columns: int = 1) -> str:
    rule = ["---" if i < text_columns else "--:" for i in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def aligned(header: Sequence[str], rows: Rows, text_columns: int = 1) -> str:
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines)]
    pad = [str.ljust if i < text_columns else str.rjust for i in range(len(header))]
    return "\n".join("  ".join(f(cell, width) for f, cell, width in zip(pad, line, widths)).rstrip() for line in lines)
