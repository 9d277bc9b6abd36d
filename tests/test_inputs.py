"""What every method promises about its caller's data."""

import dataclasses
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from nnfinance import bp, gradcheck, grnn, ica, kernels, lssvm, marquardt, metrics, pca, rbf, rhd, svr

RNG = np.random.default_rng(0)
X, Y = RNG.integers(-3, 4, size=(30, 3)).astype(float), RNG.integers(-2, 3, size=30).astype(float)
REGRESSORS = {
    "bp": partial(bp.fit, epochs=3),
    "marquardt": partial(marquardt.fit, iterations=3),
    "rbf": partial(rbf.fit, epochs=3),
    "grnn": grnn.fit,
    "svr": svr.fit,
    "lssvm": lssvm.fit,
}
METHODS = REGRESSORS | {"pca": lambda X, y: pca.fit(X), "ica": lambda X, y: ica.fit(X)}
each_method = pytest.mark.parametrize("fit", METHODS.values(), ids=METHODS)


def apply(model, X):
    return model.predict(X) if hasattr(model, "predict") else model.transform(X)


def read_only(values):
    values = values.copy()
    values.flags.writeable = False
    return values


@each_method
@pytest.mark.parametrize("convert", [read_only, np.int64, np.float32, np.ndarray.tolist, pd.DataFrame])
def test_any_array_like_gives_the_same_result(fit, convert):
    state = np.random.get_state()[1:3]  # noqa: NPY002
    np.testing.assert_allclose(apply(fit(convert(X), convert(Y)), convert(X)), apply(fit(X, Y), X), atol=1e-9)
    np.testing.assert_equal(np.random.get_state()[1:3], state)  # noqa: NPY002


@each_method
def test_a_model_is_frozen_and_keeps_no_view_of_its_input(fit):
    inputs, targets = X.copy(), Y.copy()
    model = fit(inputs, targets)
    before = apply(model, X)
    inputs[:], targets[:] = 0, 0
    assert_array_equal(apply(model, X), before)
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(model, dataclasses.fields(model)[0].name, None)


@each_method
@pytest.mark.parametrize("bad", [X * np.nan, X + np.inf, X - np.inf, X[:0], X[:, 0], X * 1j, [["a"]], [[1], [1, 2]]])
def test_bad_inputs_are_named(fit, bad):
    with pytest.raises(ValueError, match=r"^X "):
        fit(bad, Y)
    with pytest.raises(ValueError, match=r"^X "):
        apply(fit(X, Y), bad)


@each_method
def test_the_wrong_width_is_named(fit):
    with pytest.raises(ValueError, match="X has 2 columns, but the model was fitted on 3"):
        apply(fit(X, Y), X[:, :2])


@pytest.mark.parametrize("fit", REGRESSORS.values(), ids=REGRESSORS)
@pytest.mark.parametrize("bad", [Y * np.nan, Y[:-1], [], X.T, 1.0])
def test_bad_targets_are_named(fit, bad):
    with pytest.raises(ValueError, match=r"^y "):
        fit(X, bad)


