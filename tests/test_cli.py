import errno
import json
import os
import re
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace as Made

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import nnfinance
from nnfinance import bp, cli, workers
from nnfinance.data import datasets
from nnfinance.evidence import files as report
from nnfinance.evidence import reproduction
from nnfinance.report import folder
from nnfinance.studies import liu2011, ma2021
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
    assert all(
        command in done.stdout
        for command in ("reproduce", "figure", "table", "exercises", "gradcheck", "read", "compare", "notebook")
    )
    assert "numpy" not in done.stderr


def test_the_version_is_the_packages(run, capsys):
    with pytest.raises(SystemExit):
        run("--version")
    assert capsys.readouterr().out == f"nnfinance {nnfinance.__version__}\n"


def test_gradcheck_passes_and_fails_with_the_derivatives(run, monkeypatch):
    status, out, _ = run("gradcheck")
    assert (status, "FAILED" in out) == (0, False)
    monkeypatch.setattr(bp, "bias_gradient", lambda delta: 1.0005 * delta.sum(axis=-1, keepdims=True))
    status, out, _ = run("gradcheck")
    assert (status, "FAILED" in out) == (1, True)


def test_notebook_is_written_once(run, tmp_path):
    assert run("notebook")[0] == 0
    (tmp_path / "walkthrough.ipynb").write_text("my answers")
    assert (run("notebook")[0], (tmp_path / "walkthrough.ipynb").read_text()) == (1, "my answers")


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
        (["read", "no\x1b[2Jwhere.csv"], "no?[2Jwhere.csv: No such file"),
        (["figure", "fig9"], "choose from ma2021_fig01"),
        (["table", "liu2011_table3", "--set", "hiden=9"], "choose from hidden"),
        (["table", "liu2011_table3", "--set", "hidden"], "--set takes KEY=VALUE"),
        (["exercises", "lstm"], "bp, rbf"),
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


@pytest.mark.parametrize("command", [["reproduce"], ["figure", "liu2011_fig09"]])
def test_a_picture_of_the_users_own_is_refused_before_the_work(run, tmp_path, command):
    (tmp_path / "liu2011_fig09.png").write_text("mine")
    status, _, err = run(*command, "--out", ".")
    assert (status, (tmp_path / "liu2011_fig09.png").read_text(), "done" in err) == (1, "mine", False)
    assert "liu2011_fig09.png was not written by nnfinance" in err


def test_figure_draws_over_its_own_picture_and_prints_the_scores_of_its_settings(run, tmp_path):
    assert run("figure", "liu2011_fig04")[0] == run("figure", "liu2011_fig04")[0] == 0
    status, out, err = run(
        "figure", "liu2011_fig09", "--set", "epochs=3e0", "--set", "Output=Sigmoid", "--set", "eta=.01"
    )
    study = liu2011.Study(datasets.load("set2"), liu2011.Settings(epochs=3, output="sigmoid", eta=0.01))
    scores = study.score("pca-bp")
    printed = [float(re.split(r"\s{2,}", line)[2]) for line in out.splitlines()[2:4]]
    assert (status, printed) == (0, pytest.approx([scores["naive"].rmse, scores["pca-bp"].rmse], rel=1e-3))
    assert "Training the networks" in err
    assert ("PCA-BP is untrained" in out, study.pca_bp.trained) == (True, False)
    assert sorted(path.name for path in tmp_path.glob("*.png")) == ["liu2011_fig04.png", "liu2011_fig09.png"]


def test_table_prints_every_table_and_gives_a_setting_to_the_paper_that_has_it(run):
    status, out, _ = run("table", "ma2021", "liu2011", "--set", "epochs=1", "--set", "lags=5", "--set", "runs=1")
    assert (status, out.count("Table"), out.count("lags=5"), out.count("not the paper's data")) == (0, 9, 3, 9)


def test_figure_alone_lists_the_names_and_settings(run):
    status, out, _ = run("figure")
    assert status == 0
    assert all(word in out for word in ("liu2011_fig10", "lags=3", "scheme=deflation", "symmetric"))


