"""Any figure or table by name, on the sample."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import nnfinance
from nnfinance import bp
from nnfinance.forecast.networks import BP
from nnfinance.report import catalogue
from nnfinance.studies import liu2011, ma2021


def test_the_papers_have_thirteen_figures_and_nine_tables():
    figures = [f"{paper}_fig{k + 1:02}" for paper, n in [("ma2021", 3), ("liu2011", 10)] for k in range(n)]
    tables = [f"{paper}_table{k + 1}" for paper, n in [("ma2021", 4), ("liu2011", 5)] for k in range(n)]
    assert [exhibit.name for exhibit in catalogue.find("figure", ["ma2021", "liu2011"])] == figures
    assert sorted(exhibit.name for exhibit in catalogue.exhibits("table")) == sorted(tables)


@pytest.mark.parametrize(
    ("name", "shapes"),
    [("liu2011_fig03", []), ("ma2021_fig01", []), ("liu2011_fig09", [(2, 9)]), ("ma2021_lag", [(3, 9)])],
)
def test_a_figure_trains_only_the_networks_that_it_shows(name, shapes, monkeypatch):
    trained = []
    fit = bp.fit

    def watched(X, y, **arguments):
        trained.append((X.shape[1], *arguments["hidden"]))
        return fit(X, y, **arguments)

    monkeypatch.setattr(bp, "fit", watched)
    assert isinstance(nnfinance.figure(name, hidden=9, epochs=2), Figure)
    assert trained == shapes


def test_a_figure_says_what_was_changed_and_that_it_is_the_sample():
    figure = nnfinance.figure("ma2021_fig03", lags=5, epochs=2, eta=0.01, split="shuffled")
    assert figure.get_suptitle().splitlines()[1:3] == [
        "Sample prices, not the paper's data",
        "With lags=5, split=shuffled, epochs=2, which looks ahead",
    ]
    assert figure._repr_png_().startswith(b"\x89PNG")  # what Jupyter shows


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("liu2011_fig9", {}, "no figure 'liu2011_fig9'; choose from .*liu2011_fig09"),
        ("liu2011", {}, "name one figure"),
        ("liu2011_fig09", {"lags": 5}, "no setting 'lags'; choose from hidden, eta"),
        ("liu2011_fig09", {"output": "tanh"}, "output must be one of linear, sigmoid"),
        ("liu2011_fig09", {"hidden": 0}, "hidden must be a whole number"),
        ("liu2011_fig09", {"epochs": None}, "epochs must be a whole number"),
        ("liu2011_fig09", {"volatile": 1.5}, "volatile must be a share"),
        ("liu2011_fig09", {"components": 9}, "components is 9, but there are only 5"),
        ("liu2011_fig10", {"dropped": 5}, "leaves none of the 5 components"),
        ("liu2011_fig10", {"tolerance": 0}, "tolerance must be a positive number"),
        ("ma2021_fig02", {"lags": 1}, "scaling=training"),
        ("ma2021_fig02", {"eta": "fast"}, "eta must be a positive number"),
        ("ma2021_fig02", {"lags": 400}, "lags is 400, over the limit"),
        ("ma2021_fig02", {"runs": 50_000}, "runs is 50,000, over the limit"),
        ("ma2021_fig02", {"degree": 10**6}, "degree is 1,000,000, over the limit"),
        ("liu2011_fig03", {"starts": 10**9}, "starts is 1,000,000,000, over the limit"),
    ],
)
def test_a_mistake_gets_the_valid_choices(name, settings, message):
    with pytest.raises(ValueError, match=message):
        nnfinance.figure(name, **settings)


@pytest.mark.parametrize(
    ("name", "settings", "named", "idle"),
    [
        ("ma2021_table3", {"gamma": 5, "cost": 2}, "cost=2", "gamma=5"),
        ("ma2021_table1", {"lags": 5, "split": "shuffled"}, "", "lags=5, split=shuffled"),
        ("ma2021_table4", {"optimiser": "lm", "iterations": 1, "eta": 3}, "optimiser=lm, iterations=1", "eta=3"),
        ("ma2021_table2", {"runs": 2, "epochs": 1, "iterations": 5}, "runs=2, epochs=1", "iterations=5"),
        ("liu2011_table2", {"scaling": "all", "starts": 2}, "scaling=all, which looks ahead", "starts=2"),
    ],
)
def test_an_output_names_only_the_settings_that_it_used(name, settings, named, idle, caplog):
    assert nnfinance.table(name, **settings).caption.partition("With ")[2] == named
    assert re.search(f"^{idle} ha(s|ve) no effect on {name}", caplog.messages[-1])


def test_a_setting_with_no_effect_is_reported_with_those_that_apply(caplog):
    nnfinance.table("ma2021_table3", gamma=5)
    assert "kernel_gamma" in caplog.messages[-1].partition("apply")[2]
    assert "hidden" not in nnfinance.figure("ma2021_fig01", hidden=9).get_suptitle()
    assert caplog.messages[-1] == "hidden=9 has no effect on ma2021_fig01. No setting applies."


def test_untrained_is_on_the_picture_and_on_the_table():
    settings = {"epochs": 1, "eta": 1e-6, "starts": 1}
    table = nnfinance.table("liu2011_table4", **settings)
    for text in (str(table), table._repr_html_(), nnfinance.figure("liu2011_fig09", **settings).get_suptitle()):
        assert "PCA-BP is untrained" in text


def mean_of_the_target(train, test, settings):
    return test.forecast(np.full(len(test), train.y.mean()))


@pytest.mark.parametrize(
    ("paper", "table", "figure"),
    [(ma2021, "ma2021_table2", "ma2021_fig02"), (liu2011, "liu2011_table4", "liu2011_fig06")],
)
def test_an_added_model_gets_a_row_a_label_and_a_colour_of_its_own(paper, table, figure, monkeypatch):
    monkeypatch.setitem(paper.MODELS, "mean", mean_of_the_target)
    monkeypatch.setitem(paper.MODELS, "twin", paper.MODELS["bp"])
    rows = {row[0]: row[1:] for row in nnfinance.table(table, epochs=1, runs=1).rows}
    assert rows["twin"] == rows["BP"] != rows["mean"]
    axes = nnfinance.figure(figure, epochs=1, runs=1).axes
    colours = {line.get_label(): line.get_color() for ax in axes for line in ax.lines}
    assert len({colours[name] for name in ("Observed", "BP", "mean", "twin")}) == 4


def test_the_walkthroughs_pictures_take_their_own_settings():
    assert nnfinance.figure("teach_tube", epsilon=0.3).get_suptitle().endswith("With epsilon=0.3")
    with pytest.raises(ValueError, match="no setting 'eta'; choose from epsilon"):
        nnfinance.figure("teach_tube", eta=0.3)


def test_show_hands_the_figure_to_pyplot_in_a_script(monkeypatch):
    pyplot.switch_backend("agg")
    shown = []
    monkeypatch.setattr(pyplot, "show", lambda: shown.append(pyplot.gcf()))
    figure = nnfinance.figure("liu2011_fig04")
    figure.show()
    pyplot.close(figure)
    assert shown == [figure]


def test_figure_1_draws_the_network_that_would_be_trained(monkeypatch):
    def three_series(train, test, settings):
        return liu2011.all_series(replace(train, X=train.X[:, :3]), replace(test, X=test.X[:, :3]), settings)

    assert nnfinance.figure("liu2011_fig01", hidden=40).get_suptitle().splitlines()[::2] == [
        "liu2011, Figure 1. The BP network, 5-40-1",
        "With hidden=40",
    ]
    monkeypatch.setitem(liu2011.MODELS, "bp", BP(three_series))
    monkeypatch.setattr(liu2011.Settings, "fit", lambda settings, train: partial(bp.fit, hidden=(5, 4)))
    title = nnfinance.figure("liu2011_fig01", hidden=9).get_suptitle()
    assert ("3-5-4-1" in title, "hidden" in title) == (True, False)


def test_a_models_name_stays_text(monkeypatch):
    monkeypatch.setitem(liu2011.MODELS, "_my $x_$", mean_of_the_target)
    figure = nnfinance.figure("liu2011_fig06", epochs=1, runs=1, starts=1)
    assert figure.png(20).startswith(b"\x89PNG")  # bad mathtext would raise
    assert any("_my" in text.get_text() for text in figure.legends[0].texts)


def test_one_lag_works_with_one_scale_even_for_a_model_that_never_reads_the_scaling():
    assert "lags=1, scaling=training" in nnfinance.table("ma2021_table2", lags=1, scaling="training", epochs=1).caption


def test_ica_with_nothing_dropped_is_in_the_tables_and_not_in_the_figures():
    quick = {"epochs": 2, "runs": 2, "starts": 2}
    usual = {row[0]: row[1:] for row in nnfinance.table("liu2011_table4", **quick).rows}
    whole = {row[0]: row[1:] for row in nnfinance.table("liu2011_table4", dropped=0, **quick).rows}
    assert usual["ICA-BP"] != usual["ICA-BP-all"] == whole["ICA-BP"] == whole["ICA-BP-all"]
    assert len(nnfinance.figure("liu2011_fig06", **quick).axes) == 3


def test_figures_8_to_10_share_a_scale_unless_that_would_clip_a_bar():
    def error_panel(number, epochs):
        return nnfinance.figure(f"liu2011_fig{number:02}", epochs=epochs, runs=1, starts=2, eta=0.01).axes[1]

    assert len({error_panel(number, 60).get_ylim() for number in (8, 9, 10)}) == 1
    untrained = error_panel(8, 1)
    heights = [bar[1, 1] for bar in untrained.collections[0].get_segments()]
    assert untrained.get_ylim()[0] < min(heights) < max(heights) < untrained.get_ylim()[1]
    assert "wider scale" in untrained.figure.get_suptitle()


@pytest.mark.parametrize(("share", "worth"), [(0.001, "by no more than chance"), (0.9, "by more than chance")])
def test_an_error_under_the_last_prices_comes_with_what_it_is_worth(share, worth, monkeypatch):
    def cheat(train, test, settings):
        return test.forecast(test.last + share * (test.actual - test.last))

    monkeypatch.setitem(liu2011.MODELS, "cheat", cheat)
    (note,) = [note for note in nnfinance.table("liu2011_table4", epochs=1, starts=1).notes if "cheat" in note]
    assert note.endswith(f", {worth}.")
