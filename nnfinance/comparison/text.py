"""A comparison as text, JSON and CSV, and prices as CSV."""

import math
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from nnfinance.comparison.intervals import COVERAGE
from nnfinance.comparison.run import Comparison
from nnfinance.data.prices import Dates, Prices
from nnfinance.data.text import printable
from nnfinance.forecast.baselines import BASELINES
from nnfinance.numerics import Array
from nnfinance.report import folder
from nnfinance.report.tables import aligned, assignments, digits, number, p_value, significant


def check_folder(out: Path) -> None:
    folder.check(out, ["forecasts.csv", "forecasts.png", "ratios.png"], folder.COMPARE)


def _as_text(name: str) -> str:
    """Keep a spreadsheet from splitting a name, or running it as a formula."""
    name = "'" * name.lstrip().startswith(("=", "+", "-", "@")) + name
    return '"' + name.replace('"', '""') + '"' if set(name) & set(',;"') else name


def csv(dates: Dates, columns: Mapping[str, Array]) -> str:
    """Write dated numbers in full, with an empty cell for a gap."""
    cells = [[repr(v).removesuffix(".0") if v == v else "" for v in values.tolist()] for values in columns.values()]
    header = ("date", *map(_as_text, columns))
    return "".join(",".join(row) + "\n" for row in [header, *zip(dates.astype(str).tolist(), *cells)])


def _wrapped(text: str) -> str:
    return textwrap.fill(printable(" ".join(text.split())), 110, break_on_hyphens=False)


def summary(prices: Prices) -> list[str]:
    """Say what was read."""
    span = f", {prices.dates[0]} to {prices.dates[-1]}" if prices.dates.dtype.kind == "M" else ""
    return [f"{printable(prices.name)}: {len(prices):,} rows{span}.", *prices.notes]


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
        rho = self.could_miss
        missed = (
            f"a signal that takes less than {1 - math.sqrt(1 - rho**2):.1%} off the RMSE (a correlation of {rho:.2f} "
            "between forecast and actual returns)"
        )
        return (
            f"No model beats the last-price forecast by more than chance on these {len(self.dates):,} held-out prices. "
            "That is no evidence of skill; it does not prove that there is none. On this many rows, "
            f"{missed if rho < 0.9 else 'even a very strong signal'} could well have been missed."
        )

    @property
    def remarks(self) -> list[str]:
        """What to know before reading the table."""
        said = [f"{s.model}: FastICA did not converge" for s in self.scores if not s.converged]
        if self.nothing_to_learn:
            idle = ", ".join(self.nothing_to_learn)
            said.append(f"Tuning found nothing to learn, beyond the mean of the training rows, for: {idle}.")
        if "grnn" in self.forecasts:
            said.append("grnn also takes in each held-out row once it has passed.")
        if self.scores[0].ratio is None:
            said.append("The held-out prices never move, so the last price is exact and there is no ratio to it.")
        if self.options.protocol == "levels" and (outside := self.outside_training_range):
            span = " to ".join(significant(end, 5) for end in self.training_range)
            said.append(
                f"{outside:,} of the {len(self.dates):,} held-out prices have left the training range, {span}. "
                "Networks and Gaussian kernels cannot follow a price far beyond the levels that they were fitted on."
            )
        if lost := ", ".join(name for name, interval in self.intervals.items() if interval is None):
            said.append(f"No interval where the forecast has strayed from the price, since that error is bias: {lost}.")
        return said

    def __repr__(self) -> str:
        return "\n\n".join(self._paragraphs())

    def _paragraphs(self) -> Iterator[str]:
        options, dates = self.options, self.dates
        fitted = f"refitted every {options.refit}" if options.refit else "fitted once"
        bars = "weekly bars" if options.weekly else "rows"
        held_out = f"Held out the last {len(dates):,} {bars}, {dates[0]} to {dates[-1]}."
        yield "\n".join([*summary(self.prices), f"{held_out} Models are on {options.protocol}, {fitted}."])

        last = self.prices.close[-1]
        least = min((s.rmse for s in self.scores if s.rmse > 1e-9 * last), default=last)  # the rest is rounding
        error, price = digits(least), digits(last, 5)
        header = ["model", "setting", "RMSE", "ratio", "MAPE", "hits", "p", "next", f"{COVERAGE:.0%} interval"]
        rows = [
            [
                s.model,
                assignments(s.setting) or "–",
                format(s.rmse, error) if s.rmse >= least else "0",
                number(s.ratio, ".3f"),
                f"{s.mape:.2f}%",
                number(s.hit_rate, ".0%"),
                p_value(s.p_value),
                format(self.upcoming[s.model], price),
                " to ".join(format(end, price) for end in self.intervals[s.model] or ()) or "–",
            ]
            for s in self.scores
        ]
        yield aligned(header, rows, text_columns=2)
        if remarks := [f"{name}: {reason}" for name, reason in self.skipped.items()] + self.remarks:
            yield "\n".join(_wrapped(remark) for remark in remarks)
        yield (
            'naive is "next price = last price", and drift adds the mean training return. ratio is to its RMSE.\n'
            "hits are moves called in the right direction. p tests against both, adjusted for the number of models."
        )
        yield _wrapped(self.verdict)

    def as_dict(self) -> dict[str, Any]:
        """Give what `--json` prints."""
        prices = self.prices
        ahead = {name: {"next": price, "interval": self.intervals[name]} for name, price in self.upcoming.items()}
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
            "nothing_to_learn": self.nothing_to_learn,
            "remarks": self.remarks,
            "could_miss": self.could_miss,
            "beats_naive": self.beats_naive,
            "verdict": self.verdict,
        }

    def table(self) -> dict[str, Any]:
        """Give the columns of `forecasts.csv` as arrays, ready for `pandas.DataFrame`."""
        known = {"date": self.dates.copy(), "actual": self.forecasts["naive"].actual.copy()}
        return known | {name: forecast.mean for name, forecast in self.forecasts.items()}

    def save(self, out: str | PathLike[str]) -> None:
        """Write `forecasts.csv`, `forecasts.png` and `ratios.png` into a folder."""
        from nnfinance.comparison import plots  # matplotlib is slow to import

        columns = self.table()
        files = {"forecasts.csv": csv(columns.pop("date"), columns).encode()} | plots.files(self)
        folder.write(Path(out).expanduser(), files, folder.COMPARE)