def test_reproduce_does_the_whole_job_on_the_sample(run, tmp_path, monkeypatch):
    monkeypatch.setattr(reproduction, "ma2021", Made(**vars(ma2021) | {"Settings": partial(ma2021.Settings, epochs=2)}))
    monkeypatch.setattr(
        reproduction, "liu2011", Made(Study=liu2011.Study, Settings=partial(liu2011.Settings, epochs=2))
    )
    status, out, err = run("reproduce")
    assert status == 0
    assert "Fitting the models" in err
    assert out.endswith("nnfinance reproduce --download\n")

    out = tmp_path / "figures" / "sample"
    text, results = (out / "README.md").read_text("utf-8"), json.loads((out / "results.json").read_text("utf-8"))
    assert (results["data"], results["claims"], results["readings"], results["periods"]) == ("sample", [], [], [])
    assert not re.search("Published|holds|90.3209|Shanghai|Moutai", text)
    assert set(re.findall(r"\((\w+\.png)\)", text)) == {path.name for path in out.glob("*.png")}
    folder.check(out, report.NAMES, folder.REPRODUCE)  # the next run may write there


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signals to send")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_signal_ends_the_workers_too_and_writes_nothing(tmp_path, name, status):
    command = [sys.executable, "-m", "nnfinance", "table", "ma2021_table4", "--set", "epochs=50000"]
    heed_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background shell has them ignored
    with subprocess.Popen(
        command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=heed_interrupts
    ) as process:
        next(line for line in process.stderr if "Training" in line)
        process.send_signal(getattr(signal, name))
        err = process.communicate(timeout=60)[1]  # the pipe closes only when every worker has gone
    assert (process.returncode, list(tmp_path.iterdir())) == (status, [])
    assert name == "SIGKILL" or "Traceback" not in err


def test_a_closed_pipe_does_not_lose_the_output(tmp_path, run):
    command = [sys.executable, "-u", "-m", "nnfinance", "compare", "p.csv", "--models", "linear", "--out", "o"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.close()
    assert (process.returncode, (tmp_path / "o" / "forecasts.csv").exists()) == (0, True)


@pytest.mark.parametrize("code", [errno.EPIPE, errno.EINVAL])  # the second is how Windows reports it
def test_a_closed_pipe_leaves_the_exit_status_true(run, monkeypatch, tmp_path, code):
    def closed(*_):
        raise OSError(code, os.strerror(code))

    with (tmp_path / "stdout").open("w") as file, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", Made(write=closed, flush=closed, fileno=file.fileno))
        assert cli.main(["read", "p.csv"]) == 0
        patch.setattr(bp, "bias_gradient", lambda delta: -delta.sum(axis=-1, keepdims=True))
        assert cli.main(["gradcheck"]) == 1


def test_a_file_that_is_open_in_excel_is_named_and_kept(run, tmp_path, monkeypatch):
    def locked(source, target):
        raise PermissionError(errno.EACCES, "Access is denied", str(source))

    command = ["compare", "p.csv", "--models", "linear", "--out", "o"]
    run(*command)
    before = {path: path.read_bytes() for path in (tmp_path / "o").iterdir()}
    monkeypatch.setattr(Path, "replace", locked)
    status, _, err = run(*command)
    assert (status, {path: path.read_bytes() for path in (tmp_path / "o").iterdir()}) == (1, before)
    assert f"{Path('o/forecasts.csv')}: cannot replace it. If it is open in another program" in err


def test_running_out_of_memory_is_a_short_message(run, monkeypatch):
    monkeypatch.setattr(nnfinance, "compare", lambda *args, **options: np.empty(2**59))
    status, _, err = run("compare", "p.csv")
    assert (status, err.count("\n"), "ran out of memory" in err) == (1, 1, True)


def test_the_pool_counts_only_the_cores_that_it_may_use(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 128)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {3, 4}, raising=False)
    assert workers.usable_cores() == 2
