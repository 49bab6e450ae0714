"""The operations that surfaces are drawn from."""

import asyncio
from typing import Annotated, Any

from pydantic import Field
from sqlalchemy import Connection, Row

from workyard.conversations.hosts import Host
from workyard.conversations.rights import find_conversation
from workyard.conversations.runtime import Runtime
from workyard.errors import InvalidInput
from workyard.operations import Body, Caller, operation
from workyard.surfaces.following import follow
from workyard.surfaces.reader import Reader
from workyard.surfaces.resolving import resolve
from workyard.surfaces.rights import enter, root_for
from workyard.surfaces.shapes import Artifact
from workyard.values.details import Surfaces

MAX_OPEN = 50
MAX_HOST_CHARS = 64

ShownPath = Annotated[str, Field(min_length=1, max_length=1_000)]


class SurfaceReport(Body):
    workspace: str
    """That of the artifacts. A chat in another is told of none of them."""
    conversation: str | None = None
    """The chat that the tab shows. Before its first message there is none: send `surface_host` with that."""
    active: ShownPath | None = None
    open: list[ShownPath] = Field(default=[], max_length=MAX_OPEN)


@operation("GET", "/workspaces/{workspace}/artifact")
async def get_artifact(runtime: Runtime, caller: Caller, workspace: str, path: str) -> Artifact:
    """A leading `/` is the workspace's root. A missing file is not found, and a plain folder is invalid."""
    return await resolve(Reader(await enter(runtime, caller, workspace)), caller, workspace, path)


@operation("PUT", "/surface-hosts/{host}")
async def report_surfaces(runtime: Runtime, caller: Caller, host: str, body: SurfaceReport) -> None:
    """A browser tab says what it has open: at each change, and whenever its stream is `ready`.

    `host` is an id of its own making, which `/stream` takes as `surface_host`. The report holds while that
    stream is open. It says `artifact` for each open path: once at first, and whenever it has changed.
    """
    if len(host) > MAX_HOST_CHARS:
        raise InvalidInput(f"A host's id has at most {MAX_HOST_CHARS} characters.")

    def chat_shown(db: Connection) -> Row[Any] | None:
        root_for(db, caller, body.workspace)
        row = find_conversation(db, caller, body.conversation) if body.conversation else None
        return row if row and row.origin == "chat" else None

    chat = await runtime.database.read(chat_shown)
    shown = Surfaces(active=body.active, open=tuple(dict.fromkeys(body.open)))
    told = Surfaces() if chat and chat.workspace != body.workspace else shown
    reported = Host((caller.person, host), body.workspace, chat.id if chat else None, told)
    reported.following = asyncio.create_task(follow(runtime, caller, reported, shown))
    runtime.hosts.add(reported)


@operation("DELETE", "/surface-hosts/{host}")
async def withdraw_surfaces(runtime: Runtime, caller: Caller, host: str) -> None:
    """The tab shows no chat any more."""
    runtime.hosts.remove((caller.person, host))
