import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, stats
from sklearn.decomposition import FastICA

from nnfinance import ica, pca
from nnfinance.gradcheck import numerical_gradient
from tests.strategies import arrays, mixture, rngs, seeds

contrasts = st.sampled_from([ica.LogCosh(), ica.LogCosh(1.7), ica.Gauss()])
schemes = st.sampled_from(["symmetric", "deflation"])
GRID = np.linspace(-40, 40, 16_001)


def white(rng):
    return ica.whiten(mixture(rng)[2])[2]


def invertible(size):
    """Draw a matrix whose diagonal outweighs the rest."""
    return arrays((size, size), -1, 1).map(lambda A: A + (size + 1) * np.eye(size))


@given(invertible(3), arrays((3, 5)))
def test_separating_undoes_mixing(A, s):
    assert_allclose(ica.mix(A, s), sum(np.outer(A[:, i], s[i]) for i in range(3)), atol=1e-12)
    assert_allclose(ica.separate(np.linalg.inv(A), ica.mix(A, s)), s, atol=1e-12)


@given(invertible(3), st.floats(1e-100, 1e100))
def test_whitening_leaves_the_identity_as_covariance(A, unit):
    covariance = unit * A @ A.T
    V = ica.whitening_matrix(*pca.eigenpairs(covariance))
    assert_allclose(V @ covariance @ V.T, np.eye(3), atol=1e-12)


@given(st.floats(-3, 3), st.floats(0.5, 2))
def test_entropy_and_negentropy_have_their_closed_forms(mean, scale):
    gaussian, laplace = stats.norm(mean, scale), stats.laplace(mean, scale)
    assert ica.entropy(gaussian.pdf(GRID), GRID) == pytest.approx(gaussian.entropy())
    assert ica.negentropy(gaussian.pdf(GRID), GRID) == pytest.approx(0, abs=1e-9)
    assert ica.negentropy(laplace.pdf(GRID), GRID) == pytest.approx(np.log(np.pi / np.e) / 2, abs=1e-4)


@given(arrays(4, 0.1, 1))
def test_no_density_has_more_entropy_than_the_gaussian(heights):
    p = np.interp(GRID, np.linspace(-5, 5, 6), [0, *heights, 0])
    assert ica.negentropy(p / np.trapezoid(p, GRID), GRID) > 0


@pytest.mark.gradcheck
@given(arrays((2, 3)), contrasts)
def test_the_contrasts_give_g_and_its_derivative(u, G):
    g, g_prime = G.derivatives(u)
    assert_allclose(g, numerical_gradient(lambda u: G(u).sum(), u), atol=1e-9)
    assert_allclose(g_prime, numerical_gradient(lambda u: G.derivatives(u)[0].sum(), u), atol=1e-9)


@given(arrays(4, -20, 20), st.floats(1, 2))
def test_the_contrasts_have_their_closed_forms(u, a):
    assert ica.LogCosh(a)(u) == pytest.approx(np.log(np.cosh(a * u)) / a)
    assert ica.Gauss()(u) == pytest.approx(-np.sqrt(2 * np.pi) * stats.norm.pdf(u))
    assert ica.LogCosh(a)(1e6) == pytest.approx(1e6 - np.log(2) / a, abs=1e-6)


@given(contrasts)
def test_gaussian_mean_is_the_integral(G):
    assert ica.gaussian_mean(G) == pytest.approx(np.trapezoid(G(GRID) * stats.norm.pdf(GRID), GRID), abs=1e-8)


@given(arrays(4, 0, 1), st.floats(0.1, 5))
def test_approximate_negentropy_singles_out_the_gaussian(values, k):
    quantiles = (np.arange(2000) + 0.5) / 2000
    coin = np.resize(np.append(values - 10, values + 10), 2000)
    y = stats.zscore([stats.norm.ppf(quantiles), quantiles, stats.laplace.ppf(quantiles), coin], axis=1)
    first, second = ica.contrast_negentropy(y, ica.LogCosh()), ica.contrast_negentropy(y, ica.Gauss())
    assert first[0] < 1e-3 * first[1:].min()
    assert_allclose(second, (np.exp(-(y**2) / 2).mean(axis=1) - 0.5**0.5) ** 2, atol=1e-12)
    assert_allclose(ica.approximate_negentropy(y, {ica.LogCosh(): k, ica.Gauss(): 2.0}), k * first + 2 * second)


@given(arrays((2, 6)), contrasts, st.floats(0.1, 1))
def test_a_true_source_is_a_fixed_point(values, G, mu):
    # Every combination of values occurs once, so the sample is exactly independent.
    z = np.array(np.meshgrid(*(values - values.mean(axis=1, keepdims=True)))).reshape(2, -1)
    g, g_prime = G.derivatives(z)
    same_directions = np.diag((z * g - g_prime).mean(axis=1))
    assert_allclose(ica.fixed_point_step(np.eye(2), z, G), same_directions, atol=1e-12)
    assert_allclose(ica.stabilised_step(np.eye(2), z, G, mu), same_directions, atol=1e-12)


