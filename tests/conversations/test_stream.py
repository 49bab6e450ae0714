import asyncio
from contextlib import aclosing

from tests.support.yard import PATIENCE_S
from workyard.conversations.stream import HEARTBEAT_SECONDS, Heartbeat, notices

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
