"""Tables, as aligned text, Markdown or HTML, and the numbers in them."""

import html
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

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
    "ica-bp-all": "ICA-BP-all",
    "grnn-static": "Static GRNN",
    "svr-linear": "Linear SVR",
    "svr-polynomial": "Polynomial SVR",
    "svr-sigmoid": "Sigmoid SVR",
}


def label(model: str) -> str:
    """A model that the reader has added goes by its own name."""
    return LABELS.get(model, model)


def number(value: float | None, spec: str) -> str:
    return "–" if value is None else format(value, spec)


def digits(value: float, count: int = 4) -> str:
    """Give a format that shows numbers of this size to so many significant digits, without an exponent."""
    exponent = int(f"{value:e}".partition("e")[2])
    return f".{max(count - 1 - exponent, 0)}f"


def significant(value: float | None, count: int = 4) -> str:
    """Show a number to so many significant digits."""
    return "–" if value is None else format(value, digits(value, count))


def assignments(settings: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in settings.items())


def p_value(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else number(value, ".3f")


def aligned(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    """Pad the cells into columns: the first few, which are text, to the left, and the rest to the right."""
    lines = [header, *rows]
    widths = [max(len(cell) for cell in column) for column in zip(*lines)]
    padded = []
    for line in lines:
        cells = [cell.ljust(widths[i]) if i < text_columns else cell.rjust(widths[i]) for i, cell in enumerate(line)]
        padded.append("  ".join(cells).rstrip())
    return "\n".join(padded)


@dataclass(frozen=True, repr=False)
class Table:
    """Cells of text. It prints as aligned text, and shows as a table in Jupyter."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    caption: str = ""
    notes: Sequence[str] = ()

    def __repr__(self) -> str:
        parts = [self.caption, aligned(self.header, self.rows, self.text_columns), *self.notes]
        return "\n".join(part for part in parts if part)

    def markdown(self) -> str:
        rule = ["---" if i < self.text_columns else "--:" for i in range(len(self.header))]
        return "\n".join(f"|{' |'.join(row)}|" for row in (self.header, rule, *self.rows))

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Sequence[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        body = line("th", self.header) + "".join(line("td", row) for row in self.rows)
        notes = "".join(f"<p>{html.escape(note)}</p>" for note in self.notes)
        # The two classes keep Jupyter's MathJax from reading a $ in a file's name as the start of a formula.
        opening = '<div class="tex2jax_ignore mathjax_ignore">'
        return f"{opening}<p>{html.escape(self.caption)}</p><table>{body}</table>{notes}</div>"
