"""The four kernels of ma2021's Table 3, K(u, v) = φ(u)·φ(v). Our copy lacks the list, so these are LIBSVM's four.

A kernel takes two sets of rows, U: (m, inputs) and V: (n, inputs), and gives the (m, n) matrix of K(uᵢ, vⱼ).
All else follows from that but `definite`: a kernel that is no inner product must declare it, as `Sigmoid` does.
"""

from dataclasses import dataclass

import numpy as np

from nnfinance.numerics import Array, checks, limits
from nnfinance.numerics.distances import by_product_if_large
from nnfinance.numerics.kernel import Kernel as Kernel


@by_product_if_large
def squared_distances(U: Array, V: Array) -> Array:
    """Measure every row of U against every row of V: the argument of ρ in ma2021, Eqs. (8) and (9).

        ‖u − v‖² = Σₖ (uₖ − vₖ)²

    U: (m, inputs), V: (n, inputs) -> (m, n)
    """
    total = np.zeros((len(U), len(V)))
    for u_k, v_k in zip(U.T, V.T):
        total += (u_k[:, None] - v_k) ** 2
    return total


@dataclass(frozen=True)
class Linear(Kernel):
    """K(u, v) = u·v

    U: (m, inputs), V: (n, inputs) -> (m, n)
    """

    def __call__(self, U: Array, V: Array) -> Array:
        return U @ V.T


@dataclass(frozen=True)
class Polynomial(Kernel):
    """K(u, v) = (γ u·v + c)ᵈ, where c is coef0 and d the degree

    U: (m, inputs), V: (n, inputs) -> (m, n)
    """

    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    def __post_init__(self) -> None:
        checks.settings(gamma=self.gamma, degree=self.degree)
        limits.require("degree", self.degree)
        checks.finite("coef0", self.coef0)

    def __call__(self, U: Array, V: Array) -> Array:
        base = self.gamma * U @ V.T + self.coef0
        power = base
        for _ in range(self.degree - 1):  # ** takes a slow path for negative bases
            power = power * base
        return power

    @property
    def definite(self) -> bool:
        return self.coef0 >= 0


@dataclass(frozen=True)
class Gaussian(Kernel):
    """K(u, v) = exp(−γ ‖u − v‖²)

    U: (m, inputs), V: (n, inputs) -> (m, n)
    """

    gamma: float = 1.0

    def __post_init__(self) -> None:
        checks.settings(gamma=self.gamma)

    def __call__(self, U: Array, V: Array) -> Array:
        return np.exp(-self.gamma * squared_distances(U, V))


@dataclass(frozen=True)
class Sigmoid(Kernel):
    """K(u, v) = tanh(γ u·v + c), where c is coef0. It is not an inner product of any φ.

    U: (m, inputs), V: (n, inputs) -> (m, n)
    """

    gamma: float = 1.0
    coef0: float = 0.0

    def __post_init__(self) -> None:
        checks.settings(gamma=self.gamma)
        checks.finite("coef0", self.coef0)

    def __call__(self, U: Array, V: Array) -> Array:
        return np.tanh(self.gamma * U @ V.T + self.coef0)

    @property
    def definite(self) -> bool:
        return False
