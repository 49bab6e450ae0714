"""Signing in to a server with OAuth. Each person does so for themselves."""

from typing import Annotated
from urllib.parse import parse_qs, urlsplit

from pydantic import AfterValidator, Field
from sqlalchemy import Connection, select

from workyard.conversations.runtime import Runtime
from workyard.errors import NotFound
from workyard.mcp.pool import load_sdk, pool_of
from workyard.mcp.records import McpServer, Server, find_server, note_account, shown
from workyard.mcp.servers import checked
from workyard.mcp.tables import accounts
from workyard.operations import Body, Caller, operation
from workyard.projects.audit import record
from workyard.values import Value

CALLBACK = "/mcp/callback"


def _readable(address: str) -> str:
    """Reading its port raises for a host or a port that cannot be one."""
    _ = urlsplit(address).port
    return address


class NewMcpSignIn(Body):
    origin: Annotated[
        str, Field(pattern=r"^https?://[^/@?#\s{}]+$", max_length=300), AfterValidator(_readable)
    ]
    """The provider sends the browser back to a page under `ORIGIN/mcp/callback/`."""


class McpSignIn(Value):
    url: str = Field(repr=False)
    """The provider's page, for the person to open."""


class McpCallback(Body):
    url: Annotated[
        str, Field(repr=False, pattern=r"^https?://[^\s]+$", max_length=20_000), AfterValidator(_readable)
    ]
    """The whole address that the browser came back to."""


@operation("POST", "/mcp-servers/{server}/sign-in")
async def start_mcp_sign_in(runtime: Runtime, caller: Caller, server: str, body: NewMcpSignIn) -> McpSignIn:
    found = await runtime.database.read(lambda db: find_server(db, caller, server, "sign_in"))
    await load_sdk()
    from workyard.mcp.sdk.oauth import Account

    url, state = await Account(runtime, found, caller.person).start(body.origin + CALLBACK)
    await runtime.database.write(lambda db: note_account(db, server, caller.person, {"state": state}))
    return McpSignIn(url=url)


@operation("POST", "/mcp-sign-ins")
async def finish_mcp_sign_in(runtime: Runtime, caller: Caller, body: McpCallback) -> McpServer:
    """Only whoever started it can finish it."""

    def find(db: Connection) -> Server:
        state = parse_qs(urlsplit(f"?{body.url.partition('?')[2]}").query).get("state", [""])[0]
        if server := db.scalar(select(accounts.c.server).filter_by(person=caller.person, state=state)):
            return find_server(db, caller, server, "sign_in")
        raise NotFound("This is not your latest sign-in to an MCP server. Start it again.")

    def note(db: Connection) -> None:
        note_account(db, found.id, caller.person, {"signed_in": True, "challenge": None})
        record(db, caller, found.project, "mcp_server.signed_in", found.name)

    found = await runtime.database.read(find)
    await load_sdk()
    from workyard.mcp.sdk.oauth import Account

    await Account(runtime, found, caller.person).finish(body.url)
    await runtime.database.write(note)
    await pool_of(runtime).end(found.id, caller.person)
    return await checked(runtime, caller, found.id)


@operation("DELETE", "/mcp-servers/{server}/sign-in")
async def sign_out_of_mcp_server(runtime: Runtime, caller: Caller, server: str) -> McpServer:
    """The caller's tokens are deleted, and revoked where the provider allows."""

    def note(db: Connection) -> McpServer:
        note_account(db, server, caller.person, {"signed_in": False, "state": None, "resources": None})
        record(db, caller, found.project, "mcp_server.signed_out", found.name)
        return shown(db, runtime.settings, caller, server)

    found = await runtime.database.read(lambda db: find_server(db, caller, server, "sign_out"))
    await pool_of(runtime).end(server, caller.person)
    await load_sdk()
    from workyard.mcp.sdk.oauth import Account

    await Account(runtime, found, caller.person).sign_out()
    signed_out = await runtime.database.write(note)
    runtime.hub.changed("packages", found.project)
    return signed_out
