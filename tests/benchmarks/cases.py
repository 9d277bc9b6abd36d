"""What `speed.py` times: each method and its peers, with the same data and settings."""

from collections.abc import Callable
from dataclasses import dataclass, field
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
from tests.benchmarks.stacked import INSTALLED
from tests.strategies import lagged, regression

SIZES = (340, 2_200, 10_000, 40_000)
STEPS = 2_000  # mini-batches for each network, about
PEER_RUNS = 5  # the peer trains networks one after another, so a few tell the time of many
BETA = 2.0  # GRNN's
GAMMA = 100.0  # LS-SVM's
EPSILON = 0.1  # SVR's
COSTS = (0.01, 0.1, 1.0, 10.0)
FOLDS = TimeSeriesSplit(4)
STARTS = {}  # FastICA's, for each X


def series(inputs, n, rng):
    """Make up n rows of one kind of inputs, and their targets."""
    if inputs == "unrelated":
        X = rng.uniform(-1, 1, size=(n, 6)) + rng.laplace(scale=0.15, size=(n, 6))
        return X, np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] + 0.5 * X[:, 3] + 0.3 * rng.normal(size=n)
    if inputs == "5 normal":
        return regression(rng, n, inputs=5)
    if inputs == "10 normal":
        return regression(rng, n, inputs=10)
    if inputs == "repeated":
        return lagged(np.round(0.7 * rng.normal(size=n + 3)))
    if inputs == "lags":
        return lagged(rng.normal(size=n + 3).cumsum())
    return lagged(rng.standard_t(4, size=n + 3))  # returns


