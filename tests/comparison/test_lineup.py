"""No model of `compare` looks ahead."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression

from nnfinance import rhd
from nnfinance.comparison import lineup, tuning
from nnfinance.comparison.own import OwnModel
from nnfinance.forecast.scaling import scaled
from tests.strategies import market, rngs

ROWS = 70
TEST = 12
EVERY = lineup.MODELS | {"own": lineup.Recipe(OwnModel(LinearRegression()))}


def looks_ahead(recipe, rng, t, **design):
    """Change test row t and all later rows. Tell whether the setting, or a forecast for t or earlier, changed."""
    prices = market(rng, ROWS, ar=0.7)
    other = market(rng, ROWS)
    cut = ROWS - TEST + t
    series = {name: np.append(prices.series[name][:cut], 1.3 * other.series[name][cut:]) for name in prices.series}
    before, _ = lineup.forecast(recipe, prices, TEST, lineup.Design(**design))
    after, _ = lineup.forecast(recipe, replace(prices, series=series), TEST, lineup.Design(**design))
    assert before.mean[-1] != after.mean[-1]
    same = np.array_equal(before.runs[:, : t + 1], after.runs[:, : t + 1])
    return before.setting != after.setting or not same


@pytest.mark.parametrize("protocol", ["changes", "levels"])
@pytest.mark.parametrize("name", EVERY)
@settings(max_examples=3)
@given(rngs, st.integers(0, TEST - 4), st.sampled_from([None, 7]))
def test_no_model_of_compare_looks_ahead(name, protocol, rng, t, refit):
    with pytest.MonkeyPatch.context() as patch:  # every stage, but briefly
        patch.setitem(lineup.GRIDS, protocol, lineup.GRIDS[protocol] | {"epochs": (1, 2), "centres": (1, 2)})
        patch.setattr(tuning, "FOLDS", 2)
        patch.setattr(rhd, "denoise", lambda X, seed, starts, *rest, denoise=rhd.denoise: denoise(X, seed, 3, *rest))
        assert not looks_ahead(EVERY[name], rng, t, protocol=protocol, refit=refit)


def test_that_test_catches_scaling_on_all_rows():
    leaky = replace(EVERY["grnn"], inputs=lambda train, test, settings: scaled(train, test, look_ahead=True))
    assert looks_ahead(leaky, np.random.default_rng(0), 5)
