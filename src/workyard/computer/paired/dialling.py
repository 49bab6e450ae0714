"""Staying connected to the server. This computer only ever dials out."""

import asyncio
import json
import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidProxy, InvalidStatus, WebSocketException

from workyard.computer.remote.channel import MAX_FRAME_BYTES, REPLACED, REVOKED, SOCKET
from workyard.computer.remote.host import Host
from workyard.computer.remote.line import Garbled
from workyard.errors import Conflict, NotSignedIn, WorkyardError
from workyard.proxies import UNUSABLE_PROXY, websocket_proxy_for

FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 5.0
_GOODBYE_SECONDS = 2

State = Literal["connected", "reattached", "disconnected"]


@dataclass(frozen=True)
class _Socket:
    connection: ClientConnection

    async def send(self, frame: bytes) -> None:
        try:
            await self.connection.send(frame)
        except ConnectionClosed as error:
            raise ConnectionError from error

    async def receive(self) -> bytes:
        try:
            return await self.connection.recv(decode=False)
        except ConnectionClosed as error:
            raise ConnectionError from error


class _Direct(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        """A server cannot send this computer on to another address."""
        return exc


class Dialler:
    def __init__(self, host: Host, server: str, secret: str, on_state: Callable[[State, str], None]) -> None:
        """`on_state` hears of each change, and of its cause if there is one."""
        self._host, self._secret, self._on_state = host, secret, on_state
        self._url = f"ws{server.removeprefix('http')}{SOCKET}"
        self._proxy = websocket_proxy_for(server)
        self._pause, self._trouble = FIRST_PAUSE_SECONDS, ""

    async def stay(self) -> None:
        """Until it is cancelled, or the server wants it no more. All that the server started ends with it."""
        try:
            while True:
                trouble = await self._dial_and_part()
                if trouble != self._trouble:
                    self._on_state("disconnected", trouble)
                await asyncio.sleep(self._pause * random.uniform(0.5, 1))
                self._pause, self._trouble = min(2 * self._pause, LONGEST_PAUSE_SECONDS), trouble
        finally:
            await self._host.close()

    async def _dial_and_part(self) -> str:
        """A server that is told goodbye need not wait out the lease."""
        dialling = asyncio.create_task(self._dial())
        try:
            return await asyncio.shield(dialling)
        except asyncio.CancelledError:
            await self._host.close()
            with suppress(TimeoutError, WorkyardError):
                await asyncio.wait_for(dialling, _GOODBYE_SECONDS)
            raise

    async def _dial(self) -> str:
        """The answer is why the connection ended, or could not be made."""
        try:
            async with _Direct(
                self._url,
                additional_headers={"Authorization": f"Bearer {self._secret}"},
                proxy=self._proxy,
                compression=None,
                ping_interval=None,  # the line has its own beat
                close_timeout=_GOODBYE_SECONDS,
                max_size=MAX_FRAME_BYTES,
            ) as connection:
                await self._host.attach(_Socket(connection), self._attached)
        except InvalidProxy:
            return UNUSABLE_PROXY
        except InvalidStatus as error:
            _raise_if_refused(error)
            return f"The server answered {error.response.status_code} {error.response.reason_phrase}."
        except (OSError, WebSocketException) as error:
            return f"The server cannot be reached: {str(error).rstrip('.') or 'it took too long'}."
        except Garbled as error:
            return str(error)
        if connection.close_code == REVOKED:
            raise NotSignedIn(connection.close_reason or "This computer's pairing was revoked.")
        if connection.close_code == REPLACED:
            raise Conflict("Another process has connected with this computer's secret, and took its place.")
        return connection.close_reason or "The connection ended."

    def _attached(self, afresh: bool) -> None:
        self._pause, self._trouble = FIRST_PAUSE_SECONDS, ""
        self._on_state("connected" if afresh else "reattached", "")


def _raise_if_refused(error: InvalidStatus) -> None:
    """Only if Workyard itself refuses. Whatever stands before it may be mended."""
    with suppress(ValueError, LookupError, TypeError):
        if error.response.status_code == 401:
            raise NotSignedIn(str(json.loads(error.response.body)["error"])) from None
