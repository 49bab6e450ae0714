"""Shows a conversation as it advances, asking the person at the terminal when need be."""

import asyncio
import signal
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import aclosing, suppress

from workyard.cli.command import Exit
from workyard.cli.output import print_json
from workyard.cli.prompts import ask, can_ask
from workyard.cli.timeline import Timeline
from workyard.client.api import Api
from workyard.conversations.decisions import Decision, DecisionAnswer, answer_decision, list_decisions
from workyard.conversations.delegation.delegates import Delegate, list_delegates
from workyard.conversations.listing import Conversation, get_conversation, list_events
from workyard.conversations.stream import Appended, Changed, Drafted, Gone, Heartbeat, Notice
from workyard.conversations.talk import stop_conversation
from workyard.errors import Conflict, NotFound, WorkyardError
from workyard.events import Event
from workyard.runs.control import stop_run

EXITS: dict[str, Exit] = {
    "done": Exit.DONE,
    "waiting": Exit.WAITING,
    "budget_spent": Exit.BUDGET_SPENT,
    "stopped": Exit.STOPPED,
}


async def follow(api: Api, conversation: Conversation, *, after: int, as_json: bool) -> int:
    """Show the events from `after` on, until the conversation is done or must be left waiting."""
    on_interrupt(lambda: _stop_all(api, conversation.id))
    if as_json:
        rested = await until_at_rest(api, conversation.id, after, _print_event)
        return EXITS.get(rested.status, Exit.FAILED)
    with Timeline(conversation, animate=True) as timeline:
        for event in (await api(list_events, conversation.id, before=after + 1, limit=1)).events:
            timeline.note_calls(event)
        rested = await show_until_at_rest(api, timeline, conversation.id, after)
        for decision in await waiting_in(api, rested):
            timeline.leave_waiting(decision)
    return EXITS.get(rested.status, Exit.FAILED)


async def stored_events(api: Api, conversation: str, after: int) -> AsyncIterator[Event]:
    """What the log holds now. Unlike following it, this advances nothing."""
    more = True
    while more:
        page = await api(list_events, conversation, after=after, limit=1_000)
        for event in page.events:
            yield event
        after, more = after + len(page.events), page.more


async def latest_answer(api: Api, conversation: str) -> int | None:
    """The `seq` of the last answer in the latest turn, unless the turn has been resumed since."""
    page = await api(list_events, conversation)
    while True:
        for event in reversed(page.events):
            if event.type in ("decision_answered", "resume_requested", "turn_started"):
                return event.seq if event.type == "decision_answered" else None
        if not page.more:
            return None
        page = await api(list_events, conversation, before=page.events[0].seq)


async def show_until_at_rest(api: Api, timeline: Timeline, conversation: str, after: int) -> Conversation:
    def show(notice: Notice) -> None:
        if isinstance(notice, Appended):
            timeline.show(notice.event)
        elif isinstance(notice, Drafted):
            timeline.show_delta(notice)

    prompter = _Prompter(api, timeline) if can_ask() else None
    try:
        return await until_at_rest(api, conversation, after, show, prompter)
    finally:
        if prompter:
            await prompter.offer([])


async def until_at_rest(
    api: Api,
    conversation: str,
    seen: int,
    show: Callable[[Notice], None],
    prompter: "_Prompter | None" = None,
    *,
    alone: bool = False,
) -> Conversation:
    """Unless `alone`, its background delegates are seen through too."""
    async with aclosing(api.follow(conversation, seen, attended=prompter is not None)) as notices:
        async for notice in notices:
            show(notice)
            if isinstance(notice, Appended):
                seen = notice.event.seq
            elif isinstance(notice, Gone):
                raise NotFound("The conversation was deleted, or you may no longer read it.")
            elif _may_be_news(notice) and (rested := await _rested(api, conversation, seen, prompter, alone)):
                return rested
    raise AssertionError("a stream ends only by raising")


def _may_be_news(notice: Notice) -> bool:
    return isinstance(notice, Heartbeat) or (isinstance(notice, Changed) and notice.topic == "conversations")


