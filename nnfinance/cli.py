"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import argparse
import io
import json
import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nnfinance

log = logging.getLogger("nnfinance")

READING = {
    "--ticker": "the instrument to read, when the file has several",
    "--column": "the price column, by its header",
    "--date-column": "the date column, by its header",
    "--columns": "every column in order, with - to skip one: --columns=-,date,open,high,low,close",
    "--date-order": "dmy, mdy or ymd, when the dates cannot tell",
    "--decimal": "the decimal mark, . or , when the numbers cannot tell",
    "--encoding": "the text encoding, if it is detected wrongly",
    "--sheet": "the workbook's sheet, when several hold prices",
}


def reproduce(data: Path | None = None, download: bool = False, out: Path | None = None, seed: int = 0) -> int:
    from nnfinance.data import datasets
    from nnfinance.report import folder
    from nnfinance.report import reproduction as report
    from nnfinance.studies import reproduction

    found = datasets.find(data, download)
    out = out or Path("figures" if found.papers else "figures/sample")
    folder.check(out, report.OPENINGS)
    log.info("Running both studies on %s", "the papers' data" if found.papers else "matplotlib's sample prices")
    result = reproduction.run(found, seed)
    files = report.files(result)
    folder.check(out, report.OPENINGS, files)  # the figures' names are known only now
    folder.write(out, files)
    for claim in result.claims:
        print(f"{claim.verdict:14}{claim.paper:9}{claim.claim}")
    print(f"Wrote the figures and {out / 'README.md'}")
    if not found.papers:
        print("That was the sample. For the papers' data, run: nnfinance reproduce --download")
    return 0


def gradcheck() -> int:
    from nnfinance.derivatives import every_derivative
    from nnfinance.gradcheck import TOLERANCE
    from nnfinance.report.tables import aligned

    results = [(derivative, derivative.check()) for derivative in every_derivative()]
    rows = ([d.name, d.source, f"{result.error:.1e}", "ok" if result else "FAILED"] for d, result in results)
    print(aligned(["derivative", "source", "worst relative error", ""], rows, text_columns=2))
    passed = sum(result.passed for _, result in results)
    print(f"{passed} of {len(results)} agree with central differences to {TOLERANCE:g} on every coordinate.")
    return int(passed < len(results))


def read(file: Path, **options: Any) -> int:
    from nnfinance.data.reader import ReadOptions, read_prices
    from nnfinance.report.comparison import csv, summary

    prices = read_prices(file, ReadOptions(**options))
    print(*summary(prices), sep="\n", file=sys.stderr)
    print(csv(prices.dates, prices.series), end="")
    return 0


def compare(file: Path, as_json: bool = False, out: Path | None = None, **options: Any) -> int:
    from nnfinance.report import comparison

    if out:
        comparison.check_folder(out)
    report = nnfinance.compare(file, **options)
    print(json.dumps(report.as_dict(), indent=1, allow_nan=False) if as_json else report)
    if out:
        report.save(out)
        log.info("Wrote forecasts.csv and the plots to %s", out)
    return 0


def path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111  (Path's own raises on a name like "~$book.xlsx")


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="nnfinance", description="Two stock-forecasting papers in plain NumPy.")
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Any, text: str) -> argparse.ArgumentParser:
        # An option that is not given is not passed on, so each default is written once, where it is used.
        sub = commands.add_parser(run.__name__, help=text, description=text, argument_default=argparse.SUPPRESS)
        sub.set_defaults(run=run)
        return sub

    sub = command(reproduce, "run both studies, and write their tables and figures")
    sub.add_argument(
        "--data", type=path, metavar="DIR", help="the papers' data (else NNFINANCE_DATA, the cache, the sample)"
    )
    sub.add_argument("--download", action="store_true", help="fetch the papers' data, 2 MB, into the cache")
    sub.add_argument("--out", type=path, metavar="DIR", help="where to write (figures, or figures/sample)")
    sub.add_argument("--seed", type=int, metavar="N", help="the random seed (0)")

    command(gradcheck, "check every analytic derivative against central differences")
    reader = command(read, "print a price file as it is understood, as CSV")

    sub = command(compare, "backtest every model on a price file")
    sub.add_argument("--protocol", choices=["changes", "levels"], help="feed log changes or price levels (changes)")
    sub.add_argument("--weekly", action="store_true", help="use weekly bars")
    sub.add_argument("--start", metavar="DATE", help="the first date to use, such as 2019-03-04")
    sub.add_argument("--end", metavar="DATE", help="the last date to use")
    sub.add_argument("--lags", type=int, metavar="N", help="how many past closes or returns are inputs (3)")
    sub.add_argument("--test-share", type=float, metavar="SHARE", help="the share of rows held out, at the end (0.2)")
    sub.add_argument("--models", metavar="LIST", help="some of linear,bp,rbf,grnn,svr,lssvm,pca-bp,ica-bp (all)")
    sub.add_argument("--refit", type=int, metavar="N", help="refit every N held-out rows (never)")
    sub.add_argument("--seed", type=int, metavar="N", help="the random seed (0)")
    sub.add_argument("--json", dest="as_json", action="store_true", help="print JSON instead of the table")
    sub.add_argument("--out", type=path, metavar="DIR", help="also write forecasts.csv and plots there")

    for each in (reader, sub):
        each.add_argument(
            "file", type=path, metavar="FILE", help="CSV or other delimited text, .xlsx, or TongDaXin .day"
        )
        group = each.add_argument_group("reading the file")
        for option, text in READING.items():
            group.add_argument(option, metavar="TEXT", help=text)
    return top


def main(argv: Sequence[str] | None = None) -> int:
    arguments = vars(parser().parse_args(argv))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every console has Greek or Chinese
    progress = logging.StreamHandler()
    log.addHandler(progress)
    log.setLevel(logging.INFO)
    try:
        status = arguments.pop("run")(**arguments)
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # as in `nnfinance read FILE | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (ValueError, OSError) as error:
        located = (
            isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}; check the path"
        )
        print(f"nnfinance: {located or error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("nnfinance: interrupted; any earlier output is as it was", file=sys.stderr)
        return 130
    finally:
        log.removeHandler(progress)
