"""Adding, changing and removing a project's MCP servers."""

from collections.abc import Mapping

from pydantic import Field, ValidationError
from sqlalchemy import Connection, delete, func, insert, select, update

from workyard.conversations.runtime import Runtime
from workyard.conversations.tables import rules
from workyard.errors import Conflict, InvalidInput
from workyard.instance.vault import seal
from workyard.mcp.masking import address_of
from workyard.mcp.pool import pool_of
from workyard.mcp.records import McpServer, Server, find_server, offered, servers_in, shown
from workyard.mcp.spec import (
    HeaderName,
    HeaderValue,
    McpServerSpec,
    ServerName,
    VariableName,
    Word,
    endpoint_of,
)
from workyard.mcp.tables import accounts, servers, tokens
from workyard.operations import Body, Caller, operation
from workyard.policy.hosts import is_plainly_private
from workyard.projects.audit import record
from workyard.projects.roles import member_of
from workyard.settings import Settings
from workyard.store.schema import new_id
from workyard.workspaces.tables import workspaces

MAX_SERVERS = 100


class NewMcpServer(Body):
    name: ServerName
    spec: McpServerSpec
    enabled: bool = True


class McpServerChange(Body):
    enabled: bool | None = None
    spec: McpServerSpec | None = None
    """It replaces all of the old one, whose secrets, sign-ins and "always allow" rules go with it."""
    env: dict[VariableName, Word | None] = Field(default_factory=dict, repr=False)
    """Variables to set, or with `None` to remove. The others are kept."""
    headers: dict[HeaderName, HeaderValue | None] = Field(default_factory=dict, repr=False)
    """Likewise."""


@operation("GET", "/projects/{project}/mcp-servers")
async def list_mcp_servers(runtime: Runtime, caller: Caller, project: str) -> list[McpServer]:
    """By name. It starts none of them."""

    def read(db: Connection) -> list[McpServer]:
        member = member_of(db, caller, project, "chat")
        visible = (server for server in servers_in(db, project) if offered(db, member, server))
        return [shown(db, runtime.settings, caller, server.id) for server in visible]

    return await runtime.database.read(read)


@operation("POST", "/projects/{project}/mcp-servers")
async def add_mcp_server(runtime: Runtime, caller: Caller, project: str, body: NewMcpServer) -> McpServer:
    """It is checked at once, and kept even if that fails."""
    server = await runtime.database.write(
        lambda db: store_server(db, runtime.settings, caller, project, body)
    )
    runtime.hub.changed("packages", project)
    return await checked(runtime, caller, server)


@operation("PATCH", "/mcp-servers/{server}")
async def update_mcp_server(
    runtime: Runtime, caller: Caller, server: str, body: McpServerChange
) -> McpServer:
    def change(db: Connection) -> Server:
        found, values = None, dict[str, object]()
        if body.enabled is not None:
            found, values["enabled"] = find_server(db, caller, server, "switch"), body.enabled
        if body.spec or body.env or body.headers or not found:
            found = find_server(db, caller, server, "change" if body.spec else "set_secrets")
            spec = _with_secrets(body.spec or found.spec(runtime.settings), body)
            values["sealed_spec"] = seal(runtime.settings.state, spec.model_dump_json())
            if body.spec:
                values |= _vetted_columns(runtime.settings, caller, spec)
                forget(db, found)
        db.execute(update(servers).filter_by(id=server).values(digest=new_id("v"), **values))
        record(db, caller, found.project, "mcp_server.changed", found.name)
        return found

    found = await runtime.database.write(change)
    runtime.hub.changed("packages", found.project)
    await pool_of(runtime).end(server)
    return await checked(runtime, caller, server)


@operation("POST", "/mcp-servers/{server}/check")
async def check_mcp_server(runtime: Runtime, caller: Caller, server: str) -> McpServer:
    """Connect and read its lists again. A failure is in the answer's `health` and `problem`."""
    await runtime.database.read(lambda db: find_server(db, caller, server, "check"))
    return await checked(runtime, caller, server)


