"""Blocking work, off the event loop."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from threading import Event
from typing import TypeVar

T = TypeVar("T")


async def run_to_end(work: Callable[[], T], cancelled: Event | None = None) -> T:
    """Run `work` in a thread that never outlives this call, so the caller's locks cover all of it.

    A cancellation sets `cancelled`, for work that can stop early, and is passed on once the work ends.
    """
    future = asyncio.get_running_loop().run_in_executor(None, work)
    try:
        await asyncio.wait([future])
    except asyncio.CancelledError:
        if cancelled:
            cancelled.set()
        while not future.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([future])
        future.exception()  # Marks it as seen; the cancellation is what the caller must hear of.
        raise
    return future.result()
