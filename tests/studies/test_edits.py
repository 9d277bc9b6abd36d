"""A student edits a copy of the package. Every command, and Python, must then run what they wrote."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nnfinance

QUICK = ["--set", "epochs=2", "--set", "runs=2"]


@pytest.fixture
def package(tmp_path):
    shutil.copytree(Path(nnfinance.__file__).parent, tmp_path / "nnfinance", ignore=shutil.ignore_patterns("*.pyc"))
    return tmp_path / "nnfinance"


def edit(file, old, new):
    text = file.read_text("utf-8")
    assert text.count(old) == 1
    file.write_text(text.replace(old, new), "utf-8")


def python(package, *args):
    environment = os.environ | {"PYTHONPATH": str(package.parent), "PYTHONUTF8": "1"}
    return subprocess.run(
        [sys.executable, *args], cwd=package.parent, env=environment, capture_output=True, encoding="utf-8"
    )


@pytest.mark.parametrize(
    "args",
    [
        ["-m", "nnfinance", "figure", "liu2011_fig09", *QUICK],
        ["-m", "nnfinance", "table", "liu2011_table4", *QUICK],
        ["-m", "nnfinance", "reproduce"],
        ["-c", "import nnfinance; nnfinance.figure('liu2011_fig09')"],
    ],
)
def test_an_error_in_what_feeds_a_network_reaches_every_route_with_its_line(package, args):
    file = package / "studies/liu2011.py"
    edit(file, "given(1000,", "given(2,")  # fewer epochs, since `reproduce` takes no settings
    edit(package / "studies/ma2021.py", "ours(1000,", "ours(2,")
    edit(file, "    kept = settings.components", "    train.X @ train.X\n    kept = settings.components")
    line = file.read_text("utf-8").splitlines().index("    train.X @ train.X") + 1
    done = python(package, *args)
    assert (done.returncode, done.stdout) == (1, "")
    assert f'liu2011.py", line {line}, in principal_components' in done.stderr
    assert "matmul" in done.stderr


def test_edits_count_alike_on_the_command_line_and_in_python(package):
    file = package / "studies/ma2021.py"
    edit(
        file,
        '    """A sigmoid output unit needs a target within its range."""\n',
        "    assert train.X.ndim == 2 and train.y.ndim == 1\n"
        "    train, test = replace(train, X=train.X[:, -1:]), replace(test, X=test.X[:, -1:])\n",
    )
    edit(file, '    "rbf": rbf_network,\n', '    "rbf": rbf_network,\n    "all-lags": BP(scaled_prices),\n')
    command = python(package, "-m", "nnfinance", "table", "ma2021_table2", *QUICK)
    call = python(package, "-c", "import nnfinance; print(nnfinance.table('ma2021_table2', epochs=2, runs=2))")
    assert command.stdout == call.stdout

    before = {row[0]: row[1:] for row in nnfinance.table("ma2021_table2", epochs=2, runs=2).rows}
    after = {name: cells for name, *cells in (re.split(r"\s{2,}", line) for line in command.stdout.splitlines())}
    assert after["BP"] != before["BP"]
    assert after["all-lags"] == before["BP"]
