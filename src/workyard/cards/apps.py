"""Opening the MCP App of a call."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field
from sqlalchemy import Connection, Row

from workyard.cards.leases import grant_lease
from workyard.cards.origins import APPS, Allows, Reach
from workyard.cards.results import AppResult, result_of
from workyard.conversations.rights import find_conversation
from workyard.conversations.runtime import Runtime
from workyard.engine.family import lineage
from workyard.engine.state import State
from workyard.errors import Conflict, NotFound, TooLarge, WorkyardError
from workyard.events import ToolFinished
from workyard.mcp.contents import Content
from workyard.mcp.pool import read_resource
from workyard.mcp.records import Server, find_server
from workyard.operations import Body, Caller, operation
from workyard.policy.boundary import Boundary
from workyard.policy.effects import Reaches
from workyard.policy.gate import Policy, judge
from workyard.projects.network import hosts_of
from workyard.surfaces.reader import decoded
from workyard.values import Value
from workyard.values.details import McpResult

TEMPLATE_TYPE = "text/html;profile=mcp-app"
MAX_RESOURCE_BYTES = 10_000_000


class AppChoice(Body):
    seq: Annotated[int, Field(ge=1, lt=2**31)]
    """That of the call's `tool_finished`."""


class OpenApp(Value):
    lease: str
    """It must be renewed within 90 seconds, and is never to be shown to the app."""
    url: str
    """Of the sandbox proxy, which is to be framed and then sent the `html`."""
    html: str
    sites: list[str]
    """The origins that it declares and may reach."""
    refused_sites: list[str]
    result: AppResult


@operation("POST", "/conversations/{conversation}/apps")
async def open_mcp_app(runtime: Runtime, caller: Caller, conversation: str, body: AppChoice) -> OpenApp:
    """Read the template of a call's app from its server, and take a lease for the app's own calls."""
    row = await runtime.database.read(lambda db: find_conversation(db, caller, conversation, "answer"))
    finished = next(iter(await runtime.log.read(conversation, after=body.seq - 1, limit=1)), None)
    call = finished.details if isinstance(finished, ToolFinished) else None
    if not (isinstance(finished, ToolFinished) and isinstance(call, McpResult) and call.template):
        raise NotFound("There is no call with an app at that place in the conversation.")
    server = await runtime.database.read(lambda db: usable_server(db, caller, row, call.server))
    template = _template(await read_resource(runtime, server.id, caller.person, call.template))
    line = await lineage((await runtime.journal(conversation)).state, runtime.family)
    listed = (each.meta for each in server.listing.resources if each.uri == call.template)
    declared = _object(_object(template.meta.get("ui") or next(listed, {}).get("ui")).get("csp"))
    project_hosts = await runtime.database.read(lambda db: hosts_of(db, row.project))
    reach, refused = Reach.within(declared, _network_rule(line, project_hosts))
    return OpenApp(
        lease=await runtime.database.write(lambda db: grant_lease(db, caller, conversation, server.id)),
        url=f"{APPS}/{reach.token()}/{conversation}/{body.seq}",
        html=decoded(template.raw),
        sites=reach.sites,
        refused_sites=refused,
        result=result_of(finished),
    )


def usable_server(db: Connection, caller: Caller, chat: Row[Any], server: str) -> Server:
    found = find_server(db, caller, server, "use")
    if {found.source, found.declaration and found.declaration.package} & {*chat.packages_off}:
        raise Conflict(f"{found.name} is switched off in this conversation.")
    return found


def _template(contents: list[Content]) -> Content:
    for content in contents:
        if (content.media_type or "").replace(" ", "").lower() == TEMPLATE_TYPE:
            if len(content.raw) > MAX_RESOURCE_BYTES:
                raise TooLarge(f"The app's template is over the limit of {MAX_RESOURCE_BYTES // 10**6} MB.")
            return content
    raise WorkyardError(f"The server sent no template of the type {TEMPLATE_TYPE}.")


def _object(given: object) -> dict[str, Any]:
    return given if isinstance(given, dict) else {}


def _network_rule(line: Sequence[State], project_hosts: tuple[str, ...]) -> Allows:
    """The gate's own answer, which for a host depends on neither files nor the guard."""
    policy = Policy(
        tools=frozenset(),
        access=line[-1].start.access,
        boundary=Boundary("", "", ()),
        sandboxed=True,
        guard="safe",
        approved_hosts=frozenset(host for state in line for host in state.approved_hosts),
        project_hosts=project_hosts,
    )
    return lambda host, port: judge(None, Reaches(host, port), policy).action == "run"
