"""The user's own models, kept from seeing the prices that they are to forecast.

There are two ways in which one could. It may hold an earlier fit on the whole series. Or it may read the next row
of X, whose lags contain the answer to this one.
"""

import copy
import keyword
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nnfinance.errors import Refusal
from nnfinance.forecast.rows import Forecast, Rows
from nnfinance.numerics import Array, checks

ROUNDING = 1e-6  # in standard deviations of the target; single precision differs by less from one call to another
ROW_BY_ROW = {"predict": "row-by-row"}  # shown as the setting of a model whose forecast of a row uses other rows


@dataclass(frozen=True)
class OwnModel:
    """A model made from an estimator, or from a function of X and y that returns something with `predict`."""

    given: Any

    def __call__(self, train: Rows, test: Rows, settings: object = None) -> Forecast:
        fitted = self.fit(train)
        predicted = predict(fitted, test.X)
        if takes_each_row_alone(fitted, test.X, predicted):
            return test.forecast(predicted)
        fitted = self.fit(train)  # afresh, in case it remembers the rows that it has just been shown
        return replace(test.forecast(predict_row_by_row(fitted, test.X)), setting=dict(ROW_BY_ROW))

    def fit(self, train: Rows) -> Any:
        X, y = train.X.copy(), train.y.copy()  # the model may write into them
        with their_errors_as_refusals():
            if not is_estimator(self.given):
                return self.given(X, y)
            estimator = unfitted_copy(self.given)
            estimator.fit(X, y)
            return estimator


def is_estimator(given: Any) -> bool:
    """Look in its class too, since an ensemble of scikit-learn's shows its `predict` only once it is fitted."""
    return hasattr(given, "fit") and (hasattr(given, "predict") or hasattr(type(given), "predict"))


@contextmanager
def their_errors_as_refusals() -> Iterator[None]:
    """Whatever goes wrong in the user's model is a reason to list it as failed, and to run the others."""
    try:
        yield
    except (Refusal, MemoryError):
        raise
    except Exception as error:
        raise Refusal(f"{type(error).__name__}: {error}") from error


# Later rows.


def predict(fitted: Any, X: Array) -> Array:
    with their_errors_as_refusals():
        predicted = np.atleast_1d(fitted.predict(X.copy()))
    return checks.vector("its prediction", predicted, len(X)).copy()


def takes_each_row_alone(fitted: Any, X: Array, predicted: Array) -> bool:
    """Predict the even rows and the odd rows apart, so that every row loses its neighbours. Tell if nothing changes."""
    if len(X) == 1:
        return True
    apart = np.empty(len(X))
    try:
        apart[0::2] = predict(fitted, X[0::2])
        apart[1::2] = predict(fitted, X[1::2])
    except Refusal:
        return False
    return bool(np.abs(apart - predicted).max() <= ROUNDING)


def predict_row_by_row(fitted: Any, X: Array) -> Array:
    """Forecast each row from the rows up to it, as on the day itself."""
    try:
        return np.array([predict(fitted, X[: row + 1])[-1] for row in range(len(X))])
    except Refusal as error:
        raise Refusal(f"a forecast must not depend on later rows, and without them: {error}") from error


# Earlier fits.


def unfitted_copy(estimator: Any) -> Any:
    """Copy an estimator, in scikit-learn's way if it has one, since that forgets a fit. Refuse one that is kept."""
    fresh = estimator.__sklearn_clone__() if hasattr(estimator, "__sklearn_clone__") else copy.deepcopy(estimator)
    for part in estimators_in(fresh, seen=set()):
        if sign := sign_of_a_fit(part):
            raise Refusal(
                f"its copy keeps an earlier fit, which may have seen the held-out prices: {type(part).__name__} "
                f"{sign}; pass a model that has not been fitted"
            )
    return fresh


def estimators_in(value: Any, seen: set[int]) -> Iterator[Any]:
    """Yield the value if it is an estimator, and each estimator within it, such as the steps of a pipeline."""
    if id(value) in seen or isinstance(value, type):
        return
    seen.add(id(value))
    contents: Any = ()
    if any(hasattr(value, method) for method in ("fit", "predict")):
        yield value
        contents = attributes(value).values()
    elif isinstance(value, Mapping):
        contents = value.values()
    elif isinstance(value, list | tuple | set):
        contents = value
    for item in contents:
        yield from estimators_in(item, seen)


def attributes(estimator: Any) -> dict[str, Any]:
    return getattr(estimator, "__dict__", {})


def sign_of_a_fit(estimator: Any) -> str | None:
    """Apply scikit-learn's two conventions: what was learned ends in an underscore, or the estimator says so."""
    for name, value in attributes(estimator).items():
        is_learned = name.endswith("_") and not name.startswith("__") and not keyword.iskeyword(name[:-1])  # lambda_
        if is_learned and not is_blank(value):
            return f"has {name}"

    # A pipeline only repeats what its last step says. A rule with nothing to learn says so even when it is brand new.
    has_parts = len(list(estimators_in(estimator, seen=set()))) > 1
    if not has_parts and says_it_is_fitted(estimator) and not says_it_is_fitted(object.__new__(type(estimator))):
        return "says that it is fitted"
    return None


def is_blank(value: Any) -> bool:
    """Tell whether this is what a class might start with: None, False, zeros, or something empty."""
    if isinstance(value, np.ndarray | np.generic | int | float):
        return np.count_nonzero(value) == 0
    return value is None or (isinstance(value, list | tuple | dict | set | str) and not value)


def says_it_is_fitted(estimator: Any) -> bool:
    with suppress(AttributeError):
        return bool(estimator.__sklearn_is_fitted__())
    return False
