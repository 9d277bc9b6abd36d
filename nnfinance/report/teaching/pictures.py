"""The walkthrough's pictures."""

import numpy as np

from nnfinance import gradcheck, rhd
from nnfinance.report import style
from nnfinance.report.style import Picture
from nnfinance.report.teaching import examples as teaching
from nnfinance.report.teaching.examples import EPSILON, GRID


def teach_step(seed: int) -> Picture:
    steps, errors = teaching.difference_errors()
    fig, ax = style.figure("Estimating σ′(1): rounding spoils a short step, and curvature a long one")
    for (name, error), look in zip(errors.items(), [(style.GREY, ":"), (style.GREY, "-"), (style.INK, "-")]):
        ax.loglog(steps, error.clip(1e-16), color=look[0], ls=look[1], label=name)
    ax.axhline(gradcheck.TOLERANCE, color=style.INK, ls="--", lw=0.8, label="Our tolerance")
    ax.axvline(gradcheck.STEP, color=style.INK, ls="-.", lw=0.8, label="Our step")
    ax.set(xlabel="Step h", ylabel="Relative error")
    style.legend(fig)
    return fig


def teach_grnn(seed: int) -> Picture:
    X, y = teaching.noisy_sine(seed)
    fig, axes = style.figure("GRNN as β varies, on a made-up noisy sine", 1, 3, height=3, sharey=True)
    names = ["near the mean", "by leave-one-out", "nearest neighbour"]
    for ax, name, (beta, curve) in zip(axes, names, teaching.grnn_curves(X, y).items()):
        ax.plot(X, y, ".", color=style.INK, ms=4, label="Training rows")
        ax.plot(GRID, curve, color=style.colour("grnn"), lw=1.8, label="GRNN")
        ax.set(title=f"β = {beta:.4g}: {name}", xlabel="x")
    axes[0].set_ylabel("y")
    style.legend(fig)
    return fig


def teach_tube(seed: int) -> Picture:
    X, y = teaching.noisy_sine(seed)
    y, tube, squares = teaching.machines(X, y)
    fig, (left, right) = style.figure("SVR and LS-SVM on a made-up noisy sine with one outlier", 1, 2, sharey=True)
    curve = tube.predict(GRID[:, None])
    left.fill_between(
        GRID, curve - EPSILON, curve + EPSILON, color=style.colour("svr"), alpha=0.25, lw=0, label="ε-tube"
    )
    left.plot(GRID, curve, color=style.colour("svr"), lw=1.8, label="SVR")
    right.plot(GRID, squares.predict(GRID[:, None]), color=style.colour("lssvm"), lw=1.8, label="LS-SVM")
    for ax, name, used in [(left, "SVR", tube.support), (right, "LS-SVM", np.flatnonzero(squares.alpha))]:
        ax.plot(GRID, np.sin(GRID), color=style.GREY, ls=":", label="sin x")
        ax.plot(X, y, "o", color=style.INK, mfc="white", ms=4, label="Row with no weight")
        ax.plot(X[used], y[used], "o", color=style.INK, ms=4, label="Row in the predictor")
        ax.set(title=f"{name} keeps {len(used)} of {len(y)} rows", xlabel="x", xlim=(-0.2, 6.5))
    left.set_ylabel("y")
    style.legend(fig, 6)
    return fig


def teach_ica(seed: int) -> Picture:
    clouds = teaching.unmixing(seed)
    fig, axes = style.figure("PCA and ICA on a made-up mixture of two uniform sources", 1, 4, height=2.6)
    panels = [
        ("The sources", "s", style.GREY),
        ("Their mixture", "x", style.GREY),
        ("PCA: uncorrelated", "PC", style.colour("pca-bp")),
        ("ICA: independent", "IC", style.colour("ica-bp")),
    ]
    for ax, points, (title, symbol, colour) in zip(axes, clouds.values(), panels):
        ax.plot(*points.T, ".", color=colour, ms=2)
        ax.set(title=title, xlabel=f"{symbol}1", ylabel=f"{symbol}2", box_aspect=1)
    return fig


def teach_rhd(seed: int) -> Picture:
    signals, sources, rebuilt = teaching.denoising(seed)
    title = "RHD on a made-up mixture of two waves and faint noise: the component with the least mean goes"
    fig, axes = style.figure(title, 3, 4, height=5, sharex=True)
    for k, (left, *others) in enumerate(axes):
        left.plot(sources[:, k], color=style.GREY, lw=0.8)
        left.set_title(f"IC{k + 1}: mean RHD {rhd.rhd(signals, rebuilt[k]):.2f}", weight="bold")
        for i, (ax, signal, without) in enumerate(zip(others, signals.T, rebuilt[k].T), 1):
            ax.plot(signal, color=style.INK, lw=0.8, label="Signal")
            ax.plot(without, color=style.colour("ica-bp"), label="Rebuilt without the component at the left")
            ax.set(title=f"Signal {i}: RHD {rhd.rhd(signal, without):.2f}", yticks=[])
    for ax in axes[-1]:
        ax.set(xlabel="Time step", xlim=(0, 100))
    style.legend(fig)
    return fig


FIGURES = (teach_step, teach_grnn, teach_tube, teach_ica, teach_rhd)
