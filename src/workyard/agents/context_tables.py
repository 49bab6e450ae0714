from sqlalchemy import Column, ForeignKey, Index, Integer, Table, Text, UniqueConstraint

from workyard.store.schema import Moment, metadata

notes = Table(
    "notes",
    metadata,
    Column("id", Text, primary_key=True),
    Column("agent", ForeignKey("agents.id", ondelete="CASCADE"), nullable=False),
    Column("person", ForeignKey("people.id", ondelete="CASCADE"), nullable=False),
    Column("text", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Index("ix_notes_agent_person", "agent", "person"),
)

pins = Table(
    "pins",
    metadata,
    Column("id", Text, primary_key=True),
    Column("agent", ForeignKey("agents.id", ondelete="CASCADE"), nullable=False),
    Column("name", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("bytes", Integer, nullable=False),
    Column("created_at", Moment, nullable=False),
    UniqueConstraint("agent", "name"),
)
