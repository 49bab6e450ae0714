import asyncio
from contextlib import aclosing

from tests.support.yard import PATIENCE_S
from workyard.conversations.stream import HEARTBEAT_SECONDS, Changed, Heartbeat, notices
from workyard.store import hub

NGINX_READ_TIMEOUT_S = 60


async def test_a_stream_with_nothing_to_say_keeps_beating_within_the_time_that_a_proxy_waits(works):
    assert HEARTBEAT_SECONDS < NGINX_READ_TIMEOUT_S / 2
    async with (
        aclosing(notices(works.runtime, works.operator, {}, 0.01)) as stream,
        asyncio.timeout(PATIENCE_S),
    ):
        beats = 0
        while beats < 3:
            beats += isinstance(await anext(stream), Heartbeat)


async def topics_until(stream, last):
    topics = []
    while last not in topics:
        if isinstance(notice := await anext(stream), Changed):
            topics.append(notice.topic)
    return topics


async def test_changes_in_a_pause_are_told_once_when_it_ends(works):
    async with (
        aclosing(notices(works.runtime, works.operator, {}, 3600)) as stream,
        asyncio.timeout(PATIENCE_S),
    ):
        await anext(stream)
        for _ in range(3):
            works.runtime.hub.changed("tasks")
            assert await topics_until(stream, "tasks") == ["tasks"]
            works.runtime.hub.changed("runs")
            works.runtime.hub.changed("runs")
            assert await topics_until(stream, "runs") == ["runs"]


async def test_a_change_of_access_does_not_wait_for_a_pause_to_end(works, monkeypatch):
    monkeypatch.setattr(hub, "PAUSE_SECONDS_A_WATCHER", 3600)
    async with (
        aclosing(notices(works.runtime, works.operator, {}, 3600)) as stream,
        asyncio.timeout(PATIENCE_S),
    ):
        while not isinstance(await anext(stream), Heartbeat):
            pass
        waiting = asyncio.ensure_future(anext(stream))
        works.runtime.hub.changed("tasks")
        for _ in range(10):
            await asyncio.sleep(0)
        assert not waiting.done()
        works.runtime.hub.changed("sessions")
        assert {(await waiting).topic, (await anext(stream)).topic} == {"tasks", "sessions"}
