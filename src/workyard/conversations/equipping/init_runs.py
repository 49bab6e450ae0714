"""Where each agent's init script has run, kept in step with the log."""

import hashlib

from sqlalchemy import Connection, delete, insert, select, update

from workyard import events as ev
from workyard.agents.tables import agents
from workyard.computer.protocol import Files
from workyard.conversations.equipping.init_tables import init_runs
from workyard.conversations.tables import conversations
from workyard.store.database import Database
from workyard.store.schema import events
from workyard.values.subjects import CommandSubject

_NOT_DONE = {"in_place": False, "undoable": False}


async def script_due(database: Database, start: ev.ConversationStarted, files: Files) -> str | None:
    """The agent's script, unless it is what last ran in this very folder, and it went well."""
    written = select(agents.c.init_script).filter_by(id=start.agent)
    script: str | None = await database.read(lambda db: db.scalar(written))
    if not script:
        return None
    where, birth = {"agent": start.agent, "workspace": start.workspace}, await files.birth()
    here = select(init_runs).filter_by(**where, birth=birth)

    def begin_anew(db: Connection) -> None:
        if db.execute(here).first() is None:
            db.execute(delete(init_runs).filter_by(**where))
            db.execute(insert(init_runs).values(**where, birth=birth, digest="", call="", **_NOT_DONE))

    if (last := await database.read(lambda db: db.execute(here).first())) is None:
        await database.write(begin_anew)
    return None if last and last.in_place and last.digest == _digest(script) else script


def note_init_runs(db: Connection, event: ev.Event, inherited: bool) -> None:
    """Start and finish are both logged under the workspace's lock, so two runs never interleave here."""
    if inherited:
        return
    match event:
        case ev.ToolStarted(tool=ev.INIT_SCRIPT, subject=CommandSubject(command=script)):
            place = select(conversations.c.agent, conversations.c.workspace).filter_by(id=event.conversation)
            where = db.execute(place).one()._asdict()
            started = {"digest": _digest(script), "call": event.call, **_NOT_DONE}
            db.execute(update(init_runs).filter_by(**where).values(started))
        case ev.ToolFinished(tool=ev.INIT_SCRIPT, outcome="ok"):
            done = {"in_place": True, "undoable": event.span is not None}
            db.execute(update(init_runs).filter_by(call=event.call).values(done))
        case ev.ChangesUndone():
            logged = select(events.c.json).filter_by(conversation=event.conversation, type="init_script_due")
            for due in map(ev.InitScriptDue.model_validate_json, db.scalars(logged).all()):
                if due.at > event.since if event.since else due.turn == event.turn:
                    its = update(init_runs).filter_by(call=due.call, undoable=True)
                    db.execute(its.values(in_place=event.redo))


def _digest(script: str) -> str:
    return hashlib.sha256(script.encode()).hexdigest()
