"""Beginning and ending a turn. A run's lies between two snapshots of its whole folder."""

from contextlib import AsyncExitStack, suppress

from workyard.computer.snapshotting import Snapshots
from workyard.engine.calls import PATIENCE_S, new_instructions
from workyard.engine.clearance import set_aside
from workyard.engine.delegates import await_delegates, background_report
from workyard.engine.family import Family
from workyard.engine.halts import Ending
from workyard.engine.journal import Journal
from workyard.engine.kit import Kit
from workyard.engine.turn import Turn
from workyard.errors import FolderGone, Offline, WorkyardError
from workyard.events import DelegateReported, MessageSent, ToolFinished, TurnEnded, TurnStarted
from workyard.values.changes import Changes, Span
from workyard.words import counted


async def start_turn(kit: Kit) -> None:
    state, snapshots = kit.state, kit.computer.snapshots
    waiting: list[MessageSent | DelegateReported] = [
        *state.steering,
        *state.inbox.values(),
        *state.reports.values(),
    ]
    message = waiting[0]
    author = message.by if isinstance(message, MessageSent) else message.author
    number = state.last_ending.turn + 1 if state.last_ending else 1
    instructions = await new_instructions(kit, [kit.computer.boundary.root])
    async with AsyncExitStack() as lock:
        snapshot = None
        if state.start.origin == "run":
            await lock.enter_async_context(snapshots.exclusive())
            snapshot = await snapshots.take()
        started = TurnStarted(
            turn=number,
            message=message.seq,
            author=author,
            snapshot=snapshot,
            surfaces=kit.surfaces_of(author),
        )
        await kit.journal.append(*instructions, started)


async def check_folder(kit: Kit) -> None:
    root = kit.computer.boundary.root
    try:
        await kit.computer.files.entries(root, 0)
    except Offline:
        raise
    except WorkyardError:
        raise FolderGone(root) from None


async def end_turn(kit: Kit, turn: Turn, end: Ending) -> None:
    snapshots = kit.computer.snapshots
    if kit.state.start.origin in ("run", "delegate"):
        await kit.computer.processes.close()  # it has no other turn, so nothing may change the folder later
    if turn.snapshot:
        async with snapshots.exclusive():
            span = None
            with suppress(WorkyardError):  # the folder has gone, so only each call's own record is left
                span = Span(before=turn.snapshot, after=await snapshots.retake(turn.snapshot))
            changes = await snapshots.changes([span] if span else turn.spans, diffs=False)
            await _close(kit.journal, turn, end, changes, span)
    else:
        changes = await snapshots.changes(turn.spans, diffs=False)
        if (first := kit.state.engine.first_snapshot) and kit.state.start.origin == "chat":
            changes = await _with_strays(snapshots, first, changes)
        await _close(kit.journal, turn, end, changes)


async def _with_strays(snapshots: Snapshots, first: str, changes: Changes) -> Changes:
    """What an engine did outside its calls cannot be told from a person's own edits, so undo leaves both."""
    with suppress(WorkyardError):
        async with snapshots.exclusive(PATIENCE_S):
            whole = await snapshots.changes(
                [Span(before=first, after=await snapshots.retake(first))], diffs=False
            )
        known = {each.path for each in changes.files}
        strays = [each.path for each in whole.files if each.path not in known and not changes.more_files]
        if whole.more_files > changes.more_files:
            strays.append(f"up to {counted(whole.more_files, 'more file')}")
        named = (f"{path} (changed outside the engine's calls)" for path in strays)
        return changes.model_copy(update={"uncovered": (*changes.uncovered, *named)})
    unknown = "whatever changed outside the engine's calls, since the folder was busy or out of reach"
    return changes.model_copy(update={"uncovered": (*changes.uncovered, unknown)})


async def end_without_computer(journal: Journal, family: Family, end: Ending) -> None:
    """A Stop must work even when the folder is gone. Only the account of its file changes is then missing."""
    async with journal.leased():
        if (turn := journal.state.turn) and await await_delegates(journal, family, turn):
            unknown = (
                ("whatever it changed, since its folder cannot be reached",)
                if turn.spans or turn.commands
                else ()
            )
            await _close(journal, turn, end, Changes(uncovered=unknown), unseen=True)


async def _close(
    journal: Journal,
    turn: Turn,
    end: Ending,
    changes: Changes,
    span: Span | None = None,
    *,
    unseen: bool = False,
) -> None:
    """If its computer is `unseen`, nobody knows that a cut-off call's processes are gone."""
    why = end.reason or ("The person stopped the turn." if end.outcome == "stopped" else "The turn ended.")
    ended = TurnEnded(
        turn=turn.number,
        outcome=end.outcome,
        reason=end.reason,
        context_full=end.context_full,
        unconfirmed=end.unconfirmed,
        holds_inbox=end.outcome in ("failed", "budget_spent") and not journal.state.steering,
        evidence=turn.evidence(changes),
        span=span,
    )
    closed = [
        event.model_copy(update={"text": f"Interrupted, outcome unknown. {why}"})
        if unseen and isinstance(event, ToolFinished) and event.outcome == "interrupted"
        else event
        for event in set_aside(turn, why)
    ]
    await journal.append(*closed, ended, elsewhere=background_report(journal.state, turn, ended))
