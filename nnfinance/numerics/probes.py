"""Ask a function what it computes, by trying it on made-up rows. It sees any edit that shows on those rows."""

from collections.abc import Callable

import numpy as np

from nnfinance.numerics import Array

Pairwise = Callable[[Array, Array], Array]  # U: (m, inputs), V: (n, inputs) -> (m, n)

SIZES = np.logspace(-3, 6, 19)[:, None]


@np.errstate(all="ignore")  # the largest rows may overflow
def tried(f: Pairwise, inputs: int) -> Array:
    """Give f of every pair among some rows of all signs and sizes."""
    rows = SIZES * np.cos(np.arange(len(SIZES) * inputs) ** 2.0).reshape(len(SIZES), inputs)
    return f(rows, rows)


def agree(f: Pairwise, g: Pairwise, inputs: int) -> bool:
    return bool(np.allclose(tried(f, inputs), tried(g, inputs), rtol=1e-9, atol=0))
