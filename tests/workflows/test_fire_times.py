from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import islice, pairwise, takewhile
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.yard import THOROUGH
from workyard.errors import InvalidInput
from workyard.workflows.listing import TriggerTrial, preview
from workyard.workflows.ticking import ON_TIME, backlog
from workyard.workflows.triggers import CronTrigger, IntervalTrigger, fire_times

MINUTE, DAY = timedelta(minutes=1), timedelta(days=1)
NEW_YORK = "America/New_York"
ZONES = {
    NEW_YORK: 2026,
    "Europe/Dublin": 2027,  # whose winter time is the adjusted one
    "Australia/Lord_Howe": 2027,  # by half an hour
    "Antarctica/Troll": 2027,  # by two hours
    "America/Havana": 2027,  # at midnight
    "America/Santiago": 2027,  # back over midnight
    "Pacific/Chatham": 2027,  # at a quarter to
    "Pacific/Apia": 2011,  # which left out 30 December
}


@cache
def clock_changes():
    """Each zone with the start of a day, in UTC, during which its offset changes."""
    return [
        (zone, day)
        for zone, year in ZONES.items()
        for day, following in pairwise(datetime(year, 1, 1, tzinfo=UTC) + n * DAY for n in range(366))
        if day.astimezone(ZoneInfo(zone)).utcoffset() != following.astimezone(ZoneInfo(zone)).utcoffset()
    ]


@cache
def readings(zone, day):
    """What a clock on the wall shows at each minute, from the day before to the day after."""
    moments = (day - DAY + n * MINUTE for n in range(3 * 24 * 60))
    return [(at, at.astimezone(ZoneInfo(zone)).replace(tzinfo=None)) for at in moments]


def field(size, likely):
    """As it is written, and the numbers that it stands for."""
    listed = st.sets(st.sampled_from(likely) | st.integers(0, size - 1), min_size=1, max_size=3)
    stepped = st.sampled_from([1, 2, 5, 15]).map(lambda step: (f"*/{step}", set(range(0, size, step))))
    return stepped | listed.map(lambda numbers: (",".join(map(str, sorted(numbers))), numbers))


MINUTES, HOURS = field(60, [0, 15, 30, 45]), field(24, [23, 0, 1, 2, 3])
WEEKDAYS = st.sampled_from([("*", set(range(7))), ("SUN", {6}), ("FRI,SAT", {4, 5})])
CHANGES = st.deferred(lambda: st.sampled_from(clock_changes()))


def cron(expression, zone=NEW_YORK):
    return CronTrigger(kind="cron", expression=expression, zone=zone)


def between(trigger, after, until):
    return list(takewhile(lambda at: at <= until, fire_times(trigger, after)))


def shown(expression, after, count, zone=NEW_YORK):
    trial = TriggerTrial(trigger=cron(expression, zone), after=after, count=count)
    return [at.isoformat(timespec="minutes") for at in preview(trial).fires]


