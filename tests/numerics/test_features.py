import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nnfinance import kernels
from nnfinance.numerics import features
from tests.strategies import rngs

smooth = st.sampled_from([kernels.Polynomial(0.5, 3, 1.0), kernels.Gaussian(0.4)])


@given(rngs, smooth, st.sampled_from([0, 3, 30]), st.sampled_from([0, 30, 1000]), st.sampled_from([0.01, 100, 1e9]))
def test_features_are_refused_or_leave_out_too_little_for_gamma_to_magnify(rng, kernel, offset, wild, gamma):
    X = np.append(wild, rng.normal(size=299))[:, None] + offset
    factor = features.find(kernel, X, gamma)
    if factor is None:
        assert gamma > 100 or (isinstance(kernel, kernels.Polynomial) and offset + wild >= 30)
    else:
        assert gamma * np.linalg.norm(kernel(X, X) - factor.phi @ factor.phi.T) < 2e-4


def test_a_narrow_kernel_on_many_inputs_has_no_few_features():
    assert features.find(kernels.Gaussian(5.0), np.random.default_rng(0).normal(size=(200, 6)), 100) is None
