"""A comparison as text, JSON and CSV, and prices as CSV."""

import math
import textwrap
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from nnfinance.comparison.intervals import COVERAGE
from nnfinance.comparison.own import ROW_BY_ROW
from nnfinance.comparison.run import Comparison
from nnfinance.data.flaws import coarse_tick
from nnfinance.data.prices import Dates, Prices
from nnfinance.data.text import printable
from nnfinance.forecast.baselines import BASELINES
from nnfinance.numerics import Array
from nnfinance.report import folder
from nnfinance.report.tables import aligned, assignments, digits, number, p_value, significant

WIDTH = 110  # of a paragraph, in characters
KEY = (
    'naive is "next price = last price", and drift adds the mean training return. ratio is to its RMSE.\n'
    "hits are moves called in the right direction.\n"
    "p tests against both and against a straight-line drift, and is adjusted for the number of models."
)


def check_folder(out: Path) -> None:
    folder.check(out, ["forecasts.csv", "forecasts.png", "ratios.png"], folder.COMPARE)


def _as_text(name: str) -> str:
    """Keep a spreadsheet from splitting a name, or running it as a formula."""
    if name.lstrip().startswith(("=", "+", "-", "@")):
        name = "'" + name
    if any(mark in name for mark in ',;"'):
        name = '"' + name.replace('"', '""') + '"'
    return name


def _cell(value: float) -> str:
    return "" if math.isnan(value) else repr(value).removesuffix(".0")


def csv(dates: Dates, columns: Mapping[str, Array]) -> str:
    """Write dated numbers in full, with an empty cell for a gap."""
    header = ["date", *(_as_text(name) for name in columns)]
    cells = [[_cell(value) for value in column.tolist()] for column in columns.values()]
    rows = zip(dates.astype(str).tolist(), *cells)
    return "".join(",".join(row) + "\n" for row in [header, *rows])


def _wrapped(text: str) -> str:
    return textwrap.fill(printable(" ".join(text.split())), WIDTH, break_on_hyphens=False)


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
            verdict = (
                "Beat the last-price forecast, with and without drift, by more than chance: "
                f"{', '.join(self.beats_naive)}. That is a smaller error on these prices, and not a profit after "
                "costs. How the prices were recorded can cause it, as averaging and small bad ticks do."
            )
            if tick := coarse_tick(self.forecasts["naive"].actual):
                verdict += f" Here rounding is a likely cause: a tick of {tick:.2g} is large beside the typical move."
            return verdict
        if set(self.forecasts) == set(BASELINES):
            return "No model ran, so none was tested against the last-price forecast."
        rho = self.could_miss
        if rho < 0.9:
            gain = 1 - math.sqrt(1 - rho**2)
            missed = (
                f"a signal that takes less than {gain:.1%} off the RMSE (a correlation of {rho:.2f} "
                "between forecast and actual returns)"
            )
        else:
            missed = "even a very strong signal"
        return (
            f"No model beats the last-price forecast by more than chance on these {len(self.dates):,} held-out prices. "
            "That is no evidence of skill; it does not prove that there is none. On this many rows, "
            f"{missed} could well have been missed."
        )

    @property
    def remarks(self) -> list[str]:
        """What to know before reading the table."""
        remarks = []
        for score in self.scores:
            if not score.converged:
                remarks.append(f"{score.model}: FastICA did not converge")
            if score.setting == ROW_BY_ROW:
                remarks.append(
                    f"{score.model} predicts a row differently when its neighbours change, so each forecast was made "
                    "without the later rows, which hold the answer."
                )
        if self.nothing_to_learn:
            names = ", ".join(self.nothing_to_learn)
            remarks.append(f"Tuning found nothing to learn, beyond the mean of the training rows, for: {names}.")
        if "grnn" in self.forecasts:
            remarks.append("grnn also takes in each held-out row once it has passed.")
        if self.scores[0].ratio is None:
            remarks.append("The held-out prices never move, so the last price is exact and there is no ratio to it.")
        if self.options.protocol == "levels" and self.outside_training_range:
            span = " to ".join(significant(end, 5) for end in self.training_range)
            remarks.append(
                f"{self.outside_training_range:,} of the {len(self.dates):,} held-out prices have left the training "
                f"range, {span}. "
                "Networks and Gaussian kernels cannot follow a price far beyond the levels that they were fitted on."
            )
        strayed = ", ".join(name for name, interval in self.intervals.items() if interval is None)
        if strayed:
            remarks.append(
                f"No interval where the forecast has strayed from the price, since that error is bias: {strayed}."
            )
        return remarks

    def __repr__(self) -> str:
        reasons = [f"{name}: {reason}" for name, reason in self.skipped.items()]
        remarks = "\n".join(_wrapped(remark) for remark in reasons + self.remarks)
        paragraphs = [self._heading(), self._scores_table(), remarks, KEY, _wrapped(self.verdict)]
        return "\n\n".join(paragraph for paragraph in paragraphs if paragraph)

    def _heading(self) -> str:
        options = self.options
        fitted = f"refitted every {options.refit}" if options.refit else "fitted once"
        bars = "weekly bars" if options.weekly else "rows"
        held_out = f"Held out the last {len(self.dates):,} {bars}, {self.dates[0]} to {self.dates[-1]}."
        return "\n".join([*summary(self.prices), f"{held_out} Models are on {options.protocol}, {fitted}."])

    def _scores_table(self) -> str:
        last = self.prices.close[-1]
        rounding = 1e-9 * last  # an RMSE this small is shown as 0
        least_rmse = min((score.rmse for score in self.scores if score.rmse > rounding), default=last)
        rmse_format = digits(least_rmse)
        price_format = digits(last, 5)

        header = ["model", "setting", "RMSE", "ratio", "MAPE", "hits", "p", "next", f"{COVERAGE:.0%} interval"]
        rows = []
        for score in self.scores:
            interval = self.intervals[score.model]
            rows.append(
                [
                    score.model,
                    assignments(score.setting) or "–",
                    format(score.rmse, rmse_format) if score.rmse > rounding else "0",
                    number(score.ratio, ".3f"),
                    f"{score.mape:.2f}%",
                    number(score.hit_rate, ".0%"),
                    p_value(score.p_value),
                    format(self.upcoming[score.model], price_format),
                    " to ".join(format(end, price_format) for end in interval) if interval else "–",
                ]
            )
        return aligned(header, rows, text_columns=2)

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
            "scores": [asdict(score) | ahead[score.model] for score in self.scores],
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
        dates = columns.pop("date")
        files = {"forecasts.csv": csv(dates, columns).encode()} | plots.files(self)
        folder.write(Path(out).expanduser(), files, folder.COMPARE)
