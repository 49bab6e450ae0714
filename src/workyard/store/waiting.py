"""Waiting for as long as something in the database holds."""

from collections.abc import Awaitable, Callable

from workyard.store.hub import Hub, Topic

RECHECK_SECONDS = 15.0
"""For what changes with no word from the hub, such as a token that expires."""


async def for_as_long_as(holds: Callable[[], Awaitable[bool]], hub: Hub, *topics: Topic) -> None:
    """Returns once it does not. It is asked at each change of these topics, and now and then besides."""
    with hub.watch(()) as watcher:
        while await holds():
            await watcher.until_changed(*topics, seconds=RECHECK_SECONDS)
