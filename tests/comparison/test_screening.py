import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import nnfinance
from nnfinance.comparison import screening
from nnfinance.errors import Refusal
from tests import simulations
from tests.comparison.examples import FRAME, MADE_UP, PRICES, compare
from tests.strategies import market, rngs


def test_a_gap_of_years_is_pointed_out():
    later = FRAME.index + pd.to_timedelta(np.repeat([0, 1000], 75), "D")
    assert "Gaps of over a year, each taken as one step: 2020-04-17 to 2023-01-15." in str(
        compare(FRAME.set_index(later))
    )
    assert "Gaps" not in str(compare(FRAME.set_index(pd.date_range("1870", periods=150, freq="YS"))))


@given(rngs, st.lists(st.sampled_from([3, 10, 100, 1000, 0.1, 0.01]), min_size=1, max_size=4), st.integers(1, 40))
def test_spikes_are_found_alone_or_in_a_row(rng, factors, first):
    close, slipped = market(rng, 50).close, np.arange(first, first + len(factors))
    close[slipped] *= factors
    assert_array_equal(np.flatnonzero(screening.spikes(close)), slipped)


@given(rngs, st.sampled_from([0.01, 0.1, 0.5, 10]), st.integers(1, 49))
def test_a_price_that_stays_is_no_spike(rng, factor, first):
    close = market(rng, 50).close
    close[first:] *= factor
    assert not screening.spikes(close).any()


def test_nor_is_the_peak_of_a_wild_week():
    assert not screening.spikes(np.array([20, 21, 20, 22, 30, 45, 80, 190, 110, 170, 120, 50, 48, 30, 33.0])).any()


def test_slips_are_named_and_make_no_winner():
    result = nnfinance.compare(MADE_UP / "hundredfold_spikes.csv")
    file = pd.read_csv(MADE_UP / "hundredfold_spikes.csv")
    slipped = file.Date[np.abs(np.log(file.Close / file.Close.median())) > 3]
    assert (result.beats_naive, len(result.prices)) == ([], len(file) - len(slipped))
    assert all(day in result.prices.notes[-1] for day in slipped)


def test_a_jump_like_a_split_is_pointed_out():
    assert "Jumps as large as a split: 1" in str(compare(PRICES.close / np.repeat([1, 1.5], 75)))


@given(rngs, st.lists(st.sampled_from([10, 100, 1000, 0.1, 0.01]), min_size=1, max_size=2), st.integers(1, 140))
def test_slips_of_the_unit_are_dropped_unasked(rng, factors, first):
    close = market(rng, 150).close
    close[first : first + len(factors)] *= factors
    assert len(compare(close).prices) == 150 - len(factors)


@pytest.mark.parametrize("factor", [2, 0.3, 8.5, 12, 120])
def test_one_spike_that_is_no_slip_makes_the_file_ambiguous(factor):
    frame = FRAME[["close"]].copy()
    frame.iloc[30] *= 100
    frame.iloc[140] *= factor
    with pytest.raises(Refusal, match=r"2 \(2020-02-17, 2020-07-20\).*--spikes keep.*--spikes drop"):
        compare(frame)
    assert len(compare(frame, spikes="keep").prices) == 150
    assert len(compare(frame, spikes="drop").prices) == 148
    assert len(compare(frame, start="2020-02-18", end="2020-07-17").prices) == 109  # neither is in the range


def test_real_spikes_that_are_kept_count_in_the_errors():
    rng = np.random.default_rng(0)
    slow = simulations.with_signal(0.03 * rng.normal(size=1000), lambda last, before: 0.98 * last)
    jumps = simulations.with_signal((rng.random(1000) < 0.04) * 1.5, lambda last, before: 0.4 * last)
    power_price = 40 * np.exp(slow + jumps)
    with pytest.raises(Refusal, match="--spikes"):
        compare(power_price)
    kept = compare(power_price, spikes="keep")
    rmse = {score.model: score.rmse for score in kept.scores}
    assert rmse["naive"] == pytest.approx(np.sqrt(np.mean(np.diff(power_price)[-200:] ** 2)))
    assert "Spikes kept" in str(kept)
    assert "Spikes dropped, with hindsight" in str(compare(power_price, spikes="drop"))
