import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from nnfinance import bp, cli
from nnfinance.data import datasets
from nnfinance.report import reproduction as report
from nnfinance.report import style
from nnfinance.studies import liu2011, ma2021, reproduction
from tests.strategies import market

PRICES = market(np.random.default_rng(0))


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(PRICES.series, index=PRICES.dates).to_csv("p.csv", index_label="date")
    return lambda *args: (cli.main(args), *capsys.readouterr())


def test_help_loads_no_numpy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "nnfinance", "--help"], capture_output=True, text=True
    )
    assert all(command in done.stdout for command in ("reproduce", "gradcheck", "read", "compare"))
    assert "numpy" not in done.stderr


def test_gradcheck_passes_and_fails_with_the_derivatives(run, monkeypatch):
    status, out, _ = run("gradcheck")
    assert (status, "ma2021 (8)" in out, "FAILED" in out) == (0, True, False)
    monkeypatch.setattr(bp, "bias_gradient", lambda delta: 1.0005 * delta.sum(axis=-1, keepdims=True))
    status, out, _ = run("gradcheck")
    assert (status, out.count("FAILED")) == (1, 2)


def test_read_prints_only_csv_to_stdout_and_keeps_every_digit(run, tmp_path):
    status, out, err = run("read", "p.csv")
    assert (status, out) == (0, (tmp_path / "p.csv").read_text())
    assert "p.csv: 120 rows, 2020-01-06 to 2020-06-19" in err


def test_compare_writes_json_and_forecasts(run, tmp_path):
    status, out, _ = run("compare", "p.csv", "--json", "--models", "linear,grnn", "--test-share", "0.25", "--out", "o")
    answer, table = json.loads(out), pd.read_csv("o/forecasts.csv")
    assert (status, answer["beats_naive"], len(table)) == (0, [], 30)
    assert list(table) == ["date", "actual", "naive", "drift", "linear", "grnn"]
    for s in answer["scores"]:
        assert_allclose(np.mean((table["actual"] - table[s["model"]]) ** 2), s["mse"])
    assert sorted(path.name for path in (tmp_path / "o").iterdir()) == ["forecasts.csv", "forecasts.png", "ratios.png"]


@pytest.mark.parametrize("name", ["$^_{$.csv", "贵州茅台.csv"])
def test_any_file_name_can_title_a_plot(run, tmp_path, name):
    (tmp_path / "p.csv").rename(name)
    status, out, _ = run("compare", name, "--models", "linear", "--out", "o")
    assert (status, out.partition(":")[0]) == (0, name)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["read", "nowhere.csv"], "nowhere.csv: No such file"),
        (["read", "p.csv", "--date-order", "dym"], "--date-order must be"),
        (["compare", "p.csv", "--column", "nope"], "'open', 'high'"),
        (["compare", "p.csv", "--out", "p.csv"], "is not a folder"),
        (["reproduce", "--data", "nowhere"], "sh000001.day is missing"),
        (["reproduce", "--seed", "-1"], "--seed must be"),
        (["reproduce", "--download"], "could not download sh000001.day"),
    ],
)
def test_a_mistake_gives_a_message_and_a_failing_status(run, args, cause):
    status, out, err = run(*args)
    assert (status, out) == (1, "")
    assert cause in err


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["reproduce"], "README.md"),
        (["reproduce"], "results.json"),
        (["compare", "p.csv"], "forecasts.csv"),
        (["compare", "p.csv"], "ratios.png"),
    ],
)
def test_the_users_own_files_are_never_overwritten(run, tmp_path, command, name):
    (tmp_path / name).write_text("mine")
    status, _, err = run(*command, "--out", ".")
    assert (status, (tmp_path / name).read_text()) == (1, "mine")
    assert f"{name} was not written by nnfinance" in err


def test_a_figure_of_the_users_own_is_never_overwritten(run, tmp_path, monkeypatch):
    monkeypatch.setattr(reproduction, "run", lambda *args: None)
    monkeypatch.setattr(report, "files", lambda result: {"README.md": b"ours", "finding.png": b"ours"})
    (tmp_path / "finding.png").write_text("mine")
    status, _, err = run("reproduce", "--out", ".")
    assert (status, (tmp_path / "finding.png").read_text(), (tmp_path / "README.md").exists()) == (1, "mine", False)
    assert "finding.png was not written by nnfinance" in err


def test_reproduce_does_the_whole_job_on_the_sample(run, tmp_path, monkeypatch):
    for module, name, value in [
        (ma2021, "EPOCHS", 2),
        (ma2021, "NETWORK_REFIT", 40),
        (liu2011, "EPOCHS", 2),
        (liu2011, "STARTS", 2),
    ]:
        monkeypatch.setattr(module, name, value)
    monkeypatch.setitem(style.RC, "savefig.dpi", 30)
    status, out, err = run("reproduce")
    assert status == 0
    assert "Fitting the models" in err
    assert out.endswith("nnfinance reproduce --download\n")

    folder = tmp_path / "figures" / "sample"
    text, results = (folder / "README.md").read_text("utf-8"), json.loads((folder / "results.json").read_text("utf-8"))
    assert (results["data"], results["claims"]) == ("sample", [])
    assert not re.search("Published|holds|90.3209|Shanghai|Moutai", text)
    pictures = {path.name for path in folder.glob("*.png")}
    assert set(re.findall(r"\((\w+\.png)\)", text)) == pictures
    assert {f"{paper}_fig{k + 1:02}.png" for paper, n in [("ma2021", 3), ("liu2011", 10)] for k in range(n)} < pictures

    assert report.results(reproduction.run(datasets.sample())) == results  # the same seed, the same results


def interrupt(*args):
    raise KeyboardInterrupt


def test_an_interrupt_writes_nothing(run, tmp_path, monkeypatch):
    monkeypatch.setattr("nnfinance.studies.workers.Workers.wait", interrupt)
    status, _, err = run("reproduce")
    assert (status, (tmp_path / "figures").exists()) == (130, False)
    assert "interrupted" in err
