"""A picture of the walkthrough in Jupyter, with a control for each of its settings."""

import logging
import math
from importlib.util import find_spec
from typing import Any

from nnfinance.numerics import checks
from nnfinance.report.exhibit import Illustration
from nnfinance.report.style import in_a_notebook
from nnfinance.report.teaching.pictures import PICTURES
from nnfinance.report.teaching.ranges import Range

log = logging.getLogger(__name__)

UNSET = "auto"  # stands for None, which a slider cannot hold


def explore(name: str) -> None:
    checks.one_of("the picture", name, list(PICTURES))
    picture = Illustration(name, PICTURES[name])

    def show(**settings: Any) -> None:
        drawn = picture.output({key: value for key, value in settings.items() if value != UNSET}).picture
        assert drawn is not None
        drawn.show()

    if not (find_spec("ipywidgets") and in_a_notebook()):
        log.warning("For sliders, run this in Jupyter, after `%pip install ipywidgets` and a restart of Jupyter.")
        return show()
    import ipywidgets

    ranges = vars(picture.draw)["ranges"]
    controls = {key: _control(ipywidgets, value, ranges.get(key)) for key, value in picture.defaults.items()}
    ipywidgets.interact(show, **controls)


def _control(widgets: Any, default: Any, allowed: Range | None) -> Any:
    """A slider redraws when it is let go, and not all along the way."""
    if allowed is None:  # a seed
        return widgets.IntText(default)
    if isinstance(default, str):
        return widgets.Dropdown(options=allowed, value=default)
    least, most = allowed[:2]
    if isinstance(least, int):
        return widgets.IntSlider(default, least, most, continuous_update=False)
    if least <= 0:
        return widgets.FloatSlider(default, min=least, max=most, step=0.05, continuous_update=False)
    low, high = round(math.log10(least)), round(math.log10(most))
    if default is None:
        return widgets.SelectionSlider(options=[UNSET, *(10**k for k in range(low, high + 1))], continuous_update=False)
    return widgets.FloatLogSlider(default, min=low, max=high, continuous_update=False)
