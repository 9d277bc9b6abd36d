"""Any figure or table by name, on the sample."""

import pytest
from matplotlib.figure import Figure

import nnfinance
from nnfinance import bp
from nnfinance.data import datasets
from nnfinance.report import catalogue
from nnfinance.studies import liu2011, ma2021


def test_the_papers_have_thirteen_figures_and_nine_tables():
    figures = [f"{paper}_fig{k + 1:02}" for paper, n in [("ma2021", 3), ("liu2011", 10)] for k in range(n)]
    tables = [f"{paper}_table{k + 1}" for paper, n in [("ma2021", 4), ("liu2011", 5)] for k in range(n)]
    assert [exhibit.name for exhibit in catalogue.find("figure", ["ma2021", "liu2011"])] == figures
    assert [exhibit.name for exhibit in catalogue.exhibits("table")] == tables


@pytest.mark.parametrize(
    ("name", "shapes"),
    [("liu2011_fig03", []), ("ma2021_fig01", []), ("liu2011_fig09", [(2, 9)]), ("ma2021_fig02", [(3, 9)])],
)
def test_a_figure_trains_only_the_networks_that_it_shows(name, shapes, monkeypatch):
    trained, train = [], bp.train
    monkeypatch.setattr(
        bp, "train", lambda X, y, h, *a, **k: trained.append((X.shape[1], *h)) or train(X, y, h, *a, **k)
    )
    assert isinstance(nnfinance.figure(name, hidden=9, epochs=2), Figure)
    assert trained == shapes


def test_a_figure_says_what_was_changed_and_that_it_is_the_sample():
    figure = nnfinance.figure("ma2021_fig03", lags=5, epochs=2, eta=0.01, split="shuffled")
    assert figure.get_suptitle().splitlines()[1:] == [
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
        ("ma2021_fig02", {"eta": "fast"}, "eta must be a positive number"),
        ("ma2021_fig02", {"lags": 400}, "lags is 400, over the limit"),
    ],
)
def test_a_mistake_gets_the_valid_choices(name, settings, message):
    with pytest.raises(ValueError, match=message):
        nnfinance.figure(name, **settings)


def test_a_dataset_warns_when_it_is_only_the_sample(caplog):
    assert datasets.load("set2").sample
    assert "Using sample prices" in caplog.text
    with pytest.raises(ValueError, match="one of 601988, 000002, 600519, set1, set2"):
        datasets.load("set3")


def test_a_result_is_computed_once():
    study = liu2011.Study(datasets.load("set1"), liu2011.Settings(epochs=2))
    assert study.pca_bp is study["pca-bp"]


def test_grnn_takes_the_papers_beta_only_on_the_papers_stocks(papers_folder):
    moutai = datasets.load("600519", papers_folder)
    assert ma2021.Study(moutai).model_settings.beta == 0.0005
    assert ma2021.Study(moutai, ma2021.Settings(beta=2.0)).model_settings.beta == 2
    assert ma2021.Study(datasets.load("600519")).model_settings.beta is None
