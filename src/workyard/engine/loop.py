"""The one loop: read the log, do what is pending, and return when done or waiting."""

from contextlib import aclosing

from workyard import events as ev
from workyard.engine.acp.driver import Driver
from workyard.engine.bookends import check_folder, end_turn, start_turn
from workyard.engine.calls import recover_calls, take_next_calls
from workyard.engine.clearance import set_aside
from workyard.engine.delegates import await_delegates
from workyard.engine.family import keep_in_step
from workyard.engine.halts import REPEATS_BEFORE_NUDGE, Ending, ending, ending_for, no_step_left
from workyard.engine.init_script import add_init_script
from workyard.engine.kit import Kit
from workyard.engine.state import State
from workyard.engine.step import ask_model
from workyard.engine.turn import Turn
from workyard.errors import DatabaseAway, LeaseLost, Offline, Overtaken, WorkyardError
from workyard.store.leases import Lease
from workyard.store.schema import new_id
from workyard.values.subjects import Question
from workyard.words import Origin

RECOVERIES: dict[Origin, int] = {"chat": 1, "run": 10, "delegate": 10, "direct": 10}
"""How often a turn that was cut off goes on with nobody telling it to."""


async def advance(kit: Kit) -> None:
    state = kit.state
    async with kit.journal.leased() as lease, aclosing(Driver(kit)) as driver:
        await pick_up(kit, lease)
        while state.has_work:
            try:
                if not await _go_on(kit, driver):
                    return
            except Overtaken:
                await kit.journal.catch_up()


async def _go_on(kit: Kit, driver: Driver) -> bool:
    if (turn := kit.state.turn) is None:
        await start_turn(kit)
        return True
    if kit.state.start.origin == "run" and not turn.stopping:
        await check_folder(kit)
    try:
        return await _do_next(kit, driver, turn)
    except (DatabaseAway, LeaseLost, Offline, Overtaken):
        raise
    except WorkyardError as error:
        if turn.awaited:  # they end first, and what failed is then tried again
            return await await_delegates(kit.journal, kit.family, turn)
        if any(pending.started for pending in turn.calls.values()):
            raise  # only recovery can say what became of a started call
        await _end(kit, driver, turn, ending_for(error))
        return True


async def _do_next(kit: Kit, driver: Driver, turn: Turn) -> bool:
    """One move. False if there is none to make until a person answers."""
    state, journal = kit.state, kit.journal
    await keep_in_step(journal, kit.family, turn)
    end = ending(turn, state.budget) or _given_up(state, turn)
    reports = () if turn.calls or turn.decisions else state.reports  # unlike a message, it sets nothing aside
    news = [*reports, *(message.seq for message in state.steering)]
    steering = bool(news) and (end is None or end.outcome == "done")
    if turn.awaited and (end or steering or not turn.delegates_next):
        return await await_delegates(journal, kit.family, turn)
    if steering and (spent := no_step_left(turn, state.budget)):
        await _end(kit, driver, turn, end or spent)  # the message gets a turn, and a budget, of its own
    elif steering:
        steered = (ev.TurnSteered(message=seq) for seq in news)
        await journal.append(*set_aside(turn, "The person sent a new message first."), *steered)
    elif end:
        await _end(kit, driver, turn, end)
    elif turn.cuts > RECOVERIES[state.start.origin] or await kit.holds.paused():
        return False
    elif turn.calls:
        return await take_next_calls(kit, turn)
    elif any(not decision.request.live for decision in turn.decisions.values()):
        return False
    elif turn.repeating < REPEATS_BEFORE_NUDGE:
        if not await add_init_script(kit, turn) and not no_step_left(turn, state.budget):
            turn.steps_begun = turn.steps + 1
            await _think(kit, driver, turn)
    elif turn.nudged and state.start.unattended:
        await _end(
            kit, driver, turn, Ending("failed", "The agent kept repeating a call that gave the same result.")
        )
    else:
        await journal.append(_pause() if turn.nudged else _nudge())
    return True


async def _think(kit: Kit, driver: Driver, turn: Turn) -> None:
    await kit.equip()
    if (usd := kit.state.budget.usd) and not (kit.author.model and kit.author.model.priced):
        # A delegate keeps the model that it began with, and so can be given a limit that it cannot keep.
        reason = f"The price of {kit.choice.label} is unknown, so the limit of ${usd:g} could not be kept."
        await _end(kit, driver, turn, Ending("budget_spent", reason))
    elif (engine := kit.author.engine) is None:
        await driver.aclose()
        await ask_model(kit)
    elif end := await driver.prompt(engine, turn):
        await _end(kit, driver, turn, end)


async def _end(kit: Kit, driver: Driver, turn: Turn, end: Ending) -> None:
    await driver.aclose()
    await end_turn(kit, turn, end)


async def pick_up(kit: Kit, lease: Lease) -> None:
    """Bring the log up to date with what happened while nobody held the lease."""
    state, recovered = kit.state, lease.abandoned_at is not None
    if state.turn and recovered and state.turn.cuts >= RECOVERIES[state.start.origin]:
        await kit.journal.append(ev.TurnInterrupted())
    elif state.turn and (recovered or _was_waiting(state, state.turn)):
        await kit.journal.append(ev.TurnResumed(recovered=recovered))
    if state.enforcement != kit.computer.enforcement:
        await kit.journal.append(ev.SandboxReported(enforcement=kit.computer.enforcement))
    if state.turn:
        await recover_calls(kit, state.turn, lease.abandoned_at)


def _was_waiting(state: State, turn: Turn) -> bool:
    """Nothing in a delegate's log says that it has waited to be taken up, or for its run's pause to end."""
    if isinstance(state.last, ev.CallRequested):
        return False
    return isinstance(state.last, ev.ByPerson) or (state.start.origin == "delegate" and not turn.decisions)


def _given_up(state: State, turn: Turn) -> Ending | None:
    """Any other conversation waits for a person to tell it to go on."""
    if state.start.origin == "delegate" and turn.cuts > RECOVERIES["delegate"]:
        return Ending("failed", "It was cut off again and again, and may be the cause.")
    return None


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
