"""What the three kinds of check have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """What one check found."""

    state: Literal["ok", "FAILED", "UNDECIDED"]
    detail: str = ""
    error: float | None = None  # the worst relative error, if a derivative was measured
    cause: BaseException | None = None  # what the function raised


@dataclass(frozen=True)
class Check(ABC):
    """A claim about one function of the package. Nothing is computed until it is run."""

    name: str  # of the function
    label: str  # of the claim. A function's checks with one label share a row of the table.
    note: str = field(default="", kw_only=True)  # shown if the check fails

    @abstractmethod
    def run(self) -> Finding: ...
