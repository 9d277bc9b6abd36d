"""The walkthrough's pictures by name, in the order in which it shows them.

A picture's keyword parameters are its settings, and the first line of its docstring is its heading.
"""

from nnfinance.report.teaching.bp_pictures import teach_backprop, teach_descent, teach_overfit, teach_step, teach_units
from nnfinance.report.teaching.component_pictures import teach_ica, teach_rhd
from nnfinance.report.teaching.curve_pictures import teach_grnn, teach_rbf, teach_tube

OF_BP = (teach_units, teach_backprop, teach_descent, teach_step, teach_overfit)
PICTURES = {draw.__name__: draw for draw in (*OF_BP, teach_rbf, teach_grnn, teach_tube, teach_ica, teach_rhd)}
