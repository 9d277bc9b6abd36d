"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import argparse
import io
import json
import logging
import os
import signal
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import nnfinance
from nnfinance.data.text import printable

log = logging.getLogger("nnfinance")

READING = {
    "--ticker": "the instrument to read, when the file has several",
    "--column": "the price column, by its header",
    "--date-column": "the date column, by its header",
    "--columns": "every column in order, with - to skip one: --columns=-,date,open,high,low,close",
    "--date-order": "dmy, mdy or ymd, when the dates cannot tell",
    "--decimal": "the decimal mark, point or comma, when the numbers cannot tell",
    "--encoding": "the text encoding, if it is detected wrongly",
    "--sheet": "the workbook's sheet, when several hold prices",
}


def reproduce(data: Path | None = None, download: bool = False, out: Path | None = None, seed: int = 0) -> int:
    from nnfinance.data import datasets
    from nnfinance.evidence import files as report
    from nnfinance.evidence import reproduction
    from nnfinance.numerics import checks
    from nnfinance.numerics.workers import workers
    from nnfinance.report import folder

    checks.count("--seed", seed, least=0)
    found = datasets.locate(data, download)
    out = out or Path("figures" if found else "figures/sample")
    folder.check(out, report.NAMES, folder.REPRODUCE)
    with workers() as run:
        result = reproduction.run({key: datasets.read(key, found) for key in datasets.KEYS}, seed, run)
        folder.write(out, report.files(result, run), folder.REPRODUCE)
    for verdict in result.verdicts:
        print(f"{verdict.verdict:14}{verdict.paper:9}{verdict.claim}")
    print(printable(f"Wrote the figures and {out / 'README.md'}"))
    if not found:
        print("That was the sample. For the papers' data, run: nnfinance reproduce --download")
    return 0


def show(
    kind: str,
    names: Sequence[str] = (),
    settings: Sequence[str] = (),
    data: Path | None = None,
    download: bool = False,
    out: Path = Path(),
) -> int:
    """`figure` and `table`."""
    from nnfinance.numerics.workers import workers
    from nnfinance.report import catalogue, folder
    from nnfinance.studies.settings import parse

    if not names:
        print(*catalogue.listing(kind), sep="\n\n")
        return 0
    request = catalogue.Request.of(catalogue.find(kind, names), dict(map(parse, settings)), data, download)
    if kind == "figure":
        folder.check(out, [f"{exhibit.name}.png" for exhibit in request.exhibits], folder.REPRODUCE)
    with workers() as run:
        request.compute(run)
        if kind == "figure":
            files: dict[str, bytes] = {}
            run("Drawing", request.drawing(files))
            folder.write(out, files, folder.REPRODUCE)
            log.info("Wrote %s", printable(", ".join(str(out / name) for name in sorted(files))))
    print(*map(request.text, request.exhibits), sep="\n\n")
    return 0


def gradcheck() -> int:
    from nnfinance.learn import commands as learning

    return learning.gradcheck()


def exercises(method: str) -> int:
    from nnfinance.learn import commands as learning

    return learning.exercises(method)


def read(file: Path, **options: Any) -> int:
    from nnfinance.comparison.text import csv, summary
    from nnfinance.data.reader import ReadOptions, read_prices

    prices = read_prices(file, ReadOptions(**options))
    print(*summary(prices), sep="\n", file=sys.stderr)
    print(csv(prices.dates, prices.series), end="")
    return 0


def compare(file: Path, as_json: bool = False, out: Path | None = None, **options: Any) -> int:
    from nnfinance.comparison import text as comparison

    if out:
        comparison.check_folder(out)
    report = nnfinance.compare(file, **options)
    if out:  # first, since a closed pipe ends the run
        report.save(out)
        log.info("Wrote forecasts.csv and the plots to %s", printable(str(out)))
    print(json.dumps(report.as_dict(), indent=1, allow_nan=False) if as_json else report)
    return 0


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


def path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111  (Path's own raises on a name like "~$book.xlsx")


def parser() -> argparse.ArgumentParser:
    top = Parser(prog="nnfinance", description="Two stock-forecasting papers in plain NumPy.")
    top.add_argument("--version", action="version", version=f"nnfinance {nnfinance.__version__}")
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Any, text: str) -> argparse.ArgumentParser:
        # An option that is not given is not passed on, so each default is written once, where it is used.
        sub = commands.add_parser(name, help=text, description=text, argument_default=argparse.SUPPRESS)
        sub.set_defaults(run=run)
        return sub

    whole = command("reproduce", reproduce, "run both studies, and write their report")
    whole.add_argument("--out", type=path, metavar="DIR", help="where to write (figures, or figures/sample)")
    whole.add_argument("--seed", type=int, metavar="N", help="the random seed (0)")
    figure = command("figure", partial(show, "figure"), "draw a figure of the papers, with any settings")
    figure.add_argument("--out", type=path, metavar="DIR", help="where to write NAME.png (this folder)")
    table = command("table", partial(show, "table"), "print a table of the papers, with any settings")
    for sub, example in [(figure, "liu2011_fig09"), (table, "ma2021_table2")]:
        text = f"such as {example}, or a paper for all of its own; with none, list the names and settings"
        sub.add_argument("names", nargs="*", metavar="NAME", help=text)
        sub.add_argument("--set", dest="settings", action="append", metavar="KEY=VALUE", help="such as hidden=9")
    for sub in (whole, figure, table):
        text = "the papers' data (else NNFINANCE_DATA, the cache, the sample)"
        sub.add_argument("--data", type=path, metavar="DIR", help=text)
        sub.add_argument("--download", action="store_true", help="fetch the papers' data, 2 MB, into the cache")

    command("gradcheck", gradcheck, "check every analytic derivative against central differences")
    sub = command("exercises", exercises, "write a method's equations as exercises in this folder, or check them")
    sub.add_argument("method", metavar="METHOD", help="bp, rbf, grnn, svr, lssvm, ica, rhd or pca")
    reader = command("read", read, "print a price file as it is understood, as CSV")

    sub = command("compare", compare, "backtest every model on a price file")
    sub.add_argument("--protocol", choices=["changes", "levels"], help="feed log changes or price levels (changes)")
    sub.add_argument("--weekly", action="store_true", help="use weekly bars")
    sub.add_argument("--start", metavar="DATE", help="the first date to use, such as 2019-03-04")
    sub.add_argument("--end", metavar="DATE", help="the last date to use")
    sub.add_argument("--lags", type=int, metavar="N", help="how many past closes or returns are inputs (3)")
    sub.add_argument("--test-share", type=float, metavar="SHARE", help="the share of rows held out, at the end (0.2)")
    sub.add_argument(
        "--models", metavar="LIST", help="some of linear,bp,rbf,grnn,svr,lssvm,daily-bp,pca-bp,ica-bp (all)"
    )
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
    usual = signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the workers and staged files go too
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
        print(printable(f"nnfinance: {located or error}"), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("nnfinance: interrupted", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, usual)
        log.removeHandler(progress)
