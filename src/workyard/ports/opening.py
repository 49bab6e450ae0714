"""Listing, forwarding and closing the ports of one's own conversation."""

from pydantic import HttpUrl

from workyard.conversations.runtime import Runtime
from workyard.errors import Conflict, NotFound
from workyard.operations import Body, Caller, operation
from workyard.ports.keeping import KEEPERS
from workyard.ports.rights import own_conversation, ports_of, sign_ins
from workyard.projects.audit import record
from workyard.values import Value
from workyard.workspaces.machines import if_answered


class Port(Value):
    port: int
    listening: bool
    """A forward outlasts a restart of its dev server."""
    forwarded: bool


class NewForward(Body):
    port: int
    origin: HttpUrl | None = None
    """Where the browser reaches Workyard. By default, it is on the server's machine."""


class ForwardLink(Value):
    link: str
    """It lets one browser in, once."""


@operation("GET", "/conversations/{conversation}/ports")
async def list_ports(runtime: Runtime, caller: Caller, conversation: str) -> list[Port]:
    """Those that its commands listen on, and those that are forwarded."""
    row = await runtime.database.read(lambda db: own_conversation(db, caller, conversation))
    ports = ports_of(runtime, conversation)
    listening = (await if_answered(runtime, row.computer, ports.listening()) if ports else None) or []
    forwards = KEEPERS[runtime].forwards_of(conversation) if runtime in KEEPERS else {}
    return [
        Port(port=port, listening=port in listening, forwarded=port in forwards)
        for port in sorted({*listening, *forwards})
    ]


@operation("POST", "/conversations/{conversation}/forwards")
async def forward_port(runtime: Runtime, caller: Caller, conversation: str, body: NewForward) -> ForwardLink:
    """A port that is already forwarded gets a new link."""
    row = await runtime.database.read(lambda db: own_conversation(db, caller, conversation))
    if not (keeper := KEEPERS.get(runtime)):
        raise Conflict("A forward needs a running server.", tip="Start one with `workyard serve`.")
    host = keeper.host_for(str(body.origin) if body.origin else None)
    port, ports = body.port, ports_of(runtime, conversation)
    if not ports or port not in await ports.listening():
        raise NotFound(f"Nothing in this conversation's sandbox is listening on port {port}.")
    signed_in = await runtime.database.read(lambda db: sign_ins(db, caller.person))
    forward = await keeper.open(caller, conversation, ports, port)
    await runtime.database.write(
        lambda db: record(db, caller, row.project, "port.forwarded", f"{port} of {conversation}")
    )
    return ForwardLink(link=f"http://{host}:{forward.public_port}{forward.new_link(signed_in)}")


@operation("DELETE", "/conversations/{conversation}/forwards/{port}")
async def stop_forward(runtime: Runtime, caller: Caller, conversation: str, port: int) -> None:
    """Its connections end. The dev server goes on."""
    row = await runtime.database.read(lambda db: own_conversation(db, caller, conversation))
    keeper = KEEPERS.get(runtime)
    if not keeper or not (forward := keeper.forwards_of(conversation).get(port)):
        raise NotFound(f"Port {port} is not forwarded.")
    await keeper.close(forward)
    await runtime.database.write(
        lambda db: record(db, caller, row.project, "port.closed", f"{port} of {conversation}")
    )
