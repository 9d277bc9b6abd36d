from datetime import date

import pytest
from numpy.testing import assert_array_equal

from nnfinance.data import datasets


def test_a_dataset_warns_when_it_is_only_the_sample(caplog):
    assert datasets.load("set2").sample
    assert "Using sample prices" in caplog.text
    with pytest.raises(ValueError, match="one of 601988, 000002, 600519, set1, set2"):
        datasets.load("set3")


@pytest.mark.parametrize("end", ["2007-07-01", date(2007, 7, 1)])  # a Sunday
def test_an_end_gives_a_period_of_the_same_size(end):
    usual, moved = datasets.load("set1"), datasets.load("set1", end=end)
    assert (len(moved.prices), moved.test) == (len(usual.prices), usual.test)
    assert moved.title.endswith("to 2007-06-29")
    assert_array_equal(moved.prices.close, usual.history.between(None, "2007-06-29").close[-401:])


@pytest.mark.parametrize(
    ("end", "cause"),
    [
        ("2005-01-01", "needs 401; the earliest end is 2006-03"),
        ("2030-01-01", "lies past"),
        ("2007-07-01x", "must be a date"),
    ],
)
def test_an_end_that_cannot_be_met_is_refused(end, cause):
    with pytest.raises(ValueError, match=cause):
        datasets.load("set1", end=end)


@pytest.mark.parametrize(("key", "own_end"), [("set2", "2009-11-30"), ("600519", "2018-03-12")])
def test_only_the_papers_own_end_keeps_the_published_values(papers_folder, key, own_end):
    assert datasets.load(key, papers_folder, end=own_end).published
    assert not datasets.load(key, papers_folder, end="2015-12-31").published
