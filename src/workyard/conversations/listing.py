"""Reading conversations: at a glance from their summary rows, and in full from their logs."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field
from sqlalchemy import Connection, Row, Text, bindparam, func, select

from workyard.computers.naming import ComputerBrief, briefs, unconfirmed_stop
from workyard.conversations.delegation.delegate_rows import root_of, with_delegates
from workyard.conversations.redaction import without_secrets
from workyard.conversations.rights import (
    ROWS,
    ConversationAction,
    actions,
    find_conversation,
    is_open_to_admins,
    is_run,
    is_theirs,
)
from workyard.conversations.rows import backlog_of
from workyard.conversations.runtime import Runtime
from workyard.conversations.tables import conversations, participants, usage
from workyard.events import Event, TurnOutcome
from workyard.operations import Caller, operation
from workyard.projects.people import Person
from workyard.projects.roles import member_of, memberships
from workyard.projects.tables import people
from workyard.store.paging import latest_first
from workyard.store.schema import events
from workyard.values import Value
from workyard.values.content import Usage
from workyard.values.terms import Access, Budget, Enforcement, ModelChoice, Requester
from workyard.words import Guard, Origin

Status = Literal["working", "waiting", "interrupted"] | TurnOutcome
Seq = Annotated[int | None, Field(ge=0, lt=2**31)]
Limit = Annotated[int, Field(gt=0, le=1_000)]

_IDS = bindparam("ids", type_=Text(), expanding=True)
_USAGE = select(usage).where(usage.c.conversation.in_(_IDS)).order_by(*usage.primary_key)
_STARTERS = (
    select(conversations.c.id.label("conversation"), people).join(people).where(conversations.c.id.in_(_IDS))
)
_INVITED = (
    select(participants.c.conversation, people)
    .join(people)
    .where(participants.c.conversation.in_(_IDS))
    .order_by(participants.c.person)
)


class Conversation(Value):
    id: str
    project: str
    title: str
    origin: Origin
    requester: Requester | None = None
    """What makes its calls, if its origin is `direct`."""
    status: Status
    """`interrupted`: it has work and waits for no decision, but nothing is advancing it."""
    advancing: bool
    """Whether a process has it in hand. While a live decision is open, it is both `waiting` and advancing."""
    problem: str | None
    """Why it could not be advanced, where that is not in its log."""
    seq: int
    """That of its last event."""
    agent: str
    agent_name: str
    workspace: str
    workspace_name: str
    root: str
    computer: ComputerBrief
    access: Access
    enforcement: Enforcement | None
    guard: Guard
    model: ModelChoice
    budget: Budget
    packages_off: tuple[str, ...]
    """The packages that are switched off in it."""
    turns: int
    usage: list[Usage]
    """One for each model. That of a chat or run includes its delegates'."""
    people: list[Person]
    """Whoever started it, and then those invited."""
    created_at: datetime
    updated_at: datetime
    can: list[ConversationAction]


class ConversationPage(Value):
    conversations: list[Conversation]
    next: str | None
    """The next page's `before`."""


class EventPage(Value):
    events: list[Event]
    """Oldest first."""
    more: bool
    """Whether there are more in the direction that was read."""


@operation("GET", "/projects/{project}/conversations")
async def list_conversations(
    runtime: Runtime,
    caller: Caller,
    project: str,
    agent: str | None = None,
    everyone: bool = False,
    before: str | None = None,
    limit: Limit = 50,
) -> ConversationPage:
    """Chats, latest first: those that the caller started or was invited to or, for an admin who asks, all."""

    def read(db: Connection) -> ConversationPage:
        member_of(db, caller, project, "all_conversations" if everyone else None)
        query = ROWS.where(ROWS.selected_columns.project == project, conversations.c.origin == "chat")
        query = query.where(conversations.c.agent == agent) if agent else query
        query = query.where(is_open_to_admins() if everyone else is_theirs())
        query = query.params(person=caller.person)
        rows, more = latest_first(db, query, conversations.c.updated_at, before, limit)
        return ConversationPage(conversations=described(db, runtime, caller, rows), next=more)

    return await runtime.database.read(read)


