"""Spending limits and webhooks."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Double, Integer, Text, UniqueConstraint

from workyard.store.migrations.columns import key, moment, part_of, text

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    for table, keys in (("spending", ("day", "person")), ("spending_limits", ("holder", "period"))):
        op.create_table(
            table,
            part_of(table, "project", "projects", primary=True),
            *(Column(name, Text, primary_key=True) for name in keys),
            Column("usd", Double, nullable=False),
        )
    op.create_table(
        "webhooks",
        key(),
        part_of("webhooks", "project", "projects"),
        text("origin"),
        text("sealed_url"),
        text("sealed_secret"),
        Column("by_operator", Boolean, nullable=False),
        Column("gone", Boolean, nullable=False),
        Column("last", JSON),
        UniqueConstraint("project", name="uq_webhooks_project"),
    )
    op.create_table(
        "webhook_outbox",
        key(),
        part_of("webhook_outbox", "webhook", "webhooks"),
        Column("message", JSON, nullable=False),
        Column("attempts", Integer, nullable=False),
        moment("due_at"),
    )
    op.create_index("ix_webhook_outbox_due_at", "webhook_outbox", ["due_at"])
