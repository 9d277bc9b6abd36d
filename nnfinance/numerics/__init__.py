"""What neither paper discusses: input checks, size limits, blocking, mini-batches, solvers and factorisations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
