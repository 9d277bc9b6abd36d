import csv
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import savgol_filter
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import RandomForestRegressor, StackingRegressor, VotingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, Ridge, SGDRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from nnfinance import lssvm
from nnfinance.comparison import plots
from nnfinance.forecast import windows
from nnfinance.forecast.scaling import scaled
from nnfinance.report import style
from tests.comparison.examples import FRAME, PRICES, compare
from tests.strategies import market


@pytest.mark.parametrize("options", [{}, {"protocol": "levels", "lags": 5, "refit": 7}])
def test_an_own_model_is_treated_as_ours_are(options):
    estimator = LinearRegression()
    result = compare(FRAME, own={"mine": estimator, "made": lambda X, y: LinearRegression().fit(X, y)}, **options)
    for name in ["mine", "made"]:
        assert_allclose(result.forecasts[name].mean, result.forecasts["linear"].mean)
        assert result.intervals[name] == pytest.approx(result.intervals["linear"])
    assert not hasattr(estimator, "coef_")


def test_an_earlier_fit_does_not_reach_the_backtest():
    fresh, used = (SGDRegressor(warm_start=True, random_state=0) for _ in range(2))
    table = compare(FRAME, own={"fresh": fresh, "used": used.fit(np.eye(3), [0.1, 0.2, 0.3])}).table()
    assert_array_equal(table["used"], table["fresh"])


class Constant:
    def __init__(self, prediction):
        self.prediction = prediction

    def fit(self, X, y):
        self.fitted = True

    def predict(self, X):
        return np.full(len(X), self.prediction)


def test_an_own_model_needs_no_scikit_learn_and_fails_alone():
    own = {
        "zero": Constant(0),
        "nan": Constant(np.nan),
        "huge": Constant(2e4),
        "broken": lambda X, y: {}["\x1b[2J"],
        "none": lambda X, y: None,
    }
    result = compare(FRAME, models=[], own=own)
    assert (list(result.forecasts), list(result.skipped)) == (
        ["naive", "drift", "zero"],
        ["nan", "huge", "broken", "none"],
    )
    assert "broken: failed: KeyError" in str(result)
    assert not hasattr(own["zero"], "fitted")


def test_the_table_is_the_csv_and_names_stay_text(tmp_path):
    names = ["=1+1", 'a,"b"', "_$x^$", "森林"]
    result = compare(FRAME, own=dict.fromkeys(names, lssvm.fit))
    result.save(tmp_path)  # a missing glyph would warn, and bad mathtext would raise
    header, *lines = csv.reader((tmp_path / "forecasts.csv").read_text("utf-8").splitlines())
    table = pd.DataFrame(result.table())
    assert list(table) == ["date", "actual", "naive", "drift", "linear", *names]
    assert header == [*table.columns[:5], "'=1+1", *names[1:]]
    assert_array_equal(np.array(lines)[:, 1:].astype(float), table.iloc[:, 1:])
    legend = style.Picture.of(plots.forecasts, result).legends[0]
    assert [text.get_text() for text in legend.texts[-2:]] == [r"“_\$x^\$”", "Your model 4"]


# Later rows


def centred_mean(X):
    padded = np.pad(X, [(1, 1), (0, 0)], mode="edge")
    return (padded[:-2] + padded[1:-1] + padded[2:]) / 3


def next_row_after_a_large_move(X):
    """This reads ahead on only a few rows."""
    following = np.vstack([X[1:], X[-1:]])
    return np.where(np.abs(X[:, -1:]) > 1.5, following, X)


def before_ridge(transform):
    return make_pipeline(FunctionTransformer(transform), Ridge())


READERS = {
    "centred mean": centred_mean,
    "two rows on": lambda X: np.roll(X, -2, axis=0),
    "now and then": next_row_after_a_large_move,
    "less the mean of all": lambda X: X - X.mean(axis=0),
}


@pytest.mark.parametrize("refit", [None, 2, 7])
@pytest.mark.parametrize("reader", READERS)
def test_no_forecast_depends_on_later_rows(reader, refit):
    changed = PRICES.close.copy()
    changed[135:] *= np.linspace(1.1, 0.9, 15)
    own = {"mine": before_ridge(READERS[reader])}
    before, after = (compare(close, own=own, refit=refit).table()["mine"] for close in (PRICES.close, changed))
    assert_array_equal(before[:16], after[:16])  # up to the forecast of the first price that changed


