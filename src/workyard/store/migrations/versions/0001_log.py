"""The log of events."""

from alembic import op
from sqlalchemy import Column, DateTime, Integer, Text

from workyard.store.migrations.columns import key, part_of, text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "logs",
        key(),
        Column("seq", Integer, nullable=False),
        Column("epoch", Integer, nullable=False),
        Column("holder", Text),
        Column("renewed_at", DateTime),
    )
    op.create_table(
        "events",
        part_of("events", "conversation", "logs", primary=True),
        Column("seq", Integer, primary_key=True),
        text("type"),
        text("json"),
    )
