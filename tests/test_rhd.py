import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from nnfinance import ica, rhd
from tests.strategies import arrays, mixture, rngs

NOISE = np.random.default_rng(0).normal(size=(300, 6))  # on which FastICA often cycles


def graded(rng):
    """A mixture whose components are strong, faint and middling, in that order."""
    sources, mixing = rng.normal(size=(300, 3)), rng.uniform(1, 2, size=(4, 3)) * [100, 0.1, 10]
    return sources @ mixing.T + 50, mixing, sources


@given(arrays((2, 3)), arrays((5, 3)), st.integers(0, 2))
def test_reconstruct_subtracts_just_the_components_left_out(mixing, sources, k):
    X = sources @ mixing.T
    assert_allclose(rhd.reconstruct(mixing, sources, []), X, atol=1e-12)
    assert_allclose(rhd.reconstruct(mixing, sources, [k]), X - np.outer(sources[:, k], mixing[:, k]), atol=1e-12)


@given(arrays((6, 2), -1e100, 1e100))
def test_directions_are_the_signs_of_the_moves(x):
    assert_array_equal(rhd.directions(x), np.sign(np.diff(x, axis=0)))


@given(arrays((6, 2)), arrays((6, 2)))
def test_rhd_counts_opposite_moves_and_nothing_else(T, A):
    moves, others = np.sign(np.diff([T, A], axis=1))
    opposite, one_flat = moves * others < 0, (moves == 0) != (others == 0)
    assert rhd.rhd(T, A) == rhd.rhd(A, T) == pytest.approx(4 * opposite.mean() + one_flat.mean())
    assert rhd.rhd(T, 2 * T) == rhd.rhd(T[:, 0], T[:, :1]) == 0


@given(arrays((6, 2)), arrays((2, 3)), arrays((6, 3)))
def test_tna_takes_each_component_once_and_the_noise_first(X, mixing, sources):
    errors = rhd.rhd_without_each(X, mixing, sources)
    order = rhd.tna_order(X, mixing, sources)
    assert sorted(order) == [0, 1, 2]
    assert order[0] == rhd.noise_component(errors)
    assert 0 <= errors[order[0]] == errors.min() <= errors.max() <= 4


@given(rngs)
def test_the_faintest_component_is_the_noise(rng):
    X, mixing, sources = graded(rng)
    expected = [rhd.rhd(X, X - np.outer(sources[:, k], mixing[:, k])) for k in range(3)]
    assert_allclose(rhd.rhd_without_each(X, mixing, sources), expected)
    assert rhd.noise_component(np.array(expected)) == 1


@given(rngs)
def test_tna_orders_the_components_by_strength(rng):
    X, mixing, sources = graded(rng)
    assert rhd.tna_order(X, mixing, sources) == [1, 2, 0]
    assert rhd.rhd_without_each(X, mixing, sources, [0, 1]).tolist() == [np.inf, np.inf, 1]


def test_tna_follows_an_edited_choice_of_the_noise(monkeypatch):
    monkeypatch.setattr(rhd, "noise_component", lambda errors: int(errors.argmax()))
    order = rhd.tna_order(*graded(np.random.default_rng(0)))
    assert (order[0], sorted(order)) == (0, [0, 1, 2])


def test_one_move_is_the_least_that_can_be_compared():
    assert rhd.rhd([1, 2], [2, 1]) == 4
    with pytest.raises(ValueError, match="two rows"):
        rhd.rhd([1], [1])


@given(rngs, st.integers(0, 100))
def test_denoise_drops_the_faint_source(rng, seed):
    sources, mixing, _ = mixture(rng, 1000)
    X = sources * [1, 0.01, 1] @ mixing.T
    kept = rhd.denoise(X, seed, starts=3).transform(X)
    assert np.abs(np.corrcoef(kept.T, sources.T)[:2, 2:]).max(axis=0).round().tolist() == [1, 0, 1]


def test_denoise_takes_the_least_rhd_of_the_starts_that_converged():
    X = np.random.default_rng(5).normal(size=(100, 4))
    fits = list(ica.fit_each(X, range(40), "deflation"))
    least = [rhd.rhd_without_each(X, fit.mixing, fit.transform(X)).min() for fit in fits]
    chosen = rhd.denoise(X, tol=1e-6)
    assert chosen.sources.converged
    assert chosen.rhd[chosen.noise] == min(value for value, fit in zip(least, fits) if fit.converged)
    assert chosen.rhd[chosen.noise] > min(least)  # one that did not was passed over


@pytest.mark.parametrize("scheme", ["symmetric", "deflation"])
def test_damping_settles_a_start_that_cycles(scheme):
    seed = next(seed for seed in range(10) if not ica.fit(NOISE, 40 * seed, scheme=scheme).converged)
    sources = rhd.denoise(NOISE, seed, 1, scheme, tol=1e-6).sources
    assert sources.converged
    step = ica.fixed_point_step(np.eye(6), sources.transform(NOISE).T, ica.LogCosh())
    alone = np.abs(step.diagonal()) / np.linalg.norm(step, axis=1)  # deflation finds its first source unconstrained
    assert (ica.turn(ica.decorrelate(step), np.eye(6)) if scheme == "symmetric" else 1 - alone.max()) < 1e-5


@pytest.mark.parametrize(
    ("name", "value"), [("starts", 0), ("seed", -1), ("seed", 0.5), ("scheme", "parallel"), ("tol", 0)]
)
def test_bad_settings_are_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} "):
        rhd.denoise(NOISE, **{name: value})


def test_series_that_move_as_one_leave_nothing_to_keep():
    with pytest.raises(ValueError, match="move as one"):
        rhd.denoise(NOISE[:, :1] * [1, 2])