@settings(max_examples=1_000 if THOROUGH else 60)
@given(CHANGES, MINUTES, HOURS, WEEKDAYS)
def test_cron_fires_when_someone_who_watches_the_clock_would(change, minutes, hours, weekdays):
    (first, latest), *rest = readings(*change)
    set_time, expected = "*" not in minutes[0] + hours[0], []

    def matches(wall):
        return wall.minute in minutes[1] and wall.hour in hours[1] and wall.weekday() in weekdays[1]

    for at, wall in rest:
        newly_passed = (latest + (n + 1) * MINUTE for n in range((wall - latest) // MINUTE))
        if any(map(matches, newly_passed)) if set_time else matches(wall):
            expected.append(at)
        latest = max(latest, wall)

    trigger = cron(f"{minutes[0]} {hours[0]} * * {weekdays[0]}", change[0])
    assert between(trigger, first, rest[-1][0]) == expected


@settings(max_examples=1_000 if THOROUGH else 30)
@given(CHANGES, MINUTES, HOURS)
def test_the_fires_are_the_same_whenever_one_asks(change, minutes, hours):
    trigger, day = cron(f"{minutes[0]} {hours[0]} * * *", change[0]), change[1]
    fires = between(trigger, day - DAY, day + 3 * DAY)
    for asked in (day + n * timedelta(minutes=17, seconds=0.5) for n in range(85)):
        assert next(fire_times(trigger, asked)) == next(at for at in fires if at > asked)


@settings(max_examples=1_000 if THOROUGH else 50)
@given(CHANGES, MINUTES, HOURS, st.lists(st.integers(1, 20_000), max_size=25), st.booleans(), st.booleans())
def test_however_the_ticks_fall_each_due_time_is_fired_or_missed_once(
    change, minutes, hours, gaps, catch_up, by_cron
):
    at = start = change[1]
    interval = IntervalTrigger(kind="interval", minutes=1 + max(minutes[1]), start=start)
    trigger = cron(f"{minutes[0]} {hours[0]} * * *", change[0]) if by_cron else interval
    due, accounted = next(fire_times(trigger, start)), []
    for gap in gaps:
        if due <= (at := at + timedelta(seconds=gap)):
            owed = backlog(trigger, due, at, catch_up=catch_up)
            missed = list(islice(fire_times(trigger, due - MINUTE / 2), owed.missed))
            assert missed[-1:] in ([], [owed.last_missed])
            accounted += missed + ([owed.firing.due_at] if owed.firing else [])
            late = at - accounted[-1] > ON_TIME
            assert (owed.firing and owed.firing.cause) == (
                ("catch_up" if catch_up else None) if late else "schedule"
            )
            due = owed.next_due
    assert accounted == between(trigger, start, at)


def test_a_time_of_day_fires_once_on_the_days_that_the_clocks_change():
    assert shown("30 1 * * *", "2026-10-31T12:00-04:00", 2) == [
        "2026-11-01T01:30-04:00",
        "2026-11-02T01:30-05:00",
    ]
    assert shown("30 1 * * *", "2026-11-01T01:10-05:00", 1) == ["2026-11-02T01:30-05:00"]
    assert shown("30 2 * * *", "2027-03-13T12:00-05:00", 2) == [
        "2027-03-14T03:00-04:00",
        "2027-03-15T02:30-04:00",
    ]


def test_a_wildcard_keeps_its_pace_through_the_repeated_hour():
    assert [at[11:] for at in shown("*/30 * * * *", "2026-11-01T00:45-04:00", 5)] == [
        *("01:00-04:00", "01:30-04:00", "01:00-05:00", "01:30-05:00", "02:00-05:00")
    ]


def test_an_interval_counts_real_time_from_its_start():
    trigger = IntervalTrigger(
        kind="interval", minutes=1440, start=datetime(2026, 10, 31, 9, tzinfo=ZoneInfo(NEW_YORK))
    )
    fires = islice(fire_times(trigger, datetime(2020, 1, 1, tzinfo=UTC)), 2)
    assert [f"{at.astimezone(ZoneInfo(NEW_YORK)):%d %H:%M}" for at in fires] == ["31 09:00", "01 08:00"]


@pytest.mark.parametrize(
    ("expression", "zone", "cause"),
    [
        ("0 9 * *", "UTC", "has five fields .* has 4"),
        ("0 0 9 * * *", "UTC", "has 6"),
        ("@reboot", "UTC", "has five fields"),
        ("61 * * * *", "UTC", "'61' is no minute. Use 0-59"),
        ("0 22-2 * * *", "UTC", "'22-2' is no hour"),
        ("*/0 * * * *", "UTC", "is no minute"),
        ("0 0 ? * MON", "UTC", "is no day of the month"),
        ("0 0 * * FUNDAY", "UTC", "is no day of the week"),
        ("0 0 * * ²L", "UTC", "is no day of the week"),
        ("0 0 * * 1#2/2", "UTC", "is no day of the week"),
        ("0 0 * * 5L/2", "UTC", "is no day of the week"),
        ("0 0 30 2 *", "UTC", "never fires"),
        ("0 0 */30 2 1#2", "UTC", "never fires"),
        ("0 9 * * *", "Europe/Berln", "Did you mean Europe/Berlin"),
        ("0 9 * * *", "new york", "Did you mean America/New_York"),
        ("0 9 * * *", "../../etc/passwd", "no time zone .* such as Europe/Paris"),
        ("0 9 * * *", "", "no time zone"),
    ],
)
def test_a_bad_expression_or_zone_is_refused_with_its_cause(expression, zone, cause):
    with pytest.raises(InvalidInput, match=cause):
        preview(TriggerTrial(trigger=cron(expression, zone)))


PIECES = "* * * 0 1 7 31 L LW 5L 1#5 */3 2-4 1,L 2/9 L/2 MON FEB - ,"


@settings(max_examples=1_000 if THOROUGH else 60)
@given(st.lists(st.sampled_from(PIECES.split()), min_size=5, max_size=5))
def test_any_expression_is_either_refused_or_has_words_and_fires(fields):
    try:
        found = preview(TriggerTrial(trigger=cron(" ".join(fields)), count=1))
    except InvalidInput:
        return
    assert found.fires
    assert found.schedule[0].isupper()
    assert "  " not in found.schedule


@pytest.mark.parametrize(
    ("trigger", "words"),
    [
        (cron("* * * * *"), "Every minute"),
        (cron(" 0  9 * * mon-fri\n", "america/new_york"), "Every weekday at 09:00 (New York time)"),
        (cron("@weekly", "UTC"), "Every Sunday at 00:00 (UTC)"),
        (cron("0 9,17 * * 1,7", "UTC"), "Every Monday and Sunday at 09:00 and 17:00 (UTC)"),
        (cron("*/10 9-17 * * 1-5", "UTC"), "Every 10 minutes from 09:00 to 17:50, every weekday (UTC)"),
        (cron("5 */2 * * *", "UTC"), "Every 2 hours at 5 past (UTC)"),
        (cron("15,45 * * * *", "UTC"), "At minutes 15 and 45 of every hour (UTC)"),
        (cron("0 8 * * 5L", "UTC"), "On the last Friday of every month at 08:00 (UTC)"),
        (cron("0 0 1,L 1,7 *", "UTC"), "On the 1st and the last day of January and July at 00:00 (UTC)"),
        (cron("0 0 2-31,L 1 *", "UTC"), "On the 2nd to 31st and the last day of January at 00:00 (UTC)"),
        (cron("0 0 * * 0#2,7#2", "UTC"), "On the second Sunday of every month at 00:00 (UTC)"),
        (cron("0 0 13 * 5", "UTC"), "On the 13th of every month, and every Friday, at 00:00 (UTC)"),
        ({"kind": "interval", "minutes": 90}, "Every 90 minutes"),
        ({"kind": "interval", "minutes": 2880}, "Every 2 days"),
        (
            {"kind": "once", "at": "2027-03-01T08:00Z", "zone": "Europe/Paris"},
            "Once, on Monday 1 March 2027 at 09:00 (Paris time)",
        ),
    ],
)
def test_a_schedule_is_put_in_plain_words(trigger, words):
    assert preview(TriggerTrial(trigger=trigger)).schedule == words
