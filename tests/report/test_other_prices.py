"""The papers' figures and tables on other data."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import nnfinance
from nnfinance import metrics, svr
from nnfinance.numerics import limits
from tests.strategies import market

PRICES = market(np.random.default_rng(0), 100)
FRAME = pd.DataFrame(PRICES.series, index=PRICES.dates)


@pytest.fixture
def saved(tmp_path):
    def save(frame, name="mine.csv"):
        frame.to_csv(tmp_path / name, index_label="date")
        return tmp_path / name

    return save


@pytest.mark.parametrize("rows", [100, 80])
def test_a_file_is_cut_at_the_end_adjusted_and_tested_on_its_last_fifth(saved, rows):
    close = PRICES.close * np.linspace(0.5, 1, 100)
    close[70] *= 100  # not screened
    file = saved(FRAME.assign(adj_close=close))
    table = nnfinance.table("liu2011_table4", prices=file, end=str(PRICES.dates[rows - 1]), epochs=1, starts=1)
    actual, last = close[:rows][-rows // 5 :], close[: rows - 1][-rows // 5 :]
    assert float(table.rows[0][2]) == pytest.approx(metrics.rmse(actual, last), rel=1e-3)
    assert "mine.csv" in table.caption
    assert "Published" not in str(table)


def test_the_papers_other_series_can_stand_in_and_keep_their_own_published_values(papers_folder):
    figure = nnfinance.figure("ma2021_fig02", papers_folder, prices="600519", epochs=1, runs=1)
    assert figure.get_suptitle().startswith("ma2021, Figure 2. Kweichow Moutai")
    quick = {"epochs": 1, "runs": 1, "starts": 1}
    assert "70.8551" in str(nnfinance.table("liu2011_table4", papers_folder, prices="set2", **quick))
    assert "Published" not in str(nnfinance.table("liu2011_table4", papers_folder, end="2015-12-31", **quick))


@pytest.mark.parametrize("name", ["$^_{$.csv", "贵州茅台.csv", "a&amp;b.csv"])
def test_a_files_name_stays_text(saved, name):
    file = saved(FRAME, name)
    figure = nnfinance.figure("liu2011_fig04", prices=file)
    assert figure.png(20).startswith(b"\x89PNG")  # a missing glyph would warn, and bad mathtext would raise
    assert figure.axes[0].get_ylabel() == "Close"  # of a unit that we do not know
    assert name.replace("&", "&amp;") in nnfinance.table("ma2021_table1", prices=file)._repr_html_()


@pytest.mark.parametrize(
    ("frame", "options", "cause"),
    [
        (FRAME[["close"]], {}, "has only a close"),
        (FRAME[:40], {}, "40 prices, and at least 50"),
        (FRAME, {"end": "2031-01-01"}, "lies past the data"),
        (FRAME, {"end": "1999-01-01"}, "0 prices"),
        (FRAME[["close"]] - 50, {}, "at or below zero"),
        (pd.concat([FRAME.assign(ticker="A"), FRAME.assign(ticker="B")]), {}, "--ticker.*nnfinance read"),
    ],
)
def test_a_file_that_cannot_serve_is_refused_with_the_cause(saved, frame, options, cause):
    with pytest.raises(ValueError, match=cause):
        nnfinance.figure("liu2011_fig06", prices=saved(frame), **options)


def test_a_name_that_is_neither_a_series_nor_a_file_gets_the_choices():
    with pytest.raises(ValueError, match=r"one of 601988.*no file 'moutai'"):
        nnfinance.figure("ma2021_fig02", prices="moutai")


def test_a_model_that_is_refused_gets_a_failed_row_and_the_others_their_scores(saved, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "svr rows, indefinite", ("the number of rows", 50, "use fewer"))
    table = nnfinance.table("ma2021_table3", prices=saved(FRAME))
    assert [row[0] for row in table.rows if "failed" in row] == ["Sigmoid SVR"]
    assert "over the limit of 50" in table.notes[0]


def test_an_svr_that_does_not_converge_names_the_degree(saved, monkeypatch, caplog):
    monkeypatch.setattr(svr, "fit", partial(svr.fit, max_steps=50))
    table = nnfinance.table("ma2021_table3", prices=saved(FRAME), degree=20)
    assert [row[0] for row in table.rows if "failed" in row] == ["Polynomial SVR"]
    assert "lower the kernel's degree" in table.notes[0]
    assert "degree=20" in table.caption and "no effect" not in caplog.text


def test_a_spike_is_kept_with_the_note_that_compare_gives(saved):
    file = saved(FRAME.assign(close=PRICES.close * np.where(np.arange(100) == 90, 100, 1))[["close"]])
    note = nnfinance.compare(file, spikes="keep", models="linear").prices.notes
    (note,) = [each for each in note if each.startswith("Spikes")]
    assert note in nnfinance.table("ma2021_table3", prices=file).notes
    assert note in nnfinance.figure("ma2021_fig02", prices=file, epochs=1).get_suptitle().replace("\n", " ")


def test_the_caption_of_a_file_that_is_cut_has_its_period(saved):
    caption = nnfinance.table("ma2021_table1", prices=saved(FRAME), end=str(PRICES.dates[79])).caption
    assert f"{PRICES.dates[0]} to {PRICES.dates[79]}" in caption


@pytest.mark.parametrize(("low", "high"), [(0.0071, 0.0093), (7.751, 7.754), (80, 800)])
def test_a_range_shows_enough_digits_to_tell_its_ends_apart(saved, low, high):
    file = saved(FRAME[["close"]].assign(close=np.linspace(low, high, 100)))
    shown = nnfinance.table("ma2021_table1", prices=file).rows[0][2]
    assert [float(end) for end in shown.split("–")] == [low, high]


def test_one_of_ma2021s_series_is_said_to_be_closes_alone():
    with pytest.raises(ValueError, match="is the monthly closes"):  # the sample's; the paper's are weekly
        nnfinance.figure("liu2011_fig06", prices="600519")