def data(inputs, n, seed):
    """Give standardised X and y to fit, and a quarter as many other rows to predict, dealt out at random."""
    rng = np.random.default_rng(seed)
    X, y = series(inputs, n + n // 4, rng)
    order = rng.permutation(len(y))
    fitted = np.sort(order[:n])
    X = (X - X[fitted].mean(axis=0)) / X[fitted].std(axis=0)
    y = (y - y[fitted].mean()) / y[fitted].std()
    return X[fitted], y[fitted], X[order[n:]]


def largest_difference(ours, theirs):
    return np.abs(ours - theirs).max()


@dataclass(frozen=True)
class Peer:
    """Another library's way to do the job."""

    name: str
    fit: Callable  # takes X and y, and returns the function that predicts
    most_rows: dict[str, int] = field(default_factory=dict)  # for each kind of inputs on which it gets too slow
    repeats: float = 1  # how many times it would have to do what is timed
    warm_up: bool = False  # whether a first round, in which it loads and compiles, goes untimed


@dataclass(frozen=True)
class Case:
    """One of our methods, and its peers."""

    name: str
    ours: Callable  # takes X and y, and returns the function that predicts
    peers: list[Peer]
    tolerance: float  # the most disagreement with which a peer counts
    disagreement: Callable = largest_difference
    inputs: tuple[str, ...] = ("lags", "unrelated")
    on_training_rows: bool = False


def network(X):
    """Give the hidden units, η, batch size and epochs: ma2021's at its size, and liu2011's beyond."""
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


def stacked_bp(X, y, trainer, runs):
    hidden, eta, batch, epochs = network(X)
    costs = trainer(X, y, (hidden,), eta, batch, epochs, runs)
    return lambda X: 2 * np.median(costs)


def bp_case(name, runs):
    """The two agree if their final mean squared errors are within a tenth of the target's variance."""
    timed = min(runs, PEER_RUNS)
    peers = [Peer("MLPRegressor", partial(their_bp, runs=timed), repeats=runs / timed)]
    for library, trainer in INSTALLED.items():
        peers.append(Peer(library, partial(stacked_bp, trainer=trainer, runs=runs), warm_up=True))
    return Case(name, partial(our_bp, runs=runs), peers, 0.1, on_training_rows=True)


def our_svr(X, y, kernel=None, cost=1.0):
    return svr.fit(X, y, kernel, cost, EPSILON).predict


def libsvm(X, y, kernel="rbf", cost=1.0):
    return SVR(kernel=kernel, gamma="auto", C=cost, epsilon=EPSILON).fit(X, y).predict


def liblinear(X, y):
    return LinearSVR(epsilon=EPSILON, random_state=0).fit(X, y).predict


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
    """It holds every query's weights at once, so it gets 2,500 queries at a time, which take 800 MB at 40,000 rows."""
    model = GRNN(sigma=(2 * BETA) ** -0.5, calibration="None").fit(X, y)
    return lambda X: np.concatenate([model.predict(X[start : start + 2_500]) for start in range(0, len(X), 2_500)])


def kernel_reg(X, y):
    model = KernelReg(y, X, "c" * X.shape[1], "lc", bw=[(2 * BETA) ** -0.5] * X.shape[1], rng=0)
    return lambda X: model.fit(X)[0]


def our_grnn(X, y):
    return grnn.fit(X, y, BETA).predict


def our_ica(X, y):
    return ica.fit(X).transform


def fastica(X, y, solver):
    """FastICA's steps depend on where it starts, so give the peer our start, in the signs of its own whitening."""
    return FastICA(tol=1e-6, w_init=our_start(X), whiten_solver=solver).fit(X).transform


def our_start(X):
    """Work the start out once for each X, so that it is no part of the peer's fastest round."""
    key = (X.shape, X[0].tobytes())
    if key not in STARTS:
        signs = np.sign(pca.fit(X).eigenvectors[0])
        STARTS[key] = np.random.default_rng(0).standard_normal((len(signs), len(signs))) * signs
    return STARTS[key]


def unmatched(ours, theirs):
    """Give 1 − |r| for the component that has the worst match."""
    k = ours.shape[1]
    return 1 - np.abs(np.corrcoef(ours.T, theirs.T)[:k, k:]).max(axis=1).min()


def our_pca(X, y):
    return pca.fit(X).transform


def their_pca(X, y):
    return make_pipeline(StandardScaler(), PCA()).fit(X).transform


def difference_up_to_sign(ours, theirs):
    return largest_difference(np.abs(ours), np.abs(theirs))


CASES = [
    bp_case("BP, one network", 1),
    bp_case("BP, 100 seeds", 100),
    Case(
        "SVR, linear",
        partial(our_svr, kernel=kernels.Linear()),
        [Peer("LinearSVR", liblinear), Peer("SVR", partial(libsvm, kernel="linear"), {"unrelated": 10_000})],
        tolerance=0.02,
    ),
    Case(
        "SVR, Gaussian, cost 1",
        our_svr,
        [Peer("SVR", libsvm, {"returns": 10_000, "5 normal": 10_000, "10 normal": 10_000})],
        tolerance=0.02,
        inputs=("lags", "returns", "repeated", "unrelated", "5 normal", "10 normal"),
    ),
    Case(
        "SVR, Gaussian, cost 100",
        partial(our_svr, cost=100.0),
        [Peer("SVR", partial(libsvm, cost=100.0), {"unrelated": 10_000})],
        tolerance=0.02,
    ),
    Case(
        "SVR, grid of costs",
        our_grid,
        [Peer("GridSearchCV", grid_search, {"returns": 10_000})],
        tolerance=0.02,
        inputs=("lags", "returns"),
    ),
    Case(
        "LS-SVM",
        our_lssvm,
        [
            Peer("KernelRidge", kernel_ridge, {"lags": 2_200, "unrelated": 10_000}),
            *(Peer("Nystroem + Ridge", partial(nystroem, rank=rank)) for rank in (100, 300, 1_000)),
        ],
        tolerance=1e-3,
    ),
    Case(
        "GRNN",
        our_grnn,
        [Peer("pyGRNN", pygrnn), Peer("KernelReg", kernel_reg, {"lags": 2_200, "unrelated": 2_200})],
        tolerance=1e-9,
    ),
    Case(
        "FastICA",
        our_ica,
        [Peer("FastICA", partial(fastica, solver=solver)) for solver in ("svd", "eigh")],
        tolerance=1e-6,
        disagreement=unmatched,
    ),
    Case("PCA", our_pca, [Peer("PCA", their_pca)], tolerance=1e-6, disagreement=difference_up_to_sign),
]
