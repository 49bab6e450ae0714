"""The resources that an app reads from its own server, such as a video that is too large for a result."""

from base64 import b64encode

from pydantic import Field
from sqlalchemy import Connection

from workyard.agents.chain import footing_of
from workyard.cards.apps import MAX_RESOURCE_BYTES, usable_server
from workyard.cards.calls import count_call
from workyard.cards.leases import find_lease
from workyard.conversations.runtime import Runtime
from workyard.errors import InvalidInput, TooLarge
from workyard.mcp.contents import Content
from workyard.mcp.pool import read_resource
from workyard.mcp.records import resources_of
from workyard.operations import Body, Caller, operation
from workyard.values import Value


class AppResourceChoice(Body):
    uri: str = Field(min_length=1, max_length=2_000)


class AppResourcePart(Value):
    """It has either `text` or, in Base64, a `blob`."""

    uri: str
    media_type: str | None
    text: str | None
    blob: str | None


@operation("POST", "/app-leases/{lease}/resources")
async def read_app_resource(
    runtime: Runtime, caller: Caller, lease: str, body: AppResourceChoice
) -> list[AppResourcePart]:
    """One that is neither listed nor `ui://` only if the agent is granted all of the server's tools."""

    def admit(db: Connection) -> str:
        held, chat = find_lease(db, caller, lease)
        server = usable_server(db, caller, chat, held.server)
        listed = {each.uri for each in resources_of(db, server, caller.person)}
        if not (body.uri.startswith("ui://") or body.uri in listed):
            # Grants name only tools, and reading must be no way to what a denied one would give.
            footing = footing_of(db, chat.project, chat.agent)
            its = (each for each in runtime.catalog(db, chat.project) if each.name == server.source)
            if {footing.standing(tool).granted for each in its for tool in each.tools} != {True}:
                raise InvalidInput(
                    f"The agent lacks tools of {server.name}, so only what that lists is read."
                )
        count_call(db, runtime, lease)
        return server.id

    contents = await read_resource(runtime, await runtime.database.write(admit), caller.person, body.uri)
    if sum(len(each.raw) for each in contents) > MAX_RESOURCE_BYTES:
        raise TooLarge(f"The resource is over the limit of {MAX_RESOURCE_BYTES // 10**6} MB.")
    return [*map(_part, contents)]


def _part(content: Content) -> AppResourcePart:
    data = content.data
    text, blob = (data, None) if isinstance(data, str) else (None, b64encode(data).decode())
    return AppResourcePart(uri=content.uri, media_type=content.media_type, text=text, blob=blob)
