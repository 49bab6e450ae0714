"""The HTTP side: routes a request to its dialect, records it, and plays the script's next reply."""

import json
import select
import socket
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import Self
from urllib.parse import urlsplit

from . import anthropic, chat, gemini, lists, responses
from .dialect import Dialect, Refused
from .replies import Failure, Hang, Json, Reply, Tokens, fail, say

BYTES_PER_TOKEN = 4
NAMING = "Name a folder"
"""How the system prompt begins when a run asks for its checkout's name."""
_POLL_SECONDS = 0.01
_ROUTES: dict[str, Dialect] = {
    "/v1/chat/completions": chat,
    "/v1/responses": responses,
    "/v1/messages": anthropic,
    "streamGenerateContent": gemini,
}


@dataclass
class Request:
    raw: bytes = field(repr=False)
    body: Json
    headers: dict[str, str]
    """With names in lower case."""
    dialect: Dialect
    arrived: float
    answered: float = 0.0
    """When the last of the reply was about to be sent."""

    @property
    def size(self) -> int:
        return len(self.raw)

    @property
    def system(self) -> str:
        return self.dialect.system(self.body)

    @property
    def tools(self) -> list[str]:
        return self.dialect.tools(self.body)

    @property
    def results(self) -> list[str]:
        """The tool results in the history, oldest first."""
        return self.dialect.results(self.body)

    @property
    def text(self) -> str:
        """The text of every message and result, without the system prompt."""
        return "\n".join(filter(None, self.dialect.texts(self.body)))


Script = Callable[[Request], Reply | Failure]


class ScriptedModel:
    """Answers each request with the next reply, and then with "Done."; a lone callable answers them all.

    A request that is refused, or is over `window` tokens, is recorded but takes no reply.
    """

    def __init__(self, *replies: Reply | Failure | Script, window: int | None = None) -> None:
        self.window = window
        self.models = ["scripted"]
        """What the lists of models name."""
        self.key: str | None = None
        """If set, a list of models is refused without it."""
        self.serves_fast = True
        """If not, a request for fast mode is served at the usual speed, as it is when a provider is busy."""
        self.listings: list[tuple[str, dict[str, str]]] = []
        """The path and headers of each GET."""
        self.requests: list[Request] = []
        self.naming: Reply | Failure | Script = say("scripted-work")
        """What a request to name a checkout gets, apart from the script."""
        self.namings: list[Request] = []
        """Those requests, which are not among `requests`."""
        self.refused: list[str] = []
        """What was wrong with each bad history."""
        self.hanging = threading.Event()
        """Set once a reply has reached a `hang()`."""
        self.abandoned = threading.Event()
        """Set once a client has left in the middle of a reply."""
        self._released = threading.Event()
        self._replies = deque(replies)
        self._afterwards = self._replies.pop() if len(replies) == 1 and callable(replies[0]) else say("Done.")
        self._serials = count(1)
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.release()
        self._server.shutdown()
        self._server.server_close()

    def then(self, *replies: Reply | Failure | Script) -> None:
        """Add to the end of the script."""
        self._replies.extend(replies)

    def release(self) -> None:
        """Let every `hang()`, now and later, go on."""
        self._released.set()

    def start_over(self) -> None:
        """Forget what is left of the script, and that it was released."""
        for each in (self._replies, self._released, self.hanging, self.abandoned):
            each.clear()

    def _answer(self, request: Request) -> Reply | Failure:
        """A request is listed only once it has its reply, so a test that sees it may add to the script."""
        is_naming = request.system.startswith(NAMING)
        reply = self._take_reply(request, is_naming)
        (self.namings if is_naming else self.requests).append(request)
        return reply(request) if callable(reply) else reply

    def _take_reply(self, request: Request, is_naming: bool) -> Reply | Failure | Script:
        try:
            request.dialect.check(request.body)
        except Refused as fault:
            self.refused.append(str(fault))
            return fail(400, str(fault))
        if is_naming:
            return self.naming
        if self.window and (tokens := request.size // BYTES_PER_TOKEN) > self.window:
            return request.dialect.overflow(tokens, self.window)
        return self._replies.popleft() if self._replies else self._afterwards


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    model: ScriptedModel


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def log_message(self, *_: object) -> None:
        pass

    def handle(self) -> None:
        with suppress(ConnectionError):  # tests stop and kill their clients
            super().handle()

    def do_GET(self) -> None:
        model, headers = self.server.model, {name.lower(): value for name, value in self.headers.items()}
        model.listings.append((self.path, headers))
        status, body = lists.answer(urlsplit(self.path).path, headers, model.models, model.key)
        payload = json.dumps(body).encode()
        self._begin(status, {"Content-Type": "application/json", "Content-Length": str(len(payload))})
        self.wfile.write(payload)

    def do_POST(self) -> None:
        length = int(self.headers["Content-Length"])
        raw = self.rfile.read(length)
        arrived = time.perf_counter()
        if len(raw) < length:
            raise ConnectionAbortedError
        dialect = _ROUTES.get(urlsplit(self.path).path.rpartition(":")[2])
        if dialect is None:
            return self._fail(fail(404, f"No route {self.path}"))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(raw, json.loads(raw), headers, dialect, arrived)
        reply = self.server.model._answer(request)
        if isinstance(reply, Failure):
            request.answered = time.perf_counter()
            return self._fail(reply)
        tokens = reply.tokens or Tokens(request.size // BYTES_PER_TOKEN)
        asks_fast = request.body.get("speed") == "fast" or request.body.get("service_tier") == "priority"
        tokens = replace(tokens, fast=asks_fast and self.server.model.serves_fast)
        try:
            self._stream(dialect.stream(reply, tokens, next(self.server.model._serials)), reply.headers)
        except ConnectionError:
            self.server.model.abandoned.set()
            raise
        request.answered = time.perf_counter()
        if reply.cut == "dropped":
            raise ConnectionAbortedError
        self.wfile.write(b"0\r\n\r\n")
        return None

    def _fail(self, failure: Failure) -> None:
        is_text = isinstance(failure.body, str)
        payload = (str(failure.body) if is_text else json.dumps(failure.body)).encode()
        headers = {"Content-Type": "text/html" if is_text else "application/json"}
        self._begin(failure.status, headers | {"Content-Length": str(len(payload))} | failure.headers)
        self.wfile.write(payload)

    def _stream(self, events: Iterator[Json | str | Hang], headers: dict[str, str]) -> None:
        self._begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"} | headers)
        for event in events:
            if isinstance(event, Hang):
                self._hang()
                continue
            name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
            payload = f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(payload), payload))

    def _begin(self, status: int, headers: dict[str, str]) -> None:
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _hang(self) -> None:
        model = self.server.model
        model.hanging.set()
        while not model._released.wait(_POLL_SECONDS):
            if self._client_has_gone():
                raise ConnectionAbortedError

    def _client_has_gone(self) -> bool:
        readable, _, _ = select.select([self.connection], [], [], 0)
        try:
            return bool(readable) and not self.connection.recv(1, socket.MSG_PEEK)
        except ConnectionResetError:
            return True
