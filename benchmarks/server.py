"""The server: how soon it is ready, what it holds when idle, and how late tokens reach people under load.

Each token is the time at which the model sent it, and each conversation has a stream of its own. The model
and the readers share one thread here and speak bare HTTP, so that they leave the server most of the machine.
"""

import asyncio
import json
import random
import re
import subprocess
import time
from collections.abc import Iterator
from statistics import median, quantiles

from benchmarks.figures import Figure
from benchmarks.stage import cpu_seconds, new_yard
from tests.support.server import Server

STARTS, CONVERSATIONS, TOKENS_PER_SECOND, SECONDS = 3, 50, 50, 10


def resident_mb(server: Server) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(server.process.pid)])) / 1024


def chunk(delta: dict[str, str], finish: str | None = None) -> bytes:
    envelope = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "timed"}
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return f"data: {json.dumps(envelope | {'choices': [choice]})}\n\n".encode()


async def delays_under_load(server: Server, conversations: int) -> list[float]:
    everyone, delays = asyncio.Barrier(2 * conversations), []

    async def model(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n")
        await everyone.wait()
        began = time.monotonic() + random.random() / TOKENS_PER_SECOND
        for number in range(SECONDS * TOKENS_PER_SECOND):
            await asyncio.sleep(began + number / TOKENS_PER_SECOND - time.monotonic())
            writer.write(chunk({"content": f"<{time.monotonic():.4f}>"}))
        writer.write(chunk({}, "stop") + b"data: [DONE]\n\n")
        writer.close()

    async def read(conversation: str) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
        request = f"GET /api/v1/stream?follow={conversation}:0 HTTP/1.1\r\nHost: localhost\r\n"
        writer.write(f"{request}Authorization: Bearer {token}\r\n\r\n".encode())
        await reader.readuntil(b'"ready"')
        await everyone.wait()
        while b'"model_replied"' not in (line := await reader.readline()):
            delays.extend(time.monotonic() - float(sent) for sent in re.findall(rb"<([\d.]+)>", line))
        writer.close()

    token, path = server.owner.ok("POST", "/tokens", {"name": "load"})["token"], f"/agents/{server.assistant}"
    async with await asyncio.start_server(model, "127.0.0.1", 0) as listening, asyncio.TaskGroup() as readers:
        options = {
            "model": "timed",
            "base_url": f"http://127.0.0.1:{listening.sockets[0].getsockname()[1]}/v1",
        }
        for _ in range(conversations):
            body = {"text": "Go", "options": options}
            started = await asyncio.to_thread(server.owner.ok, "POST", f"{path}/conversations", body)
            readers.create_task(read(started["id"]))
    return delays


def seconds_to_start(server: Server) -> float:
    began = time.perf_counter()
    try:
        server.start().stranger().get(f"{server.url}/healthz").raise_for_status()
        return time.perf_counter() - began
    finally:
        server.stop()


def measure(scale: int) -> Iterator[Figure]:
    with new_yard() as yard:
        yield Figure("Ready on a new data folder", seconds_to_start(server := Server(yard)), "s")
        yield Figure.of("Ready", [seconds_to_start(server) for _ in range(STARTS)], "s", 3)
        with server:
            assert server.assistant
            yield Figure("Memory when idle", resident_mb(server), "MB", 200)
            yield Figure("Conversations streaming", conversations := CONVERSATIONS * scale)
            before = cpu_seconds(server.process.pid)
            delays = asyncio.run(delays_under_load(server, conversations))
            spent = cpu_seconds(server.process.pid) - before
            assert len(delays) == conversations * TOKENS_PER_SECOND * SECONDS
            yield Figure("Model-to-client delay, median", 1e3 * median(delays), "ms")
            yield Figure("Model-to-client delay, p95", 1e3 * quantiles(delays, n=20)[-1], "ms", 100)
            yield Figure("CPU a token, the turns' starts included", 1e6 * spent / len(delays), "µs")
            yield Figure("Memory after that load", resident_mb(server), "MB")
