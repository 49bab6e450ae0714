"""Documents that an editor has pinned to an agent. Each is a copy, and goes out with every request."""

import asyncio
import re
from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, insert, select

from workyard.agents.context_tables import pins
from workyard.agents.roster import find_agent
from workyard.agents.secrets import refuse_secrets
from workyard.errors import Conflict, InvalidInput, NotFound, TooLarge
from workyard.operations import Caller, Services, operation
from workyard.projects.audit import record
from workyard.store.schema import new_id, now
from workyard.values import Value

MAX_PINS = 20
MAX_PIN_BYTES = 100_000
MAX_PINNED_BYTES = 200_000
MAX_NAME_CHARS = 200

_NOT_TEXT = re.compile(r"\A%PDF-|[\0-\x08]")
_TEXTS = (
    select(pins.c.name, pins.c.text)
    .filter_by(agent=bindparam("agent"))
    .order_by(pins.c.created_at, pins.c.id)
)


class Pin(Value):
    id: str
    name: str
    bytes: int
    """Of its text, in UTF-8. The text itself is in the agent's setup context."""
    created_at: datetime


@operation("GET", "/agents/{agent}/pins")
async def list_pins(services: Services, caller: Caller, agent: str) -> list[Pin]:
    """Oldest first."""

    def read(db: Connection) -> list[Pin]:
        find_agent(db, caller, agent, "read")
        return _pins(db, agent)

    return await services.database.read(read)


@operation("POST", "/agents/{agent}/pins", max_body_bytes=MAX_PIN_BYTES)
async def add_pin(services: Services, caller: Caller, agent: str, name: str, body: bytes) -> Pin:
    """A text file. Everyone who may see the agent can then read it."""
    if not (name := name.strip()) or len(name) > MAX_NAME_CHARS or re.search(r"[\0-\x1f\x7f-\x9f]", name):
        raise InvalidInput(f"A document needs a name of 1 to {MAX_NAME_CHARS} characters, on one line.")
    await services.database.read(lambda db: find_agent(db, caller, agent, "edit"))
    text = await asyncio.to_thread(_text_of, name, body)
    pin = Pin(id=new_id("pin"), name=name, bytes=len(text.encode()), created_at=now())

    def add(db: Connection) -> str:
        found = find_agent(db, caller, agent, "edit")
        _check_room(_pins(db, agent), pin)
        db.execute(insert(pins).values(agent=agent, text=text, **dict(pin)))
        record(db, caller, found.project, "agent.changed", f"{found.name}: pinned {name}")
        return found.project

    services.hub.changed("agents", await services.database.write(add))
    return pin


@operation("DELETE", "/agents/{agent}/pins/{pin}")
async def remove_pin(services: Services, caller: Caller, agent: str, pin: str) -> None:
    def remove(db: Connection) -> str:
        found = find_agent(db, caller, agent, "edit")
        if (name := db.scalar(delete(pins).filter_by(agent=agent, id=pin).returning(pins.c.name))) is None:
            raise NotFound("There is no such pinned document.")
        record(db, caller, found.project, "agent.changed", f"{found.name}: unpinned {name}")
        return found.project

    services.hub.changed("agents", await services.database.write(remove))


def pins_for_prompt(db: Connection, agent: str) -> dict[str, str]:
    """By name, each as the model is sent it."""
    return {
        name: f"The document {name}, which your editor has pinned:\n{text}\n[End of {name}]"
        for name, text in db.execute(_TEXTS, {"agent": agent})
    }


def _text_of(name: str, content: bytes) -> str:
    from bs4.dammit import UnicodeDammit  # it is slow to import

    if len(content) > MAX_PIN_BYTES:
        raise TooLarge(f"{name} is over the limit of {MAX_PIN_BYTES // 1000} kB for a pinned document.")
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if _NOT_TEXT.search(text):
        raise InvalidInput(f"{name} is a binary file, and only text can be pinned. Save it as UTF-8 text.")
    if not (text := re.sub(r"\r\n?", "\n", text).rstrip()):
        raise InvalidInput(f"{name} is empty.")
    refuse_secrets(text, name)
    return text


def _check_room(pinned: list[Pin], new: Pin) -> None:
    if any(pin.name == new.name for pin in pinned):
        raise Conflict(f"A document named {new.name} is pinned already. Remove that one first.")
    if len(pinned) >= MAX_PINS:
        raise Conflict(f"This agent has {MAX_PINS} pinned documents, which is the limit. Remove one first.")
    if sum(pin.bytes for pin in [*pinned, new]) > MAX_PINNED_BYTES:
        raise Conflict(
            f"With {new.name}, the pinned documents would be over the limit of {MAX_PINNED_BYTES // 1000} kB "
            "in all. Remove one first."
        )


def _pins(db: Connection, agent: str) -> list[Pin]:
    query = select(*(pins.c[field] for field in Pin.model_fields)).filter_by(agent=agent)
    return [Pin(**row._asdict()) for row in db.execute(query.order_by(pins.c.created_at, pins.c.id))]
