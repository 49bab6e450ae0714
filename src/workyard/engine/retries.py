"""Asking a model until it answers. Each wait is in the log, where it can be seen and stopped."""

import asyncio
import random
from collections.abc import Callable
from itertools import count

from workyard.engine.kit import Kit
from workyard.events import ModelRetried
from workyard.models.protocol import Delta, Failure, ModelError, Reply, Request

RETRIES: dict[Failure, int] = {"rate_limit": 8, "unavailable": 5, "connection": 4}
FIRST_WAIT_S = 0.5
MAX_BACKOFF_S = 60
MAX_RETRY_AFTER_S = 600


async def reply_with_retries(kit: Kit, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
    for attempt in count(1):
        try:
            return await kit.model.reply(request, on_delta)
        except ModelError as error:
            if attempt > RETRIES.get(error.kind, 0):
                raise
            wait = error.retry_after
            if wait is None:
                wait = round(
                    min(FIRST_WAIT_S * 2 ** (attempt - 1), MAX_BACKOFF_S) * random.uniform(1, 1.25), 1
                )
            elif wait > MAX_RETRY_AFTER_S:
                raise ModelError(
                    error.kind, f"{error} It asks for a wait of {wait / 60:.0f} minutes."
                ) from error
            await kit.journal.append(ModelRetried(attempt=attempt, reason=str(error), wait_s=wait))
            await asyncio.sleep(wait)
    raise AssertionError("count() does not end")
