"""Tables, as Markdown or as aligned text."""

from collections.abc import Iterable, Mapping, Sequence

Rows = Iterable[Sequence[str]]
Table = tuple[Sequence[str], Rows, int]  # the header, the rows, and how many columns are text

LABELS = {
    "naive": "Last price",
    "drift": "Last price with drift",
    "linear": "Linear regression",
    "bp": "BP",
    "rbf": "RBF",
    "grnn": "GRNN",
    "svr": "SVR",
    "lssvm": "LS-SVM",
    "daily-bp": "BP on daily series",
    "pca-bp": "PCA-BP",
    "ica-bp": "ICA-BP",
    "grnn-static": "Static GRNN",
    "svr-linear": "Linear SVR",
    "svr-polynomial": "Polynomial SVR",
    "svr-sigmoid": "Sigmoid SVR",
}


def number(value: float | None, spec: str) -> str:
    return "–" if value is None else format(value, spec)


def digits(value: float, significant: int = 4) -> str:
    """Give a format that shows numbers of this size to so many significant digits, without an exponent."""
    return f".{max(significant - 1 - int(f'{value:e}'.partition('e')[2]), 0)}f"


def figures(value: float, significant: int = 4) -> str:
    return format(value, digits(value, significant))


def assignments(settings: Mapping[str, object], between: str = ", ") -> str:
    return between.join(f"{name}={value}" for name, value in settings.items())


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
