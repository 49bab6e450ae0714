"""One client's stream: the events and token deltas of the conversations that it follows, and what changed."""

import time
from collections.abc import AsyncGenerator, Iterator, Sequence
from itertools import groupby
from typing import Annotated, Literal

from pydantic import Field
from sqlalchemy import Connection

from workyard.conversations.listing import as_shown
from workyard.conversations.metering.gauges import Gauges, UsageGrew, WindowsRead
from workyard.conversations.rights import find_conversation
from workyard.conversations.runtime import Runtime
from workyard.errors import NotFound
from workyard.events import Event
from workyard.operations import Caller
from workyard.projects.roles import memberships
from workyard.store.hub import ACCESS_TOPICS, Draft, Topic
from workyard.values import Value

HEARTBEAT_SECONDS = 15.0
PAGE = 100


class Ready(Value):
    """The stream is live. Lists may have changed while it was not."""

    kind: Literal["ready"] = "ready"


class Appended(Value):
    kind: Literal["event"] = "event"
    event: Event


class Drafted(Value):
    """More of a reply in progress. It is void after `model_replied`, `model_retried` or `turn_ended`."""

    kind: Literal["delta"] = "delta"
    conversation: str
    after: int
    """The `seq` of the last event before the reply."""
    part: Literal["text", "thinking"]
    text: str
    reset: bool
    """It is the start of a reply, and replaces any that was in progress."""


class Changed(Value):
    kind: Literal["changed"] = "changed"
    topic: Topic
    project: str | None


class ArtifactChanged(Value):
    """One that this stream's host has open may have changed, appeared or gone."""

    kind: Literal["artifact"] = "artifact"
    workspace: str
    path: str
    """As the host spelt it."""


class Gone(Value):
    """The conversation does not exist, or may no longer be read."""

    kind: Literal["gone"] = "gone"
    conversation: str


class Heartbeat(Value):
    kind: Literal["heartbeat"] = "heartbeat"


Notice = Annotated[
    Ready | Appended | Drafted | Changed | ArtifactChanged | UsageGrew | WindowsRead | Gone | Heartbeat,
    Field(discriminator="kind"),
]


async def notices(
    runtime: Runtime,
    caller: Caller,
    cursors: dict[str, int],
    heartbeat: float = HEARTBEAT_SECONDS,
    host: str | None = None,
) -> AsyncGenerator[Notice]:
    """`cursors` has the last `seq` seen of each conversation to follow, and is kept up to date.

    At each heartbeat the log is read too, for what a process has written with no word of it.
    """
    hub, projects, gauges = runtime.hub, set[str](), Gauges(runtime, caller)
    sent: dict[str, tuple[Draft, int]] = {}

    def withdrawn(db: Connection) -> list[str]:
        nonlocal projects
        projects = set(memberships(db, caller.person))
        return [conversation for conversation in cursors if not _is_readable(db, caller, conversation)]

    async def events_of(conversation: str, recent: Sequence[Event]) -> AsyncGenerator[Event]:
        if not recent or recent[0].seq > cursors[conversation] + 1:
            while page := await runtime.log.read(conversation, cursors[conversation], PAGE):
                for event in page:
                    cursors[conversation] = event.seq
                    yield event
        for event in recent:
            if event.seq == cursors[conversation] + 1:
                cursors[conversation] = event.seq
                yield event

    def deltas_of(conversation: str) -> Iterator[Drafted]:
        draft = hub.drafts.get(conversation)
        if draft is None or draft.after > cursors[conversation]:
            return
        earlier, count = sent.get(conversation, (None, 0))
        count = count if earlier is draft else 0
        new, sent[conversation] = draft.pieces[count:], (draft, len(draft.pieces))
        for position, (part, pieces) in enumerate(groupby(new, key=lambda piece: piece[0])):
            text, reset = "".join(text for _, text in pieces), count == position == 0
            yield Drafted(conversation=conversation, after=draft.after, part=part, text=text, reset=reset)

    async def news_of_lists(changed: set[tuple[Topic, str | None]], beating: bool) -> AsyncGenerator[Notice]:
        for topic, project in changed:
            # Someone who has just left a project still hears that, though not which it was.
            if project is None or project in projects or topic == "projects":
                yield Changed(topic=topic, project=project if project in projects else None)
        agents = {agent for project, agent in watcher.spent if project is None or project in projects}
        windows = beating or watcher.windows_read
        watcher.spent, watcher.windows_read = set(), False
        for news in await gauges.news(agents, windows=windows) if runtime.serving else ():
            yield news

    with hub.watch(cursors, (caller.person, host) if host else None) as watcher:
        yield Ready()
        beat_at, beating = time.monotonic(), True
        while True:
            watcher.wake.clear()
            appended, drafted, changed = watcher.appended, watcher.drafted, set[tuple[Topic, str | None]]()
            behind = set(cursors) if beating else watcher.behind
            watcher.appended, watcher.behind, watcher.drafted = {}, set(), set()
            if lists := beating or watcher.has_news:
                changed, watcher.changed = watcher.changed, changed
                hub.pause(watcher)
            if beating or any(topic in ACCESS_TOPICS for topic, _ in changed):
                for conversation in await runtime.database.read(withdrawn):
                    del cursors[conversation]
                    yield Gone(conversation=conversation)
            for conversation in [
                name for name in cursors if name in behind or name in appended or name in drafted
            ]:
                if conversation in behind or conversation in appended:
                    recent = () if conversation in behind else appended[conversation]
                    async for event in events_of(conversation, recent):
                        yield Appended(event=as_shown(event))
                for delta in deltas_of(conversation):
                    yield delta
            if lists:
                async for news in news_of_lists(changed, beating):
                    yield news
            while watcher.artifacts:
                workspace, path = watcher.artifacts.pop()
                yield ArtifactChanged(workspace=workspace, path=path)
            if beating:
                yield Heartbeat()
                beat_at = time.monotonic() + heartbeat
            await watcher.until_woken(beat_at)
            beating = time.monotonic() >= beat_at


def _is_readable(db: Connection, caller: Caller, conversation: str) -> bool:
    try:
        find_conversation(db, caller, conversation)
    except NotFound:
        return False
    return True
