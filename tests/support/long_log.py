"""A long conversation, made quickly: one turn really happens, and copies of its events follow it."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from math import ceil

from sqlalchemy import insert, update

from tests.support.scripted import call, say, think
from workyard.app import open_app
from workyard.conversations.tables import conversations
from workyard.events import (
    ContextSummarized,
    MessageSent,
    ModelReplied,
    ToolFinished,
    ToolStarted,
    TurnEnded,
    TurnStarted,
)
from workyard.settings import load_settings
from workyard.store import schema
from workyard.values.content import Call, Usage

ANSWER = """## Findings

The **total** is now rounded once. See `cart.py`, and [the notes](https://example.com/notes).

```python
def total(lines):
    return round(sum(line.price for line in lines), 2)
```

| Case | Before | After |
|---|---|---|
| Three thirds | 1.02 | 1.01 |
"""


def long_conversation(server, events, *, summarized=False):
    """Returns its id and its number of turns. Each message after the first begins `Request N.`"""
    server.yard.model.then(
        think("First a file.") + call("fs_write", path="cart.py", content="price = 1\n" * 8),
        call("fs_read", path="cart.py") + call("fs_grep", pattern="price"),
        call("shell", command="seq 20 | tee numbers"),
        say(ANSWER),
    )
    conversation = server.owner.ok("POST", f"/agents/{server.assistant}/conversations", {"text": "Go"})["id"]
    server.owner.at_rest(conversation)
    with ThreadPoolExecutor() as pool:  # Playwright has an event loop running in this thread
        return conversation, pool.submit(
            asyncio.run, _repeat(server.yard.environ, conversation, events, summarized)
        ).result()


async def _repeat(environ, conversation, events, summarized):
    """The copies go straight into the log's table, so they are neither charged for nor indexed."""
    async with open_app(load_settings(environ), {}) as (runtime, _):
        log = await runtime.log.read(conversation, 0, 100)
        kinds = MessageSent | TurnStarted | ModelReplied | ToolStarted | ToolFinished | TurnEnded
        first = [event for event in log if isinstance(event, kinds)]
        turns, rows = 1 + ceil((events - len(log)) / len(first)), []
        for turn in range(2, turns + 1):
            message = len(log) + len(rows) + 1
            for seq, event in enumerate(first, message):
                json = _copy(event, seq, turn, message).model_dump_json()
                rows.append({"conversation": conversation, "seq": seq, "type": event.type, "json": json})

        def store(db):
            db.execute(insert(schema.events), rows)
            db.execute(update(schema.logs).filter_by(id=conversation).values(seq=seq))
            db.execute(update(conversations).filter_by(id=conversation).values(turn=turns))

        await runtime.database.write(store)
        if summarized:
            summary = {"text": "Much was done.", "mode": "manual", "usage": Usage(model="scripted")}
            await runtime.log.append(conversation, ContextSummarized(keep_from=message + 1, **summary))
        return turns


def _copy(event, seq, turn, message):
    match event:
        case MessageSent():
            news = {"text": f"Request {turn}. " + "Some are longer than others. " * (turn % 7 * 3)}
        case ModelReplied():
            parts = (
                part.model_copy(update={"id": f"{part.id}-{turn}"}) if isinstance(part, Call) else part
                for part in event.parts
            )
            news = {"parts": tuple(parts)}
        case ToolStarted() | ToolFinished():
            news = {"call": f"{event.call}-{turn}"}
        case TurnStarted():
            news = {"turn": turn, "message": message}
        case TurnEnded():
            news = {"turn": turn}
    return event.model_copy(update=news | {"seq": seq})
