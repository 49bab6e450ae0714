"""Deleting conversations, and agents with all that is theirs. A person's own folder is never touched."""

import asyncio
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, delete, select

from workyard.agents.roster import find_agent, remove_agent
from workyard.computer.folders import remove_folder
from workyard.conversations.cleaning import collect
from workyard.conversations.rights import find_conversation
from workyard.conversations.runtime import Runtime
from workyard.conversations.tables import conversations
from workyard.operations import Caller, operation
from workyard.projects.audit import record
from workyard.store.schema import logs
from workyard.workspaces.records import remove_managed
from workyard.workspaces.tables import workspaces


@operation("DELETE", "/conversations/{conversation}")
async def delete_conversation(runtime: Runtime, caller: Caller, conversation: str) -> None:
    """Its work ends, and its log, its folder and its power to undo go. The workspace stays as it is."""

    def remove(db: Connection) -> Row[Any]:
        row = find_conversation(db, caller, conversation, "delete")
        db.execute(delete(logs).filter_by(id=conversation))
        record(db, caller, row.project, "conversation.deleted", row.title)
        return row

    row = await runtime.database.write(remove)
    await clear_away(runtime, row.project, [conversation], [row.root])


@operation("DELETE", "/agents/{agent}")
async def delete_agent(runtime: Runtime, caller: Caller, agent: str) -> None:
    """With its conversations and managed workspaces."""

    def remove(db: Connection) -> tuple[str, list[str], list[str], list[Path]]:
        found = find_agent(db, caller, agent, "delete")
        theirs = select(conversations.c.id).filter_by(agent=agent)
        roots = list(
            db.scalars(
                select(workspaces.c.root).join(conversations).where(conversations.c.agent == agent).distinct()
            )
        )
        ended = list(db.scalars(delete(logs).where(logs.c.id.in_(theirs)).returning(logs.c.id)))
        ended += [log for remove in runtime.agent_removers for log in remove(db, agent)]
        managed = remove_managed(db, agent)
        remove_agent(db, agent)
        record(db, caller, found.project, "agent.deleted", found.name)
        return found.project, ended, roots, managed

    project, ended, roots, managed = await runtime.database.write(remove)
    await clear_away(runtime, project, ended, roots)
    for folder in managed:
        await asyncio.to_thread(remove_folder, folder)


async def clear_away(runtime: Runtime, project: str, ended: list[str], roots: list[str]) -> None:
    """With the log gone, a process that was advancing one of them can write no more, and gives up."""
    for topic in ("agents", "conversations", "workspaces", "runs", "tasks"):
        runtime.hub.changed(topic, project)
    for conversation in ended:
        await runtime.discard(conversation)
    for root in roots:
        await collect(runtime, root)
