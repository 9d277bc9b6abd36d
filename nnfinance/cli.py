"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import argparse
import json
import logging
import os
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import nnfinance
from nnfinance import console
from nnfinance.data.text import printable
from nnfinance.errors import Refusal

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
    from nnfinance.evidence import files, reproduction
    from nnfinance.numerics import checks
    from nnfinance.report import folder
    from nnfinance.workers import workers

    checks.count("--seed", seed, least=0)
    found = datasets.locate(data, download)
    out = out or Path("figures" if found else "figures/sample")
    folder.check(out, files.NAMES, folder.REPRODUCE)
    with workers() as run:
        result = reproduction.run({key: datasets.read(key, found) for key in datasets.KEYS}, seed, run)
        folder.write(out, files.make(result, run), folder.REPRODUCE)
    for verdict in result.verdicts:
        print(f"{verdict.verdict:15}{verdict.paper:9}{verdict.claim}")
    print(printable(f"Wrote the figures and {out / 'README.md'}"))
    if not found:
        print("That was the sample. For the papers' data, run: nnfinance reproduce --download")
    return 0


def show(kind: str, names: Sequence[str] = (), settings: Sequence[str] = (), out: Path = Path(), **data: Any) -> int:
    """`figure` and `table`."""
    from nnfinance.report import catalogue, folder
    from nnfinance.report.request import Request
    from nnfinance.workers import workers

    if not names:
        print(*catalogue.listing(kind), sep="\n\n")
        return 0
    request = Request.of(catalogue.find(kind, names), dict(map(parse_setting, settings)), **data)
    if kind == "figure":
        folder.check(out, [f"{exhibit.name}.png" for exhibit in request.exhibits], folder.REPRODUCE)
    with workers() as run:
        request.train(run)
        outputs = request.render(run)
    if kind == "figure":
        files = {f"{output.name}.png": output.png for output in outputs}
        folder.write(out, files, folder.REPRODUCE)
        log.info("Wrote %s", printable(", ".join(str(out / name) for name in files)))
    print(*(output.table for output in outputs), sep="\n\n")
    request.report_idle_settings(outputs)
    return 0


def parse_setting(assignment: str) -> tuple[str, Any]:
    """Read KEY=VALUE, where the value is a number, None, True, False or a word."""
    if "=" not in assignment:
        raise Refusal(f"--set takes KEY=VALUE, such as hidden=9, not {assignment!r}")
    name, text = (part.strip() for part in assignment.lower().split("=", 1))
    name = name.replace("-", "_")
    constants = {"none": None, "true": True, "false": False}
    if text in constants:
        return name, constants[text]
    if text.isdecimal():
        return name, int(text)
    try:
        number = float(text)
    except ValueError:
        return name, text
    return name, int(number) if number.is_integer() else number


def gradcheck() -> int:
    from nnfinance.learn import commands

    return commands.gradcheck()


def exercises(method: str) -> int:
    from nnfinance.learn import commands

    return commands.exercises(method)


def notebook() -> int:
    from nnfinance.learn import notebook

    notebook.write(Path("walkthrough.ipynb"))
    print(
        "Wrote walkthrough.ipynb. Run it with the Python that has nnfinance. In an editor, choose that as the kernel.\n"
        'For JupyterLab, install the notebook extra, as in pip install -e ".[notebook]", and then run:\n\n'
        f'    "{sys.executable}" -m jupyterlab walkthrough.ipynb'
    )
    return 0


def read(file: Path, **options: Any) -> int:
    from nnfinance.comparison.text import csv, summary
    from nnfinance.data.reader import ReadOptions, read_prices

    prices = read_prices(file, ReadOptions(**options))
    print(*summary(prices), sep="\n", file=sys.stderr)
    print(csv(prices.dates, prices.series), end="")
    return 0


