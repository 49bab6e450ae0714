"""One attempt to reach a server: its process or its HTTP client, and what became of that."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from urllib.parse import urlsplit

from mcp.client import Transport
from mcp.client.oauth import AuthorizationRequiredError
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError

from workyard.computer.duplex import keep_end
from workyard.computer.protocol import Computer, Duplex
from workyard.mcp.launching import launched
from workyard.mcp.listing import Way
from workyard.mcp.records import Server
from workyard.mcp.sdk.http import Checked
from workyard.mcp.sdk.oauth import Account
from workyard.mcp.spec import McpServerSpec
from workyard.operations import Services
from workyard.tools.sdk import stdio

_NOT_STREAMABLE = (400, 404, 405)


class Link:
    def __init__(
        self, services: Services, server: Server, spec: McpServerSpec, way: Way, on_lost: Callable[[], None]
    ) -> None:
        self.way = way
        self.duplex: Duplex | None = None
        self.lost: str | None = None
        """Set once it has hung up, to any reason that is known."""
        self._services, self._server, self._spec, self._on_lost = services, server, spec, on_lost
        self._http: Checked | None = None
        self._strays = bytearray()

    @property
    def status(self) -> int | None:
        return self._http.status if self._http else None

    async def open(self, stack: AsyncExitStack, person: str, computer: Computer | None) -> Transport:
        services, server, spec = self._services, self._server, self._spec
        if not spec.url:
            self.duplex = await stack.enter_async_context(launched(services, server, spec, computer))
            return stdio.over(self.duplex, lambda lines: keep_end(self._strays, lines), self._lose)
        signs_itself = "authorization" in map(str.lower, spec.headers) or "@" in urlsplit(spec.url).netloc
        auth = None if signs_itself else await Account(services, server, person).auth()
        self._http = Checked(by_operator=server.by_operator)
        http, limit = self._http.client(spec.headers, auth), stdio.MAX_MESSAGE_BYTES
        if self.way == "sse":
            return sse_client(spec.url, httpx_client_factory=lambda *_, **__: http, max_sse_event_size=limit)
        await stack.enter_async_context(http)
        return streamable_http_client(
            spec.url, http_client=http, max_sse_event_size=limit, keep_open_on_network_error=True
        )

    def other_way(self, error: BaseException) -> Way | None:
        """What else is worth a try, now that connecting has failed."""
        if self.duplex and isinstance(error, MCPError) and not self.lost:
            # Some older servers exit at a first request that they do not know.
            return "handshake" if self.way == "newest" else "newest"
        if self.way == "sse":
            return None if isinstance(error, AuthorizationRequiredError) else "newest"
        return "sse" if self.status in _NOT_STREAMABLE else None

    async def stderr(self) -> str:
        """After whatever on its stdout was not MCP, which is where some programs say what is wrong."""
        return self._strays.decode(errors="replace") + await self.duplex.stderr() if self.duplex else ""

    async def last_words(self) -> str:
        assert self.duplex
        code = await self.duplex.close()
        return self.lost or ("It closed its output." if code is None else f"It exited with code {code}.")

    def _lose(self, why: str) -> None:
        self.lost = self.lost or why
        self._on_lost()