async def _rested(
    api: Api, conversation: str, seen: int, prompter: "_Prompter | None", alone: bool
) -> Conversation | None:
    """The conversation, if all of it has been shown and nothing more can come of waiting here."""
    # Between the next two reads it could wake a delegate, which takes no event, and come to rest.
    was_advancing = not alone and (await api(get_conversation, conversation)).advancing
    # They are read before it, so that a report or an answer that comes later shows in its `seq`.
    delegates = [] if alone else await api(list_delegates, conversation)
    now = await api(get_conversation, conversation)
    waiting = await _own_decisions(api, now)
    just_answered = now.status == "waiting" and not waiting  # or so it may be, between those two reads
    if (await api(get_conversation, conversation) if just_answered else now).seq > seen:
        return None
    if now.problem and not now.advancing:
        raise WorkyardError(now.problem)
    waiting += _asked_by(delegates)
    if prompter:
        await prompter.offer(waiting)
    busy = now.advancing or any(was_advancing or each.advancing for each in delegates)
    if not waiting:
        return None if busy else now
    if prompter or (busy and not any(decision.live for decision in waiting)):
        return None
    return now.model_copy(update={"status": "waiting"})


async def waiting_in(api: Api, conversation: Conversation) -> list[Decision]:
    return await _own_decisions(api, conversation) + _asked_by(await api(list_delegates, conversation.id))


async def _own_decisions(api: Api, conversation: Conversation) -> list[Decision]:
    decisions = await api(list_decisions) if conversation.status == "waiting" else []
    own = (each for each in decisions if (each.delegate or each.conversation) == conversation.id)
    return [decision for decision in own if _is_wanted(decision, conversation.advancing)]


def _asked_by(delegates: list[Delegate]) -> list[Decision]:
    return [
        each.decision for each in delegates if each.decision and _is_wanted(each.decision, each.advancing)
    ]


def _is_wanted(decision: Decision, advancing: bool) -> bool:
    """While its conversation is advancing, only a live decision is sure to be still wanted."""
    return decision.live or not advancing


async def _stop_all(api: Api, conversation: str) -> None:
    """Ctrl-C ends all that the command is waiting for, background delegates too."""
    await api(stop_conversation, conversation)
    for delegate in await api(list_delegates, conversation):
        if "stop" in delegate.can:
            await api(stop_conversation, delegate.id)


class _Prompter:
    """Asks one decision at a time, beside the stream, so that an answer from elsewhere withdraws it."""

    def __init__(self, api: Api, timeline: Timeline) -> None:
        self._api = api
        self._timeline = timeline
        self._asking: tuple[str, asyncio.Task[None]] | None = None

    async def offer(self, waiting: list[Decision]) -> None:
        if self._asking:
            decision, task = self._asking
            if not task.done() and decision in (each.id for each in waiting):
                return
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task
            self._asking = None
            if not task.cancelled():
                waiting = [each for each in waiting if each.id != decision]
        if waiting:
            self._asking = waiting[0].id, asyncio.create_task(self._ask(waiting[0]))

    async def _ask(self, decision: Decision) -> None:
        with self._timeline.screen.paused():
            answer = await ask(decision)
        with suppress(Conflict):
            if answer:
                await self._api(
                    answer_decision, decision.id, DecisionAnswer(answer=answer[0], text=answer[1])
                )
            elif decision.origin == "run":
                await self._api(stop_run, decision.conversation)
            else:
                await _stop_all(self._api, decision.conversation)


def _print_event(notice: Notice) -> None:
    if isinstance(notice, Appended):
        print_json(notice.event)


def on_interrupt(stop: Callable[[], Coroutine[None, None, object]]) -> None:
    """Ctrl-C is a Stop like any other. A second one ends the process, which `resume` can recover from."""
    loop, stops = asyncio.get_running_loop(), []

    def interrupted() -> None:
        loop.remove_signal_handler(signal.SIGINT)
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        stops.append(asyncio.create_task(stop()))

    loop.add_signal_handler(signal.SIGINT, interrupted)
