"""Deleting conversations, and agents with all that is theirs. A person's own folder is never touched."""

import asyncio
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, Row, delete, select

from workyard.agents.roster import Agent, find_agent, remove_agent
from workyard.computer.descriptors import printable
from workyard.computer.machine import Keepsake
from workyard.computers.records import computer_of
from workyard.conversations.cleaning import collect, computers_of
from workyard.conversations.delegation.delegate_rows import with_delegates
from workyard.conversations.rights import audited, find_conversation, reaches_the_machine
from workyard.conversations.runtime import Runtime
from workyard.conversations.side_rows import sides_of
from workyard.conversations.tables import conversations
from workyard.errors import Conflict, NotFound
from workyard.operations import Caller, operation
from workyard.projects.audit import record
from workyard.store.schema import logs, new_id
from workyard.values import Value
from workyard.values.terms import Access
from workyard.workspaces.leftovers import remove_managed_folder
from workyard.workspaces.machines import Located, Unpaired, machine_of
from workyard.workspaces.records import Workspace, add_managed, find_workspace, remove_managed
from workyard.workspaces.tables import workspaces

NAMES_SHOWN = 8


class DeletionPreview(Value):
    """What deleting a conversation would take along, or keep."""

    delegates: int
    files: int
    """In its own folder and its delegates': those that people attached, and those that the agent saved."""
    bytes: int
    names: list[str]
    """Of the first few."""
    keep_as: str | None
    """The name of the workspace that they would move to. With none, the caller cannot keep them."""


class DeletedConversation(Value):
    kept: Workspace | None
    """It is made only if there were files to keep."""


@operation("GET", "/conversations/{conversation}/deletion-preview")
async def preview_conversation_deletion(
    runtime: Runtime, caller: Caller, conversation: str
) -> DeletionPreview:
    def read(db: Connection) -> tuple[str, list[str], str | None]:
        row = find_conversation(db, caller, conversation, "delete")
        keep_as = _kept_name(row) if _keeper(db, caller, row) else None
        return row.computer, with_delegates(db, [conversation]), keep_as

    computer, family, keep_as = await runtime.database.read(read)
    files: list[Keepsake] = []
    with suppress(Unpaired):  # its folder then stays there, with all that is in it
        files = await (await machine_of(runtime, computer)).conversations.keepsakes(family)
    return DeletionPreview(
        delegates=len(family) - 1,
        files=len(files),
        bytes=sum(file.size for file in files),
        names=[printable(file.name) for file in files[:NAMES_SHOWN]] if keep_as else [],
        keep_as=keep_as,
    )


@operation("DELETE", "/conversations/{conversation}")
async def delete_conversation(
    runtime: Runtime, caller: Caller, conversation: str, with_folder: bool = False
) -> DeletedConversation:
    """Its work ends, and its log, its delegates and its power to undo go. Its workspace and forks stay.

    Unless it goes with its folder, the files that were attached or saved there move to a new workspace.
    """
    keeping = (
        not with_folder and (await preview_conversation_deletion(runtime, caller, conversation)).files > 0
    )
    workspace = new_id("w")

    def keeper_of(db: Connection) -> tuple[Row[Any], tuple[Caller, Agent]]:
        row = find_conversation(db, caller, conversation, "delete")
        if keeper := _keeper(db, caller, row):
            return row, keeper
        raise Conflict("You cannot keep this conversation's files. Delete it with its folder.")

    if keeping:
        computer = (await runtime.database.read(keeper_of))[0].computer
        machine = await machine_of(runtime, computer)
        await machine.folders.make(root := f"{machine.facts.workspaces}/{workspace}")
        place = Located(computer, await machine.folders.real(root))

    def remove(db: Connection) -> tuple[Row[Any], list[str], Workspace | None]:
        row, kept = find_conversation(db, caller, conversation, "delete"), None
        if keeping:
            keeper, agent = keeper_of(db)[1]
            add_managed(db, keeper, agent, workspace, place, _kept_name(row))
            kept = find_workspace(db, keeper, workspace)
        family = with_delegates(db, [conversation])
        family += sides_of(db, *family)
        db.execute(delete(logs).where(logs.c.id.in_(family)))
        record(db, caller, row.project, "conversation.deleted", audited(row))
        return row, family, kept

    async def carry_out() -> DeletedConversation:
        row, family, kept = await runtime.database.write(remove)
        if kept:
            for one in family:  # so that no command writes there meanwhile
                await runtime.deliveries.cancel(one)
                await runtime.dismiss(one)
            await machine.conversations.keep(family, kept.root)
        await clear_away(
            runtime, row.project, dict.fromkeys(family, row.computer), [Located(row.computer, row.root)]
        )
        return DeletedConversation(kept=kept)

    return await asyncio.shield(carry_out())  # its files must reach the workspace, even if the caller left


@operation("DELETE", "/agents/{agent}")
async def delete_agent(runtime: Runtime, caller: Caller, agent: str) -> None:
    """With its conversations, runs, workflows and managed workspaces."""

    def remove(db: Connection) -> tuple[str, dict[str, str | None], list[Located], list[Located]]:
        found = find_agent(db, caller, agent, "delete")
        theirs = select(conversations.c.id).filter_by(agent=agent)
        used = select(workspaces.c.computer, workspaces.c.root).join(conversations)
        used = used.where(conversations.c.agent == agent)
        places = [Located(*place) for place in db.execute(used.distinct())]
        ended = computers_of(db, db.scalars(theirs).all())
        db.execute(delete(logs).where(logs.c.id.in_(theirs)))
        ended |= {log: None for remove in runtime.agent_removers for log in remove(db, agent)}
        managed = remove_managed(db, agent)
        remove_agent(db, agent)
        record(db, caller, found.project, "agent.deleted", found.name)
        return found.project, ended, places, managed

    project, ended, places, managed = await runtime.database.write(remove)
    await clear_away(runtime, project, ended, places)
    for place in managed:
        await remove_managed_folder(runtime, *place)


async def clear_away(
    runtime: Runtime, project: str, ended: Mapping[str, str | None], places: Collection[Located]
) -> None:
    """With the log gone, a process that was advancing one of them can write no more, and gives up."""
    for topic in ("agents", "conversations", "workspaces", "runs", "tasks", "workflows"):
        runtime.hub.changed(topic, project)
    for conversation, computer in ended.items():
        await runtime.discard(conversation, computer)
    for place in places:
        await collect(runtime, place)


def _kept_name(row: Row[Any]) -> str:
    """The audit trail names a workspace whenever it is used."""
    return f"Files of a chat of {row.created_at:%Y-%m-%d}" if row.computer_owner else f"Files of {row.title}"


def _keeper(db: Connection, caller: Caller, row: Row[Any]) -> tuple[Caller, Agent] | None:
    """Whoever started it or, if they can no longer use its agent, the caller.

    Admins can read every managed workspace, so only the operator moves what came from the machine to one.
    On a paired computer they stay there, if it allows Workyard folders of its own.
    """
    if row.computer_owner:
        if not ((report := computer_of(db, row.computer).report) and report.checkouts):
            return None
    elif not caller.operator and reaches_the_machine(Access.model_validate(row.access), managed=row.managed):
        return None
    for person in (Caller(row.started_by, row.by_operator, caller.via), caller):
        with suppress(NotFound):
            return person, find_agent(db, person, row.agent, "use")
    return None