def test_a_smoother_along_the_rows_wins_nothing_and_is_pointed_out():
    result = compare(market(np.random.default_rng(0), 500).close, own={"mine": before_ridge(centred_mean)})
    assert result.beats_naive == []
    assert "mine predicts a row differently when its neighbours change" in str(result)


def test_a_model_that_cannot_do_without_later_rows_fails():
    smoother = before_ridge(partial(savgol_filter, window_length=5, polyorder=2, axis=0))
    assert "must not depend on later rows" in compare(FRAME, own={"mine": smoother}).skipped["mine"]


def test_a_model_may_use_earlier_rows():
    model = before_ridge(partial(np.cumsum, axis=0))
    rows = windows.lagged(PRICES, "changes")
    train, test = scaled(rows[:-30], rows[-30:])
    all_at_once = test.forecast(model.fit(train.X, train.y).predict(test.X))
    assert_allclose(compare(FRAME, own={"mine": model}).table()["mine"], all_at_once.mean)


def test_a_forest_is_not_asked_row_by_row():
    result = compare(FRAME, own={"forest": RandomForestRegressor(5, random_state=0)})
    assert result.forecasts["forest"].setting == {}


def test_a_model_may_write_into_its_inputs():
    in_place = make_pipeline(FunctionTransformer(lambda X: np.multiply(X, 2, out=X)), LinearRegression())
    result = compare(FRAME, own={"mine": in_place})
    assert_allclose(result.table()["mine"], result.table()["linear"])


# Earlier fits


class Rule(RegressorMixin, BaseEstimator):
    """It has nothing to learn, and so always counts as fitted."""

    def fit(self, X, y):
        return self

    def predict(self, X):
        return 0.1 * X[:, -1]

    def __sklearn_is_fitted__(self):
        return True


class Plain:
    def __init__(self):
        self.lambda_ = 1.0
        self.coef_ = None
        self.losses_ = []
        self.n_iter_ = 0

    def fit(self, X, y):
        self.coef_ = np.linalg.solve(X.T @ X + self.lambda_ * np.eye(X.shape[1]), X.T @ y)
        return self

    def predict(self, X):
        return X @ self.coef_


class Private(Rule):
    """Only `__sklearn_is_fitted__` tells that it has been fitted."""

    def fit(self, X, y):
        self._mean = y.mean()
        return self

    def __sklearn_is_fitted__(self):
        return hasattr(self, "_mean")


class Wrapper(Constant):
    def __init__(self, **parts):
        super().__init__(0)
        self.parts = parts | {"itself": self}


EARLIER = np.eye(3), np.array([0.1, 0.2, 0.3])
FROZEN = FrozenEstimator(Ridge().fit(*EARLIER))


@pytest.mark.parametrize(
    "model",
    [
        FROZEN,
        make_pipeline(StandardScaler(), FROZEN),
        make_pipeline(FrozenEstimator(StandardScaler().fit(*EARLIER)), Ridge()),
        VotingRegressor([("new", Ridge()), ("old", FROZEN)]),
        GridSearchCV(make_pipeline(Ridge()), {"ridge": [FROZEN]}),
        FrozenEstimator(Private().fit(*EARLIER)),
        Plain().fit(*EARLIER),
        Wrapper(inner=Ridge().fit(*EARLIER)),
    ],
)
def test_a_copy_that_keeps_an_earlier_fit_fails(model):
    assert "keeps an earlier fit" in compare(FRAME, own={"mine": model}).skipped["mine"]


@pytest.mark.parametrize(
    "model",
    [
        Rule(),
        Plain(),
        Private(),
        make_pipeline(StandardScaler(), Rule()),
        make_pipeline(make_pipeline(StandardScaler(), FunctionTransformer()), Ridge()),
        make_pipeline(StandardScaler(), Ridge()).fit(*EARLIER),  # its copy forgets
        Wrapper(inner=Ridge(), kind=Ridge),
    ],
)
def test_a_model_that_keeps_no_fit_runs(model):
    assert compare(FRAME, own={"mine": model}).skipped == {}


def test_an_estimator_whose_predict_appears_once_it_is_fitted_runs():
    stack = StackingRegressor([("ridge", Ridge())])
    assert not hasattr(stack, "predict")
    assert "stack" in compare(FRAME, own={"stack": stack}).forecasts
