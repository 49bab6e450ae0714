"""Updates the rows that lists read, in the transaction that appends each event."""

import textwrap
from itertools import count
from typing import Any

from sqlalchemy import Connection, Row, Select, bindparam, insert, select, update

from workyard import events as ev
from workyard.conversations.rights import is_run
from workyard.conversations.tables import conversations, decisions, usage
from workyard.engine.backlog import MOVES, Backlog
from workyard.errors import Conflict, Overtaken
from workyard.values.content import Usage

TITLE_CHARS = 80

CHANGE_THE_ROW = (*MOVES, ev.SettingsChanged, ev.SandboxReported, ev.QueueReordered)

_row = conversations.c
_STANDING: Select[Any] = select(_row.turn, _row.outcome, _row.unread, _row.held).where(
    _row.id == bindparam("of")
)
_THEIRS = update(conversations).where(_row.id == bindparam("of"))
_TURN = select(conversations.c.turn).where(conversations.c.id == bindparam("of")).scalar_subquery()
_AMOUNTS = [name for name in Usage.model_fields if name != "model"]
# An unknown price is null, and so is any sum with it.
_ADD_USAGE = (
    update(usage)
    .where(
        usage.c.conversation == bindparam("of"),
        usage.c.turn == _TURN,
        usage.c.model == bindparam("add_model"),
    )
    .values({name: usage.c[name] + bindparam(f"add_{name}") for name in _AMOUNTS})
)


def update_rows(db: Connection, event: ev.Event, inherited: bool) -> None:
    if isinstance(event, ev.ConversationStarted):
        who = {"agent": event.agent, "workspace": event.workspace, "started_by": event.by, "author": event.by}
        how = event.model_dump(
            mode="json",
            include={
                "origin",
                "requester",
                "open_to_project",
                "access",
                "guard",
                "model",
                "budget",
                "packages_off",
            },
        )
        title = title_of(event.requester.title if event.requester else "")
        idle = {"title": title, "turn": 0, "outcome": "done", "unread": 0, "held": False}
        when = {"created_at": event.at, "updated_at": event.at}
        db.execute(insert(conversations).values(id=event.conversation, **who, **how, **idle, **when))
    elif isinstance(event, CHANGE_THE_ROW):
        before = db.execute(_STANDING, {"of": event.conversation}).one()
        backlog = backlog_of(before).after(event)
        columns = {"unread": backlog.unread, "held": backlog.held, **_changed_columns(before, event)}
        db.execute(_THEIRS, {"of": event.conversation, "updated_at": event.at, **columns})
    if inherited:
        return
    if spent := ev.usage_in(event):
        _add_usage(db, event.conversation, spent)
    match event:
        case ev.DecisionRequested():
            row = {"id": event.decision, "conversation": event.conversation, "seq": event.seq}
            db.execute(insert(decisions).values(**row, status="open"))
        case ev.DecisionExpired():
            _close(db, event.decision, "expired")
        case ev.DecisionAnswered():
            _answer(db, event)


def backlog_of(row: Row[Any]) -> Backlog:
    return Backlog(in_turn=row.outcome is None, unread=row.unread, held=row.held)


def _changed_columns(row: Row[Any], event: ev.Event) -> dict[str, Any]:
    match event:
        case ev.SettingsChanged():
            changed = event.model_dump(mode="json", include={"guard", "model", "budget", "packages_off"})
            return {name: value for name, value in changed.items() if value is not None}
        case ev.SandboxReported():
            return event.model_dump(mode="json", include={"enforcement"})
        case ev.MessageSent() if is_run(event.conversation):
            return {"title": title_of(event.text.partition("\n")[0])}  # a brief opens with its task's title
        case ev.MessageSent() if not (row.turn or row.unread):
            return {"title": title_of(event.text)}
        case ev.TurnStarted():
            return {"turn": event.turn, "author": event.author, "outcome": None}
        case ev.CallRequested():
            if row.outcome is None or row.turn != event.turn - 1:
                raise Overtaken("Another call has begun in this side conversation.")
            return {"turn": event.turn, "outcome": None}
        case ev.TurnEnded():
            return {"outcome": event.outcome}
    return {}


def title_of(message: str) -> str:
    return textwrap.wrap(
        " ".join(message[:1_000].split()) or "Untitled", TITLE_CHARS, max_lines=1, placeholder="…"
    )[0]


def name_fork(db: Connection, fork: str) -> None:
    """It takes the lowest number that its starter has free."""
    row = db.execute(select(conversations).filter_by(id=fork)).one()
    theirs = select(conversations.c.title).filter_by(workspace=row.workspace, started_by=row.started_by)
    taken = set(db.scalars(theirs.where(conversations.c.title.startswith("Fork "))))
    titles = (title_of(f"Fork {number}: {row.title}") for number in count(1))
    title = next(title for title in titles if title not in taken)
    db.execute(update(conversations).filter_by(id=fork).values(title=title))


def _add_usage(db: Connection, conversation: str, spent: Usage) -> None:
    amounts = spent.model_dump()
    if not db.execute(
        _ADD_USAGE, {"of": conversation} | {f"add_{k}": v for k, v in amounts.items()}
    ).rowcount:
        db.execute(
            insert(usage).values(conversation=conversation, turn=_TURN, **amounts), {"of": conversation}
        )


def _close(db: Connection, decision: str, status: str) -> bool:
    return bool(
        db.execute(update(decisions).filter_by(id=decision, status="open").values(status=status)).rowcount
    )


def _answer(db: Connection, event: ev.DecisionAnswered) -> None:
    """The first answer wins: a later one is rejected here, and so never enters the log."""
    row = db.execute(select(decisions).filter_by(id=event.decision)).one()
    if not _close(db, event.decision, event.answer):
        was = {"expired": "has expired", "always": "was already approved"}.get(
            row.status, f"was already {row.status}"
        )
        raise Conflict(f"Decision {event.decision} {was}.")