SETTINGS = {
    partial(bp.fit, X, Y): {"hidden": [3, (0,)], "eta": [0], "batch_size": [0], "epochs": [1.5], "runs": [0]},
    partial(bp.fit, X, Y, (2,)): {"seed": [-1, None], "slope": [-1], "output": ["tanh"], "threshold": [-1]},
    partial(marquardt.fit, X, Y): {"hidden": [3, (0,), [[1], 2]], "iterations": [0, 1.5], "runs": [0]},
    partial(marquardt.fit, X, Y, (2,)): {"seed": [-1, None, [], [0, 0.5]], "slope": [0], "output": ["tanh"]},
    partial(rbf.fit, X, Y): {"centres": [0, 31], "epochs": [0], "runs": [0]},
    partial(grnn.fit, X, Y): {"beta": [-1, 0, np.nan, np.inf, "1"]},
    partial(svr.fit, X, Y): {"kernel": ["rbf"], "cost": [-1, 0], "epsilon": [-1], "tol": [0], "max_steps": [0]},
    lambda cost: list(svr.path(X, Y, costs=[1, cost])): {"cost": [0, np.nan]},
    partial(lssvm.fit, X, Y): {"kernel": [kernels.Linear, kernels.Polynomial(gamma=1e40, degree=20)], "gamma": [-1, 0]},
    partial(ica.fit, X): {"scheme": ["parallel"], "contrast": ["exp"], "tol": [0], "max_iter": [0]},
    ica.LogCosh: {"a": [0.9, 2.1, "1"]},
    kernels.Gaussian: {"gamma": [-1]},
    kernels.Polynomial: {"gamma": [0], "degree": [0, 2.5], "coef0": [np.nan]},
    kernels.Sigmoid: {"gamma": [0], "coef0": [np.inf]},
    partial(metrics.mse, [1, 2]): {"predicted": [[1], [1, np.nan]]},
    partial(rhd.rhd, [1, 2]): {"reconstructed": [[1, 2, 3], [1, np.nan]]},
    partial(metrics.mse, predicted=[1, 2]): {"actual": [[1, np.nan]]},
    partial(rhd.rhd, reconstructed=[1, 2]): {"original": [[1, np.nan]]},
    metrics.log_return: {"prices": [[1, np.nan]]},
    partial(gradcheck.check, np.sum, [1], x=[1]): {"x": [[np.nan]], "h": [-1]},
}


@pytest.mark.parametrize(
    ("call", "name", "value"),
    [(call, name, value) for call, bad in SETTINGS.items() for name, values in bad.items() for value in values],
)
def test_bad_settings_are_named(call, name, value):
    with pytest.raises(ValueError, match=rf"\b{name}\b"):
        call(**{name: value})


@pytest.mark.parametrize(
    ("fit", "shape", "limit"),
    [
        (partial(bp.fit, runs=10**7), (30, 3), 100_000_000),
        (partial(rbf.fit, centres=1000, epochs=1, runs=2), (10_001, 1), 20_000_000),
        (partial(marquardt.fit, runs=10**7), (30, 3), 100_000_000),
        (partial(marquardt.fit, hidden=(400,)), (30, 3), 2_000),
        (partial(marquardt.fit, hidden=(300,)), (70_000, 3), 100_000_000),
        (rbf.fit, (9, 1), 9),
        (grnn.fit, (200_001, 1), 200_000),
        (svr.fit, (50_001, 1), 50_000),
        (partial(svr.fit, kernel=kernels.Linear()), (1_000_001, 1), 1_000_000),
        (partial(svr.fit, kernel=kernels.Sigmoid()), (4_001, 1), 4_000),
        (lssvm.fit, (100_001, 1), 100_000),
        (partial(lssvm.fit, kernel=kernels.Sigmoid()), (20_001, 1), 20_000),
        (METHODS["pca"], (2, 2_001), 2_000),
        (METHODS["pca"], (25_001, 2_000), 50_000_000),
        (METHODS["ica"], (2, 201), 200),
        (lambda X, y: rhd.denoise(X, starts=10**12), (30, 3), 1_000),
        (lambda X, y: list(ica.fit_each(X, range(10**12), "deflation")), (30, 3), 1_000),
        (partial(bp.fit, seed=range(10**12)), (30, 3), 100_000_000),
        (partial(rbf.fit, runs=np.int64(10**18)), (30, 3), 20_000_000),
    ],
)
def test_input_past_a_limit_is_refused_with_a_remedy(fit, shape, limit):
    with pytest.raises(ValueError, match=rf"^[a-z].* over the limit of {limit:,}; [a-z]+ "):
        fit(np.broadcast_to(1.0, shape), np.ones(shape[0]))


@pytest.mark.parametrize("fit", [REGRESSORS["bp"], REGRESSORS["marquardt"], REGRESSORS["rbf"], ica.fit])
def test_the_seed_matters(fit):
    data = [X] if fit is ica.fit else [X, Y]
    assert (apply(fit(*data, seed=1), X) != apply(fit(*data, seed=2), X)).any()


def test_the_equations_need_only_numpy():
    code = "import sys; from nnfinance import grnn, lssvm, marquardt, metrics, rbf, rhd, svr; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "numpy" in loaded
    assert not {"matplotlib", "scipy", "sklearn", "pandas", "charset_normalizer"} & set(loaded)