@operation("DELETE", "/mcp-servers/{server}")
async def remove_mcp_server(runtime: Runtime, caller: Caller, server: str) -> None:
    def remove(db: Connection) -> Server:
        found = find_server(db, caller, server, "remove")
        forget(db, found)
        db.execute(delete(servers).filter_by(id=server))
        record(db, caller, found.project, "mcp_server.removed", found.name)
        return found

    found = await runtime.database.write(remove)
    runtime.hub.changed("packages", found.project)
    await pool_of(runtime).end(server)


async def checked(runtime: Runtime, caller: Caller, server: str) -> McpServer:
    await pool_of(runtime).check(server, caller.person)
    return await runtime.database.read(lambda db: shown(db, runtime.settings, caller, server))


def store_server(db: Connection, settings: Settings, caller: Caller, project: str, new: NewMcpServer) -> str:
    member_of(db, caller, project, "manage_packages")
    columns, server = _vetted_columns(settings, caller, new.spec), new_id("m")
    if db.scalar(select(servers.c.id).filter_by(project=project, name=new.name)):
        raise Conflict(f"There is already an MCP server called {new.name}.")
    if db.scalars(select(func.count()).select_from(servers).filter_by(project=project)).one() >= MAX_SERVERS:
        raise InvalidInput(f"A project can have at most {MAX_SERVERS} MCP servers.")
    named = {"id": server, "project": project, "name": new.name, "digest": server}
    db.execute(insert(servers).values(**named, enabled=new.enabled, **columns))
    record(db, caller, project, "mcp_server.added", f"{new.name}: {columns['address']}")
    return server


def columns_of(settings: Settings, spec: McpServerSpec, *, by_operator: bool) -> dict[str, object]:
    """Those of a server that nothing is known about yet."""
    return dict.fromkeys(("issuer", "problem", "checked_at", "listing", "search_path")) | {
        "place": "url" if spec.url else "host" if by_operator else "sandbox",
        "address": address_of(spec),
        "sealed_spec": seal(settings.state, spec.model_dump_json()),
        "by_operator": by_operator,
        "wants_sign_in": False,
        "stderr": "",
    }


def forget(db: Connection, server: Server) -> None:
    """What people granted to a server must not pass to whatever takes its name."""
    here = rules.c.workspace.in_(select(workspaces.c.id).filter_by(project=server.project))
    its = rules.c.pattern.startswith(f"{server.name}/", autoescape=True)
    db.execute(delete(rules).where(rules.c.kind == "mcp_tool", its, here))
    for table in (accounts, tokens):
        db.execute(delete(table).filter_by(server=server.id))


def _vetted_columns(settings: Settings, caller: Caller, spec: McpServerSpec) -> dict[str, object]:
    if not caller.operator and not spec.url:
        raise InvalidInput(
            "Only the operator can add a command that runs on this machine. Give a URL, or put the command "
            "in a project package, where it runs in the sandbox."
        )
    if not caller.operator and spec.url and is_plainly_private(endpoint_of(spec.url)[0]):
        raise InvalidInput("Only the operator can add a server at a private address.")
    search_path = (caller.environ or {}).get("PATH")
    return columns_of(settings, spec, by_operator=caller.operator) | {"search_path": search_path}


def _with_secrets(spec: McpServerSpec, change: McpServerChange) -> McpServerSpec:
    def merged(old: Mapping[str, str], new: Mapping[str, str | None]) -> dict[str, str]:
        return {name: value for name, value in {**old, **new}.items() if value is not None}

    replaced = {name.lower() for name in change.headers}
    headers = {name: value for name, value in spec.headers.items() if name.lower() not in replaced}
    secrets = {"env": merged(spec.env, change.env), "headers": merged(headers, change.headers)}
    try:
        return McpServerSpec.model_validate(spec.model_dump() | secrets)
    except ValidationError:
        raise InvalidInput("Variables go with a command, and headers with a URL.") from None
