"""Advances a conversation in this process and shows it, asking the person at the terminal when need be."""

import asyncio
import signal
from contextlib import suppress

from workyard.app import App
from workyard.cli.command import Exit
from workyard.cli.output import complain, print_json
from workyard.cli.prompts import ask, can_ask
from workyard.cli.timeline import Timeline
from workyard.conversations import talk
from workyard.conversations.cleaning import clean_if_due
from workyard.conversations.decisions import decide
from workyard.engine.journal import POLL_SECONDS, Journal
from workyard.engine.kit import Kit
from workyard.engine.loop import advance
from workyard.errors import Conflict
from workyard.events import DecisionRequested, TurnOutcome

_EXITS: dict[TurnOutcome, Exit] = {
    "done": Exit.DONE,
    "failed": Exit.FAILED,
    "budget_spent": Exit.BUDGET_SPENT,
    "stopped": Exit.STOPPED,
}


async def follow(app: App, conversation: str, *, after: int, as_json: bool) -> int:
    """Show the events from `after` on, until the conversation is done or must be left waiting."""
    kit = await app.runtime.kit(conversation)
    unseen = (await app.runtime.log.read(conversation, after))[: kit.state.last.seq - after]
    stops = _stop_on_interrupt(app, conversation)
    if as_json:
        for event in unseen:
            print_json(event)
        kit.journal.listeners.append(print_json)
        await advance(kit)
    else:
        with Timeline(kit.state.start, animate=True) as timeline:
            timeline.expect(
                pending.call for pending in (kit.state.turn.calls.values() if kit.state.turn else ())
            )
            for event in unseen:
                timeline.show(event)
            kit.journal.listeners.append(timeline.show)
            kit.on_delta = timeline.show_delta
            kit.doorkeeper.attended = can_ask()
            await (_attend(app, kit, timeline) if can_ask() else advance(kit))
            for waiting in _answerable(kit.journal):
                timeline.leave_waiting(waiting)
    await asyncio.gather(*stops)
    await clean_if_due(app.runtime)
    state = kit.state
    if state.last.seq == after and not state.turn and not as_json:
        complain(f'Nothing is left to do. To go on: workyard run --continue {conversation} "…"', "note")
    return Exit.WAITING if state.turn else _EXITS[state.outcome]


async def _attend(app: App, kit: Kit, timeline: Timeline) -> None:
    """A live decision is asked while the turn advances; any other, once `advance` has returned to wait."""
    journal = kit.journal

    def live() -> list[DecisionRequested]:
        return [request for request in _answerable(journal) if request.live]

    async def ask_live() -> None:
        while True:
            await journal.until(live)
            await _ask(app, journal, live()[0], timeline)

    while True:
        asking = asyncio.create_task(ask_live())
        try:
            await advance(kit)
        finally:
            asking.cancel()
            await asyncio.wait([asking])
        if journal.state.turn is None:
            return
        if waiting := _answerable(journal):
            await _ask(app, journal, waiting[0], timeline)


async def _ask(app: App, journal: Journal, request: DecisionRequested, timeline: Timeline) -> None:
    """The prompt is withdrawn if anyone else acts first."""
    state = journal.state
    before = (state.guard, state.steering)
    with timeline.paused():
        asking = asyncio.create_task(ask(request))
        try:
            while not asking.done():
                await asyncio.wait([asking], timeout=POLL_SECONDS)
                await journal.catch_up()
                if request not in _answerable(journal) or (state.guard, state.steering) != before:
                    return
        finally:
            asking.cancel()
            await asyncio.wait([asking])
    if answer := asking.result():
        with suppress(Conflict):
            await decide(app.runtime, app.operator, request.decision, *answer)
    else:
        await talk.stop(app.runtime, app.operator, journal.id)
    await journal.catch_up()


def _answerable(journal: Journal) -> list[DecisionRequested]:
    turn = journal.state.turn
    return [decision.request for decision in turn.decisions.values()] if turn and not turn.stopping else []


def _stop_on_interrupt(app: App, conversation: str) -> list[asyncio.Task[bool]]:
    """Ctrl-C is a Stop like any other. A second one ends the process, which `resume` can recover from."""
    loop = asyncio.get_running_loop()
    stops: list[asyncio.Task[bool]] = []

    def stop() -> None:
        loop.remove_signal_handler(signal.SIGINT)
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        stops.append(asyncio.create_task(talk.stop(app.runtime, app.operator, conversation)))

    loop.add_signal_handler(signal.SIGINT, stop)
    return stops
