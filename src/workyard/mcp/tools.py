"""Each server as a package, made from its stored lists."""

import json
from functools import partial

from pydantic import JsonValue
from sqlalchemy import Connection, bindparam, select

from workyard.conversations.runtime import Runtime
from workyard.instance.machine import isolates_members
from workyard.mcp.listing import ListedTool
from workyard.mcp.pool import pool_of
from workyard.mcp.records import Server, stored_server
from workyard.mcp.results import result_of
from workyard.mcp.spec import endpoint_of
from workyard.mcp.tables import servers
from workyard.policy.effects import CallsServer
from workyard.tools.tool import Action, Package, Result, Scene, Tool
from workyard.values.subjects import ActSubject, Fact, McpCall
from workyard.workspaces.machines import is_paired

_DIGESTS = (
    select(servers.c.id, servers.c.digest)
    .where(servers.c.project == bindparam("project"))
    .where(servers.c.enabled | (servers.c.declaration.is_not(None) & servers.c.problem.is_not(None)))
    .order_by(servers.c.added_at, servers.c.name)
)


class ServerPackages:
    """A source for the catalog. It is asked at every step, and so keeps what it has made."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._made: dict[str, dict[tuple[str, str], Package]] = {}

    def __call__(self, db: Connection, project: str) -> list[Package]:
        known, made = self._made.get(project, {}), {}
        for server, digest in db.execute(_DIGESTS, {"project": project}).all():
            if (server, digest) in known:
                made[server, digest] = known[server, digest]
            elif found := stored_server(db, server):
                package = _package(self._runtime, found)
                made[server, digest] = package if found.enabled else package.idle()
        self._made[project] = made
        return list(made.values())


def _package(runtime: Runtime, server: Server) -> Package:
    listing = server.listing
    tools = tuple(
        Tool(
            each.offered_as,
            each.description or each.title or each.name,
            each.parameters,
            partial(_plan, runtime, server, each),
            permissions=("external_tools",),
            feature="shell" if server.place == "sandbox" else None,
            callers=each.visibility,
            reads_only=each.read_only,
            unfitted=each.unfitted,
        )
        for each in listing.tools
    )
    says = f"The MCP server {server.name} says this of its tools:\n{listing.instructions}"
    return Package(
        server.source,
        tools,
        rules=says if tools and listing.instructions else "",
        revision=server.row.digest,
        kind="mcp",
        part_of=server.declaration.package if server.declaration else None,
        title=server.name,
        description=listing.title or "",
        version=listing.version or "",
        trust="installed" if server.by_operator else "project",
        requires=server.declaration.feature if server.declaration else None,
        problem=server.row.problem,
    )


async def _plan(
    runtime: Runtime, server: Server, tool: ListedTool, arguments: dict[str, JsonValue], scene: Scene
) -> Action:
    call = McpCall(server=server.id, server_name=server.name, tool=tool.name, template=tool.template)
    arguments = {tool.renamed.get(name, name): given for name, given in arguments.items()}

    async def act() -> Result:
        if server.place == "url" and not server.by_operator:
            admission = await scene.admit(*endpoint_of(server.spec(runtime.settings).url or ""))
            if not admission.allowed:
                return Result(f"Refused: {admission.reason}", "refused")
        computer = scene.computer if isolates_members(scene.computer.enforcement.backend) else None
        if server.place == "sandbox" and await is_paired(runtime, scene.start.computer):
            computer = None  # its variables are the project's secrets, which stay on the server
        async with pool_of(runtime).using(server.id, scene.author, scene, computer) as session:
            if session.server.sealed_spec != server.sealed_spec:
                return Result(f"Not run: the settings of {server.name} have just been changed.", "error")
            sent = await session.call(tool.name, arguments)
        return await result_of(
            sent, call, scene, has_apps=any(each.template for each in server.listing.tools)
        )

    facts = [Fact(label="MCP server", text=f"{server.name} ({server.address})")]
    facts += [Fact(label=name, text=_words(given)) for name, given in arguments.items()]
    subject = ActSubject(title=f"Call {tool.name} on {server.name}", facts=tuple(facts), mcp=call)
    return Action(CallsServer(server.name, tool.name, server.place, tool.read_only), subject, act)


def _words(given: JsonValue) -> str:
    return given if isinstance(given, str) and given else json.dumps(given, ensure_ascii=False, indent=2)
