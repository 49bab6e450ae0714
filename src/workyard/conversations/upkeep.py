"""Work on a conversation between its turns: undo, and making room in its context."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import datetime
from typing import Any

from pydantic import Field
from sqlalchemy import Row

from workyard.conversations.metering.spending import charge
from workyard.conversations.rights import audited
from workyard.conversations.runtime import Runtime
from workyard.conversations.side_rows import is_side
from workyard.conversations.talk import acting_in
from workyard.engine import summaries
from workyard.engine.kit import Kit
from workyard.engine.loop import pick_up
from workyard.engine.state import Changeset, State
from workyard.errors import Conflict, NotFound, WorkyardError
from workyard.events import ChangesUndone, Event, StopRequested
from workyard.operations import Body, Caller, operation
from workyard.projects.audit import record
from workyard.values import Value
from workyard.values.changes import Changes

BUSY_WORKSPACE_SECONDS = 10


class Undo(Value):
    conversation: str
    turn: int
    since: datetime | None
    """In a rewind, and in what takes one back: it covers all changes after this moment, from `turn` on."""
    change: int
    """Names what was previewed."""
    redo: bool
    """It takes back an undo."""
    applied: bool
    changes: Changes
    """What it does to the workspace."""
    caches: tuple[str, ...]
    conflicts: tuple[str, ...]
    """Paths that someone else has changed since. They are never touched."""


class Reverting(Body):
    apply: bool = False
    """Otherwise it is only a preview."""
    change: int | None = None
    """From a preview. If the request now means something else, it is refused."""
    skip_conflicts: bool = False
    """Otherwise a conflict keeps all of it from being applied."""


class UndoRequest(Reverting):
    turn: int | None = None
    """With none, the last turn's changes are taken back, or an undo that came after them."""


class SummaryRequest(Body):
    focus: str | None = Field(default=None, max_length=2_000)
    """For this summary, beside the focus that all of them have."""


class ShortenedContext(Value):
    changed: bool
    """False if there was too little history for it, or it was stopped."""
    stopped: bool = False


@operation("POST", "/conversations/{conversation}/undo")
async def undo_changes(runtime: Runtime, caller: Caller, conversation: str, body: UndoRequest) -> Undo:
    row = await acting_in(runtime, caller, conversation, "answer" if is_side(conversation) else "send")
    return await take_back(runtime, caller, row, body, lambda state: _changeset(state, body.turn))


async def take_back(
    runtime: Runtime, caller: Caller, row: Row[Any], body: Reverting, choose: Callable[[State], Changeset]
) -> Undo:
    """Preview or apply the reversal of what `choose` picks, once the conversation is at rest."""

    async def revert() -> Undo:
        async with (
            _at_rest(runtime, row.id) as kit,
            kit.computer.snapshots.exclusive(BUSY_WORKSPACE_SECONDS),
        ):
            if body.apply and (taken := await kit.holds.folder_taken()):
                raise Conflict(taken)
            target = choose(kit.state)
            if body.change not in (None, target.seq):
                raise Conflict("The conversation has changed files since that preview. Look at it again.")
            reversal = await kit.computer.snapshots.revert(
                target.spans, apply=body.apply, skip_conflicts=body.skip_conflicts
            )
            if span := reversal.span:
                await kit.journal.append(
                    ChangesUndone(
                        by=caller.person,
                        turn=target.turn,
                        since=target.since,
                        redo=target.is_undo,
                        span=span,
                        changes=reversal.changes,
                    )
                )
                subject = f"{audited(row)}, {reach(target.turn, target.since)}"
                await runtime.database.write(
                    lambda db: record(db, caller, row.project, "turn.undone", subject)
                )
        return Undo(
            conversation=row.id,
            turn=target.turn,
            since=target.since,
            redo=target.is_undo,
            change=target.seq,
            applied=reversal.span is not None,
            changes=reversal.changes,
            caches=reversal.caches,
            conflicts=reversal.conflicts,
        )

    return await asyncio.shield(revert())  # files that went back must be logged, even if the caller left


def reach(turn: int, since: datetime | None) -> str:
    return f"turn {turn} and later" if since else f"turn {turn}"


@operation("POST", "/conversations/{conversation}/compact")
async def compact_conversation(runtime: Runtime, caller: Caller, conversation: str) -> ShortenedContext:
    """Prune old tool output from what the model sees."""
    await acting_in(runtime, caller, conversation)
    async with _at_rest(runtime, conversation) as kit:
        await kit.equip(caller.person, free=True)
        return ShortenedContext(changed=await summaries.compact(kit))


@operation("POST", "/conversations/{conversation}/summarize")
async def summarize_conversation(
    runtime: Runtime, caller: Caller, conversation: str, body: SummaryRequest
) -> ShortenedContext:
    """Have the model replace the earlier history with a summary. It returns once that is written."""
    await acting_in(runtime, caller, conversation)
    async with _at_rest(runtime, conversation) as kit:
        if kit.state.model.engine:
            raise Conflict("An engine keeps its own context, and summarizes it when it needs to.")
        if kit.state.turn and kit.state.turn.calls:
            raise Conflict("It has calls waiting. Answer its decision, or stop it, first.")
        return await _summarize_unless_stopped(kit, caller.person, body.focus)


async def _summarize_unless_stopped(kit: Kit, person: str, focus: str | None) -> ShortenedContext:
    async def write() -> bool:
        await kit.equip(person)
        if summary := await summaries.written(kit, "manual", focus):
            agent, usage = kit.state.start.agent, summary.usage
            await kit.journal.append(summary, also=lambda db: charge(db, agent, person, usage))
        return summary is not None

    def on_event(event: Event) -> None:
        if isinstance(event, StopRequested):
            writing.cancel()

    writing = asyncio.create_task(write())
    kit.journal.listeners.append(on_event)
    try:
        await asyncio.wait([writing])
    finally:
        writing.cancel()
        kit.journal.listeners.remove(on_event)
    return (
        ShortenedContext(changed=False, stopped=True)
        if writing.cancelled()
        else ShortenedContext(changed=writing.result())
    )


@asynccontextmanager
async def _at_rest(runtime: Runtime, conversation: str) -> AsyncIterator[Kit]:
    kit = await runtime.kit(conversation)
    if not kit.state.has_work:
        await runtime.deliveries.finished(conversation)  # its turn has ended, so it is only letting go
    async with AsyncExitStack() as held:
        held.callback(runtime.hub.changed, "conversations")
        await pick_up(kit, await held.enter_async_context(kit.journal.leased(wait=False)))
        try:
            yield kit
        except WorkyardError:
            await held.aclose()  # a lease that an error ends would be recovered as after a crash
            raise


def _changeset(state: State, turn: int | None) -> Changeset:
    for changeset in reversed(state.changesets):
        if turn is None and changeset.seq < state.turn_began:
            raise NotFound(
                "The last turn changed no files.", tip=f"To take back an earlier one: --turn {changeset.turn}"
            )
        if turn is None or (changeset.turn == turn and not changeset.is_undo and not changeset.since):
            return changeset
    what = f"Turn {turn}" if turn else "This conversation"
    raise NotFound(f"{what} changed no files that undo covers, so there is nothing to take back.")
