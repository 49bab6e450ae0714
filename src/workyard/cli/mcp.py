"""`mcp`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workyard.cli.command import Exit, Json, NoBrowser, add, group
from workyard.errors import InvalidInput, NotFound

if TYPE_CHECKING:
    from workyard.cli.target import Target
    from workyard.mcp.records import McpServer

Name = Annotated[str, Argument(metavar="NAME")]
Variables = Annotated[
    list[str] | None,
    Option("--env", metavar="NAME[=VALUE]", help="For its command. With no value, yours. Repeatable."),
]
Headers = Annotated[list[str] | None, Option("--header", metavar="'NAME: VALUE'", help="Repeatable.")]


async def add_(
    at: "Target",
    name: Name,
    command: Annotated[list[str] | None, Argument(metavar="-- COMMAND")] = None,
    url: Annotated[str | None, Option("--url", metavar="URL", help="A Streamable HTTP endpoint.")] = None,
    env: Variables = None,
    header: Headers = None,
    cwd: Annotated[str | None, Option(metavar="DIR", help="Where it starts. [default: your home]")] = None,
    client_id: Annotated[
        str | None, Option(metavar="ID", help="A registered OAuth client, with $WORKYARD_CLIENT_SECRET.")
    ] = None,
    seconds: Annotated[
        float, Option("--timeout", min=1, metavar="SECONDS", help="For a call that shows no progress.")
    ] = 120,
    json: Json = False,
) -> None:
    """Add a server, and check it."""
    from pydantic import ValidationError

    from workyard.mcp.configs import fault_in
    from workyard.mcp.servers import NewMcpServer, add_mcp_server

    if bool(command) == bool(url):
        raise InvalidInput("Give either --url URL or, after --, a command.")
    words = [word if cwd else _anchored(at, word) for word in command or ()]
    secret = os.environ.get("WORKYARD_CLIENT_SECRET")
    spec: dict[str, object] = {"command": words[0], "args": words[1:]} if words else {"url": url}
    spec |= {"env": _variables(env), "cwd": cwd and at.path(cwd), "headers": _headers(header)}
    oauth = {"client_id": client_id, "client_secret": secret} if client_id else None
    try:
        new = NewMcpServer.model_validate(
            {"name": name, "spec": spec | {"oauth": oauth, "timeout_s": seconds}}
        )
    except ValidationError as error:
        raise fault_in(error) from None
    _tell(await at.api(add_mcp_server, await at.project(), new), "Added", json)


async def list_(at: "Target", json: Json = False) -> None:
    """List the project's servers, as they were last seen."""
    from workyard.cli.output import print_json, print_table
    from workyard.mcp.servers import list_mcp_servers

    found = await at.api(list_mcp_servers, await at.project())
    if json:
        print_json(found)
        return
    rows = ((each.name, _health(each), str(len(each.tools)), each.address) for each in found)
    print_table(
        ("name", "health", "tools", "address"), rows, empty="No MCP servers yet. Try `workyard mcp add`."
    )


async def show(at: "Target", name: Name, json: Json = False) -> None:
    """Show a server's health, tools and stderr."""
    from workyard.cli.output import print_json, print_table, say

    server = await _named(at, name)
    if json:
        print_json(server)
        return
    say(f"{server.name}: {server.address}", "bold")
    say(_summary(server))
    for line in (*server.notes, *([f"Secrets: {', '.join(server.secrets)}"] if server.secrets else ())):
        say(line)
    rows = (
        (t.offered_as, "yes" if t.read_only else "no", t.description.partition("\n")[0]) for t in server.tools
    )
    print_table(("tool", "read-only", "description"), rows, empty="It lists no tools.")
    for line in server.stderr.splitlines():
        say(f"stderr: {line}", "dim")


async def check(at: "Target", name: Name, json: Json = False) -> int:
    """Connect to a server, and read its lists again."""
    from workyard.mcp.servers import check_mcp_server

    _tell(server := await at.api(check_mcp_server, (await _named(at, name)).id), "Checked", json)
    return Exit.DONE if server.health == "ok" else Exit.FAILED


async def set_(
    at: "Target",
    name: Name,
    env: Variables = None,
    header: Headers = None,
    enabled: Annotated[bool | None, Option("--on/--off", help="Switch it for the whole project.")] = None,
    json: Json = False,
) -> None:
    """Switch a server on or off, or change some of its variables or headers.

    \b
    Examples:
      workyard mcp set tracker --off
      workyard mcp set memory --env MEMORY_FILE_PATH=/srv/memory.json
    """
    from pydantic import ValidationError

    from workyard.mcp.configs import fault_in
    from workyard.mcp.servers import McpServerChange, update_mcp_server

    try:
        change = McpServerChange(enabled=enabled, env={**_variables(env)}, headers={**_headers(header)})
    except ValidationError as error:
        raise fault_in(error) from None
    _tell(await at.api(update_mcp_server, (await _named(at, name)).id, change), "Changed", json)


async def import_(
    at: "Target",
    file: Annotated[str, Argument(metavar="FILE", help="JSON with mcpServers or servers, or - for stdin.")],
    value: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="For a placeholder such as ${NAME}. Repeatable.")
    ] = None,
    json: Json = False,
) -> int:
    """Add the servers of another program's configuration. Their commands are started, to check them."""
    from workyard.cli.output import print_json, print_table
    from workyard.mcp.importing import McpConfig, import_mcp_servers

    config = McpConfig(text=_text_in(file), values=_variables(value))
    found = await at.api(import_mcp_servers, await at.project(), config)
    if json:
        print_json(found)
    else:
        rows = (
            (each.name, f"Added. {_summary(each.server)}" if each.server else f"Not added. {each.problem}")
            for each in found
        )
        print_table(("name", "result"), rows, empty="")
    return Exit.DONE if all(each.outcome in ("added", "exists") for each in found) else Exit.FAILED


