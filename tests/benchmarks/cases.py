"""What `speed.py` times: each method and its peers, with the same data and settings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from pyGRNN import GRNN
from sklearn.decomposition import PCA, FastICA
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR, LinearSVR
from statsmodels.nonparametric.kernel_regression import KernelReg

from nnfinance import bp, grnn, ica, kernels, lssvm, metrics, pca, svr

SIZES = (340, 2_200, 10_000)
STEPS = 2_000  # mini-batches for each network, about
PEER_RUNS = 5  # the peer trains networks one after another, so a few tell the time of many
BETA, GAMMA, EPSILON = 2.0, 100.0, 0.1
COSTS, FOLDS = (0.01, 0.1, 1.0, 10.0), TimeSeriesSplit(4)


def data(kind, n, seed):
    """Give standardised X and y to fit, and a quarter as many other rows to predict, dealt out at random."""
    rng, total = np.random.default_rng(seed), n + n // 4
    if kind == "unrelated":
        X = rng.uniform(-1, 1, size=(total, 6)) + rng.laplace(scale=0.15, size=(total, 6))
        y = np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] + 0.5 * X[:, 3] + 0.3 * rng.normal(size=total)
    else:
        series = rng.normal(size=total + 3).cumsum() if kind == "lags" else rng.standard_t(4, size=total + 3)
        windows = np.lib.stride_tricks.sliding_window_view(series, 4)
        X, y = windows[:, :3], windows[:, 3]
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
    kinds: tuple[str, ...] = ("lags", "unrelated")
    peer_repeats: float = 1  # how many times the peer would have to do what is timed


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
    timed = min(runs, PEER_RUNS)
    peers = {"MLPRegressor": partial(their_bp, runs=timed)}
    return Case(partial(our_bp, runs=runs), peers, 0.1, on_training_rows=True, peer_repeats=runs / timed)


def predictor(estimator):
    return lambda X, y: estimator.fit(X, y).predict


def svr_case(kernel, cost, **peers):
    peers = {name: predictor(peer.set_params(C=cost, epsilon=EPSILON)) for name, peer in peers.items()}
    return Case(lambda X, y: svr.fit(X, y, kernel, cost, EPSILON).predict, peers, 0.02)


def our_grid(X, y):
    errors = [
        [metrics.rmse(y[test], machine.predict(X[test])) for machine in svr.path(X[train], y[train], costs=COSTS)]
        for train, test in FOLDS.split(X)
    ]
    return lambda X: np.mean(errors, axis=0)


def grid_search(X, y):
    search = GridSearchCV(SVR(gamma="auto"), {"C": COSTS}, scoring="neg_root_mean_squared_error", cv=FOLDS, refit=False)
    scores = search.fit(X, y).cv_results_["mean_test_score"]
    return lambda X: -scores


def our_lssvm(X, y):
    return lssvm.fit(X, y, gamma=GAMMA).predict


def kernel_ridge(X, y):
    """KernelRidge has no bias. A constant second target, on the same factorisation, supplies it exactly."""
    model = KernelRidge(1 / GAMMA, kernel="rbf", gamma=1 / X.shape[1]).fit(X, np.column_stack([y, np.ones_like(y)]))
    b = np.divide(*model.dual_coef_.sum(axis=0))
    return lambda X: model.predict(X) @ [1, -b] + b


def nystroem(X, y, rank):
    """Ridge regression on the kernel at some random rows. Only comparing the answers tells whether they were enough."""
    features = Nystroem(gamma=1 / X.shape[1], n_components=min(rank, len(X)), random_state=0)
    return make_pipeline(features, Ridge(1 / GAMMA)).fit(X, y).predict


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


def fastica(X, y, start, solver):
    return FastICA(tol=1e-6, w_init=start, whiten_solver=solver).fit(X).transform


def cases(X):
    """A peer's name ends at its first comma; what follows tells its settings apart."""
    ridges = {f"Nystroem + Ridge, {rank}": partial(nystroem, rank=rank) for rank in (100, 300, 1_000)}
    icas = {f"FastICA, {solver}": partial(fastica, start=same_start(X), solver=solver) for solver in ("svd", "eigh")}
    return {
        "BP, one network": bp_case(1),
        "BP, 100 seeds": bp_case(100),
        "SVR, linear": svr_case(kernels.Linear(), 1.0, SVR=SVR(kernel="linear"), LinearSVR=LinearSVR(random_state=0)),
        "SVR, Gaussian, cost 1": svr_case(None, 1.0, SVR=SVR(gamma="auto")),
        "SVR, Gaussian, cost 100": svr_case(None, 100.0, SVR=SVR(gamma="auto")),
        "SVR, grid of costs": Case(our_grid, {"GridSearchCV": grid_search}, 0.02, kinds=("lags", "returns")),
        "LS-SVM": Case(our_lssvm, {"KernelRidge": kernel_ridge, **ridges}, 1e-3),
        "GRNN": Case(lambda X, y: grnn.fit(X, y, BETA).predict, {"pyGRNN": pygrnn, "KernelReg": kernel_reg}, 1e-9),
        "FastICA": Case(lambda X, y: ica.fit(X).transform, icas, 1e-6, unmatched),
        "PCA": Case(
            lambda X, y: pca.fit(X).transform,
            {"PCA": lambda X, y: make_pipeline(StandardScaler(), PCA()).fit(X).transform},
            1e-6,
            lambda ours, theirs: largest_difference(np.abs(ours), np.abs(theirs)),
        ),
    }
