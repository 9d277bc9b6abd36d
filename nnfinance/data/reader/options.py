"""The options for reading a file."""

from dataclasses import dataclass

from nnfinance.data.reader import dates, numbers
from nnfinance.errors import Refusal

CHOICES = {"date_order": dates.ORDERS, "decimal": tuple(numbers.MARKS)}


@dataclass(frozen=True)
class ReadOptions:
    """What the file cannot say for itself. Messages name each field as its command-line option."""

    ticker: str | None = None
    column: str | None = None  # the price column, which becomes the close
    date_column: str | None = None
    columns: str | None = None  # every column in order, such as "date,-,open,high,low,close,volume"
    date_order: str | None = None  # "dmy", "mdy" or "ymd"
    decimal: str | None = None  # "point" or "comma", or the mark itself
    encoding: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        for field, value in vars(self).items():
            if value is None:
                continue
            if field in CHOICES and value not in CHOICES[field]:
                raise Refusal(f"{_option(field)} must be {' or '.join(map(repr, CHOICES[field]))}, not {value!r}")
            if not isinstance(value, str):
                raise Refusal(f"{_option(field)} must be text, not {value!r}")

    def refuse(self, kind: str, *fields: str) -> None:
        """Refuse these options, which mean nothing for this kind of input."""
        for field in fields:
            if getattr(self, field) is not None:
                raise Refusal(f"{_option(field)} does not apply to {kind}; leave it out")


def _option(field: str) -> str:
    return "--" + field.replace("_", "-")
