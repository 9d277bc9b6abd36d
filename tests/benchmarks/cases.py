"""What `speed.py` times: each method and its peers, with the same data and settings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from pyGRNN import GRNN
from sklearn.decomposition import PCA, FastICA
from sklearn.kernel_ridge import KernelRidge
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from statsmodels.nonparametric.kernel_regression import KernelReg

from nnfinance import bp, grnn, ica, kernels, lssvm, pca, svr

SIZES = (340, 2_200, 20_000)
KINDS = ("lags", "unrelated")
STEPS = 2_000  # mini-batches for each network, about
BETA, GAMMA = 2.0, 100.0


def data(kind, n, seed):
    """Give standardised X and y to fit, and a quarter as many other rows to predict, dealt out at random."""
    rng, total = np.random.default_rng(seed), n + n // 4
    if kind == "lags":
        windows = np.lib.stride_tricks.sliding_window_view(rng.normal(size=total + 3).cumsum(), 4)
        X, y = windows[:, :3], windows[:, 3]
    else:
        X = rng.uniform(-1, 1, size=(total, 6)) + rng.laplace(scale=0.15, size=(total, 6))
        y = np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] + 0.5 * X[:, 3] + 0.3 * rng.normal(size=total)
    order = rng.permutation(total)
    fitted = np.sort(order[:n])
    X, y = (X - X[fitted].mean(axis=0)) / X[fitted].std(axis=0), (y - y[fitted].mean()) / y[fitted].std()
    return X[fitted], y[fitted], X[order[n:]]


def largest_difference(ours, theirs):
    return np.abs(ours - theirs).max()


@dataclass(frozen=True)
class Case:
    """Each side takes (X, y) and returns the function that predicts."""

    ours: Callable
    peers: dict[str, Callable]
    tolerance: float
    disagreement: Callable = largest_difference
    on_training_rows: bool = False


def network(X):
    """ma2021's network and batches at its size, and liu2011's beyond."""
    hidden, eta, batch = (3, 0.01, 10) if len(X) < 1000 else (13, 0.1, 32)
    return hidden, eta, batch, max(round(STEPS * batch / len(X)), 1)


def our_bp(X, y, runs):
    hidden, eta, batch, epochs = network(X)
    model = bp.fit(X, y, (hidden,), eta, batch, epochs, runs)
    return lambda X: np.median(((model.predict_runs(X) - y) ** 2).mean(axis=1))


def their_bp(X, y, runs):
    hidden, eta, batch, epochs = network(X)
    plain = {"activation": "logistic", "solver": "sgd", "momentum": 0, "alpha": 0, "n_iter_no_change": epochs + 1}
    same = {"hidden_layer_sizes": (hidden,), "learning_rate_init": eta, "batch_size": batch, "max_iter": epochs}
    models = [MLPRegressor(**plain, **same, random_state=seed).fit(X, y) for seed in range(runs)]
    return lambda X: np.median([((model.predict(X) - y) ** 2).mean() for model in models])


def bp_case(runs):
    """The two agree if their final mean squared errors are within a tenth of the target's variance."""
    return Case(partial(our_bp, runs=runs), {"MLPRegressor": partial(their_bp, runs=runs)}, 0.1, on_training_rows=True)


def svr_case(kernel, cost):
    def ours(X, y):
        model = svr.fit(X, y, kernels.Linear() if kernel == "linear" else kernels.Gaussian(1 / X.shape[1]), cost)
        assert model.converged
        return model.predict

    return Case(ours, {"SVR": lambda X, y: SVR(kernel=kernel, gamma=1 / X.shape[1], C=cost).fit(X, y).predict}, 0.02)


def our_lssvm(X, y):
    return lssvm.fit(X, y, gamma=GAMMA).predict


def kernel_ridge(X, y):
    """KernelRidge has no bias. A constant second target, on the same factorisation, supplies it exactly."""
    model = KernelRidge(1 / GAMMA, kernel="rbf", gamma=1 / X.shape[1]).fit(X, np.column_stack([y, np.ones_like(y)]))
    b = np.divide(*model.dual_coef_.sum(axis=0))
    return lambda X: model.predict(X) @ [1, -b] + b


def pygrnn(X, y):
    return GRNN(sigma=(2 * BETA) ** -0.5, calibration="None").fit(X, y).predict


def kernel_reg(X, y):
    model = KernelReg(y, X, "c" * X.shape[1], "lc", bw=[(2 * BETA) ** -0.5] * X.shape[1], rng=0)
    return lambda X: model.fit(X)[0]


def same_start(X):
    """FastICA's steps depend on where it starts, so give the peer our start, in the signs of its own whitening."""
    axes = pca.fit(X).eigenvectors
    return np.random.default_rng(0).standard_normal((X.shape[1],) * 2) * np.sign(axes[0])


def unmatched(ours, theirs):
    """Give 1 − |r| for the component that has the worst match."""
    k = ours.shape[1]
    return 1 - np.abs(np.corrcoef(ours.T, theirs.T)[:k, k:]).max(axis=1).min()


def fastica(X, y, start):
    return FastICA(tol=1e-6, w_init=start).fit(X).transform


def cases(X):
    return {
        "BP, one network": bp_case(1),
        "BP, 100 seeds": bp_case(100),
        "SVR, linear": svr_case("linear", 1.0),
        "SVR, Gaussian, cost 1": svr_case("rbf", 1.0),
        "SVR, Gaussian, cost 100": svr_case("rbf", 100.0),
        "LS-SVM": Case(our_lssvm, {"KernelRidge": kernel_ridge}, 1e-5),
        "GRNN": Case(lambda X, y: grnn.fit(X, y, BETA).predict, {"pyGRNN": pygrnn, "KernelReg": kernel_reg}, 1e-9),
        "FastICA": Case(
            lambda X, y: ica.fit(X).transform, {"FastICA": partial(fastica, start=same_start(X))}, 1e-6, unmatched
        ),
        "PCA": Case(
            lambda X, y: pca.fit(X).transform,
            {"PCA": lambda X, y: make_pipeline(StandardScaler(), PCA()).fit(X).transform},
            1e-6,
            lambda ours, theirs: largest_difference(np.abs(ours), np.abs(theirs)),
        ),
    }
