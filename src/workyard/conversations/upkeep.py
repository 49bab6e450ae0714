"""Work on a conversation between its turns: undo, and making room in its context."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from workyard.conversations.runtime import Runtime
from workyard.engine import summaries
from workyard.engine.kit import Kit
from workyard.engine.loop import pick_up
from workyard.engine.state import Changeset, State
from workyard.errors import Conflict, NotFound
from workyard.events import ChangesUndone
from workyard.projects.people import Caller
from workyard.values import Changes, Value


class Undo(Value):
    conversation: str
    turn: int
    redo: bool
    """It takes back an undo."""
    applied: bool
    changes: Changes
    """What it does to the workspace."""
    caches: tuple[str, ...]
    conflicts: tuple[str, ...]
    """Paths that someone else has changed since. They are never touched."""


async def undo(
    runtime: Runtime,
    caller: Caller,
    conversation: str,
    turn: int | None,
    *,
    apply: bool,
    skip_conflicts: bool,
) -> Undo:
    """Take back a turn's file changes or, with no turn named, the latest change, which may be an undo."""
    async with _at_rest(runtime, conversation) as kit, kit.computer.snapshots.exclusive():
        target = _changeset(kit.state, turn)
        reversal = await kit.computer.snapshots.revert(
            target.spans, apply=apply, skip_conflicts=skip_conflicts
        )
        if span := reversal.span:
            await kit.journal.append(
                ChangesUndone(
                    by=caller.person,
                    turn=target.turn,
                    redo=target.is_undo,
                    span=span,
                    changes=reversal.changes,
                )
            )
    return Undo(
        conversation=conversation,
        turn=target.turn,
        redo=target.is_undo,
        applied=reversal.span is not None,
        changes=reversal.changes,
        caches=reversal.caches,
        conflicts=reversal.conflicts,
    )


async def compact(runtime: Runtime, conversation: str) -> bool:
    async with _at_rest(runtime, conversation) as kit:
        return await summaries.compact(kit)


async def summarize(runtime: Runtime, conversation: str, focus: str | None) -> bool:
    async with _at_rest(runtime, conversation) as kit:
        if kit.state.turn and kit.state.turn.calls:
            raise Conflict(f"{conversation} has calls waiting. Answer its decision, or stop it, first.")
        return await summaries.summarize(kit, "manual", focus)


@asynccontextmanager
async def _at_rest(runtime: Runtime, conversation: str) -> AsyncIterator[Kit]:
    kit = await runtime.kit(conversation)
    async with kit.journal.leased(wait=False) as lease:
        await pick_up(kit, lease)
        yield kit


def _changeset(state: State, turn: int | None) -> Changeset:
    for changeset in reversed(state.changesets):
        if turn is None or (changeset.turn == turn and not changeset.is_undo):
            return changeset
    what = f"Turn {turn}" if turn else "This conversation"
    raise NotFound(f"{what} changed no files that undo covers, so there is nothing to take back.")
