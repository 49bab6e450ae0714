"""The second half of a step: each call gets exactly one result, and none is ever started twice."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AsyncExitStack
from datetime import datetime

from workyard.engine.clearance import Cleared, Delegated, clear, interrupted
from workyard.engine.context import BYTES_PER_TOKEN
from workyard.engine.delegates import start_delegate
from workyard.engine.halts import calls_left, unless_halted
from workyard.engine.kit import Kit
from workyard.engine.turn import Decision, PendingCall, Turn
from workyard.errors import DatabaseAway, LeaseLost, Offline, WorkyardError
from workyard.events import (
    DecisionExpired,
    DecisionRequested,
    InstructionsLoaded,
    ToolFinished,
    ToolStarted,
    WorkspaceAwaited,
)
from workyard.policy.boundary import is_within
from workyard.policy.effects import CallsServer, Reaches, Reads, Writes
from workyard.policy.gate import only_reads
from workyard.tools.tool import Result, clip
from workyard.values.changes import Changes, Span

MAX_TOGETHER = 8
PATIENCE_S = 1
FRESH_S = 0.01
"""A policy this young is not read again before a call starts, which takes about as long itself."""
MAX_RESULT_SHARE = 0.25
"""Of the context window. It matters only to small models, since each tool has limits of its own."""

logger = logging.getLogger(__name__)


async def take_next_calls(kit: Kit, turn: Turn, lent: PendingCall | None = None) -> bool:
    """Deal with the first pending call, and any reads that can run beside it. False if it must wait.

    An engine at work waits for a `lent` one, so that is taken out of turn and its decision is live.
    """
    seen = kit.state.last_by_person
    await kit.equip(unless_known=kit.state.start.origin != "direct")  # no step comes before a direct call
    read_at, policy = time.monotonic(), await kit.policy()
    room = min(MAX_TOGETHER, calls_left(turn, kit.state.budget))
    first, *others = [lent] if lent else turn.unstarted
    clearance = await clear(kit, turn, first, policy)
    if kit.state.last_by_person != seen:
        return True  # look again
    if isinstance(clearance, Decision):
        return False
    if first.decision and (outdated := first.decision.request.decision) in turn.decisions:
        await kit.journal.append(
            DecisionExpired(decision=outdated, reason="The call no longer waits for it.")
        )
        return True  # an answer may have got in first
    if isinstance(clearance, Delegated):
        await start_delegate(kit, turn, clearance)
    elif lent and isinstance(clearance, DecisionRequested):
        await kit.journal.append(clearance.model_copy(update={"live": kit.doorkeeper.attended}))
    elif not isinstance(clearance, Cleared):
        await kit.journal.append(clearance)
    elif first.init or clearance.action.watches_job or not only_reads(clearance.action.effect):

        async def still_cleared() -> bool:
            if first.init and not isinstance(await clear(kit, turn, first, policy), Cleared):
                return False  # whoever had the lock may have run it
            await kit.journal.catch_up()
            if time.monotonic() - read_at > FRESH_S and await kit.policy() != policy:
                return False
            return kit.state.last_by_person == seen

        await _run_between_snapshots(kit, turn, clearance, still_cleared)
    else:
        batch = [clearance]
        for other in others[: max(room - 1, 0)] if _is_independent(clearance) else ():
            cleared = await clear(kit, turn, other, policy)
            if not isinstance(cleared, Cleared) or not _is_independent(cleared):
                break
            batch.append(cleared)
        await _run_together(kit, turn, batch)
    return True


async def _run_together(kit: Kit, turn: Turn, batch: Sequence[Cleared]) -> None:
    await kit.journal.append(*(_started(cleared) for cleared in batch))
    results = await asyncio.gather(*(_act(kit, cleared) for cleared in batch))
    finished = [
        _finished(kit, cleared.pending, result) for cleared, result in zip(batch, results, strict=True)
    ]
    await _record(kit, turn, batch, finished)


async def recover_calls(kit: Kit, turn: Turn, last_alive: datetime | None) -> None:
    """Close the calls that an earlier holder of the lease started, with the file changes that they made."""
    for pending in list(turn.calls.values()):
        unasked = pending.call.engine and not pending.decision
        if unasked or (pending.started and not pending.delegate):
            finished, own = interrupted(pending), pending.started and pending.started.snapshot
            if before := kit.state.engine.snapshot if pending.call.engine else own:
                async with kit.computer.snapshots.exclusive():
                    finished = await with_changes(kit, finished, before, last_alive)
            await kit.journal.append(finished)
    if expired := kit.doorkeeper.expired(turn, recovering=True):
        await kit.journal.append(*expired)


async def new_instructions(kit: Kit, paths: Iterable[str]) -> list[InstructionsLoaded]:
    """The `AGENTS.md` files over these paths that the model has not seen as they now are."""
    root, known = kit.computer.boundary.root, kit.state.context.instructions
    found = {"AGENTS.md": ""} if (paths := list(paths)) == [root] else {}
    for path in paths:
        if is_within(path, root):
            found |= await kit.computer.files.instructions(path)
    return [
        InstructionsLoaded(path=path, text=text)
        for path, text in found.items()
        if known.get(path, "") != text
    ]


async def _run_between_snapshots(
    kit: Kit, turn: Turn, cleared: Cleared, still_cleared: Callable[[], Awaitable[bool]]
) -> None:
    snapshots, effect = kit.computer.snapshots, cleared.action.effect
    only = effect.path if isinstance(effect, Writes) else None
    async with AsyncExitStack() as lock:

        async def lock_and_take() -> str:
            saying = asyncio.create_task(_say_if_kept_waiting(kit, cleared.pending))
            try:
                await lock.enter_async_context(snapshots.exclusive())
            finally:
                saying.cancel()
            return await snapshots.take(only)

        before = None
        if only is None or is_within(only, kit.computer.boundary.root):
            before = await unless_halted(kit.journal, lock_and_take())
            if before is None or not await still_cleared():  # the lock can be long in coming
                return
            if taken := await kit.holds.folder_taken():
                await kit.journal.append(_finished(kit, cleared.pending, Result(taken, "error")))
                return
        await kit.journal.append(_started(cleared, before))
        finished = _finished(kit, cleared.pending, await _act(kit, cleared))
        if before:
            finished = await with_changes(kit, finished, before)
        elif finished.outcome == "ok" and not is_within(only or "", kit.computer.boundary.scratch):
            outside = Changes(uncovered=(f"{only} (outside the workspace)",))
            finished = finished.model_copy(update={"changes": outside})
        # Still under the lock, so that no collection can drop snapshots that the log is about to name.
        await _record(kit, turn, [cleared], [finished])


async def _say_if_kept_waiting(kit: Kit, pending: PendingCall) -> None:
    await asyncio.sleep(PATIENCE_S)
    await kit.journal.append(WorkspaceAwaited(call=pending.call.id))


async def _act(kit: Kit, cleared: Cleared) -> Result:
    action = cleared.action

    async def act() -> Result:
        try:
            return await action.act()
        except (DatabaseAway, LeaseLost, Offline):
            raise
        except WorkyardError as error:
            return Result(str(error), "error")
        except Exception as error:
            logger.exception("The tool %s failed", cleared.pending.call.tool)
            return Result(f"The tool failed unexpectedly: {error!r}", "error")

    if isinstance(action.effect, Writes):
        return await act()  # it is quick, and cutting it short would only hide whether it happened
    return await unless_halted(kit.journal, act()) or Result("Stopped before it finished.", "stopped")


async def with_changes(
    kit: Kit, finished: ToolFinished, before: str, until: datetime | None = None, only: Sequence[str] = ()
) -> ToolFinished:
    snapshots = kit.computer.snapshots
    try:
        span = Span(before=before, after=await snapshots.retake(before, until, only))
        if span.before == span.after:
            return finished
        return finished.model_copy(
            update={"span": span, "changes": await snapshots.changes([span], diffs=True)}
        )
    except Offline:
        raise
    except WorkyardError as error:
        lost = Changes(uncovered=(f"whatever this call changed ({error})",))
        return finished.model_copy(update={"changes": lost})


async def _record(kit: Kit, turn: Turn, batch: Sequence[Cleared], results: Sequence[ToolFinished]) -> None:
    effects = [cleared.action.effect for cleared in batch if not cleared.pending.direct]
    instructions = await new_instructions(kit, (e.path for e in effects if isinstance(e, Reads | Writes)))
    await kit.journal.append(*kit.doorkeeper.expired(turn), *results, *instructions)


def _is_independent(cleared: Cleared) -> bool:
    """Even a command that only reads may be there to wait for something, so commands keep their turn."""
    effect = cleared.action.effect
    if isinstance(effect, CallsServer):
        return effect.marked_read_only and only_reads(effect)
    return isinstance(effect, Reads | Reaches)


def _started(cleared: Cleared, snapshot: str | None = None) -> ToolStarted:
    call = cleared.pending.call
    return ToolStarted(
        call=call.id,
        tool=call.tool,
        package=cleared.package,
        subject=cleared.action.subject,
        verdict=cleared.verdict,
        snapshot=snapshot,
    )


def _finished(kit: Kit, pending: PendingCall, result: Result) -> ToolFinished:
    refusals = kit.doorkeeper.take_refusals()
    text = clip(result.text, int(MAX_RESULT_SHARE * kit.window * BYTES_PER_TOKEN))
    text += "".join(f"\n[Connection refused: {v.reason}]" for v in refusals if v.reason not in text)
    return ToolFinished(
        call=pending.call.id,
        tool=pending.call.tool,
        outcome=result.outcome,
        text=text,
        images=result.images,
        details=result.details,
        refusals=refusals,
    )
