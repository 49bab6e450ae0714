"""Direct calls: an MCP App or an outside client asks for a tool call, and waits for its result.

The call is a turn of a side conversation. So it passes the one gate, is logged and can be undone, but stays
out of every model's context. It lasts only while its asker waits.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from pydantic import JsonValue, ValidationError
from sqlalchemy import Connection, Row, insert, select, update

from workyard import events as ev
from workyard.conversations.rights import find_conversation
from workyard.conversations.runtime import Runtime
from workyard.conversations.side_rows import SIDE, sides
from workyard.conversations.tables import conversations
from workyard.conversations.withdrawing import GAVE_UP, withdraw
from workyard.engine.journal import Journal
from workyard.errors import InvalidInput, NotFound, Overtaken, TooOften, WorkyardError
from workyard.operations import Caller
from workyard.store.leases import RENEW_EVERY
from workyard.store.log import Also
from workyard.store.schema import new_id, now
from workyard.values.terms import Requester

MAX_AT_ONCE = 8
"""For one person and requester. Each call in hand has a side conversation to itself."""
CALLS_PER_LOG = 1_000
"""Then a new side conversation is begun, since a log is read whole when it is opened."""

Waiting = Callable[[ev.DecisionRequested | None], Awaitable[None]]
"""Told which decision the call waits for, if any: when that changes, and every few seconds.

By raising, it withdraws the call.
"""
Progressing = Callable[[ev.ToolProgressed], Awaitable[None]]


async def call_for_app(
    runtime: Runtime,
    caller: Caller,
    chat: str,
    package: str,
    tool: str,
    arguments: dict[str, JsonValue],
    *,
    waiting: Waiting | None = None,
) -> ev.ToolFinished:
    """One of `package`'s tools for apps, with the access, guard and switches of the chat that shows it."""
    row = await runtime.database.read(lambda db: find_conversation(db, caller, chat, "answer"))
    state = (await runtime.journal(chat)).state
    terms = {
        "requester": Requester(kind="app", name=package, chat=chat),
        "unattended": False,
        "open_to_project": False,
        "forked_from": None,
        "delegation": None,
    }
    like = state.start.model_copy(update=terms)
    return await call_directly(runtime, caller, row.project, like, tool, arguments, waiting=waiting)


async def call_directly(
    runtime: Runtime,
    caller: Caller,
    project: str,
    like: ev.ConversationStarted,
    tool: str,
    arguments: dict[str, JsonValue],
    *,
    call: str | None = None,
    waiting: Waiting | None = None,
    progressing: Progressing | None = None,
    also: Also | None = None,
) -> ev.ToolFinished:
    """In a side conversation that starts `like` this. Cancelling it withdraws or stops the call.

    `also` joins the transaction that asks for the call, and refuses it by raising.
    """
    call = call or new_id("call")
    try:
        asked = ev.CallRequested(by=caller.person, turn=0, call=call, tool=tool, arguments=arguments)
    except ValidationError:
        raise InvalidInput("The call holds half of a surrogate pair, or is nested too deeply.") from None
    asking = asyncio.create_task(_ask(runtime, caller, project, like, asked, also))
    try:
        return await _result(runtime, await asyncio.shield(asking), waiting, progressing)
    except BaseException as error:
        reason = error.without_tip if isinstance(error, WorkyardError) else GAVE_UP
        await asyncio.shield(_give_up(runtime, asking, reason))
        raise


async def _ask(
    runtime: Runtime,
    caller: Caller,
    project: str,
    like: ev.ConversationStarted,
    asked: ev.CallRequested,
    also: Also | None,
) -> ev.CallRequested:
    def claim(db: Connection) -> None:
        db.execute(update(sides).filter_by(id=side).values(asker=runtime.leases.holder, renewed_at=now()))
        if also:
            also(db)

    while True:
        free = await runtime.database.read(lambda db: _free_side(db, caller, like))
        if free is None:
            with suppress(Overtaken):
                await _open_side(runtime, caller, like)
            continue
        runtime.visit(side := free.id, project, caller)
        await runtime.kit(side)  # if its folder is gone, say so before the call is stored
        asked = asked.model_copy(update={"turn": free.turn + 1, "at": now()})
        with suppress(Overtaken):  # another call took it first
            [stored] = await runtime.log.append(side, asked, also=claim)
            assert isinstance(stored, ev.CallRequested)
            return stored


