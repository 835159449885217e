from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from authoring.refusals import Refused
from authoring.schedules.timetable import Timetable, cron_of

NEW_YORK = "America/New_York"
START = datetime(2027, 1, 1, tzinfo=UTC)


def next_three(cron, after, every=None):
    moment = datetime.fromisoformat(after)
    times = Timetable(cron, every, NEW_YORK, moment).next_three(moment)
    return [f"{time.astimezone(ZoneInfo(NEW_YORK)):%d %H:%M %Z}" for time in times]


@pytest.mark.parametrize(
    ("cron", "after", "expected"),
    [
        ("0 9 * * 1-5", "2027-03-11T12:00-05:00", ["12 09:00 EST", "15 09:00 EDT", "16 09:00 EDT"]),
        ("30 2 * * *", "2027-03-13T00:00-05:00", ["13 02:30 EST", "14 03:00 EDT", "15 02:30 EDT"]),
        ("0,30 2,3 * * *", "2027-03-14T00:00-05:00", ["14 03:00 EDT", "14 03:30 EDT", "15 02:00 EDT"]),
        ("30 1 * * *", "2027-11-06T12:00-04:00", ["07 01:30 EDT", "08 01:30 EST", "09 01:30 EST"]),
        ("30 1 * * *", "2027-11-07T01:15-05:00", ["08 01:30 EST", "09 01:30 EST", "10 01:30 EST"]),
        ("0 * * * *", "2027-11-07T00:30-04:00", ["07 01:00 EDT", "07 01:00 EST", "07 02:00 EST"]),
        ("0 9 L * *", "2027-01-01T00:00-05:00", ["31 09:00 EST", "28 09:00 EST", "31 09:00 EDT"]),
    ],
)
def test_times_follow_the_zones_clock(cron, after, expected):
    assert next_three(cron, after) == expected


def test_an_interval_is_elapsed_time_and_does_not_drift():
    assert next_three("", "2027-03-14T00:30-05:00", 60) == ["14 01:30 EST", "14 03:30 EDT", "14 04:30 EDT"]
    assert Timetable("", 60, "UTC", START).next_after(START + timedelta(minutes=67)) == START + timedelta(hours=2)


@pytest.mark.parametrize(
    ("cron", "words"),
    [
        ("0 9 * * 1-5", "Every weekday at 09:00"),
        ("5 0 * * *", "Every day at 00:05"),
        ("30 17 * * 0", "Every Sunday at 17:30"),
        ("0 8 L * *", "On the last day of each month at 08:00"),
        ("*/5 9 * * *", "Cron */5 9 * * *"),
    ],
)
def test_it_is_said_in_words_and_comes_back_from_the_form(cron, words):
    timetable = Timetable(cron, None, NEW_YORK, START)
    assert str(timetable) == f"{words}, America/New York" and cron_of(timetable.choices()) == cron


FIELDS = st.sampled_from(
    ["*", "0", "2", "31", "61", "*/7", "*/0", "5-1", "1-5", "L", "LW", "5L", "1#5", "MON", "²", "-"]
)


@settings(max_examples=100)
@given(st.lists(FIELDS, min_size=4, max_size=6), st.sampled_from([NEW_YORK, "Australia/Lord_Howe", "../UTC"]))
def test_any_expression_is_refused_or_moves_forward(fields, zone):
    timetable = Timetable(" ".join(fields), None, zone, START)
    try:
        timetable.check()
    except Refused:
        return
    assert len(fields) == 5 and all(a < b for a, b in pairwise([START, *islice(timetable.after(START), 5)]))
