"""Treat the point of a gradient check, which is one array or a list of them, as one flat vector."""

from typing import Any

import numpy as np

from nnfinance.errors import Refusal
from nnfinance.gradcheck import slips
from nnfinance.numerics import Array, checks

Place = tuple[int, ...]  # a coordinate's index; in a list of arrays, it starts with its array's number


class Layout:
    """Where each coordinate of x lies in the flat vector."""

    def __init__(self, x: Any) -> None:
        self.several = isinstance(x, list | tuple) and any(isinstance(part, np.ndarray) and part.ndim for part in x)
        arrays = [checks.finite("x", array) for array in self.arrays_in("x", x)]
        self.point: Array = np.concatenate(arrays, axis=None)
        self.shapes = [array.shape for array in arrays]
        self.names = [f"array {number}" for number in range(len(arrays))] if self.several else ["x"]
        self.parts: list[slice] = []  # of the flat vector, one for each array
        self.places: list[Place] = []
        for number, array in enumerate(arrays):
            start = len(self.places)
            self.parts.append(slice(start, start + array.size))
            self.places += [(number, *index) if self.several else index for index in np.ndindex(array.shape)]

    def split(self, flat: Array) -> list[Array]:
        """Cut a flat vector into arrays shaped like those of x."""
        return [flat[part].reshape(shape) for part, shape in zip(self.parts, self.shapes)]

    def like_x(self, flat: Array) -> Array | list[Array]:
        """Give a flat vector in the form that x came in."""
        arrays = self.split(flat)
        return arrays if self.several else arrays[0]

    def arrays_in(self, name: str, values: Any) -> list[Any]:
        """List the arrays of something in the form of x."""
        if values is None:
            raise Refusal(f"{name} is None; is a return missing?")
        return list(values) if self.several and np.iterable(values) else [values]

    def flat_gradient(self, gradient: list[Any]) -> Array:
        """Flatten a gradient's arrays, refusing any that are not shaped like x."""
        arrays = [checks.finite("gradient", array) for array in gradient]
        if len(arrays) != len(self.shapes):
            raise Refusal(f"gradient has {len(arrays)} arrays, but x has {len(self.shapes)}")
        for number, (array, wanted) in enumerate(zip(arrays, self.split(self.point))):
            if array.shape != wanted.shape:
                name = f"gradient[{number}]" if self.several else "gradient"
                raise Refusal(f"{name} does not match x. {slips.in_layout(array, wanted)}")
        return np.concatenate(arrays, axis=None)
