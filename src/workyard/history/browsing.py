"""An agent's conversations as the history shows them: found by search and filters, with their families."""

import re
from collections import Counter
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, Field
from sqlalchemy import Connection, Row, Text, bindparam, exists, func, select

from workyard.agents.tables import agents
from workyard.conversations.listing import Conversation, Limit, described
from workyard.conversations.rights import ROWS, can_read, is_open_to_admins, is_theirs
from workyard.conversations.runtime import Runtime
from workyard.conversations.tables import conversations, participants
from workyard.errors import InvalidInput
from workyard.history import searching
from workyard.history.tables import changed_paths, tallies
from workyard.operations import Caller, operation
from workyard.projects.roles import Member, member_of
from workyard.values import Value

MAX_SEARCH_CHARS = 200

Since = Annotated[AwareDatetime, Field(ge=datetime(2, 1, 1, tzinfo=UTC), lt=datetime(9999, 1, 1, tzinfo=UTC))]
"""Nearer the ends of the calendar, a time may have no equal in UTC."""

_TALLIED = conversations.join(tallies, tallies.c.conversation == conversations.c.id)
_PATHS = select(func.count()).where(changed_paths.c.conversation == tallies.c.conversation).scalar_subquery()
_IDS = bindparam("ids", type_=Text(), expanding=True)
_TALLIES = select(tallies, (_PATHS + tallies.c.unlisted_files).label("files")).where(
    tallies.c.conversation.in_(_IDS)
)
_BORN = select(tallies.c.conversation, tallies.c.parent).where(tallies.c.parent.in_(_IDS))
_AMONG = ROWS.where(conversations.c.id.in_(_IDS)).order_by(conversations.c.updated_at.desc())


class ConversationTally(Value):
    """What happened in the conversation itself, and not in the history that it inherited."""

    sittings: int
    files: int
    lines_added: int
    lines_removed: int
    actions: int
    """Calls, other than those that edit a file or keep the todos. A foreground delegate's count too."""
    delegates: int
    forks: int
    """Those that the caller can read."""
    compactions: int
    summaries: int
    summary_mode: Literal["automatic", "manual"] | None
    last_model: str | None
    context_tokens: int
    context_window: int | None


class HistoryEntry(Conversation):
    parent: str | None
    """What it was forked from or delegated by, if the caller can read that."""
    matches: bool
    """Otherwise it is here only because a fork or a delegate of it does."""
    of_workflow: bool
    """A workflow started it, or what it comes from."""
    snippet: list[searching.SnippetPiece]
    tally: ConversationTally


class HistoryPage(Value):
    entries: list[HistoryEntry]
    """Those that match, latest first, and then their ancestors."""
    next: str | None
    """The next page's `before`."""


@operation("GET", "/projects/{project}/history")
async def list_history(
    runtime: Runtime,
    caller: Caller,
    project: str,
    agent: str | None = None,
    search: Annotated[str, Field(max_length=MAX_SEARCH_CHARS)] = "",
    since: Since | None = None,
    origin: Literal["chat", "run", "workflow"] | None = None,
    participant: str | None = None,
    everyone: bool = False,
    before: Annotated[str, Field(max_length=100)] | None = None,
    limit: Limit = 20,
) -> HistoryPage:
    """The caller's chats and the runs that they can read or, for an admin who asks, everyone's."""
    if before and not re.fullmatch("[0-9]{1,9}", before):
        raise InvalidInput("`before` takes the `next` of an earlier page.")
    row, typed, offset = conversations.c, search.strip(), int(before or 0)
    query = select(tallies.c.number).select_from(_TALLIED).join(agents).where(agents.c.project == project)
    query = query.where(is_open_to_admins())
    if not everyone:
        query = query.where(is_theirs() | row.open_to_project)
    if agent:
        query = query.where(row.agent == agent)
    if since:
        query = query.where(row.updated_at >= since)
    if origin:
        query = query.where(tallies.c.of_run == (origin != "chat"))
        query = query.where(tallies.c.of_workflow == (origin == "workflow"))
    if participant:
        invited = exists().where(participants.c.conversation == row.id, participants.c.person == participant)
        query = query.where((row.started_by == participant) | invited)
    query = query.order_by(row.updated_at.desc()).params(person=caller.person)
    stop = offset + limit + 1

    def read(db: Connection) -> HistoryPage:
        member = member_of(db, caller, project, "all_conversations" if everyone else None)
        if typed:
            found = searching.find(db, typed, query, offset, stop)
        else:
            found = {number: [] for number in db.scalars(query.slice(offset, stop))}
        entries = _entries(db, runtime, caller, member, dict([*found.items()][:limit]))
        return HistoryPage(entries=entries, next=str(offset + limit) if len(found) > limit else None)

    return await runtime.database.read(read)


def _entries(
    db: Connection,
    runtime: Runtime,
    caller: Caller,
    member: Member,
    snippets: dict[int, list[searching.SnippetPiece]],
) -> list[HistoryEntry]:
    """`snippets` has the number of each conversation that matches."""
    rows: dict[str, Row[Any]] = {}
    tallied: dict[str, Row[Any]] = {}
    wanted = set(db.scalars(select(tallies.c.conversation).where(tallies.c.number.in_(snippets))))
    while wanted:
        generation = {row.id: row for row in _readable(db, member, wanted)}
        rows |= generation
        tallied |= {t.conversation: t for t in db.execute(_TALLIES, {"ids": [*generation]})}
        wanted = {tallied[one].parent for one in generation} - {None, *rows}

    parents = dict(db.execute(_BORN, {"ids": [*rows]}).all())
    children = Counter((parents[c.id], c.origin == "delegate") for c in _readable(db, member, parents))

    def entry(conversation: Conversation) -> HistoryEntry:
        tally = tallied[conversation.id]
        family = {"delegates": children[conversation.id, True], "forks": children[conversation.id, False]}
        return HistoryEntry(
            **dict(conversation),
            parent=tally.parent if tally.parent in rows else None,
            matches=tally.number in snippets,
            of_workflow=tally.of_workflow,
            snippet=snippets.get(tally.number, []),
            tally=ConversationTally.model_validate(tally._asdict() | family),
        )

    return [*map(entry, described(db, runtime, caller, [*rows.values()]))]


def _readable(db: Connection, member: Member, ids: Collection[str]) -> list[Row[Any]]:
    """Everything that the history shows or counts passes the check that opening it would."""
    rows = db.execute(_AMONG, {"person": member.person, "ids": [*ids]})
    return [row for row in rows if can_read(member, row)]
