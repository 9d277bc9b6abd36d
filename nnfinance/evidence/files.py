"""Everything that `reproduce` writes."""

from functools import partial

from nnfinance.evidence import page, pictures, results
from nnfinance.evidence.reproduction import Reproduction
from nnfinance.report import catalogue, style
from nnfinance.report.exhibit import Exhibit
from nnfinance.report.request import Request
from nnfinance.workers import Job, Run

FIGURES = catalogue.exhibits("figure")
EVIDENCE = (
    pictures.finding,
    pictures.readings_ma2021,
    pictures.readings_liu2011,
    pictures.periods_ma2021,
    pictures.periods_liu2011,
)
NAMES = [
    "README.md",
    "results.json",
    *(f"{figure.name}.png" for figure in FIGURES),
    *(f"{draw.__name__}.png" for draw in EVIDENCE),
]


def make(result: Reproduction, run: Run) -> dict[str, bytes]:
    files = {
        "README.md": page.page(result).encode(),
        "results.json": (results.as_json(results.results(result)) + "\n").encode(),
    }
    drawn = [pictures.finding] if result.sample else EVIDENCE
    jobs = [Job(partial(style.png, draw, result), partial(files.__setitem__, f"{draw.__name__}.png")) for draw in drawn]
    run("Drawing the evidence", jobs)

    of_papers = [figure for figure in FIGURES if isinstance(figure, Exhibit)]
    studies = {figure.name: [result.studies[key] for key in figure.series] for figure in of_papers}
    figures = of_papers if result.sample else FIGURES  # the walkthrough shows only the pictures in figures/ itself
    for output in Request(figures, {}, studies).render(run):
        files[f"{output.name}.png"] = output.png
    return files
