"""A comparison as text, JSON and CSV, and prices as CSV."""

import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from nnfinance.data.prices import Dates, Prices
from nnfinance.forecast.intervals import COVERAGE
from nnfinance.forecast.yardsticks import BASELINES
from nnfinance.numerics import Array
from nnfinance.report import folder
from nnfinance.report.tables import aligned, digits, number, p_value
from nnfinance.studies.compare import Comparison


def check_folder(out: Path) -> None:
    folder.check(out, ["forecasts.csv", "forecasts.png", "ratios.png"], folder.COMPARE)


def csv(dates: Dates, columns: Mapping[str, Array]) -> str:
    """Write dated numbers in full, with an empty cell for a gap. No text of the user's goes in."""
    cells = [[repr(v).removesuffix(".0") if v == v else "" for v in values.tolist()] for values in columns.values()]
    return "".join(",".join(row) + "\n" for row in [("date", *columns), *zip(dates.astype(str).tolist(), *cells)])


def summary(prices: Prices) -> list[str]:
    """Say what was read."""
    name = "".join(c if c.isprintable() else "?" for c in prices.name)
    span = f", {prices.dates[0]} to {prices.dates[-1]}" if prices.dates.dtype.kind == "M" else ""
    return [f"{name}: {len(prices):,} rows{span}.", *prices.notes]


@dataclass(frozen=True, repr=False)
class Report(Comparison):
    """What `nnfinance.compare` returns. Print it for the table."""

    @property
    def verdict(self) -> str:
        if self.beats_naive:
            return (
                "Beat the last-price forecast, with and without drift, by more than chance: "
                f"{', '.join(self.beats_naive)}. That is a smaller error on these prices, and not a profit after costs."
            )
        if set(self.forecasts) == set(BASELINES):
            return "No model ran, so none was tested against the last-price forecast."
        return (
            f"No model beats the last-price forecast by more than chance on these {len(self.dates):,} held-out prices. "
            "That is no evidence of skill; it does not prove that there is none."
        )

    def __repr__(self) -> str:
        return "\n\n".join(self._paragraphs())

    def _paragraphs(self) -> Iterator[str]:
        options, dates = self.options, self.dates
        fitted = f"refitted every {options.refit}" if options.refit else "fitted once"
        bars = "weekly bars" if options.weekly else "rows"
        held_out = f"Held out the last {len(dates):,} {bars}, {dates[0]} to {dates[-1]}."
        yield "\n".join([*summary(self.prices), f"{held_out} Models are on {options.protocol}, {fitted}."])

        error, price = digits(self.scores[0].rmse), digits(self.prices.close[-1], 5)
        header = ["model", "RMSE", "ratio", "MAPE", "hits", "p", "next", f"{COVERAGE:.0%} interval"]
        rows = [
            [
                s.model,
                format(s.rmse, error),
                number(s.ratio, ".3f"),
                f"{s.mape:.2f}%",
                number(s.hit_rate, ".0%"),
                p_value(s.p_value),
                format(self.upcoming[s.model], price),
                " to ".join(format(end, price) for end in self.intervals[s.model]),
            ]
            for s in self.scores
        ]
        remarks = [f"{name}: {reason}" for name, reason in self.skipped.items()]
        remarks += [f"{s.model}: FastICA did not converge" for s in self.scores if not s.converged]
        yield "\n".join([aligned(header, rows), *remarks])
        yield (
            'naive is "next price = last price", and drift adds the mean training return. ratio is to its RMSE.\n'
            "hits are moves called in the right direction. p tests against both, adjusted for the number of models."
        )
        yield textwrap.fill(self.verdict, 110, break_on_hyphens=False)

    def as_dict(self) -> dict[str, Any]:
        """Give what `--json` prints."""
        prices, ahead = (
            self.prices,
            {n: {"next": price, "interval": self.intervals[n]} for n, price in self.upcoming.items()},
        )
        return {
            "name": prices.name,
            "rows": len(prices),
            "first_date": str(prices.dates[0]),
            "last_date": str(prices.dates[-1]),
            "notes": list(prices.notes),
            "protocol": self.options.protocol,
            "test_rows": len(self.dates),
            "coverage": COVERAGE,
            "scores": [asdict(s) | ahead[s.model] for s in self.scores],
            "skipped": self.skipped,
            "beats_naive": self.beats_naive,
            "verdict": self.verdict,
        }

    def save(self, out: str | PathLike[str]) -> None:
        """Write `forecasts.csv`, `forecasts.png` and `ratios.png` into a folder."""
        from nnfinance.report import comparison_figures  # matplotlib is slow to import

        columns = {"actual": self.forecasts["naive"].actual} | {name: f.mean for name, f in self.forecasts.items()}
        files = {"forecasts.csv": csv(self.dates, columns).encode()} | comparison_figures.files(self)
        folder.write(Path(out).expanduser(), files, folder.COMPARE)
