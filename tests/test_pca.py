import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from nnfinance import ica, pca
from tests.strategies import arrays, mixture, rngs

both = pytest.mark.parametrize("method", [pca, ica])


@given(arrays((3, 6)))
def test_standardised_covariance_is_the_correlation_matrix(x):
    mean, s = pca.moments(x)
    z = pca.standardise(x, mean, s)
    varies = np.ptp(x, axis=1) > 1e-3
    assert_allclose(pca.covariance(pca.centre(x, mean)), np.cov(x, ddof=0), atol=1e-12)
    assert not z[np.ptp(x, axis=1) == 0].any()
    assume(varies.any())
    assert_allclose(z[varies], scale(x[varies], axis=1), atol=1e-9)
    assert_allclose(pca.covariance(z[varies]), np.atleast_2d(np.corrcoef(x[varies])), atol=1e-9)


@given(arrays((3, 6)))
def test_components_are_uncorrelated_with_the_eigenvalues_as_variances(z):
    values, vectors = pca.eigenpairs(pca.covariance(z))
    assert (np.diff(values) <= 0).all()
    assert values.sum() == pytest.approx((z * z).sum() / 6)
    assert_allclose(pca.covariance(pca.components(z, vectors)), np.diag(values), atol=1e-11)


@given(arrays((4, 3)), arrays(3))
def test_signs_undo_any_flip(vectors, flips):
    flipped = np.where(flips < 0, -vectors, vectors)
    settled = flipped * pca.signs(flipped)
    assert_allclose(settled, vectors * pca.signs(vectors))
    assert_allclose(settled.max(axis=0), np.abs(vectors).max(axis=0))


def test_rounding_does_not_decide_a_sign():
    assert pca.signs(np.array([[1.0, 1.0], [-1 - 1e-15, -1 + 1e-15]])).tolist() == [1, 1]


@given(arrays(4, 1e-6, 10), st.floats(0, 0.99))
def test_the_rule_keeps_the_fewest_components_that_pass_the_share(values, share):
    values = np.sort(values)[::-1]
    assert_allclose(pca.contribution_rates(values) * values.sum(), values)
    assert_allclose(pca.cumulative_rates(values), [values[: k + 1].sum() / values.sum() for k in range(4)])
    k = pca.components_needed(values, share)
    assert values[: k - 1].sum() - 1e-12 <= share * values.sum() < values[:k].sum() + 1e-12


def test_exactly_85_percent_is_not_enough():
    assert [pca.components_needed(np.array(values)) for values in ([85.0, 15.0], [85.1, 14.9])] == [2, 1]


@given(rngs)
def test_fit_matches_scikit_learn(rng):
    X = rng.normal(size=(50, 4)) @ rng.normal(size=(4, 4)) + rng.normal(size=4)
    ours, peer = pca.fit(X), PCA().fit(scale(X))
    assert_allclose(ours.contribution_rates, peer.explained_variance_ratio_, atol=1e-12)
    assert_allclose(ours.cumulative_rates, peer.explained_variance_ratio_.cumsum())
    assert_allclose(ours.transform(X), peer.transform(scale(X)), atol=1e-8)
    assert ours.needed == PCA(0.85).fit(scale(X)).n_components_


def test_constant_means_constant_up_to_rounding():
    noise = np.random.default_rng(0).normal(size=1000)
    x = np.stack([np.full(1000, 14.62), np.where(noise > 0, 0.1 + 0.2, 0.3), 0 * noise, 1e-12 * (1 + 0.1 * noise)])
    assert_allclose(pca.standardise(x, *pca.moments(x)).std(axis=1), [0, 0, 0, 1])


def test_a_long_constant_column_is_still_constant():
    X = np.column_stack([np.full(1_000_000, 0.1), np.arange(1_000_000)])
    assert np.isinf(pca.moments(X.T)[1]).ravel().tolist() == [True, False]


@both
@given(arrays((6, 3), -1e100, 1e100) | arrays((6, 3)))
def test_any_table_gives_finite_components_or_is_refused(method, X):
    try:
        model = method.fit(X)
    except ValueError as error:
        assert "constant" in str(error) or "scale it up" in str(error)
    else:
        assert np.isfinite(model.transform(X)).all()


@both
def test_unlike_scales_change_nothing(method):
    X = mixture(np.random.default_rng(0))[2]
    rescaled = X * [1e3, 1e11, 1e-12] + [1e3, 1e11, 0]
    assert_allclose(method.fit(rescaled).transform(rescaled), method.fit(X).transform(X), atol=1e-7)


@both
def test_deficient_rank_gives_the_components_that_exist(method):
    X = mixture(np.random.default_rng(0))[2]
    constant, total = np.column_stack([X, np.full(len(X), 14.62)]), np.column_stack([X, X[:, 0] + X[:, 1]])
    for data, rank in [(constant, 3), (total, 3), (total[:3], 2)]:
        result = method.fit(data).transform(data)
        assert result.shape == (len(data), rank)
        assert np.linalg.matrix_rank(result) == rank
    with pytest.raises(ValueError, match="constant"):
        method.fit(np.ones((5, 2)))


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_directions_without_variance_are_judged_against_the_largest(unit):
    assert_allclose(pca.eigenpairs(unit * np.diag([0, 1e-13, 1e-11, 1]))[0], [unit, unit * 1e-11])
    assert pca.eigenpairs(np.zeros((2, 2)))[0].size == 0


def test_a_share_of_one_needs_every_component_and_no_more():
    assert pca.components_needed(np.array([2.0, 1, 1]), 1.0) == 3
