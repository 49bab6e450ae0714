"""Agents' memory notes and pinned documents."""

from alembic import op
from sqlalchemy import Column, Integer, UniqueConstraint

from workyard.store.migrations.columns import key, moment, part_of, text

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "notes",
        key(),
        part_of("notes", "agent", "agents"),
        part_of("notes", "person", "people"),
        text("text"),
        moment("created_at"),
    )
    op.create_index("ix_notes_agent_person", "notes", ["agent", "person"])
    op.create_table(
        "pins",
        key(),
        part_of("pins", "agent", "agents"),
        text("name"),
        text("text"),
        Column("bytes", Integer, nullable=False),
        moment("created_at"),
        UniqueConstraint("agent", "name", name="uq_pins_agent_name"),
    )
