"""The walkthrough's pictures of RBF, GRNN, SVR and LS-SVM."""

import numpy as np
from matplotlib import colormaps

from nnfinance.report import style
from nnfinance.report.style import Picture
from nnfinance.report.teaching import curve_examples as examples
from nnfinance.report.teaching.curve_examples import GRID
from nnfinance.report.teaching.ranges import within


@within(centres=(2, 10), epochs=(1, 10_000))
def teach_rbf(centres: int = 4, epochs: int = 100, seed: int = 0) -> Picture:
    """RBF's centres and their shares, before and after training"""
    X, y = examples.noisy_sine(seed)
    moments = examples.rbf_training(X, y, centres, epochs)
    colours = colormaps["viridis"](np.linspace(0, 0.85, centres))

    title = f"An RBF network of {centres} centres, on a made-up noisy sine"
    fig, axes = style.figure(title, 2, 2, height=4.8, sharex=True, sharey="row", height_ratios=[2, 1])
    for (top, bottom), network, name in zip(axes.T, moments, ["At the start", f"After epoch {epochs}"]):
        top.plot(X, y, ".", color=style.GREY, ms=4, label="Training rows")
        top.plot(GRID, network.curve, color=style.INK, lw=1.8, label="Forecast φ")
        top.plot([], [], "D", color="white", mec=style.INK, label="A centre c at its value w, coloured like its share")
        for i, colour in enumerate(colours):
            top.plot(network.positions[i], network.values[i], "D", color=colour, mec=style.INK, ms=7)
            bottom.plot(GRID, network.shares[i], color=colour)
            bottom.fill_between(GRID, network.shares[i], color=colour, alpha=0.15, lw=0)
        top.set_title(f"{name}: cost {network.cost:.2g}")
        bottom.set_xlabel("x")
    axes[0, 0].set_ylabel("y")
    axes[1, 0].set_ylabel("Share p")
    style.legend(fig)
    return fig


@within(beta=(1e-6, 1e6, None))
def teach_grnn(beta: float | None = None, seed: int = 0) -> Picture:
    """GRNN with three values of β; the middle one is beta, or else the leave-one-out choice"""
    X, y = examples.noisy_sine(seed)
    networks = examples.grnn_networks(X, y, beta)

    title = "GRNN on a made-up noisy sine: a small β tends to the mean, and a large one to the nearest row"
    fig, axes = style.figure(title, 1, 3, height=3, sharey=True)
    for ax, network in zip(axes, networks):
        ax.plot(X, y, ".", color=style.INK, ms=4, label="Training rows")
        ax.plot(GRID, network.predict(GRID[:, None]), color=style.colour("grnn"), lw=1.8, label="GRNN")
        ax.set(title=f"β = {network.beta:.4g}", xlabel="x")
    if beta is None:
        axes[1].set_title(f"β = {networks[1].beta:.4g}, by leave-one-out")
    axes[0].set_ylabel("y")
    style.legend(fig)
    return fig


@within(epsilon=(0.0, 10.0), outlier=(-100.0, 100.0))
def teach_tube(epsilon: float = 0.25, outlier: float = 3.0, seed: int = 0) -> Picture:
    """SVR's tube beside LS-SVM's fit, with one outlier"""
    X, y = examples.noisy_sine(seed)
    y = examples.with_outlier(y, outlier)
    tube, squares = examples.machines(X, y, epsilon)

    title = "SVR and LS-SVM on a made-up noisy sine"
    if outlier != 0:
        title += f", with one row moved by {outlier:g}"
    fig, (left, right) = style.figure(title, 1, 2, sharey=True)
    curve = tube.predict(GRID[:, None])
    left.fill_between(GRID, curve - epsilon, curve + epsilon, color=style.colour("svr"), alpha=0.25, lw=0, label="Tube")
    left.plot(GRID, curve, color=style.colour("svr"), lw=1.8, label="SVR")
    right.plot(GRID, squares.predict(GRID[:, None]), color=style.colour("lssvm"), lw=1.8, label="LS-SVM")
    panels = [(left, f"SVR with ε = {epsilon:g}", tube.support), (right, "LS-SVM", np.flatnonzero(squares.alpha))]
    for ax, name, used in panels:
        ax.plot(GRID, np.sin(GRID), color=style.GREY, ls=":", label="sin x")
        ax.plot(X, y, "o", color=style.INK, mfc="white", ms=4, label="Row with no weight")
        ax.plot(X[used], y[used], "o", color=style.INK, ms=4, label="Row in the predictor")
        ax.set(title=f"{name} keeps {len(used)} of {len(y)} rows", xlabel="x", xlim=(-0.2, 6.5))
    left.set_ylabel("y")
    style.legend(fig, 6)
    return fig