@operation("GET", "/conversations/{conversation}")
async def get_conversation(runtime: Runtime, caller: Caller, conversation: str) -> Conversation:
    def read(db: Connection) -> Conversation:
        return described(db, runtime, caller, [find_conversation(db, caller, conversation)])[0]

    # Looked at before the rows are, since a delivery that ends in between has written more than they show.
    was_delivering = runtime.deliveries.is_in_hand(conversation)
    found = await runtime.database.read(read)
    if was_delivering and not found.advancing:
        return await get_conversation(runtime, caller, conversation)
    return found


@operation("GET", "/conversations/{conversation}/events")
async def list_events(
    runtime: Runtime,
    caller: Caller,
    conversation: str,
    after: Seq = None,
    before: Seq = None,
    limit: Limit = 200,
) -> EventPage:
    """Forwards from `after`, or else backwards from `before` or the end.

    Read backwards, a page is stretched to begin with a reply or a turn, so that each result has its call.
    """

    def bounds(db: Connection) -> tuple[int, int, bool]:
        last = find_conversation(db, caller, conversation).seq
        if after is not None:
            return after, limit, after + limit < last
        end = last if before is None else min(before - 1, last)
        opening = select(func.max(events.c.seq)).where(
            events.c.conversation == conversation,
            events.c.seq <= end - limit + 1,
            events.c.type.in_(["model_replied", "turn_started", "call_requested"]),
        )
        first = db.scalar(opening) or 1
        return first - 1, max(end - first + 1, 0), first > 1

    start, count, more = await runtime.database.read(bounds)
    return EventPage(events=[*map(as_shown, await runtime.log.read(conversation, start, count))], more=more)


def as_shown(event: Event) -> Event:
    """A run's traces can be read by its whole project."""
    return without_secrets(event) if is_run(root_of(event.conversation)) else event


def has_work(row: Row[Any]) -> bool:
    return backlog_of(row).has_work


def usage_by_conversation(db: Connection, ids: Sequence[str]) -> dict[str, list[Usage]]:
    """That of a chat or run includes its delegates'."""
    spent: dict[str, dict[str, Usage]] = {conversation: {} for conversation in ids}
    for used in db.execute(_USAGE, {"ids": with_delegates(db, ids)}):
        for payer in {used.conversation, root_of(used.conversation)} & spent.keys():
            Usage.model_validate(used, from_attributes=True).add_to(spent[payer])
    return {conversation: list(by_model.values()) for conversation, by_model in spent.items()}


def described(
    db: Connection, runtime: Runtime, caller: Caller, rows: Sequence[Row[Any]]
) -> list[Conversation]:
    ids, members = [row.id for row in rows], memberships(db, caller.person)
    spent, brief = usage_by_conversation(db, ids), briefs(db)
    present: defaultdict[str, list[Person]] = defaultdict(list)
    for person in [*db.execute(_STARTERS, {"ids": ids}), *db.execute(_INVITED, {"ids": ids})]:
        present[person.conversation].append(Person.model_validate(person, from_attributes=True))

    def one(row: Row[Any]) -> Conversation:
        advancing = runtime.is_advancing(row.id, row.holder, row.renewed_at)
        computer = brief(row.computer)
        unconfirmed = row.held and row.outcome is None and not computer.online
        derived = {
            "status": status_of(row, advancing),
            "advancing": advancing,
            "problem": unconfirmed_stop(computer.name)
            if unconfirmed
            else runtime.deliveries.problems.get(row.id),
            "computer": computer,
            "turns": row.turn,
            "usage": spent[row.id],
            "people": present[row.id],
            "can": actions(members[row.project], row),
        }
        return Conversation.model_validate(row._asdict() | derived)

    return [one(row) for row in rows]


def status_of(row: Row[Any], advancing: bool) -> Status:
    if has_work(row):
        return "waiting" if row.waiting else "working" if advancing else "interrupted"
    outcome: TurnOutcome = row.outcome
    return "stopped" if outcome == "done" and row.unread else outcome  # stopped before its turn began
