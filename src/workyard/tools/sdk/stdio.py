"""MCP over a duplex process: a message to a line. The SDK's own transport could only spawn on the host."""

import asyncio
import json
from codecs import BOM_UTF8
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.shared.message import SessionMessage
from mcp_types import PARSE_ERROR, ErrorData, JSONRPCError, JSONRPCMessage, jsonrpc_message_adapter

from workyard.computer.protocol import Duplex

MAX_MESSAGE_BYTES = 40_000_000
MAX_MESSAGES_PER_SECOND = 1_000
LAST_WORDS_SECONDS = 5
"""How long the output of a program that takes no more input is still read."""
TOO_LARGE = f"It sent a message over the limit of {MAX_MESSAGE_BYTES // 10**6} MB."

Streams = tuple[MemoryObjectReceiveStream[SessionMessage | Exception], MemoryObjectSendStream[SessionMessage]]


@asynccontextmanager
async def over(
    duplex: Duplex, strayed: Callable[[bytes], None], ended: Callable[[str], None]
) -> AsyncIterator[Streams]:
    """`strayed` is given the lines that are not MCP, such as a banner.

    `ended` is told when nothing more can come, and why, if that is more than the end of its output.
    """
    arrived, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
    outgoing, leaving = anyio.create_memory_object_stream[SessionMessage]()

    async def read() -> None:
        line = bytearray()
        with arrived, suppress(OSError, anyio.BrokenResourceError):
            while len(line) <= MAX_MESSAGE_BYTES and (chunk := await duplex.read()):
                *ends, rest = chunk.split(b"\n")
                others = []
                for end in ends:
                    whole, line = bytes(line + end), bytearray()
                    if message := _message_in(whole):
                        await arrived.send(SessionMessage(message))
                    else:
                        others.append(whole + b"\n")
                strayed(b"".join(others))
                line += rest
                await pace(len(ends))
            ended(TOO_LARGE if len(line) > MAX_MESSAGE_BYTES else "")

    async def write() -> None:
        async for each in leaving:
            try:
                await duplex.write(
                    f"{each.message.model_dump_json(by_alias=True, exclude_unset=True)}\n".encode()
                )
            except OSError:
                await asyncio.wait([reading], timeout=LAST_WORDS_SECONDS)  # an answer may lie in the pipe
                reading.cancel()
                ended("")
                arrived.close()

    reading, writing = asyncio.create_task(read()), asyncio.create_task(write())
    with arrived, incoming, outgoing, leaving:
        try:
            yield incoming, outgoing
        finally:
            reading.cancel()
            writing.cancel()


async def pace(messages: int) -> None:
    """A server that floods is made to wait, so that it cannot take the processor from everyone else."""
    await asyncio.sleep(min(messages / MAX_MESSAGES_PER_SECOND, 1))


def _message_in(line: bytes) -> JSONRPCMessage | None:
    """An answer that was passed over would leave its call waiting, so one that is not valid fails it."""
    if (start := line.find(b"{")) < 0:
        return None
    with suppress(ValueError):
        return jsonrpc_message_adapter.validate_json(line, by_name=False)
    with suppress(ValueError, RecursionError):
        sent = json.loads(line[start:].decode(errors="replace"))
        # An answer can follow a `print` with no line end. A request there is only one of ours, being logged.
        if "jsonrpc" not in sent or ("method" in sent and line[:start].strip(BOM_UTF8 + b" ")):
            return None
        with suppress(ValueError):  # JavaScript writes half a surrogate pair where a text was cut
            whole = json.dumps(sent, ensure_ascii=False).encode(errors="replace")
            return jsonrpc_message_adapter.validate_json(whole, by_name=False)
        if "method" not in sent:
            error = ErrorData(code=PARSE_ERROR, message="not valid JSON-RPC.")
            return JSONRPCError(jsonrpc="2.0", id=sent.get("id"), error=error)
    return None
