"""The reader, on time stamps and on rows that are out of order."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from nnfinance.errors import Refusal

WEEKDAYS = pd.bdate_range("2021-01-04", "2022-03-31")
SUNDAY_TO_THURSDAY = WEEKDAYS - pd.Timedelta(days=1)


def numbered(dates):
    """Write a file whose closes count its rows."""
    return "Date,Close\n" + "".join(f"{day},{row}\n" for row, day in enumerate(dates, 1))


def swapped(day):
    return date(day.year, day.day, day.month) if day.day <= 12 else day


@pytest.mark.parametrize("days", [WEEKDAYS, WEEKDAYS[::-1], WEEKDAYS[:15], WEEKDAYS[::5]], ids=lambda days: len(days))
def test_swapped_days_and_months_are_swapped_back(read, days):
    prices = read(numbered(map(swapped, days.date)))
    assert prices.dates.tolist() == sorted(days.date)
    assert prices.close.tolist() == (days.argsort() + 1).tolist()
    assert "swapped" in prices.notes[-1]


def test_a_swap_in_part_of_the_file_is_refused(read):
    days = [swapped(day) if day.year == 2021 else day for day in WEEKDAYS.date]
    with pytest.raises(Refusal, match=r"line 9: 2021-01-13 follows 2021-12-01.*swapped"):
        read(numbered(days))


@pytest.mark.parametrize(
    "days",
    [
        np.random.default_rng(0).permutation(WEEKDAYS.date),
        np.roll(WEEKDAYS.date, 100),
        sorted(WEEKDAYS.date, key=lambda day: f"{day:%d/%m/%Y}"),
        sorted(WEEKDAYS.date, key=lambda day: f"{day:%m/%d/%Y}"),
        [date(2021, 4, 1), date(2021, 3, 24), date(2021, 3, 25)],  # in order if swapped, but by chance
    ],
    ids=["shuffled", "two exports", "as dmy text", "as mdy text", "short"],
)
def test_any_other_disorder_is_sorted_with_a_note(read, days):
    prices = read(numbered(days))
    assert prices.dates.tolist() == sorted(days)
    assert prices.close.tolist() == (np.argsort(days) + 1).tolist()
    assert "sorted" in prices.notes[-1]


def test_newest_first_is_an_order(read):
    assert read(numbered(WEEKDAYS.date[::-1])).notes[1:] == ()


def as_seconds(times):
    return [int(time.timestamp()) for time in times]


def as_utc_text(times):
    return times.tz_convert("UTC").strftime("%Y-%m-%dT%H:%M:%SZ")


@pytest.mark.parametrize("write", [as_seconds, as_utc_text])
@pytest.mark.parametrize(
    "zone",
    [
        "Pacific/Auckland",
        "Australia/Sydney",
        "Asia/Tokyo",
        "Asia/Shanghai",
        "Asia/Kolkata",
        "Europe/Berlin",
        "Europe/London",
        "America/New_York",
    ],
)
def test_a_stamp_at_a_zones_midnight_gives_that_zones_day(read, zone, write):
    assert read(numbered(write(WEEKDAYS.tz_localize(zone)))).dates.tolist() == WEEKDAYS.date.tolist()


@pytest.mark.parametrize("write", [as_seconds, as_utc_text, lambda times: times.tz_localize(None)])
@pytest.mark.parametrize(
    ("days", "zone", "close"),
    [
        (SUNDAY_TO_THURSDAY, "Asia/Jerusalem", "17:25:00"),
        (SUNDAY_TO_THURSDAY, "Asia/Jerusalem", "17:00:00"),
        (SUNDAY_TO_THURSDAY, "Asia/Jerusalem", "00:00:00"),
        (SUNDAY_TO_THURSDAY, "Asia/Riyadh", "15:00:00"),
        (WEEKDAYS, "America/New_York", "16:00:00"),
        (pd.date_range("2021-01-01", periods=60), "UTC", "16:00:00"),
    ],
)
def test_real_sundays_and_closes_keep_their_day(read, days, zone, close, write):
    times = (days + pd.Timedelta(close)).tz_localize(zone)
    assert read(numbered(write(times))).dates.tolist() == days.date.tolist()


@pytest.mark.parametrize("zeros", ["", ".0", "000", "000000", "000000000"])
def test_dates_may_count_seconds_since_1970(read, zeros):
    prices = read(f"time,close\n-172800000{zeros},1\n172800000{zeros},2\n432000000{zeros},3\n")
    assert prices.dates.astype(int).tolist() == [-2000, 2000, 5000]


@pytest.mark.parametrize(
    ("stamp", "late"),
    [
        *((f"2021-03-04T16:00:00{zone}", True) for zone in ("Z", ".000Z", "+00:00", " UTC")),
        *((f"2021-03-04 {time}", False) for time in ("16:00:00", "16:00:00+08:00", "14:30:00Z", "16:00 GMT+8")),
        ("1614873600", True),
        ("1614816000", False),
    ],
)
def test_late_utc_stamps_are_pointed_out(read, stamp, late):
    prices = read(f"Date,Close\n{stamp},1.5\n")
    assert (str(prices.dates[0]), "a day early" in prices.notes[-1]) == ("2021-03-04", late)