@given(invertible(3), arrays((3, 6), -3, 3), contrasts, st.floats(0.1, 1))
def test_the_stabilised_step_is_a_share_of_newtons(W, z, G, mu):
    w = W[0] / np.linalg.norm(W[0])
    g, g_prime = G.derivatives(w @ z)
    multiplier = np.mean(w @ z * g)
    slope = g_prime.mean() - multiplier
    assume(abs(slope) > 1e-3)
    damped_newton = w - mu * (z @ g / 6 - multiplier * w) / slope
    assert_allclose(ica.stabilised_step(w[None], z, G, mu)[0], -slope * damped_newton, atol=1e-12)


@given(invertible(4), st.integers(0, 3))
def test_deflate_is_a_gram_schmidt_step(rows, k):
    Q, R = np.linalg.qr(rows.T)
    assert_allclose(ica.deflate(rows[k : k + 1], Q.T[:k])[0], Q.T[k] * np.sign(R[k, k]), atol=1e-12)


@given(arrays((3, 3)))
def test_decorrelate_is_the_inverse_square_root_formula(W):
    rotation = ica.decorrelate(W)
    assert_allclose(rotation @ rotation.T, np.eye(3), atol=1e-12)
    assert_allclose(linalg.polar(W, side="left")[1] @ rotation, W, atol=1e-11)  # that factor is (W Wᵀ)^(1/2)


@given(st.floats(0, 1.5))
def test_turn_sees_the_largest_angle_but_no_flip(angle):
    W = np.array([[np.cos(angle), np.sin(angle)], [0, -1]])
    assert ica.turn(W, np.eye(2)) == pytest.approx(1 - np.cos(angle))


@given(rngs, st.sampled_from([(ica.LogCosh(), "logcosh"), (ica.Gauss(), "exp")]))
def test_both_schemes_match_scikit_learn_from_the_same_start(rng, contrast):
    z = white(rng)
    start = rng.normal(size=(3, 3))
    for scheme, algorithm in [(ica.symmetric, "parallel"), (ica.deflation, "deflation")]:
        W, converged = scheme(start, z, contrast[0], 1e-12, 200)
        # We deflate each start before the first step, and scikit-learn only after it.
        same = np.vstack([ica.deflate(start[k : k + 1], W[:k]) for k in range(3)]) if scheme is ica.deflation else start
        peer = FastICA(algorithm=algorithm, whiten=False, fun=contrast[1], tol=1e-12, w_init=same).fit(z.T)
        assert converged
        assert_allclose(W @ W.T, np.eye(3), atol=1e-12)
        assert_allclose(np.abs(W @ peer.components_.T), np.eye(3), atol=1e-5)


@given(seeds, schemes, contrasts)
def test_fit_recovers_known_sources(seed, scheme, G):
    sources, _, X = mixture(np.random.default_rng(seed))
    model = ica.fit(X, seed, scheme=scheme, contrast=G, tol=1e-9)
    found = model.transform(X)
    assert model.converged
    assert np.abs(np.corrcoef(found.T, sources.T)[:3, 3:]).max(axis=0).min() > 0.99
    assert_allclose(found.T @ found / len(X), np.eye(3), atol=1e-9)
    assert_allclose(found @ model.mixing.T + X.mean(axis=0), X)


@given(rngs, schemes)
def test_many_starts_at_once_give_what_each_gives_alone(rng, scheme):
    X = mixture(rng, 1000)[2]
    for seed, together in enumerate(ica.fit_each(X, range(3), scheme)):
        alone = ica.fit(X, seed, scheme=scheme)
        assert together.converged == alone.converged
        assert_allclose(together.unmixing, alone.unmixing, atol=1e-8)


def test_order_and_sign_follow_the_convention_from_any_start():
    X = mixture(np.random.default_rng(0))[2]
    models = [ica.fit(X, seed, tol=1e-12) for seed in range(5)]
    loadings = models[0].mixing / X.std(axis=0)[:, None]
    assert (np.diff((loadings**2).sum(axis=0)) < 0).all()
    assert_array_equal(loadings.max(axis=0), np.abs(loadings).max(axis=0))
    for model in models:
        assert_allclose(model.mixing, models[0].mixing, atol=1e-4)


@pytest.mark.parametrize("scheme", ["symmetric", "deflation"])
def test_stopping_at_the_cap_is_reported(scheme):
    noise = np.random.default_rng(0).normal(size=(300, 6))
    assert ica.fit(noise, scheme=scheme, max_iter=3).converged is False
    assert not all(ica.fit(noise, seed, scheme=scheme).converged for seed in range(5))


@pytest.mark.parametrize("G", [ica.LogCosh(), ica.Gauss()])
@pytest.mark.parametrize("scheme", ["symmetric", "deflation"])
def test_fit_ends_at_a_fixed_point_of_its_own_scheme_and_contrast(scheme, G):
    X = mixture(np.random.default_rng(0), 300)[2]
    found = ica.fit(X, scheme=scheme, contrast=G, tol=1e-14).transform(X).T
    step = ica.fixed_point_step(np.eye(3), found, G)
    assert (ica.turn(ica.decorrelate(step), np.eye(3)) < 1e-10) == (scheme == "symmetric")
    alone = np.abs(step.diagonal()) / np.linalg.norm(step, axis=1)  # deflation finds its first source unconstrained
    assert (1 - alone.max() < 1e-10) == (scheme == "deflation")


def test_no_source_acts_on_a_constant_column():
    X = np.column_stack([mixture(np.random.default_rng(0), 300)[2], np.full(300, 14.62)])
    assert_allclose(ica.fit(X).mixing[-1], 0, atol=1e-12)
