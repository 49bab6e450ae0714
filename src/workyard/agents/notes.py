"""What an agent remembers for one person. Nobody else can list or change it, whatever their role."""

import asyncio
from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from workyard.agents.context_tables import notes
from workyard.agents.roster import find_agent
from workyard.agents.secrets import refuse_secrets
from workyard.errors import Conflict, InvalidInput, NotFound
from workyard.operations import Body, Caller, Services, operation
from workyard.store.schema import new_id, now
from workyard.values import Value

MAX_NOTES = 50
MAX_NOTE_CHARS = 500

_HEADING = (
    "Your memory: your own notes from earlier conversations with this person, each after its id. "
    "They may be out of date, and what the person says now comes first."
)
_NOTES = (
    select(notes.c.id, notes.c.text, notes.c.created_at)
    .filter_by(agent=bindparam("agent"), person=bindparam("person"))
    .order_by(notes.c.created_at, notes.c.id)
)


class Note(Value):
    id: str
    text: str
    created_at: datetime


class NoteText(Body):
    text: str
    """It is kept on one line."""


@operation("GET", "/agents/{agent}/notes")
async def list_notes(services: Services, caller: Caller, agent: str) -> list[Note]:
    """The caller's own, oldest first."""

    def read(db: Connection) -> list[Note]:
        find_agent(db, caller, agent, "read")
        return _notes(db, agent, caller.person)

    return await services.database.read(read)


@operation("POST", "/agents/{agent}/notes")
async def add_note(services: Services, caller: Caller, agent: str, body: NoteText) -> Note:
    note = Note(id=new_id("n"), text=await note_text(body.text), created_at=now())

    def add(db: Connection) -> str:
        found = find_agent(db, caller, agent, "use")
        check_room_for_note(db, agent, caller.person)
        db.execute(insert(notes).values(agent=agent, person=caller.person, **dict(note)))
        return found.project

    services.hub.changed("agents", await services.database.write(add))
    return note


@operation("PUT", "/agents/{agent}/notes/{note}")
async def set_note(services: Services, caller: Caller, agent: str, note: str, body: NoteText) -> Note:
    text = await note_text(body.text)

    def replace(db: Connection) -> tuple[str, Note]:
        old, found = find_note(db, agent, caller.person, note), find_agent(db, caller, agent, "read")
        db.execute(update(notes).filter_by(id=old.id).values(text=text))
        return found.project, old.model_copy(update={"text": text})

    project, replaced = await services.database.write(replace)
    services.hub.changed("agents", project)
    return replaced


@operation("DELETE", "/agents/{agent}/notes/{note}")
async def remove_note(services: Services, caller: Caller, agent: str, note: str) -> None:
    def remove(db: Connection) -> str:
        db.execute(delete(notes).filter_by(id=find_note(db, agent, caller.person, note).id))
        return find_agent(db, caller, agent, "read").project

    services.hub.changed("agents", await services.database.write(remove))


def notes_for_prompt(db: Connection, agent: str, person: str) -> str:
    """Empty if there are none."""
    lines = [f"- {note.id}: {note.text}" for note in _notes(db, agent, person)]
    return "\n".join([_HEADING, *lines]) if lines else ""


async def note_text(typed: str) -> str:
    """On one line, so that no note can pass for another part of the prompt."""
    text = " ".join(typed.replace("\0", " ").split())
    if not 1 <= len(text) <= MAX_NOTE_CHARS:
        raise InvalidInput(f"A note needs 1 to {MAX_NOTE_CHARS} characters. This one has {len(text):,}.")
    await asyncio.to_thread(refuse_secrets, typed, "the note")
    return text


def check_room_for_note(db: Connection, agent: str, person: str) -> None:
    if len(_notes(db, agent, person)) >= MAX_NOTES:
        raise Conflict(f"The memory holds {MAX_NOTES} notes, which is the limit. Replace or remove one.")


def find_note(db: Connection, agent: str, person: str, note: str) -> Note:
    for each in _notes(db, agent, person):
        if each.id == note:
            return each
    raise NotFound("There is no such note.")


def _notes(db: Connection, agent: str, person: str) -> list[Note]:
    return [Note(**row._asdict()) for row in db.execute(_NOTES, {"agent": agent, "person": person})]
