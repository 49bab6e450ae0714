"""`hosted`."""

from json import dumps
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workyard.cli.command import Json, add, group
from workyard.errors import InvalidInput
from workyard.words import Guard

if TYPE_CHECKING:
    from workyard.cli.target import Target

Agent = Annotated[str | None, Option(metavar="NAME", help="The agent that serves. [default: assistant]")]


async def tools(
    at: "Target",
    agent: Agent = None,
    on: Annotated[list[str] | None, Option(metavar="TOOL", help="Serve one. Repeatable.")] = None,
    off: Annotated[list[str] | None, Option(metavar="TOOL", help="Stop serving one. Repeatable.")] = None,
    json: Json = False,
) -> None:
    """List the tools that an agent can serve, or choose among them. Its own chats stay as they are."""
    from workyard.cli.output import print_json, print_table
    from workyard.cli.printed.resources import ListedHostedTool, extended
    from workyard.hosting.selection import HostedToolsChange, list_hosted_tools, update_hosted_tools

    if both := set(on or ()) & set(off or ()):
        raise InvalidInput(f"{min(both)} cannot be both on and off.")
    serving = await at.agent(agent)
    if switches := dict.fromkeys(on or (), True) | dict.fromkeys(off or (), False):
        found = await at.api(update_hosted_tools, serving, HostedToolsChange(switches=switches))
    else:
        found = await at.api(list_hosted_tools, serving)
    if json:
        print_json([extended(tool, ListedHostedTool, id=tool.name) for tool in found])
        return
    rows = (
        (
            t.name,
            "yes" if t.served else "no",
            t.problem or ("any" if t.read_only else "one that allows changes"),
        )
        for t in found
    )
    print_table(("tool", "served", "to which key"), rows, empty="This agent has no tool that can be served.")


async def create(
    at: "Target",
    name: Annotated[str, Argument(metavar="NAME", help="What will use it. Approvals show this.")],
    agent: Agent = None,
    allow_changes: Annotated[bool, Option("--allow-changes", help="Otherwise it only reads.")] = False,
    guard: Annotated[Guard | None, Option(help="When you are asked. [default: as in a new chat]")] = None,
    folder: Annotated[
        str | None,
        Option("-C", "--dir", metavar="DIR", help="Where its calls run. [default: your usual workspace]"),
    ] = None,
    days: Annotated[int, Option(metavar="N", help="How long it lasts.")] = 90,
    json: Json = False,
) -> None:
    """Make a key, and print a client's configuration that holds it. It is shown only now."""
    from workyard.cli.output import print_json
    from workyard.cli.serve import DEFAULT_PORT
    from workyard.hosting.keys import ENDPOINT, NewHostedKey, create_hosted_key

    serving, place = await at.agent(agent), None if folder is None else at.path(folder)
    wanted = NewHostedKey(name=name, allow_changes=allow_changes, guard=guard, folder=place, days=days)
    created = await at.api(create_hosted_key, serving, wanted)
    path = ENDPOINT.format(agent=serving)
    url = (
        at.server.rstrip("/") + path if at.server else created.url or f"http://127.0.0.1:{DEFAULT_PORT}{path}"
    )
    if json:
        print_json(created.model_copy(update={"url": url}))
        return
    entry = {"type": "http", "url": url, "headers": {"Authorization": f"Bearer {created.key}"}}
    print(dumps({"mcpServers": {"workyard": entry}}, indent=2))


async def list_(at: "Target", agent: Agent = None, json: Json = False) -> None:
    """List your keys to an agent or, for an admin, everyone's.

    \b
    Example:
      workyard hosted list --agent reviewer
    """
    from workyard.cli.output import print_json, print_table
    from workyard.hosting.keys import list_hosted_keys

    found = await at.api(list_hosted_keys, await at.agent(agent))
    if json:
        print_json(found)
        return
    rows = (
        (
            key.id,
            key.name,
            key.person.name,
            f"changes, {key.guard} guard" if key.allow_changes else "reading",
            key.workspace_name,
            f"{key.expires_at.astimezone():%Y-%m-%d}" if key.live else "ended",
            key.logs[0].conversation if key.logs else "",
        )
        for key in found
    )
    headings = ("id", "name", "member", "allows", "workspace", "until", "latest calls")
    print_table(headings, rows, empty="No keys yet. Try: workyard hosted create NAME")


async def revoke(at: "Target", key: Annotated[str, Argument(metavar="ID")], json: Json = False) -> None:
    """Revoke a key, which also ends its calls."""
    from workyard.cli.output import report
    from workyard.cli.printed import Removed
    from workyard.hosting.keys import revoke_hosted_key

    await at.api(revoke_hosted_key, key)
    report(Removed(id=key), "Revoked.", json)


app = group(
    "Serve an agent's tools to outside MCP clients, and manage their keys.\n\n"
    "\b\nExamples:\n"
    "  workyard hosted tools --on fs_read --on fs_grep\n"
    "  workyard hosted create Editor -C . --allow-changes --guard safe"
)
add(app, tools, create, list_, revoke)
