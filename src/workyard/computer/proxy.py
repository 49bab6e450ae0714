"""A sandbox's only way out: an HTTP proxy that asks about each host before it connects.

A connection carries one request or one tunnel, so it can never reach a second host unchecked.
"""

import asyncio
import errno
import logging
import os
import socket
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

import h11

from workyard.computer.network import Refused, Unreachable, resolve
from workyard.computer.protocol import Admission, Admit
from workyard.errors import InvalidInput, WorkyardError

MAX_CONNECTIONS = 256
"""Further clients wait in the listener's queue."""
MAX_HEAD_BYTES = 65_536
CHUNK_BYTES = 65_536
HEAD_SECONDS = 30.0
CONNECT_SECONDS = 10.0
"""For each of a host's addresses."""
LINGER_SECONDS = 1.0
HALF_CLOSE_SECONDS = 0.5

_HOP_BY_HOP = {b"connection", b"keep-alive", b"proxy-authorization", b"proxy-connection", b"te", b"upgrade"}
_FRAMING = {b"content-length", b"transfer-encoding"}
_CLOSE = (b"Connection", b"close")
_PASSING = {errno.ECONNABORTED, errno.EMFILE, errno.ENFILE, errno.ENOBUFS}

log = logging.getLogger(__name__)
T = TypeVar("T")


@dataclass(frozen=True)
class _Peer:
    """One end of an exchange: the client, or the host that it asked for."""

    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    http: h11.Connection

    @classmethod
    async def open(cls, role: type[h11.CLIENT | h11.SERVER], **where: Any) -> Self:
        reader, writer = await asyncio.open_connection(**where)
        writer.transport.set_write_buffer_limits(0)  # once drained, `close` has nothing to lose
        return cls(reader, writer, h11.Connection(role, MAX_HEAD_BYTES))

    async def receive(self) -> object:
        while (event := self.http.next_event()) is h11.NEED_DATA:
            self.http.receive_data(await self.reader.read(CHUNK_BYTES))
        return event

    async def send(self, event: h11.Event) -> None:
        await self.write(self.http.send(event) or b"")

    async def write(self, data: bytes) -> None:
        self.writer.write(data)
        await self.writer.drain()

    def close(self) -> None:
        self.writer.transport.abort()


async def serve_proxy(listener: socket.socket, admit: Admit) -> None:
    """Serve until cancelled, then close every connection. The listener stays the caller's to close."""
    listener.setblocking(False)
    slots = asyncio.Semaphore(MAX_CONNECTIONS)

    def dismiss(client: _Peer, _: object) -> None:
        client.close()
        slots.release()

    async with asyncio.TaskGroup() as clients:
        while await slots.acquire():
            client = await _Peer.open(h11.SERVER, sock=await _accept(listener))
            # A callback, because a task that is cancelled before its first step runs no `finally`.
            clients.create_task(_serve(client, admit)).add_done_callback(partial(dismiss, client))


async def _accept(listener: socket.socket) -> socket.socket:
    while True:
        try:
            return (await asyncio.get_running_loop().sock_accept(listener))[0]
        except OSError as error:
            if error.errno not in _PASSING:
                raise
            await asyncio.sleep(0.1)


async def _serve(client: _Peer, admit: Admit) -> None:
    with suppress(OSError):  # an end went away or fell silent, and the other learns of it by the close
        try:
            await _answer(client, admit)
        except Refused as error:
            await _decline(client, 403, str(error))
        except InvalidInput as error:
            await _decline(client, 400, str(error))
        except h11.RemoteProtocolError as error:
            await _decline(client, error.error_status_hint, f"The request is not valid HTTP: {error}")
        except WorkyardError as error:
            await _decline(client, 502, str(error))
        except OSError:
            raise
        except Exception:
            log.exception("The proxy failed on a request")
            await _decline(client, 500, "The proxy failed.")
        await _linger(client)


async def _answer(client: _Peer, admit: Admit) -> None:
    async with asyncio.timeout(HEAD_SECONDS):
        request = await client.receive()
    if not isinstance(request, h11.Request):
        return
    target = _Target.of(request)
    addresses = await resolve(target.host, target.port, partial(_admit_unless_gone, client, admit))
    with closing(await _connect(target, addresses)) as server:
        if request.method == b"CONNECT":
            await _tunnel(client, server)
        else:
            await _forward(client, server, request, target)


@dataclass(frozen=True)
class _Target:
    host: str
    port: int
    authority: str
    path: str

    @classmethod
    def of(cls, request: h11.Request) -> Self:
        text = request.target.decode("ascii")
        tunnel = request.method == b"CONNECT"
        with suppress(ValueError):
            url = urlsplit(f"//{text}" if tunnel else text)
            port = 80 if url.port is None and not tunnel else url.port
            if url.hostname and port and (tunnel or url.scheme == "http"):
                path = text.partition(f"//{url.netloc}")[2].removeprefix("/")
                return cls(url.hostname, port, url.netloc.rpartition("@")[2], f"/{path}")
        raise InvalidInput("This proxy takes CONNECT host:port, or a request for a whole http:// URL.")


async def _admit_unless_gone(client: _Peer, admit: Admit, host: str, port: int) -> Admission:
    """Nobody should be left with a question about a connection that no longer exists."""
    async with _alongside(admit(host, port)) as asking, _alongside(_departure(client)) as leaving:
        await _either(asking, leaving)
        if not asking.done():
            raise ConnectionAbortedError
        return asking.result()


