"""What keeps a conversation from acting, though its own log would let it."""

from sqlalchemy import Connection, bindparam, select

from workyard.agents.tables import agents
from workyard.conversations.delegation.delegate_rows import root_of
from workyard.conversations.rights import is_run
from workyard.conversations.tables import conversations
from workyard.events import ConversationStarted
from workyard.policy.boundary import is_within
from workyard.queue.tables import pauses
from workyard.store.database import Database
from workyard.workspaces.tables import workspaces

_AT_WORK = (
    select(conversations.c.id, workspaces.c.root)
    .join(workspaces)
    .where(conversations.c.outcome.is_(None), conversations.c.origin == "run")
    .where(workspaces.c.computer == bindparam("computer"))
)
_PAUSED = select(pauses).join(agents, agents.c.project == pauses.c.project).filter_by(id=bindparam("agent"))


class Holds:
    def __init__(self, database: Database, start: ConversationStarted) -> None:
        self._database = database
        self._start = start
        self._in_run = is_run(root_of(start.conversation))

    async def paused(self) -> bool:
        if not self._in_run:
            return False
        return await self._database.read(lambda db: bool(db.scalar(_PAUSED, {"agent": self._start.agent})))

    async def folder_taken(self) -> str | None:
        if self._in_run:
            return None  # the queue gives runs their turns
        return await self._database.read(lambda db: folder_taken(db, self._start.computer, self._start.root))


def folder_taken(db: Connection, computer: str, root: str) -> str | None:
    """In words, that a run has this folder, or one in or around it, until it ends."""
    for run, folder in db.execute(_AT_WORK, {"computer": computer}):
        if is_within(root, folder) or is_within(folder, root):
            return (
                f"The run {run} has this folder to itself until it ends, so nothing can be changed here now."
            )
    return None
