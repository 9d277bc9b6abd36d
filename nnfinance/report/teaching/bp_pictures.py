"""The walkthrough's pictures of back-propagation."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from nnfinance import gradcheck
from nnfinance.report import style
from nnfinance.report.style import Picture
from nnfinance.report.teaching import bp_examples as examples
from nnfinance.report.teaching.bp_examples import EDGE, NOISE
from nnfinance.report.teaching.ranges import within

BLUE, RED = "#0072B2", "#D55E00"


@within(x=(-10.0, 10.0), y=(-10.0, 10.0))
def teach_backprop(x: float = 2.0, y: float = 1.0) -> Picture:
    """One sample's values going forward through a 1-1-1 network, and its errors coming back"""
    sweep = examples.on_paper(x, y)
    (w2, w3), (b2, b3) = sweep.w, sweep.b

    fig, ax = style.figure("Back-propagation on one sample: the values go forward, and the errors δ come back")
    # The five circles are at 0 to 4. Above each is its value, and below it the cost's derivative by that value.
    circles = ["$x$", "$z^2$", "$a^2$", "$z^3$", "$C$"]
    values = [x, sweep.z[0], sweep.a[0], sweep.z[1], sweep.cost]
    for place, (symbol, value) in enumerate(zip(circles, values)):
        ax.plot(place, 0, "o", ms=34, mfc="white", mec=style.INK)
        ax.text(place, 0, symbol, ha="center", va="center", size=13)
        _write(ax, place, 0.5, f"{value:.3g}", BLUE, size=13, weight="bold")
    forward = [
        f"$w^2 x + b^2$\n$w^2 = {w2:g},\\ b^2 = {b2:g}$",
        "$\\sigma(z^2)$",
        f"$w^3 a^2 + b^3$\n$w^3 = {w3:g},\\ b^3 = {b3:g}$",
        f"$(z^3 - y)^2 / 2$\n$y = {y:g}$",
    ]
    for place, formula in enumerate(forward):
        _arrow(ax, (place + 0.2, 0.08), (place + 0.8, 0.08), BLUE)
        _write(ax, place + 0.5, 0.16, formula, BLUE, va="bottom", size=9)

    backward = {3: "$z^3 - y$", 2: "times $w^3$", 1: f"times $\\sigma'(z^2)$,\nwhich is {sweep.sigmoid_slope:.3g}"}
    for place, factor in backward.items():
        _arrow(ax, (place + 0.8, -0.08), (place + 0.2, -0.08), RED)
        _write(ax, place + 0.5, -0.16, factor, RED, va="top", size=9)
    _write(ax, 3, -0.52, f"$\\delta^3$ = {sweep.delta[1]:.3g}", RED, size=13, weight="bold")
    _write(ax, 2, -0.52, f"$\\partial C / \\partial a^2$ = {w3 * sweep.delta[1]:.3g}", RED, size=10.5)
    _write(ax, 1, -0.52, f"$\\delta^2$ = {sweep.delta[0]:.3g}", RED, size=13, weight="bold")
    for place, layer, below, dw, db in zip([1, 3], [2, 3], ["x", "a^2"], sweep.dw, sweep.db):
        _arrow(ax, (place, -0.64), (place, -0.84), RED)
        by_weight = f"$\\partial C / \\partial w^{layer} = \\delta^{layer} {below}$ = {dw:.3g}"
        by_bias = f"$\\partial C / \\partial b^{layer} = \\delta^{layer}$ = {db:.3g}"
        _write(ax, place, -0.88, f"{by_weight}\n{by_bias}", RED, va="top", size=10.5)

    for left, right, name in [(-0.25, 0.25, "Input"), (0.75, 2.25, "Hidden unit"), (2.75, 3.25, "Output, $a^3 = z^3$")]:
        ax.plot([left, left, right, right], [0.68, 0.74, 0.74, 0.68], color=style.GREY, lw=0.8)
        _write(ax, (left + right) / 2, 0.78, name, style.INK, va="bottom")
    _write(ax, 4, 0.78, "Cost", style.INK, va="bottom")
    ax.set(xlim=(-0.35, 4.3), ylim=(-1.25, 1))
    ax.set_axis_off()
    return fig


def _write(ax: Axes, x: float, y: float, text: str, colour: str, va: str = "center", **font: Any) -> None:
    ax.text(x, y, text.replace("-", "−"), color=colour, ha="center", va=va, **font)


def _arrow(ax: Axes, start: tuple[float, float], end: tuple[float, float], colour: str) -> None:
    ax.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": colour, "lw": 1.5})