def _free_side(db: Connection, caller: Caller, like: ev.ConversationStarted) -> Row[Any] | None:
    """The oldest, so that calls made one after another share a sandbox."""
    assert like.requester
    row = conversations.c
    query = (
        select(conversations)
        .join(sides)
        .where(sides.c.owner == like.requester.owner, row.started_by == caller.person)
        .where((row.turn < CALLS_PER_LOG) | row.outcome.is_(None))
        .order_by(row.created_at)
    )
    theirs = [each for each in db.execute(query) if each.requester["name"] == like.requester.name]
    if sum(each.outcome is None for each in theirs) >= MAX_AT_ONCE:
        raise TooOften(f"{MAX_AT_ONCE} calls are running or waiting already. Try again when one has ended.")
    return next((each for each in theirs if each.outcome), None)


async def _open_side(runtime: Runtime, caller: Caller, like: ev.ConversationStarted) -> None:
    own = {"conversation": new_id(SIDE), "by": caller.person, "at": now(), "origin": "direct"}
    start = like.model_copy(update=own)

    def register(db: Connection) -> None:
        assert start.requester
        if start.requester.chat:
            find_conversation(db, caller, start.requester.chat)  # it may have been deleted meanwhile
        if _free_side(db, caller, like):
            raise Overtaken("Another side conversation is free.")
        db.execute(insert(sides).values(id=start.conversation, owner=start.requester.owner))

    await runtime.log.create(start, (), (), register)


async def _result(
    runtime: Runtime, asked: ev.CallRequested, waiting: Waiting | None, progressing: Progressing | None
) -> ev.ToolFinished:
    """It comes once the turn has ended, so that the caller's next call finds this side conversation free."""
    side, seen, decision, renewed_at = asked.conversation, asked.seq, None, now()
    renewal = update(sides).filter_by(id=side, asker=runtime.leases.holder)

    def has_news(journal: Journal) -> bool:
        last = journal.state.last
        progressed = isinstance(last, ev.ToolProgressed) and last.seq > seen
        return progressed or _is_over(journal, asked) or _open_decision(journal) != decision

    while True:
        journal = await runtime.journal(side)
        with suppress(TimeoutError):
            async with asyncio.timeout((renewed_at + RENEW_EVERY - now()).total_seconds()):
                await journal.until(partial(has_news, journal))
        if _is_over(journal, asked):
            break
        if progressing and isinstance(last := journal.state.last, ev.ToolProgressed) and last.seq > seen:
            await progressing(last)
        seen, due = max(seen, journal.state.last.seq), now() >= renewed_at + RENEW_EVERY
        if due:
            if problem := runtime.deliveries.problems.get(side):
                raise WorkyardError(problem)
            await runtime.database.write(lambda db: db.execute(renewal.values(renewed_at=now())))
            renewed_at = now()
        if due or decision != _open_decision(journal):
            decision = _open_decision(journal)
            if waiting:
                await waiting(decision)
    for event in await runtime.log.read(side, after=asked.seq):
        if isinstance(event, ev.ToolFinished):
            return event
    raise NotFound("The call's conversation has been deleted.")


def _is_over(journal: Journal, asked: ev.CallRequested) -> bool:
    ended = journal.state.last_ending
    return ended is not None and ended.turn >= asked.turn


def _open_decision(journal: Journal) -> ev.DecisionRequested | None:
    turn = journal.state.turn
    return next((decision.request for decision in turn.decisions.values()), None) if turn else None


async def _give_up(runtime: Runtime, asking: Awaitable[ev.CallRequested], reason: str) -> None:
    with suppress(WorkyardError):  # it was never asked for
        asked = await asking
        await withdraw(runtime.log, asked.conversation, asked.turn, asked.by, reason)
