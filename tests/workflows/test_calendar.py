from datetime import UTC, datetime, timedelta
from itertools import pairwise, takewhile
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.postgres import on_both
from tests.support.scripted import hang
from tests.support.workflows import HOUR, written
from tests.workflows.test_fire_times import DAY, MINUTE, clock_changes
from workyard.errors import InvalidInput
from workyard.store.schema import now
from workyard.workflows.calendar import get_calendar
from workyard.workflows.counting import fires_between, moment, seconds
from workyard.workflows.keeping import pause_workflow
from workyard.workflows.starting import add_firing, run_workflow
from workyard.workflows.triggers import CronTrigger, IntervalTrigger, fire_times

PARIS = ZoneInfo("Europe/Paris")
SPRING = datetime(2999, 3, 31, tzinfo=PARIS)
"""A Sunday of 23 hours."""


def cron(expression):
    return {"kind": "cron", "expression": expression, "zone": PARIS.key}


def once(at):
    return {"kind": "once", "at": at}


def names(slot):
    return [(block.name, block.count) for block in slot.blocks]


async def calendar(works, start, end, person=None, **query):
    return await get_calendar(works.runtime, person or works.operator, works.project, start, end, **query)


@settings(max_examples=150)
@given(
    change=st.deferred(lambda: st.sampled_from(clock_changes())),
    minute=st.sampled_from(["0", "30", "45,59", "*/20"]),
    hour=st.sampled_from(["0", "1", "2", "0-3", "23", "*", "*/2"]),
    dates=st.sampled_from(["* * *", "* * SUN", "L * MON", "*/2 * 1-5", "* MAR,NOV 0#1,0#2"]),
    interval=st.none() | st.integers(20, 3000),
    cuts=st.lists(st.integers(-3 * 1440, 3 * 1440), min_size=3, max_size=8, unique=True),
)
def test_counting_agrees_with_going_through_the_fires(change, minute, hour, dates, interval, cuts):
    zone, day = change
    trigger = CronTrigger(kind="cron", expression=f"{minute} {hour} {dates}", zone=zone)
    if interval:
        trigger = IntervalTrigger(kind="interval", minutes=interval, start=day - DAY)
    since, *edges = (seconds(day + cut * MINUTE) for cut in cuts)
    edges.sort()
    fires = [*takewhile(lambda at: at < edges[-1], map(seconds, fire_times(trigger, moment(since - 1))))]
    within = ([at for at in fires if start <= at < end] for start, end in pairwise(edges))
    assert fires_between(trigger, edges, since) == {n: (len(at), at[0]) for n, at in enumerate(within) if at}


async def test_a_schedule_of_every_minute_is_one_block_for_each_of_the_viewers_days(works):
    poll = await written(works, "Poll", trigger=cron("* * * * *"))
    await written(works, "Digest", trigger=cron("30 9 * * SUN"))
    days = await calendar(works, SPRING - DAY, SPRING + DAY, zone="Europe/Paris")
    assert [names(slot) for slot in days.slots] == [[("Poll", 1440)], [("Poll", 1380), ("Digest", 1)]]

    hours = await calendar(works, SPRING, SPRING + DAY, zone="Europe/Paris", by="hour")
    assert [names(slot) for slot in hours.all_day] == [[("Poll", 1380)]]
    assert [(slot.start, names(slot)) for slot in hours.slots] == [(SPRING.replace(hour=9), [("Digest", 1)])]
    alone = await calendar(works, SPRING, SPRING + DAY, by="hour", workflow=poll.id)
    assert [names(slot) for slot in alone.slots] == [[("Poll", 60)]] * 23


async def test_a_crowded_slot_keeps_one_offs_and_the_rarest_and_only_an_owner_may_move_one(works):
    await written(works, "Hourly", trigger=cron("0 * * * *"))
    await written(works, "Twice", trigger=cron("0 8,9 * * *"))
    await written(works, "Daily", trigger=cron("0 10 * * *"))
    await written(works, "Launch", trigger=once(SPRING.replace(hour=20)), activate=False)
    await written(works, "Draft", trigger=cron("0 7 * * *"), activate=False)
    await written(works, "Hook", trigger={"kind": "webhook"})
    await works(pause_workflow, (await written(works, "Paused", trigger=cron("0 6 * * *"))).id)

    [slot] = (await calendar(works, SPRING, SPRING + DAY, zone="Europe/Paris", limit=2)).slots
    assert [(block.name, block.state, block.can) for block in slot.blocks] == [
        ("Daily", "active", []),
        ("Launch", "draft", ["move"]),
    ]
    assert slot.more == 2
    [slot] = (
        await calendar(works, SPRING, SPRING + DAY, await works.person("manager"), zone=PARIS.key)
    ).slots
    assert [block.can for block in slot.blocks] == [[]] * 4


async def test_workflows_that_share_a_schedule_each_have_a_block_or_count_as_more(works):
    for name, expression in {
        "D": "0 9 * * *",
        "C": "0 9 * * SUN",
        "B": "0 9 * * *",
        "A": "0 9 * * SUN",
    }.items():
        await written(works, name, trigger=cron(expression))
    days = await calendar(works, SPRING - DAY, SPRING + DAY, zone=PARIS.key, limit=3)
    assert [([block.name for block in slot.blocks], slot.more) for slot in days.slots] == [
        (["B", "D"], 0),
        (["A", "B", "C"], 1),
    ]


@on_both
async def test_past_firings_fold_into_counts_and_show_the_run_that_is_at_work(works):
    yesterday = (now() - DAY).replace(hour=0, minute=0, second=0, microsecond=0)
    quiet, troubled = await written(works, "Quiet"), await written(works, "Troubled")

    def record(db):
        add_firing(db, quiet.id, "schedule", yesterday, outcome="done")
        for hour, outcome in enumerate(["failed", "done", "skipped"], 1):
            times = 5 if outcome == "skipped" else 1
            add_firing(db, troubled.id, "schedule", yesterday + hour * HOUR, outcome=outcome, times=times)

    await works.runtime.database.write(record)
    [slot] = (await calendar(works, yesterday, yesterday + DAY, limit=1)).slots
    [block] = slot.blocks
    assert (block.name, block.at, slot.more) == ("Troubled", yesterday + HOUR, 1)
    assert (block.count, block.failed, block.skipped, block.firing.status) == (7, 1, 5, "skipped")

    works.model.then(hang())
    firing = await works(run_workflow, quiet.id)
    later = firing.due_at + timedelta(microseconds=1)
    await works.runtime.database.write(
        lambda db: add_firing(db, quiet.id, "schedule", later, outcome="skipped")
    )
    [slot] = (await calendar(works, firing.due_at, firing.due_at + MINUTE, by="minute")).slots
    assert [(block.count, block.firing.run) for block in slot.blocks] == [(2, firing.run)]


@pytest.mark.parametrize(
    ("length", "query", "cause"),
    [
        (-DAY, {}, "must end after it starts"),
        (300_000 * DAY, {"by": "minute"}, "may have 200 minutes"),
        (201 * DAY, {}, "may have 200 days"),
        (DAY, {"zone": "Europe/Pari"}, "Did you mean Europe/Paris"),
    ],
)
async def test_a_bad_range_is_refused_with_its_cause(works, length, query, cause):
    start = datetime(2026, 1, 1, tzinfo=UTC)
    with pytest.raises(InvalidInput, match=cause):
        await calendar(works, start, start + length, **query)
