"""Updates the rows that lists read, in the transaction that appends each event."""

import textwrap

from sqlalchemy import Connection, bindparam, func, insert, select, update

from workyard import events as ev
from workyard.conversations.rules import store_rules
from workyard.conversations.tables import conversations, decisions, usage
from workyard.errors import Conflict
from workyard.store.schema import events
from workyard.values import Usage

TITLE_CHARS = 80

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


def update_rows(db: Connection, event: ev.Event) -> None:
    def update_conversation(**values: object) -> None:
        db.execute(
            update(conversations).filter_by(id=event.conversation).values(updated_at=event.at, **values)
        )

    match event:
        case ev.ConversationStarted():
            who = {"agent": event.agent, "workspace": event.workspace, "started_by": event.by}
            when = {"created_at": event.at, "updated_at": event.at}
            db.execute(
                insert(conversations).values(id=event.conversation, status="open", turn=0, **who, **when)
            )
        case ev.MessageSent():
            update_conversation(title=func.coalesce(conversations.c.title, _title(event.text)))
        case ev.TurnStarted():
            update_conversation(status="open", turn=event.turn)
        case ev.TurnEnded():
            update_conversation(status=event.outcome)
        case ev.ModelReplied() | ev.ContextSummarized() if event.usage:
            _add_usage(db, event.conversation, event.usage)
        case ev.DecisionRequested():
            row = {"id": event.decision, "conversation": event.conversation, "seq": event.seq}
            db.execute(insert(decisions).values(**row, status="open"))
        case ev.DecisionExpired():
            _close(db, event.decision, "expired")
        case ev.DecisionAnswered():
            _answer(db, event)


def _title(message: str) -> str:
    return textwrap.wrap(
        " ".join(message[:1_000].split()) or "Untitled", TITLE_CHARS, max_lines=1, placeholder="…"
    )[0]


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
    if event.answer == "always":
        asked = select(events.c.json).filter_by(conversation=row.conversation, seq=row.seq)
        verdict = ev.DecisionRequested.model_validate_json(db.scalars(asked).one()).verdict
        workspace = db.scalars(select(conversations.c.workspace).filter_by(id=row.conversation)).one()
        store_rules(db, event.by, workspace, verdict.always if verdict else ())
