import pickle
from dataclasses import dataclass, replace

import pytest
from numpy.testing import assert_allclose

from nnfinance import cli
from nnfinance.errors import Refusal
from nnfinance.studies import liu2011, ma2021, stacking
from tests.strategies import dataset


def test_a_result_is_computed_once_and_only_for_its_own_settings():
    study = liu2011.Study(dataset(), liu2011.Settings(epochs=2))
    assert study.pca_bp is study["pca-bp"]
    assert list(pickle.loads(pickle.dumps(study)).forecasts) == ["pca-bp"]
    assert replace(study, settings=liu2011.Settings(epochs=3)).forecasts == {}
    with pytest.raises(AttributeError, match="lstm"):
        _ = study.lstm


@pytest.mark.parametrize("shared", [{}, {"refit": 5}, {"optimiser": "lm", "iterations": 3}, {"threshold": 0.05}])
@pytest.mark.parametrize("model", ["bp", "ica-bp"])
def test_networks_train_in_a_stack_as_they_would_alone(model, shared):
    first, second = dataset(seed=0), dataset(seed=1)
    differing = [(first, {}), (first, {"starts": 1}), (first, {"seed": 1}), (second, {}), (second, {"hidden": 2})]
    base = liu2011.Settings(epochs=20, runs=2, starts=2, **shared)
    studies = [liu2011.Study(data, replace(base, **changes)) for data, changes in differing]
    for study, stacked in zip(studies, stacking.forecasts(model, studies)):
        alone = replace(study)[model]
        assert_allclose(stacked.runs, alone.runs, rtol=1e-9)
        assert stacked.used == alone.used


def test_the_published_beta_is_for_the_papers_own_rows_only():
    def forecast(published, **settings):
        return ma2021.Study(replace(dataset("600519"), published=published), ma2021.Settings(**settings)).grnn.mean

    assert_allclose(forecast(True), forecast(False, beta=0.0005))
    assert_allclose(forecast(False), forecast(False, beta_600519=7.0))
    assert forecast(True).tolist() != forecast(False).tolist()


def test_a_training_that_diverges_names_settings_that_can_be_changed():
    studies = [liu2011.Study(dataset(seed=seed), liu2011.Settings(step="sum", eta=0.5)) for seed in (0, 1)]
    with pytest.raises(Refusal, match=r"diverged; set eta lower than 0\.5, or step=mean"):
        stacking.forecasts("bp", studies)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda train, test, settings: test.y, "must return test.forecast"),
        (lambda train, test, settings: test.forecast(test.y[:, None]), r"shape \(12, 1\), but \(12,\) is needed"),
    ],
)
def test_a_model_that_returns_the_wrong_thing_is_told_so(model, message, monkeypatch):
    monkeypatch.setitem(liu2011.MODELS, "mine", model)
    with pytest.raises(Refusal, match=message):
        liu2011.Study(dataset())["mine"]


def test_a_study_and_its_results_display_in_a_few_lines_with_their_cautions():
    study = ma2021.Study(dataset(), ma2021.Settings(epochs=1, eta=1e-6, scaling="all"))
    assert "scaling=all, epochs=1, which looks ahead" in repr(study)
    assert "looks ahead; untrained" in repr(study.bp)
    lines = dict(line.split(": ") for line in repr(study.scores).splitlines())
    assert lines["bp"].endswith("looks ahead; untrained")
    assert "looks ahead" not in lines["grnn"]  # it is never scaled
    assert max(len(repr(each)) for each in (study, study.data, study.bp)) < 400


def test_a_model_that_works_in_place_spoils_neither_the_prices_nor_its_score(monkeypatch):
    def careless(train, test, settings):
        train.y[:] -= train.y.mean()
        train.X[:] = 0
        return test.forecast(test.last)

    monkeypatch.setitem(ma2021.MODELS, "careless", careless)
    study = ma2021.Study(dataset(), ma2021.Settings(refit=5))
    assert study.score("careless")["careless"].ratio == 1
    assert_allclose(study.data.prices.close, dataset().prices.close)


def test_a_setting_that_a_model_fixes_for_itself_is_not_named_as_used(monkeypatch):
    def small(train, test, settings):
        return liu2011.MODELS["bp"](train, test, settings.but(hidden=2))

    monkeypatch.setitem(liu2011.MODELS, "small", small)
    forecast = liu2011.Study(dataset(), liu2011.Settings(epochs=2, hidden=9))["small"]
    assert_allclose(forecast.runs, liu2011.Study(dataset(), liu2011.Settings(epochs=2, hidden=2)).bp.runs)
    assert {"epochs", "hidden", "volatile"} & forecast.used == {"epochs"}


def test_settings_that_a_reader_adds_are_read_and_checked_by_their_types():
    @dataclass(frozen=True)
    class Extended(liu2011.Settings):
        logs: bool = True
        alpha: float = 1.0

    settings = Extended(**dict(map(cli.parse_setting, ["logs=False", "alpha=0"])))
    assert settings.changed() == {"logs": False, "alpha": 0}
    for name, wrong in [("logs", "no"), ("hidden", True), ("eta", 0)]:
        with pytest.raises(Refusal, match=name):
            Extended(**{name: wrong})


def test_a_refusal_names_the_model_the_series_and_the_changed_settings_that_it_used():
    with pytest.raises(Refusal, match="pca-bp on made-up, with components=9: components is 9"):
        liu2011.Study(dataset(), liu2011.Settings(components=9, starts=2))["pca-bp"]


@pytest.mark.parametrize(
    "read",
    [
        lambda settings: settings.eta,
        lambda settings: vars(settings)["eta"],
        lambda settings: settings.changed().get("eta", 0.1),
        lambda settings: settings.only(["eta"]).eta,
        lambda settings: settings.but(hidden=2).eta,
        lambda settings: replace(settings, hidden=2).eta,
    ],
)
def test_however_a_model_reads_a_setting_it_is_fitted_again_when_that_differs(read, monkeypatch):
    monkeypatch.setitem(liu2011.MODELS, "mine", lambda train, test, settings: test.forecast(test.last + read(settings)))
    data = dataset()
    studies = [liu2011.Study(data, liu2011.Settings().but(eta=eta)) for eta in (0.5, 0.7)]
    first, second = stacking.forecasts("mine", studies)
    assert_allclose(second.mean - first.mean, 0.2)


@pytest.mark.parametrize("dropped", [0, 1, 3])
def test_components_are_dropped_in_tnas_order(dropped):
    study = liu2011.Study(dataset(), liu2011.Settings(starts=2, dropped=dropped))
    fed, _ = liu2011.independent_components(*study.split, study.settings)
    kept = sorted(study.denoised.order[dropped:])
    assert_allclose(fed.X, study.denoised.sources.transform(study.series)[:, kept], atol=1e-6)
