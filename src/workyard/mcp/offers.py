"""The resources and prompts that people take from servers, for a message or a task."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field
from sqlalchemy import Connection

from workyard.conversations.composing.uploads import Upload, add_upload
from workyard.conversations.runtime import Runtime
from workyard.errors import InvalidInput, NotFound, TooLarge
from workyard.mcp.contents import Content, as_file
from workyard.mcp.listing import ListedPrompt, ListedResource
from workyard.mcp.pool import pool_of, read_resource
from workyard.mcp.records import Server, actions, find_server, resources_of, servers_in
from workyard.operations import Body, Caller, operation
from workyard.projects.roles import member_of
from workyard.tasks.attachments import add_attachment
from workyard.tasks.records import TaskAttachment, find_task
from workyard.values import Value

MAX_MATCHES = 50
MAX_PROMPT_CHARS = 100_000


class McpResource(Value):
    server: str
    server_name: str
    uri: str
    name: str
    title: str | None
    description: str
    media_type: str | None


class McpPrompt(ListedPrompt):
    server: str
    server_name: str


class McpResourceChoice(Body):
    server: str
    uri: str


class McpPromptChoice(Body):
    server: str
    name: str
    arguments: dict[str, str] = Field(default_factory=dict)


class RenderedPrompt(Value):
    text: str
    """For the draft. It marks the place of each upload, as in `[diagram.png]`."""
    uploads: list[Upload]


@operation("GET", "/projects/{project}/mcp-resources")
async def list_mcp_resources(
    runtime: Runtime, caller: Caller, project: str, query: Annotated[str, Field(max_length=500)] = ""
) -> list[McpResource]:
    """The first that hold every word of `query`, from the stored lists. It starts no server."""
    words = query.casefold().split()

    def matches(db: Connection) -> Iterator[McpResource]:
        for server in _usable(db, caller, project):
            for each in _offered(db, server, caller):
                about = f"{server.name}:{each.name} {each.title or ''} {each.uri}".casefold()
                if all(word in about for word in words):
                    yield McpResource(server=server.id, server_name=server.name, **dict(each))

    found = await runtime.database.read(lambda db: list(matches(db)))
    return sorted(found, key=lambda each: not each.name.casefold().startswith(query.casefold()))[:MAX_MATCHES]


@operation("POST", "/uploads/from-mcp")
async def upload_mcp_resource(runtime: Runtime, caller: Caller, body: McpResourceChoice) -> Upload:
    """Read a listed resource now, and stage it for a message like any other file."""
    return await add_upload(runtime, caller, *await _fetch(runtime, caller, body))


@operation("POST", "/tasks/{task}/attachments/from-mcp")
async def attach_mcp_resource(
    runtime: Runtime, caller: Caller, task: str, body: McpResourceChoice
) -> TaskAttachment:
    """The task keeps a copy of the resource as it is now."""
    await runtime.database.read(lambda db: find_task(db, caller, task, "edit"))
    return await add_attachment(runtime, caller, task, *await _fetch(runtime, caller, body))


@operation("GET", "/projects/{project}/mcp-prompts")
async def list_mcp_prompts(runtime: Runtime, caller: Caller, project: str) -> list[McpPrompt]:
    """From the stored lists. It starts no server."""
    return [
        McpPrompt(server=server.id, server_name=server.name, **dict(prompt))
        for server in await runtime.database.read(lambda db: _usable(db, caller, project))
        for prompt in server.listing.prompts
    ]


@operation("POST", "/mcp-prompts/render")
async def render_mcp_prompt(runtime: Runtime, caller: Caller, body: McpPromptChoice) -> RenderedPrompt:
    """Nothing is sent to a model: the person reads it in their draft first."""
    server = await runtime.database.read(lambda db: find_server(db, caller, body.server, "use"))
    prompt = next((each for each in server.listing.prompts if each.name == body.name), None)
    if prompt is None:
        raise NotFound(f"{server.name} has no such prompt.")
    given = {name: value for name, value in body.arguments.items() if value}
    if missing := [each.name for each in prompt.arguments if each.required and each.name not in given]:
        raise InvalidInput(f"{prompt.name} needs {', '.join(missing)}.")
    async with pool_of(runtime).using(server.id, caller.person) as session:
        parts = await session.get_prompt(prompt.name, given)
    if sum(len(part) for part in parts if isinstance(part, str)) > MAX_PROMPT_CHARS:
        raise TooLarge(f"{prompt.name} is over the limit of {MAX_PROMPT_CHARS:,} characters.")
    paragraphs, uploads = [], []
    for part in parts:
        if isinstance(part, Content):
            uploads.append(
                await add_upload(runtime, caller, *as_file([part], "" if part.uri else prompt.name))
            )
        paragraphs.append(part if isinstance(part, str) else f"[{uploads[-1].name}]")
    return RenderedPrompt(text="\n\n".join(paragraphs), uploads=uploads)


def _usable(db: Connection, caller: Caller, project: str) -> list[Server]:
    member = member_of(db, caller, project, "chat")
    return [server for server in servers_in(db, project) if "use" in actions(member, server)]


def _offered(db: Connection, server: Server, caller: Caller) -> list[ListedResource]:
    return [each for each in resources_of(db, server, caller.person) if not each.uri.startswith("ui://")]


async def _fetch(runtime: Runtime, caller: Caller, choice: McpResourceChoice) -> tuple[str, bytes]:
    """Only what the server lists: any other URI could be a way to read past the gate."""

    def find(db: Connection) -> ListedResource:
        server = find_server(db, caller, choice.server, "use")
        if found := next((each for each in _offered(db, server, caller) if each.uri == choice.uri), None):
            return found
        raise NotFound(f"{server.name} lists no such resource, and resource templates are not supported.")

    resource = await runtime.database.read(find)
    return as_file(await read_resource(runtime, choice.server, caller.person, resource.uri), resource.name)
