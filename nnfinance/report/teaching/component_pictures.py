"""The walkthrough's pictures of PCA, ICA and RHD."""

from nnfinance import rhd
from nnfinance.report import style
from nnfinance.report.style import Picture
from nnfinance.report.teaching import component_examples as examples
from nnfinance.report.teaching.ranges import within


@within(sources=("uniform", "laplace", "gaussian"))
def teach_ica(sources: str = "uniform", seed: int = 0) -> Picture:
    """PCA and ICA on a mixture of two uniform, laplace or gaussian sources"""
    clouds = examples.unmixing(sources, seed)
    if not clouds.converged:
        outcome = "ICA: not converged"
    elif sources == "gaussian":
        outcome = "ICA: arbitrary"
    else:
        outcome = "ICA: independent"

    fig, axes = style.figure(f"PCA and ICA on a made-up mixture of two {sources} sources", 1, 4, height=2.6)
    panels = [
        (clouds.sources, "The sources", "s", style.GREY),
        (clouds.mixture, "Their mixture", "x", style.GREY),
        (clouds.principal, "PCA: uncorrelated", "PC", style.colour("pca-bp")),
        (clouds.independent, outcome, "IC", style.colour("ica-bp")),
    ]
    for ax, (points, title, symbol, colour) in zip(axes, panels):
        ax.plot(*points.T, ".", color=colour, ms=2)
        ax.set(title=title, xlabel=f"{symbol}1", ylabel=f"{symbol}2", box_aspect=1)
    return fig


@within(noise=(0.001, 10.0))
def teach_rhd(noise: float = 0.008, seed: int = 0) -> Picture:
    """Three components, and the signals rebuilt without each"""
    signals, components, rebuilt = examples.denoising(noise, seed)

    title = f"RHD on a made-up mixture of two waves and noise of size {noise:g}: the least mean RHD goes"
    fig, axes = style.figure(title, 3, 4, height=5, sharex=True)
    for k, (left, *others) in enumerate(axes):
        left.plot(components[:, k], color=style.GREY, lw=0.8)
        left.set_title(f"IC{k + 1}: mean RHD {rhd.rhd(signals, rebuilt[k]):.2f}", weight="bold")
        for number, (ax, signal, without) in enumerate(zip(others, signals.T, rebuilt[k].T), 1):
            ax.plot(signal, color=style.INK, lw=0.8, label="Signal")
            ax.plot(without, color=style.colour("ica-bp"), label="Rebuilt without the component at the left")
            ax.set(title=f"Signal {number}: RHD {rhd.rhd(signal, without):.2f}", yticks=[])
    for ax in axes[-1]:
        ax.set(xlabel="Time step", xlim=(0, 100))
    style.legend(fig)
    return fig
