"""An agent's optional picture."""

import hashlib

from sqlalchemy import Connection, delete, insert, select

from workyard.agents.roster import Agent, find_agent
from workyard.agents.tables import pictures
from workyard.computer.reading import image_type
from workyard.errors import InvalidInput, NotFound, TooLarge
from workyard.operations import Blob, Caller, Services, operation
from workyard.projects.audit import record

MAX_PICTURE_BYTES = 2_000_000


@operation("GET", "/agents/{agent}/picture")
async def get_agent_picture(services: Services, caller: Caller, agent: str) -> Blob:
    """Put the agent's `picture` in the query, under any name, to have a browser notice a new one."""

    def read(db: Connection) -> Blob:
        find_agent(db, caller, agent, "read")
        if picture := db.execute(select(pictures).filter_by(agent=agent)).first():
            return Blob(picture.content, picture.media_type)
        raise NotFound("This agent has no picture.")

    return await services.database.read(read)


@operation("PUT", "/agents/{agent}/picture", max_body_bytes=MAX_PICTURE_BYTES)
async def set_agent_picture(services: Services, caller: Caller, agent: str, body: bytes) -> Agent:
    """A PNG, JPEG or WebP, judged by its bytes."""
    return await _replace(services, caller, agent, body)


@operation("DELETE", "/agents/{agent}/picture")
async def remove_agent_picture(services: Services, caller: Caller, agent: str) -> Agent:
    return await _replace(services, caller, agent, None)


async def _replace(services: Services, caller: Caller, agent: str, content: bytes | None) -> Agent:
    def replace(db: Connection) -> Agent:
        found = find_agent(db, caller, agent, "edit")
        db.execute(delete(pictures).filter_by(agent=agent))
        if content is not None:
            kind, version = _media_type(content), hashlib.sha256(content).hexdigest()[:16]
            db.execute(
                insert(pictures).values(agent=agent, version=version, media_type=kind, content=content)
            )
        record(db, caller, found.project, "agent.changed", f"{found.name}: picture")
        return find_agent(db, caller, agent, "read")

    changed = await services.database.write(replace)
    services.hub.changed("agents", changed.project)
    return changed


def _media_type(content: bytes) -> str:
    if len(content) > MAX_PICTURE_BYTES:
        raise TooLarge(f"The picture is over the limit of {MAX_PICTURE_BYTES // 10**6} MB.")
    if (found := image_type(content)) not in ("image/png", "image/jpeg", "image/webp"):
        raise InvalidInput("The picture must be a PNG, JPEG or WebP image.")
    return str(found)
