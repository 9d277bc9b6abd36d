"""What neither paper discusses: input checks, size limits, blocking, mini-batches, solvers and factorisations."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
Layers = Sequence[Array]  # one for each layer of a network
Indices = NDArray[np.intp]