async def sign_in(
    at: "Target",
    name: Name,
    port: Annotated[
        int,
        Option(min=0, max=65_535, help="Where the browser comes back. [default: any]", show_default=False),
    ] = 0,
    no_browser: NoBrowser = False,
    json: Json = False,
) -> None:
    """Sign in to a server that uses OAuth.

    \b
    Example:
      workyard mcp sign-in tracker
    """
    from workyard.cli.callback import come_back, listening
    from workyard.mcp.signing_in import McpCallback, NewMcpSignIn, finish_mcp_sign_in, start_mcp_sign_in

    server = await _named(at, name)
    if "sign_in" not in server.can:
        raise InvalidInput(f"{name} has not asked for a sign-in. {_summary(server)}")
    async with listening(port) as (origin, arrival):
        started = await at.api(start_mcp_sign_in, server.id, NewMcpSignIn(origin=origin))
        url = await come_back(started.url, arrival, browser=not no_browser)
    _tell(await at.api(finish_mcp_sign_in, McpCallback(url=url)), "Signed in to", json)


async def sign_out(at: "Target", name: Name, json: Json = False) -> None:
    """Delete your tokens for a server."""
    from workyard.cli.output import report
    from workyard.mcp.signing_in import sign_out_of_mcp_server

    report(await at.api(sign_out_of_mcp_server, (await _named(at, name)).id), f"Signed out of {name}.", json)


async def remove(at: "Target", name: Name, json: Json = False) -> None:
    """Remove a server, with its secrets, its sign-ins and the rules that always allow its tools."""
    from workyard.cli.output import report
    from workyard.cli.printed import Removed
    from workyard.mcp.servers import remove_mcp_server

    if (server := await _named(at, name)).declared_by:
        raise InvalidInput(
            f"It comes with the package {server.declared_by}. Try `workyard mcp set {name} --off`."
        )
    await at.api(remove_mcp_server, server.id)
    report(Removed(id=server.id), f"Removed {name}.", json)


async def _named(at: "Target", name: str) -> "McpServer":
    from workyard.mcp.servers import list_mcp_servers

    servers = {each.name: each for each in await at.api(list_mcp_servers, await at.project())}
    if name not in servers:
        raise NotFound(f"There is no MCP server {name!r}. This project has: {', '.join(servers) or 'none'}.")
    return servers[name]


def _tell(server: "McpServer", done: str, as_json: bool) -> None:
    from workyard.cli.output import report, say

    report(server, f"{done} {server.name}. {_summary(server)}", as_json)
    for note in () if as_json else server.notes:
        say(note)
    for line in server.stderr.splitlines()[-10:] if server.problem and not as_json else ():
        say(f"stderr: {line}", "dim")
    if server.problem and not as_json:
        say(f"To try again: workyard mcp check {server.name}")


def _health(server: "McpServer") -> str:
    return server.health.replace("sign_in", "needs sign-in") if server.enabled else "off"


def _summary(server: "McpServer") -> str:
    if server.problem:
        return f"It does not work. {server.problem}"
    if not server.enabled:
        return "It is switched off."
    if server.health == "sign_in":
        return f"Next: workyard mcp sign-in {server.name}"
    return f"Tools: {len(server.tools)}, prompts: {server.prompt_count}, resources: {server.resource_count}."


def _anchored(at: "Target", word: str) -> str:
    """The server starts in another folder. Links are kept, since a virtualenv's Python is one."""
    is_path = word == "." or (any(mark in word for mark in "./") and os.path.exists(word))
    return os.path.abspath(word) if is_path and at.api.on_this_machine else word


def _variables(given: list[str] | None) -> dict[str, str]:
    pairs = [each.partition("=") for each in given or ()]
    if any(not equals and name not in os.environ for name, equals, _ in pairs):
        raise InvalidInput("Give each variable as NAME=VALUE, or as the name of one that is set here.")
    return {name: value if equals else os.environ[name] for name, equals, value in pairs}


def _headers(given: list[str] | None) -> dict[str, str]:
    pairs = [each.partition(":") for each in given or ()]
    if not all(colon for _, colon, _ in pairs):
        raise InvalidInput("Give each header as 'NAME: VALUE'.")
    return {name.strip(): value.strip() for name, _, value in pairs}


def _text_in(file: str) -> str:
    from json import detect_encoding

    from workyard.mcp.importing import MAX_CONFIG_BYTES

    with sys.stdin.buffer if file == "-" else Path(file).open("rb") as source:
        content = source.read(MAX_CONFIG_BYTES + 1)
    if len(content) > MAX_CONFIG_BYTES:
        raise InvalidInput(f"{file} is over the limit of {MAX_CONFIG_BYTES // 10**6} MB.")
    try:
        return content.decode(detect_encoding(content))
    except UnicodeDecodeError:
        raise InvalidInput(f"{file} is not Unicode text. Save it as UTF-8.") from None


app = group(
    "Connect MCP servers.\n\n\b\nExamples:\n"
    "  workyard mcp add memory -- npx -y @modelcontextprotocol/server-memory\n"
    "  workyard mcp add tracker --url https://mcp.example.com/mcp\n"
    "  workyard mcp import .cursor/mcp.json"
)
add(app, add_, list_, show, check, set_, import_, sign_in, sign_out, remove)
