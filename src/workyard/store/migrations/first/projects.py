"""People, projects, spending and webhooks."""

from alembic import op
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Integer,
    Text,
    UniqueConstraint,
)

from workyard.store.migrations.columns import key, moment, part_of, refers, text


def create() -> None:
    _people()
    _git_tokens()
    _spending_and_webhooks()


def _people() -> None:
    op.create_table(
        "people",
        key(),
        text("name"),
        Column("email", Text),
        Column("password_hash", Text),
        Column("operator", Boolean, nullable=False),
        moment("created_at"),
        UniqueConstraint("email", name="uq_people_email"),
    )
    op.create_table(
        "credentials",
        key(),
        part_of("credentials", "person", "people"),
        text("kind"),
        text("name"),
        text("digest"),
        moment("created_at"),
        moment("expires_at"),
        Column("used_at", DateTime),
        UniqueConstraint("digest", name="uq_credentials_digest"),
    )
    op.create_index("ix_credentials_person", "credentials", ["person"])
    op.create_table("organizations", key(), text("name"), moment("created_at"))
    op.create_table(
        "projects",
        key(),
        refers("projects", "organization", "organizations"),
        text("name"),
        Column("founding", Boolean, nullable=False),
        moment("created_at"),
    )
    op.create_table(
        "members",
        part_of("members", "project", "projects", primary=True),
        part_of("members", "person", "people", primary=True),
        text("role"),
    )
    op.create_table(
        "listed_hosts",
        part_of("listed_hosts", "project", "projects", primary=True),
        Column("entry", Text, primary_key=True),
    )
    op.create_table(
        "invitations",
        key(),
        part_of("invitations", "project", "projects"),
        part_of("invitations", "inviter", "people"),
        text("role"),
        text("note"),
        text("digest"),
        moment("created_at"),
        moment("expires_at"),
        UniqueConstraint("digest", name="uq_invitations_digest"),
    )
    op.create_table(
        "audit",
        Column("id", Integer, primary_key=True),
        Column("project", Text, ForeignKey("projects.id", ondelete="CASCADE", name="fk_audit_project")),
        refers("audit", "person", "people"),
        text("via"),
        text("action"),
        text("subject"),
        moment("at"),
    )
    op.create_index("ix_audit_project_id", "audit", ["project", "id"])


def _git_tokens() -> None:
    op.create_table(
        "git_tokens",
        key(),
        part_of("git_tokens", "person", "people"),
        text("origin"),
        Column("username", Text),
        text("sealed_token"),
        moment("created_at"),
        UniqueConstraint("person", "origin", name="uq_git_tokens_person_origin"),
    )


def _spending_and_webhooks() -> None:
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