@within(hidden=(1, 50))
def teach_units(hidden: int = 3, seed: int = 0) -> Picture:
    """Hidden units' sigmoids adding up to a fitted curve"""
    X, y, network = examples.fitted_curve(hidden, seed)
    x = np.linspace(-2.5 * EDGE, 2.5 * EDGE, 400)

    title = f"A 1-{hidden}-1 network on made-up rows: a sum of sigmoids, each of which levels off"
    fig, (left, right) = style.figure(title, 1, 2, sharex=True)
    left.set_prop_cycle(color=colormaps["viridis"](np.linspace(0, 0.85, hidden)))
    left.plot(x, examples.unit_parts(network, x).T, lw=1.5)
    left.set(title="What each hidden unit adds, $w^3_j\\,\\sigma(w^2_j x + b^2_j)$", xlabel="x")
    right.plot(X, y, ".", color=style.GREY, ms=4, label="Training rows")
    right.plot(x, examples.true_curve(x), color=style.GREY, ls=":", label="True curve")
    right.plot(x, network.predict(x[:, None]), color=style.INK, lw=1.8, label="Network")
    right.set(title="Their sum, plus the bias $b^3$", xlabel="x", ylabel="y")
    for ax in (left, right):
        ax.axvspan(-EDGE, EDGE, color=style.SHADE, alpha=0.6, lw=0, zorder=0, label="Training range")
    style.legend(fig)
    return fig


@within(eta=(0.001, 1000.0))
def teach_descent(eta: float = 10.0) -> Picture:
    """Descent on a cost surface at a tenth of eta, at eta and at five times it, and Levenberg-Marquardt"""
    paths = {f"η = {rate:g}": examples.descent_path(rate) for rate in (eta / 10, eta, eta * 5)}
    paths["Levenberg-Marquardt"] = examples.marquardt_path()
    surface = examples.cost_surface()
    w, b = surface.w, surface.b

    title = f"Up to {examples.STEPS} steps on the cost of one sigmoid unit, σ(wx + b), fitted to made-up rows"
    fig, axes = style.figure(title, 2, 4, height=4.4, sharex="row", sharey="row", height_ratios=[5, 3])
    for (top, bottom), (name, path) in zip(axes.T, paths.items()):
        costs = examples.unit_cost(*path.T)
        top.contourf(w, b, np.log(surface.cost), levels=14, cmap="Blues_r", alpha=0.55)
        top.plot(*path.T, "o-", color=RED, ms=2.5, lw=0.9, label="Steps")
        top.plot(*path[0], "s", color=style.INK, ms=5, label="Start")
        top.plot(*surface.best, "*", color="white", mec=style.INK, ms=8, label="Least cost")
        top.set(xlim=(w.min(), w.max()), ylim=(b.min(), b.max()), xlabel="Weight w")
        top.set_title(f"{name}\n{examples.outcome(path, surface)}")
        top.grid(False)
        bottom.semilogy(costs, "o-", color=RED, ms=2.5, lw=0.9)
        bottom.axhline(surface.cost.min(), color=style.INK, ls=":", lw=0.8)
        bottom.set_xlabel("Step")
    axes[0, 0].set_ylabel("Bias b")
    axes[1, 0].set_ylabel("Cost")
    style.legend(fig)
    return fig


@within(hidden=(1, 100), rows=(5, 2000))
def teach_overfit(hidden: int = 20, rows: int = 20, seed: int = 0) -> Picture:
    """Training and test error against the steps, for a network of 2 hidden units and one of your size"""
    sizes = [2, hidden]
    X, y, histories = examples.overfitting(sizes, rows, seed)
    x = np.linspace(X.min(), X.max(), 400)

    title = f"Two networks trained by Levenberg-Marquardt on {rows} made-up rows, and tested on fresh ones"
    fig, axes = style.figure(title, 2, 2, height=5, sharex="row", sharey="row")
    for (top, bottom), size, history in zip(axes.T, sizes, histories):
        steps = np.arange(1, len(history.test) + 1)
        top.plot(steps, history.training, color=BLUE, lw=1.6, label="Training error")
        top.plot(steps, history.test, color=RED, lw=1.6, ls="--", label="Test error")
        top.axhline(NOISE, color=style.INK, lw=0.6, label="The noise")
        errors = f"{history.training[-1]:.2f} in training, {history.test[-1]:.2f} on the test"
        top.set(title=f"1-{size}-1 ends at {errors}", xlabel="Step")
        bottom.plot(X, y, ".", color=style.GREY, ms=5, label="Training rows")
        bottom.plot(x, examples.true_curve(x), color=style.GREY, ls=":", label="True curve")
        bottom.plot(x, history.network.predict(x[:, None]), color=style.INK, lw=1.5, label="Network")
        bottom.set(title="After the last step", xlabel="x")
    axes[0, 0].set(ylabel="RMSE", ylim=(0, 1.2))
    axes[1, 0].set(ylabel="y", ylim=(-3, 3))
    style.legend(fig, 6)
    return fig


@within(z=(-30.0, 30.0))
def teach_step(z: float = 1.0) -> Picture:
    """The error of three finite differences for σ′(z), against the step"""
    steps, errors = examples.difference_errors(z)

    fig, ax = style.figure(f"Estimating σ′({z:g}): rounding spoils a short step, and curvature a long one")
    looks = [(style.GREY, ":"), (style.GREY, "-"), (style.INK, "-")]
    for (name, error), (colour, dashes) in zip(errors.items(), looks):
        ax.loglog(steps, error.clip(1e-16), color=colour, ls=dashes, label=name)  # a log scale cannot show 0
    ax.axhline(gradcheck.TOLERANCE, color=style.INK, ls="--", lw=0.8, label="Our tolerance")
    ax.axvline(gradcheck.STEP, color=style.INK, ls="-.", lw=0.8, label="Our step")
    ax.set(xlabel="Step h", ylabel="Relative error")
    style.legend(fig)
    return fig
