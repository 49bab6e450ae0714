"""The messages that the model has not read. These rows settle each race between a person and the loop."""

from sqlalchemy import (
    JSON,
    Column,
    Connection,
    ForeignKey,
    Integer,
    Table,
    Text,
    delete,
    func,
    insert,
    select,
    update,
)

from workyard import events as ev
from workyard.errors import Conflict, Overtaken
from workyard.store.schema import events, metadata

inbox = Table(
    "inbox",
    metadata,
    Column("conversation", ForeignKey("conversations.id", ondelete="CASCADE"), primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("position", Integer, nullable=False),
    Column("by", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("delivery", Text, nullable=False),
    Column("files", JSON, nullable=False),
)

MAX_UNREAD = 100
ALREADY_READ = "That message has already been read, or taken back."


def note_inbox(db: Connection, event: ev.Event, inherited: bool) -> None:
    here = {"conversation": event.conversation}
    match event:
        case ev.MessageSent():
            if db.scalars(select(func.count()).select_from(inbox).filter_by(**here)).one() >= MAX_UNREAD:
                raise Conflict(f"{MAX_UNREAD} messages are waiting to be read, which is the limit.")
            said = event.model_dump(mode="json", include={"seq", "by", "text", "delivery", "files"})
            db.execute(insert(inbox), here | said | {"position": event.seq})
        case ev.TurnStarted() | ev.TurnSteered():
            if not _remove(db, event.conversation, event.message):
                kind = db.scalar(select(events.c.type).filter_by(**here, seq=event.message))
                if kind == "message_sent":
                    raise Overtaken(ALREADY_READ)
        case ev.MessageWithdrawn():
            if not _remove(db, event.conversation, event.message):
                raise Conflict(ALREADY_READ)
        case ev.MessageEdited():
            changes = event.model_dump(include={"text", "delivery"}, exclude_none=True)
            if not db.execute(update(inbox).filter_by(**here, seq=event.message).values(changes)).rowcount:
                raise Conflict(ALREADY_READ)
        case ev.QueueReordered():
            if sorted(event.order) != sorted(db.scalars(select(inbox.c.seq).filter_by(**here))):
                raise Conflict("The queue has changed. Look at it again, and name each message once.")
            for position, seq in enumerate(event.order):
                db.execute(update(inbox).filter_by(**here, seq=seq).values(position=position))


def _remove(db: Connection, conversation: str, seq: int) -> bool:
    return bool(db.execute(delete(inbox).filter_by(conversation=conversation, seq=seq)).rowcount)
