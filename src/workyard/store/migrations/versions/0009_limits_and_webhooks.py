"""Spending limits and webhooks."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, Text, UniqueConstraint

from workyard.store.migrations.columns import key, moment, part_of, text

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "spending",
        part_of("spending", "project", "projects", primary=True),
        *(Column(name, Text, primary_key=True) for name in ("day", "person", "agent", "model")),
        text("agent_name"),
        *(Column(f"{kind}_tokens", BigInteger, nullable=False) for kind in ("input", "output", "unpriced")),
        Column("usd", Double, nullable=False),
    )
    op.create_table(
        "spending_limits",
        part_of("spending_limits", "project", "projects", primary=True),
        *(Column(name, Text, primary_key=True) for name in ("holder", "period")),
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
