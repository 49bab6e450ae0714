"""How each person has arranged the screen for each agent. Only the web app knows what the value means."""

from pydantic import JsonValue
from pydantic_core import PydanticSerializationError
from sqlalchemy import Connection, delete, insert, select

from workyard.agents.roster import find_agent
from workyard.agents.tables import layouts
from workyard.errors import InvalidInput
from workyard.operations import Body, Caller, Services, operation

MAX_LAYOUT_BYTES = 32_000


class Layout(Body):
    value: JsonValue
    """Null until one is saved. It is the web app's own, and its shape may change."""


@operation("GET", "/agents/{agent}/layout")
async def get_layout(services: Services, caller: Caller, agent: str) -> Layout:
    def read(db: Connection) -> Layout:
        find_agent(db, caller, agent, "read")
        return Layout(value=db.scalar(select(layouts.c.value).filter_by(agent=agent, person=caller.person)))

    return await services.database.read(read)


@operation("PUT", "/agents/{agent}/layout", max_body_bytes=MAX_LAYOUT_BYTES)
async def set_layout(services: Services, caller: Caller, agent: str, body: Layout) -> None:
    try:
        body.model_dump_json()
    except PydanticSerializationError:  # it could never be read back
        raise InvalidInput("The layout is nested too deeply.") from None

    def save(db: Connection) -> None:
        find_agent(db, caller, agent, "read")
        db.execute(delete(layouts).filter_by(agent=agent, person=caller.person))
        db.execute(insert(layouts).values(agent=agent, person=caller.person, value=body.value))

    await services.database.write(save)
