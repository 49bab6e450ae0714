"""Merges the tokens that arrive close together, since all that follows is paid for by the chunk."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing
from itertools import groupby
from typing import Any, cast

from openai._streaming import ServerSentEvent, SSEDecoder
from pydantic_core import from_json

_BATCH_SECONDS = 0.04
"""The least between two batches. A token that ends a silence is passed on at once."""
_TEXT_FIELDS = ("content", "reasoning", "reasoning_content")


class MergingDecoder(SSEDecoder):
    async def aiter_bytes(self, iterator: AsyncIterator[bytes]) -> AsyncIterator[ServerSentEvent]:
        arrived: list[ServerSentEvent] = []
        news = asyncio.Event()
        async with aclosing(cast(AsyncGenerator[ServerSentEvent], super().aiter_bytes(iterator))) as events:
            reader = asyncio.create_task(_read(events, arrived, news))
            reader.add_done_callback(lambda _: news.set())
            try:
                while arrived or not reader.done():
                    await news.wait()
                    news.clear()
                    batch = arrived.copy()
                    arrived.clear()
                    for event in _merged(batch):
                        yield event
                    await asyncio.wait([reader], timeout=_BATCH_SECONDS)
                await reader
            finally:
                reader.cancel()
                await asyncio.gather(reader, return_exceptions=True)


async def _read(
    events: AsyncIterator[ServerSentEvent], into: list[ServerSentEvent], news: asyncio.Event
) -> None:
    async for event in events:
        into.append(event)
        news.set()
        if event.data.startswith("[DONE]"):  # the SDK reads what is left by itself
            return


def _merged(events: list[ServerSentEvent]) -> Iterator[ServerSentEvent]:
    for field, run in groupby(((event, *_only_text(event)) for event in events), key=lambda item: item[1]):
        members, _, texts = zip(*run, strict=True)
        if field and len(members) > 1:
            chunk = members[-1].json()
            chunk["choices"][0]["delta"][field] = "".join(texts)
            yield ServerSentEvent(data=json.dumps(chunk))
        else:
            yield from members


def _only_text(event: ServerSentEvent) -> tuple[str | None, str]:
    """The field and its text, if that is all that the chunk has to say."""
    try:
        chunk: dict[str, Any] = from_json(event.data)
        [choice] = chunk["choices"]
        [(field, text)] = [item for item in choice["delta"].items() if item[1] and item[0] != "role"]
    except (ValueError, LookupError, TypeError, AttributeError):
        return None, ""
    more = choice.get("finish_reason") or chunk.get("usage") or chunk.get("error")
    return (field, text) if field in _TEXT_FIELDS and isinstance(text, str) and not more else (None, "")
