"""Sees to it that `advance` runs after each call for it, and never twice at once for one conversation."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextvars import Context
from functools import partial

from workyard.errors import WorkyardError, in_words
from workyard.queue.hands import Hands
from workyard.store.bus import Bus

Advance = Callable[[str], Awaitable[None]]

logger = logging.getLogger(__name__)


class Deliveries:
    def __init__(self, advance: Advance, on_rest: Callable[[str], None], bus: Bus | None = None) -> None:
        self.carrier = advance
        """What gets a conversation to `advance`: by default, a plain call."""
        self.problems: dict[str, str] = {}
        """Why the last delivery of a conversation failed, where the log could not be told."""
        self.hands = Hands(bus or Bus(), self.problems)
        self._on_rest = on_rest
        self._wanted: set[str] = set()
        self._running: dict[str, asyncio.Task[None]] = {}

    def deliver(self, conversation: str) -> None:
        self._wanted.add(conversation)
        if conversation not in self._running:
            # One delivery can ask for another, which must not find itself inside the first one's DBOS step.
            self._running[conversation] = asyncio.create_task(self._drain(conversation), context=Context())

    def is_delivering(self, conversation: str) -> bool:
        return conversation in self._running

    def is_in_hand(self, conversation: str) -> bool:
        """Here, or in another process."""
        return conversation in self._running or self.hands.elsewhere(conversation)

    def in_hand(self) -> frozenset[str]:
        return frozenset(self._running) | self.hands.all_elsewhere()

    async def finished(self, conversation: str) -> None:
        if running := self._running.get(conversation):
            await asyncio.wait([running])
        await self.hands.until_free(conversation)

    async def cancel(self, *conversations: str) -> None:
        """With none named, all. What is cut off is recovered as after a crash."""
        tasks = {
            name: task for name, task in self._running.items() if name in conversations or not conversations
        }
        for name, task in tasks.items():
            task.cancel()
            task.add_done_callback(partial(self._rest, name))  # one that has not begun runs no `finally`
        await asyncio.gather(*tasks.values(), return_exceptions=True)

    async def _drain(self, conversation: str) -> None:
        try:
            while conversation in self._wanted:
                self._wanted.remove(conversation)
                self.problems.pop(conversation, None)
                try:
                    await self.carrier(conversation)
                except (WorkyardError, OSError) as error:
                    self.problems[conversation] = str(in_words(error))
                except Exception as error:
                    logger.exception("Advancing %s failed", conversation)
                    self.problems[conversation] = f"Workyard failed unexpectedly: {error!r}"
        finally:
            self._rest(conversation, asyncio.current_task())

    def _rest(self, conversation: str, task: asyncio.Task[None] | None) -> None:
        if self._running.get(conversation) is task:
            del self._running[conversation]
            self.hands.rest(conversation)
            self._on_rest(conversation)
