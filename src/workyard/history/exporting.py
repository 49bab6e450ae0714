"""A conversation as one file, with what the timeline leaves out left out."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Literal

from sqlalchemy import select

from workyard import events as ev
from workyard.conversations.listing import Conversation, as_shown, get_conversation
from workyard.conversations.runtime import Runtime
from workyard.operations import Blob, Caller, operation
from workyard.projects.tables import people
from workyard.values import Value
from workyard.values.content import Call, Text

_MARKUP = re.compile(r"[\\`*_\[\]<>#&|~]")


class Export(Value):
    conversation: Conversation
    events: list[ev.Event]


@operation("GET", "/conversations/{conversation}/export")
async def export_conversation(
    runtime: Runtime,
    caller: Caller,
    conversation: str,
    format: Literal["markdown", "json"] = "markdown",  # noqa: A002
) -> Blob:
    """As JSON it is an object with the `conversation` and all of its `events`."""
    found = await get_conversation(runtime, caller, conversation)
    log = [*map(as_shown, await runtime.log.read(conversation, 0, found.seq))]
    stem = "-".join(re.findall(r"\w+", found.title.lower())[:8]) or conversation
    if format == "json":
        whole = Export(conversation=found, events=log).model_dump_json(indent=2)
        return Blob(f"{whole}\n".encode(), "application/json", f"{stem}.json")
    speakers = {event.by for event in log if isinstance(event, ev.MessageSent)}
    query = select(people.c.id, people.c.name).where(people.c.id.in_(speakers))
    names = await runtime.database.read(lambda db: dict(db.execute(query).all()))
    return Blob(("\n\n".join(_blocks(found, log, names)) + "\n").encode(), "text/markdown", f"{stem}.md")


def _blocks(conversation: Conversation, log: Sequence[ev.Event], names: dict[str, str]) -> Iterator[str]:
    """A message stands where the model read it, as it was by then."""
    unread: dict[int, ev.MessageSent] = {}
    calls: dict[str, Call] = {}
    agent = heading = f"## {_escaped(conversation.agent_name)}"

    def message(sent: ev.MessageSent, note: str = "") -> Iterator[str]:
        yield f"## {_escaped(names[sent.by])}, {sent.at:%Y-%m-%d %H:%M} UTC{note}"
        yield "  \n".join(f"> {line}" for line in _escaped(sent.text).splitlines())
        if attached := dict.fromkeys(
            [one.name for one in sent.files] + [one.name for one in sent.attachments]
        ):
            yield f"Attached: {_escaped(', '.join(attached))}"

    yield f"# {_escaped(conversation.title)}"
    for event in log:
        match event:
            case ev.MessageSent():
                unread[event.seq] = event
            case ev.MessageEdited(text=str(text)):
                unread[event.message] = unread[event.message].model_copy(update={"text": text})
            case ev.MessageWithdrawn():
                unread.pop(event.message, None)
            case ev.TurnStarted() | ev.TurnSteered() if event.message in unread:
                yield from message(unread.pop(event.message))
                heading = agent
            case ev.ModelReplied():
                calls |= {part.id: part for part in event.parts if isinstance(part, Call)}
                yield from filter(
                    None, [heading, "".join(p.text for p in event.parts if isinstance(p, Text))]
                )
                heading = ""
            case ev.CallRequested():
                calls[event.call] = event.as_call()
            case ev.ToolFinished():
                yield f"**{_escaped(event.tool)}** ({event.outcome})"
                if call := calls.pop(event.call, None):
                    yield _fenced(json.dumps(call.arguments, ensure_ascii=False, indent=2), "json")
                yield _fenced(event.text)
            case ev.DelegateReported():
                yield from (f"**Background report: {_escaped(event.title)}**", _fenced(event.text))
            case ev.ContextSummarized():
                yield from ("**Summary of the earlier history**", _fenced(event.text))
            case ev.TurnEnded() if event.outcome != "done":
                yield _escaped(f"Turn {event.turn}: {event.outcome.replace('_', ' ')}. {event.reason or ''}")
    for waiting in unread.values():
        yield from message(waiting, " (not read yet)")


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text.strip())


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * (max(map(len, re.findall("``+", text)), default=2) + 1)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
