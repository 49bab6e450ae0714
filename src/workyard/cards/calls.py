"""An app's calls. No request waits long for one: a browser has few connections, and people take time."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from pydantic import Field, JsonValue
from sqlalchemy import Connection, Row, func, insert, select, update

from workyard.cards.leases import find_lease, waiting_turns
from workyard.cards.results import AppResult, failure, result_of
from workyard.cards.tables import app_calls
from workyard.conversations.direct import call_for_app
from workyard.conversations.runtime import Runtime
from workyard.conversations.withdrawing import GAVE_UP, withdraw
from workyard.errors import InvalidInput, NotFound, TooOften, WorkyardError
from workyard.events import DecisionRequested, ToolFinished
from workyard.mcp.records import find_server
from workyard.operations import Body, Caller, operation
from workyard.store.schema import new_id, now
from workyard.values import Value

MAX_CALLS_A_MINUTE = 120
ANSWER_WITHIN_SECONDS = 1
_CUT_OFF = "Workyard stopped waiting for the call, so its outcome is unknown."

_waits: dict[Runtime, set[asyncio.Task[None]]] = {}


class NewAppCall(Body):
    tool: str
    """The server's own name for it."""
    arguments: dict[str, JsonValue] = Field(default_factory=dict)


class AppCall(Value):
    id: str
    decision: str | None = None
    """The one that it waits for."""
    result: AppResult | None = None
    """Until it has one, read it again whenever the topic `conversations` changes."""


@operation("POST", "/app-leases/{lease}/calls")
async def call_from_app(runtime: Runtime, caller: Caller, lease: str, body: NewAppCall) -> AppCall:
    """Ask for a tool of the app's own server, through the gate. It waits about a second for the result."""

    def admit(db: Connection) -> "_Wait":
        held, chat = find_lease(db, caller, lease)
        server = find_server(db, caller, held.server, "use")
        tool = next((each for each in server.listing.tools if each.name == body.tool), None)
        if tool is None or "app" not in tool.visibility:
            raise InvalidInput(f"{server.name} has no tool {body.tool[:100]!r} that an app may call.")
        call = count_call(db, runtime, lease)
        return _Wait(runtime, caller, chat.project, lease, call, chat.id, server.source, tool.offered_as)

    wait = await runtime.database.write(admit)
    task = asyncio.create_task(wait.for_result(body.arguments))
    _waits[runtime].add(task)
    task.add_done_callback(_waits[runtime].discard)
    with suppress(TimeoutError):
        async with asyncio.timeout(ANSWER_WITHIN_SECONDS):
            await wait.has_news.wait()
    wait.has_news.set()
    return await get_app_call(runtime, caller, lease, wait.call)


def count_call(db: Connection, runtime: Runtime, lease: str) -> str:
    """It gives the call's id."""
    lately = app_calls.c.lease == lease, app_calls.c.renewed_at > now() - timedelta(minutes=1)
    if (db.scalar(select(func.count()).where(*lately)) or 0) >= MAX_CALLS_A_MINUTE:
        raise TooOften(f"An app may make {MAX_CALLS_A_MINUTE} calls a minute.")
    call = new_id("appcall")
    db.execute(insert(app_calls).values(id=call, lease=lease, holder=runtime.leases.holder, renewed_at=now()))
    return call


@operation("GET", "/app-leases/{lease}/calls/{call}")
async def get_app_call(runtime: Runtime, caller: Caller, lease: str, call: str) -> AppCall:
    def find(db: Connection) -> Row[Any]:
        find_lease(db, caller, lease)
        if row := db.execute(select(app_calls).filter_by(id=call, lease=lease)).first():
            return row
        raise NotFound("The app has made no such call lately.")

    row = await runtime.database.read(find)
    for event in await runtime.log.read(row.side, after=row.seq - 1, limit=1) if row.side else ():
        assert isinstance(event, ToolFinished)
        return AppCall(id=call, result=result_of(event))
    if row.problem or not runtime.leases.is_held(row.holder, row.renewed_at):
        return AppCall(id=call, result=failure(row.problem or _CUT_OFF))
    return AppCall(id=call, decision=row.decision)


@operation("DELETE", "/app-leases/{lease}/calls/{call}")
async def withdraw_app_call(runtime: Runtime, caller: Caller, lease: str, call: str) -> None:
    """For one that the app has cancelled. Unless it waits for a person, it goes on to its end."""

    def find(db: Connection) -> list[tuple[str, int]]:
        find_lease(db, caller, lease)
        return waiting_turns(db, (app_calls.c.lease == lease) & (app_calls.c.id == call))

    for side, turn in await runtime.database.read(find):
        await withdraw(runtime.log, side, turn, caller.person, GAVE_UP)


@dataclass
class _Wait:
    """It keeps a call's row up to date, for whichever process is asked about it."""

    runtime: Runtime
    caller: Caller
    project: str
    lease: str
    call: str
    chat: str
    package: str
    tool: str
    decision: str | None = None
    has_news: asyncio.Event = field(default_factory=asyncio.Event)
    """Until it is set, the request that began the call is there to carry the news."""

    async def for_result(self, arguments: dict[str, JsonValue]) -> None:
        ending: dict[str, object] = {"problem": _CUT_OFF}
        try:
            finished = await call_for_app(
                self.runtime,
                self.caller,
                self.chat,
                self.package,
                self.tool,
                arguments,
                waiting=self._waiting,
            )
            ending = {"side": finished.conversation, "seq": finished.seq}
        except WorkyardError as error:
            ending = {"problem": error.without_tip}
        finally:
            await self._note(decision=None, **ending)
            self._announce()

    async def _waiting(self, asked: DecisionRequested | None) -> None:
        """By raising, it withdraws a call that waits for a person after its lease has ended."""
        was, self.decision = self.decision, asked.decision if asked else None
        await self._note(decision=self.decision)
        if asked:
            await self.runtime.database.read(lambda db: find_lease(db, self.caller, self.lease))
        if self.decision != was:
            self._announce()

    async def _note(self, **values: object) -> None:
        change = update(app_calls).filter_by(id=self.call).values(renewed_at=now(), **values)
        await self.runtime.database.write(lambda db: db.execute(change))

    def _announce(self) -> None:
        if self.has_news.is_set():
            self.runtime.hub.changed("conversations", self.project)
        self.has_news.set()


@asynccontextmanager
async def waiting_for_apps(runtime: Runtime) -> AsyncIterator[None]:
    _waits[runtime] = set()
    try:
        yield
    finally:
        tasks = list(_waits.pop(runtime))
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
