"""The operations as Workyard's own clients call them: through a server if one runs, or in-process."""

import socket
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Mapping
from contextlib import ExitStack, aclosing, asynccontextmanager, suppress
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

import httpx2

from workyard.app import open_app
from workyard.client import wire
from workyard.conversations.cleaning import clean_if_due
from workyard.conversations.runtime import Runtime, gives_work
from workyard.conversations.stream import Appended, Heartbeat, Notice, notices
from workyard.engine.journal import POLL_SECONDS
from workyard.errors import WorkyardError
from workyard.operations import Caller
from workyard.proxies import AsyncHttp, client_for
from workyard.runs.announcing import sending
from workyard.runs.queueing import dispatch
from workyard.settings import load_settings
from workyard.sockets import address_of

P = ParamSpec("P")
R = TypeVar("R")
Operation = Callable[Concatenate[Any, Caller, P], Awaitable[R]]


class Api(Protocol):
    on_this_machine: bool
    in_process: bool

    async def __call__(self, operation: Operation[P, R], *arguments: P.args, **named: P.kwargs) -> R: ...

    def follow(self, conversation: str | None, after: int, *, attended: bool) -> AsyncGenerator[Notice]:
        """`attended` says whether a person is at hand to answer a live decision.

        With no conversation, it tells only what changed.
        """

    def attend(self) -> None:
        """A person stays at hand. With no server, this process then advances all that they give work."""

    def advancing_here(self) -> list[str]:
        """The attended conversations that would be cut off if this process ended now."""

    async def carry_out(self, run: str, *, attended: bool) -> bool:
        """See to it that a run gets under way. False if it stays queued and nothing here can change that."""


@asynccontextmanager
async def connect(server: str | None, environ: Mapping[str, str]) -> AsyncIterator[Api]:
    agent = {"User-Agent": "workyard-cli"}
    if server:
        headers = agent | wire.remote_headers(server, environ.get("WORKYARD_TOKEN"))
        async with client_for(AsyncHttp, server, wire.TIMEOUT, headers) as http:
            yield _OverHttp(http, on_this_machine=False)
        return
    settings = load_settings(environ)
    with ExitStack() as stack:
        if settings.socket.exists() and _answers(address := stack.enter_context(address_of(settings.socket))):
            transport, headers = (
                httpx2.AsyncHTTPTransport(uds=address, verify=False),
                agent | wire.local_headers(environ),
            )
            async with httpx2.AsyncClient(
                transport=transport, base_url=wire.LOCAL_URL, headers=headers, timeout=wire.TIMEOUT
            ) as http:
                yield _OverHttp(http, on_this_machine=True)
            return
    async with open_app(settings, environ) as (runtime, operator):
        yield _InProcess(runtime, operator)
        await sending.send_due(runtime)
        await clean_if_due(runtime)


def is_served(environ: Mapping[str, str]) -> bool:
    if not (path := load_settings(environ).socket).exists():
        return False
    with address_of(path) as address:
        return _answers(address)


def _answers(address: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(address) == 0


class _InProcess:
    on_this_machine = in_process = True

    def __init__(self, runtime: Runtime, operator: Caller) -> None:
        self._runtime = runtime
        self._operator = operator
        self._attended: set[str] = set()

    async def __call__(self, operation: Operation[P, R], *arguments: P.args, **named: P.kwargs) -> R:
        return await operation(self._runtime, self._operator, *arguments, **named)

    async def follow(self, conversation: str | None, after: int, *, attended: bool) -> AsyncGenerator[Notice]:
        """With no server to do it, whoever follows a conversation advances it."""
        self._runtime.attended = attended
        cursors = {conversation: after} if conversation else {}
        async with aclosing(notices(self._runtime, self._operator, cursors, POLL_SECONDS)) as source:
            async for notice in source:
                if isinstance(notice, Appended) and gives_work(notice.event):
                    self._runtime.deliveries.deliver(notice.event.conversation)
                if not (isinstance(notice, Heartbeat) and self._is_working_alone(conversation)):
                    yield notice

    def _is_working_alone(self, conversation: str | None) -> bool:
        """A heartbeat has its follower read it all again, for nothing while this process makes every move."""
        if conversation is None or self._runtime.serving or not self._runtime.has_open(conversation):
            return False
        journal = self._runtime.station(conversation).journal
        if not (journal and journal.is_leased and (turn := journal.state.turn)):
            return False
        return not (turn.asked or turn.awaited or journal.state.in_background)

    def attend(self) -> None:
        self._runtime.serving = self._runtime.attended = True
        self._runtime.listeners.append(lambda event, _: self._attended.add(event.conversation))

    def advancing_here(self) -> list[str]:
        return [*filter(self._runtime.deliveries.is_delivering, self._attended)]

    async def carry_out(self, run: str, *, attended: bool) -> bool:
        return await dispatch.carry_out(self._runtime, self._operator, run, attended=attended)


class _OverHttp:
    in_process = False

    def __init__(self, http: httpx2.AsyncClient, *, on_this_machine: bool) -> None:
        self._http = http
        self.on_this_machine = on_this_machine

    async def __call__(self, operation: Operation[P, R], *arguments: P.args, **named: P.kwargs) -> R:
        try:
            response = await self._http.request(**wire.request_for(operation, *arguments, **named))
        except httpx2.HTTPError as error:
            raise wire.unreachable(error) from None
        result: R = wire.result_of(operation, response)
        return result

    async def follow(self, conversation: str | None, after: int, *, attended: bool) -> AsyncGenerator[Notice]:
        cursors = {conversation: after} if conversation else {}
        with suppress(httpx2.HTTPError):
            async with self._http.stream(**wire.stream_request(cursors)) as response:
                if not response.is_success:
                    await response.aread()
                    wire.raise_for(response)
                async for event in httpx2.EventSource(response, max_event_size=None):
                    if notice := wire.notice_in(event):
                        yield notice
        raise WorkyardError(
            "The connection to the server was lost.", tip=f"To go on: workyard resume {conversation}"
        )

    def attend(self) -> None:
        pass  # a server advances everything

    def advancing_here(self) -> list[str]:
        return []

    async def carry_out(self, run: str, *, attended: bool) -> bool:
        return True  # the server does
