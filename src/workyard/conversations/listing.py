"""Conversations at a glance, read from their summary rows."""

from collections import defaultdict
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Connection, Row, exists, select

from workyard.agents.tables import agents
from workyard.conversations.runtime import Runtime
from workyard.conversations.tables import conversations, decisions, usage
from workyard.errors import NotFound
from workyard.events import TurnOutcome
from workyard.projects.tables import workspaces
from workyard.store.schema import logs
from workyard.values import Usage, Value

Status = Literal["working", "waiting", "interrupted"] | TurnOutcome

_WAITING = exists().where(decisions.c.conversation == conversations.c.id, decisions.c.status == "open")
_LATEST_FIRST = (
    select(
        conversations,
        agents.c.name,
        workspaces.c.root,
        logs.c.holder,
        logs.c.renewed_at,
        _WAITING.label("waiting"),
    )
    .select_from(conversations.join(agents).join(workspaces).join(logs))
    .order_by(conversations.c.updated_at.desc())
)


class Conversation(Value):
    id: str
    title: str
    status: Status
    """`interrupted`: a turn is open and waits for nobody, but no process is advancing it."""
    agent: str
    root: str
    turns: int
    usage: tuple[Usage, ...]
    """One for each model."""
    created_at: datetime
    updated_at: datetime


async def list_conversations(runtime: Runtime, limit: int, only: str | None = None) -> list[Conversation]:
    def status(row: Row[Any]) -> Any:
        if row.status != "open":
            return row.status
        if row.waiting:
            return "waiting"
        return "working" if runtime.leases.is_held(row.holder, row.renewed_at) else "interrupted"

    def read(db: Connection) -> list[Conversation]:
        query = (_LATEST_FIRST.where(conversations.c.id == only) if only else _LATEST_FIRST).limit(limit)
        spent: defaultdict[str, dict[str, Usage]] = defaultdict(dict)
        listed = query.with_only_columns(conversations.c.id)
        for row in db.execute(select(usage).where(usage.c.conversation.in_(listed))):
            Usage.model_validate(row, from_attributes=True).add_to(spent[row.conversation])
        return [
            Conversation(
                id=row.id,
                title=row.title,
                status=status(row),
                agent=row.name,
                root=row.root,
                turns=row.turn,
                usage=tuple(spent[row.id].values()),
                created_at=row.created_at,
                updated_at=row.updated_at,
            )
            for row in db.execute(query)
        ]

    return await runtime.database.read(read)


async def get_conversation(runtime: Runtime, conversation: str) -> Conversation:
    if found := await list_conversations(runtime, 1, only=conversation):
        return found[0]
    raise NotFound(f"There is no conversation {conversation}. See `workyard conversations list`.")
