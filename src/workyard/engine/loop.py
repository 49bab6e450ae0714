"""The one loop: read the log, do what is pending, and return when done or waiting."""

from workyard import events as ev
from workyard.engine.calls import new_instructions, recover_calls, take_next_calls
from workyard.engine.clearance import set_aside
from workyard.engine.halts import Ending, ending, no_step_left
from workyard.engine.journal import Journal
from workyard.engine.kit import Kit
from workyard.engine.step import ask_model
from workyard.engine.turn import Turn
from workyard.errors import LeaseLost, WorkyardError
from workyard.models.protocol import ModelError
from workyard.store.leases import Lease
from workyard.store.schema import new_id
from workyard.values import Changes, Evidence, Question

REPEATS_BEFORE_NUDGE = 3
RECOVERIES = 1
"""How often a turn that was cut off goes on with nobody telling it to."""


async def advance(kit: Kit) -> None:
    state = kit.state
    async with kit.journal.leased() as lease:
        await pick_up(kit, lease)
        while state.has_work:
            if (turn := state.turn) is None:
                await _start_turn(kit)
                continue
            try:
                if not await _do_next(kit, turn):
                    return
            except WorkyardError as error:
                if isinstance(error, LeaseLost) or any(pending.started for pending in turn.calls.values()):
                    raise  # only recovery can say what became of a started call
                overflow = isinstance(error, ModelError) and error.kind == "overflow"
                await _end_turn(kit, turn, Ending("failed", str(error), context_full=overflow))


async def _do_next(kit: Kit, turn: Turn) -> bool:
    """One move. False if there is none to make until a person answers."""
    state, journal = kit.state, kit.journal
    end = ending(turn, state.budget)
    steering = bool(state.steering) and (end is None or end.outcome == "done")
    if steering and (spent := no_step_left(turn, state.budget)):
        await _end_turn(kit, turn, end or spent)  # the message gets a turn, and a budget, of its own
    elif steering:
        steered = (ev.TurnSteered(message=message.seq) for message in state.steering)
        await journal.append(*set_aside(turn, "The person sent a new message first."), *steered)
    elif end:
        await _end_turn(kit, turn, end)
    elif turn.cuts > RECOVERIES:
        return False
    elif turn.calls:
        return await take_next_calls(kit, turn)
    elif any(not decision.request.live for decision in turn.decisions.values()):
        return False
    elif turn.repeating >= REPEATS_BEFORE_NUDGE:
        await journal.append(_pause() if turn.nudged else _nudge())
    else:
        await ask_model(kit)
    return True


async def pick_up(kit: Kit, lease: Lease) -> None:
    """Bring the log up to date with what happened while nobody held the lease."""
    state, recovered = kit.state, lease.abandoned_at is not None
    if state.turn and recovered and state.turn.cuts >= RECOVERIES:
        await kit.journal.append(ev.TurnInterrupted())
    elif state.turn and (recovered or isinstance(state.last, ev.ByPerson)):
        await kit.journal.append(ev.TurnResumed(recovered=recovered))
    if state.enforcement != kit.computer.enforcement:
        await kit.journal.append(ev.SandboxReported(enforcement=kit.computer.enforcement))
    if state.turn:
        await recover_calls(kit, state.turn, lease.abandoned_at)


async def _start_turn(kit: Kit) -> None:
    state = kit.state
    message = (state.steering or list(state.inbox.values()))[0]
    number = state.last_ending.turn + 1 if state.last_ending else 1
    instructions = await new_instructions(kit, [kit.computer.boundary.root])
    await kit.journal.append(
        *instructions, ev.TurnStarted(turn=number, message=message.seq, author=message.by)
    )


async def stop_without_computer(journal: Journal, why_not: str) -> None:
    """A Stop must work even when the folder is gone. Only the account of its file changes is then missing."""
    async with journal.leased():
        if turn := journal.state.turn:
            await _close(journal, turn, Ending("stopped", why_not), Changes())


async def _end_turn(kit: Kit, turn: Turn, end: Ending) -> None:
    await _close(kit.journal, turn, end, await kit.computer.snapshots.changes(turn.spans, diffs=False))


async def _close(journal: Journal, turn: Turn, end: Ending, changes: Changes) -> None:
    uncovered = tuple(dict.fromkeys([*changes.uncovered, *turn.uncovered]))
    evidence = Evidence(
        changes=changes.model_copy(update={"uncovered": uncovered}),
        commands=tuple(turn.commands.values()),
        usage=tuple(turn.usage.values()),
        steps=turn.steps,
        seconds=round(turn.seconds, 1),
    )
    why = end.reason or ("The person stopped the turn." if end.outcome == "stopped" else "The turn ended.")
    ended = ev.TurnEnded(
        turn=turn.number,
        outcome=end.outcome,
        reason=end.reason,
        context_full=end.context_full,
        holds_inbox=end.outcome in ("failed", "budget_spent") and not journal.state.steering,
        evidence=evidence,
    )
    await journal.append(*set_aside(turn, why), ended)


def _nudge() -> ev.LoopNoticed:
    return ev.LoopNoticed(
        text=f"You have made the same call with the same result {REPEATS_BEFORE_NUDGE} times. Repeating "
        "it will not help. Try another approach, or tell the person what is in the way."
    )


def _pause() -> ev.DecisionRequested:
    question = (
        "The agent keeps repeating a call that gives the same result. What should it do? Deny to stop it."
    )
    return ev.DecisionRequested(
        decision=new_id("d"), subject=Question(question=question, options=("Try another approach", "Go on"))
    )