def compare(file: Path, as_json: bool = False, out: Path | None = None, **options: Any) -> int:
    from nnfinance.comparison.text import check_folder

    if out:
        check_folder(out)
    report = nnfinance.compare(file, **options)
    if out:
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

    for kind, example, text in [
        ("figure", "liu2011_fig09", "draw a figure of the papers or the walkthrough, with any settings"),
        ("table", "ma2021_table2", "print a table of the papers, with any settings"),
    ]:
        sub = command(kind, partial(show, kind), text)
        add_exhibit_options(sub, example)
        add_data_options(sub)
        if kind == "figure":
            sub.add_argument("--out", type=path, metavar="DIR", help="where to write NAME.png (this folder)")

    sub = command("reproduce", reproduce, "run both studies, and write their report")
    sub.add_argument("--out", type=path, metavar="DIR", help="where to write (figures, or figures/sample)")
    sub.add_argument("--seed", type=int, metavar="N", help="the random seed (0)")
    add_data_options(sub)

    command("gradcheck", gradcheck, "check every analytic derivative against central differences")

    sub = command("exercises", exercises, "write a method's equations as exercises in this folder, or check them")
    sub.add_argument("method", metavar="METHOD", help="bp, marquardt, rbf, grnn, svr, lssvm, ica, rhd or pca")

    command("notebook", notebook, "write the walkthrough as walkthrough.ipynb in this folder")

    sub = command("read", read, "print a price file as it is understood, as CSV")
    add_file_options(sub)

    sub = command("compare", compare, "backtest every model on a price file")
    add_compare_options(sub)
    add_file_options(sub)
    return top


def add_exhibit_options(sub: argparse.ArgumentParser, example: str) -> None:
    names = f"such as {example}, or a paper for all of its own; with none, list the names and settings"
    sub.add_argument("names", nargs="*", metavar="NAME", help=names)
    sub.add_argument("--set", dest="settings", action="append", metavar="KEY=VALUE", help="such as hidden=9")
    sub.add_argument("--end", metavar="DATE", help="use a period as long as the paper's that ends then")
    prices = "use 601988, 000002, 600519, set1, set2, or a file of your own with its last fifth as the test"
    sub.add_argument("--prices", metavar="SERIES", help=prices)


def add_data_options(sub: argparse.ArgumentParser) -> None:
    data = "the papers' data (else NNFINANCE_DATA, the cache, the sample)"
    sub.add_argument("--data", type=path, metavar="DIR", help=data)
    sub.add_argument("--download", action="store_true", help="fetch the papers' data, 2 MB, into the cache")


def add_compare_options(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("--protocol", choices=["changes", "levels"], help="feed log changes or price levels (changes)")
    sub.add_argument("--weekly", action="store_true", help="use weekly bars")
    sub.add_argument("--start", metavar="DATE", help="the first date to use, such as 2019-03-04")
    sub.add_argument("--end", metavar="DATE", help="the last date to use")
    sub.add_argument("--spikes", choices=["keep", "drop"], help="what to do with prices that leap and come back")
    sub.add_argument("--lags", type=int, metavar="N", help="how many past closes or returns are inputs (3)")
    sub.add_argument("--test-share", type=float, metavar="SHARE", help="the share of rows held out, at the end (0.2)")
    models = "some of linear,bp,rbf,grnn,svr,lssvm,daily-bp,pca-bp,ica-bp (all)"
    sub.add_argument("--models", metavar="LIST", help=models)
    sub.add_argument("--refit", type=int, metavar="N", help="refit every N held-out rows (never)")
    sub.add_argument("--seed", type=int, metavar="N", help="the random seed (0)")
    sub.add_argument("--json", dest="as_json", action="store_true", help="print JSON instead of the table")
    sub.add_argument("--out", type=path, metavar="DIR", help="also write forecasts.csv and plots there")


def add_file_options(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("file", type=path, metavar="FILE", help="CSV or other delimited text, .xlsx, or TongDaXin .day")
    group = sub.add_argument_group("reading the file")
    for option, text in READING.items():
        group.add_argument(option, metavar="TEXT", help=text)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = vars(parser().parse_args(argv))
    command = arguments.pop("run")
    with console.attached():
        try:
            status: int = command(**arguments)
            sys.stdout.flush()
            return status
        except KeyboardInterrupt:
            print("nnfinance: interrupted", file=sys.stderr)
            return 130
        except Exception as error:
            print(f"nnfinance: {console.explain(error)}", file=sys.stderr)
            return 1