async def _departure(client: _Peer) -> None:
    held = 0
    while data := await client.reader.read(CHUNK_BYTES):
        client.http.receive_data(data)
        held += len(data)
        if held >= CHUNK_BYTES:
            await asyncio.Future()  # its end lies behind more of an upload than is worth holding
    # One that has only finished sending looks the same, so an answer that needs no person may still come.
    await asyncio.sleep(HALF_CLOSE_SECONDS)


async def _connect(target: _Target, addresses: list[str]) -> _Peer:
    for address in addresses:
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                return await _Peer.open(h11.CLIENT, host=address, port=target.port)
        except OSError as error:
            cause = os.strerror(error.errno or errno.ETIMEDOUT)
    raise Unreachable(f"Could not connect to {target.authority}: {cause}.")


async def _tunnel(client: _Peer, server: _Peer) -> None:
    if not isinstance(await client.receive(), h11.EndOfMessage):
        raise InvalidInput("A CONNECT request has no body.")
    await client.send(h11.Response(status_code=200, reason=b"Connection established", headers=[]))
    await server.write(client.http.trailing_data[0])
    async with _alongside(_pour(client, server)) as up, _alongside(_pour(server, client)) as down:
        await asyncio.wait([up, down], return_when=asyncio.FIRST_EXCEPTION)


async def _pour(source: _Peer, sink: _Peer) -> None:
    while data := await source.reader.read(CHUNK_BYTES):
        await sink.write(data)
    sink.writer.write_eof()


async def _forward(client: _Peer, server: _Peer, request: h11.Request, target: _Target) -> None:
    # The client's own Host header could name another site on the same servers.
    headers = [(b"Host", target.authority.encode()), *_end_to_end(request, b"host"), _CLOSE]
    await server.send(h11.Request(method=request.method, target=target.path, headers=headers))
    # Both at once: a server may ask for the body with a 100, or answer without reading it.
    async with _alongside(_upload(client, server)) as up, _alongside(_download(server, client)) as down:
        await _either(up, down)
        if up.done() and not down.done():
            up.result()
        try:
            await down
        except (h11.RemoteProtocolError, ConnectionError) as error:
            raise Unreachable(f"{target.authority} gave no valid answer: {error}") from None


async def _upload(client: _Peer, server: _Peer) -> None:
    while client.http.their_state is h11.SEND_BODY:
        event = await client.receive()
        assert isinstance(event, h11.Data | h11.EndOfMessage)
        try:
            await server.send(event)
        except OSError:
            return  # it has stopped reading, and its answer may say why


async def _download(server: _Peer, client: _Peer) -> None:
    while True:
        match await server.receive():
            case h11.Response() as head:
                headers = [*_end_to_end(head), _CLOSE]
                await client.send(
                    h11.Response(status_code=head.status_code, reason=head.reason, headers=headers)
                )
            case h11.InformationalResponse(status_code=100) if client.http.their_http_version != b"1.0":
                await client.send(h11.InformationalResponse(status_code=100, reason=b"Continue", headers=[]))
            case h11.Data() as data:
                await client.send(data)
            case h11.EndOfMessage():
                return await client.send(h11.EndOfMessage())


def _end_to_end(head: h11.Request | h11.Response, *also_drop: bytes) -> list[tuple[bytes, bytes]]:
    headers = dict(head.headers)
    named = {name.strip() for name in headers.get(b"connection", b"").lower().split(b",")} - _FRAMING
    dropped = {*_HOP_BY_HOP, *named, *also_drop}
    if b"transfer-encoding" in headers:
        dropped.add(b"content-length")  # two framings would let the ends disagree on where a message stops
    return [(name, value) for name, value in head.headers.raw_items() if name.lower() not in dropped]


async def _decline(client: _Peer, status: int, why: str) -> None:
    """Most programs show only the reason phrase of a failed CONNECT, so that says why as well."""
    if client.http.our_state not in (h11.IDLE, h11.SEND_RESPONSE):
        return
    body = f"Workyard: {why}\n".encode(errors="replace")
    phrase = b" ".join(body.split()).decode().encode("unicode_escape")[:500]
    headers = [
        (b"Content-Type", b"text/plain; charset=utf-8"),
        (b"Content-Length", b"%d" % len(body)),
        _CLOSE,
    ]
    await client.send(h11.Response(status_code=status, reason=phrase, headers=headers))
    with suppress(h11.LocalProtocolError):  # the answer to HEAD has no body
        await client.send(h11.Data(body))


async def _linger(client: _Peer) -> None:
    """Closing with input unread resets the connection, which can destroy an answer on its way."""
    client.writer.write_eof()
    async with asyncio.timeout(LINGER_SECONDS):
        while await client.reader.read(CHUNK_BYTES):
            pass


async def _either(*tasks: asyncio.Future[Any]) -> None:
    await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)


@asynccontextmanager
async def _alongside(work: Awaitable[T]) -> AsyncIterator[asyncio.Future[T]]:
    """Run `work` for no longer than the block. Its failure is raised only to whoever asks for its result."""
    task = asyncio.ensure_future(work)
    try:
        yield task
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
