"""The walkthrough's pictures by name, in the order in which it shows them.

A picture's keyword parameters are its settings, and the first line of its docstring is its heading.
"""

from collections.abc import Callable

from nnfinance.report.style import Picture
from nnfinance.report.teaching import bp_pictures, component_pictures, curve_pictures

PICTURES: dict[str, Callable[..., Picture]] = {
    "teach_units": bp_pictures.teach_units,
    "teach_backprop": bp_pictures.teach_backprop,
    "teach_descent": bp_pictures.teach_descent,
    "teach_overfit": bp_pictures.teach_overfit,
    "teach_step": bp_pictures.teach_step,
    "teach_rbf": curve_pictures.teach_rbf,
    "teach_grnn": curve_pictures.teach_grnn,
    "teach_tube": curve_pictures.teach_tube,
    "teach_ica": component_pictures.teach_ica,
    "teach_rhd": component_pictures.teach_rhd,
}
