"""Which conversations are delegates, and whose. A delegate's id is its parent's, `_` and a number."""

from collections.abc import Collection

from sqlalchemy import Column, Connection, ForeignKey, Integer, Table, Text, insert, select, update

from workyard import events as ev
from workyard.store.schema import metadata

delegates = Table(
    "delegates",
    metadata,
    Column("id", ForeignKey("conversations.id", ondelete="CASCADE"), primary_key=True),
    Column("parent", Text, nullable=False),
    Column("root", Text, nullable=False, index=True),  # the chat or run
    # The highest that waits for it. That is itself if it is in the background.
    Column("head", Text, nullable=False, index=True),
    Column("call", Text, nullable=False),
    Column("persona", Text),
    Column("steps", Integer, nullable=False),
)


def line_of(conversation: str) -> list[str]:
    """From its chat or run down to itself."""
    parent, _, number = conversation.rpartition("_")
    return [*line_of(parent), conversation] if "_" in parent and number.isdigit() else [conversation]


def root_of(conversation: str) -> str:
    return line_of(conversation)[0]


def is_delegate(conversation: str) -> bool:
    return root_of(conversation) != conversation


def with_delegates(db: Connection, roots: Collection[str]) -> list[str]:
    """These chats or runs, and every delegate under them."""
    return [*roots, *db.scalars(select(delegates.c.id).where(delegates.c.root.in_(roots)))]


def note_delegates(db: Connection, event: ev.Event, inherited: bool) -> None:
    this = event.conversation
    match event:
        case ev.ConversationStarted(delegation=terms) if terms:
            above = db.scalar(select(delegates.c.head).filter_by(id=terms.parent)) or terms.parent
            where = {"id": this, "root": root_of(this), "head": this if terms.background else above}
            row = terms.model_dump(include={"parent", "call", "persona"})
            db.execute(insert(delegates).values(**where, **row, steps=0))
        case ev.ModelReplied() if is_delegate(this):
            db.execute(update(delegates).filter_by(id=this).values(steps=delegates.c.steps + 1))
