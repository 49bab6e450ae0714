"""People, projects, agents, workspaces and conversations."""

from datetime import datetime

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

revision = "0001"
down_revision = None


def _id() -> Column[str]:
    return Column("id", Text, primary_key=True)


def _text(name: str) -> Column[str]:
    return Column(name, Text, nullable=False)


def _moment(name: str) -> Column[datetime]:
    return Column(name, DateTime, nullable=False)


def _part_of(table: str, name: str, parent: str, *, key: bool = False) -> Column[str]:
    link = ForeignKey(f"{parent}.id", ondelete="CASCADE", name=f"fk_{table}_{name}")
    return Column(name, Text, link, nullable=False, primary_key=key)


def _refers(table: str, name: str, parent: str) -> Column[str]:
    return Column(name, Text, ForeignKey(f"{parent}.id", name=f"fk_{table}_{name}"), nullable=False)


def upgrade() -> None:
    op.create_table(
        "logs",
        _id(),
        Column("seq", Integer, nullable=False),
        Column("epoch", Integer, nullable=False),
        Column("holder", Text),
        Column("renewed_at", DateTime),
    )
    op.create_table(
        "events",
        _part_of("events", "conversation", "logs", key=True),
        Column("seq", Integer, primary_key=True),
        _text("type"),
        _text("json"),
    )
    op.create_table(
        "people", _id(), _text("name"), Column("operator", Boolean, nullable=False), _moment("created_at")
    )
    op.create_table("organizations", _id(), _text("name"), _moment("created_at"))
    op.create_table(
        "projects",
        _id(),
        _refers("projects", "organization", "organizations"),
        _text("name"),
        _moment("created_at"),
    )
    op.create_table(
        "members",
        _part_of("members", "project", "projects", key=True),
        _part_of("members", "person", "people", key=True),
        _text("role"),
    )
    op.create_table(
        "workspaces",
        _id(),
        _refers("workspaces", "project", "projects"),
        _text("root"),
        Column("defaults", JSON, nullable=False),
        UniqueConstraint("project", "root", name="uq_workspaces_project_root"),
    )
    op.create_table(
        "agents",
        _id(),
        _refers("agents", "project", "projects"),
        _text("name"),
        Column("prompt", Text),
        _refers("agents", "created_by", "people"),
        _moment("created_at"),
        UniqueConstraint("project", "name", name="uq_agents_project_name"),
    )
    op.create_table(
        "conversations",
        _part_of("conversations", "id", "logs", key=True),
        _refers("conversations", "agent", "agents"),
        _refers("conversations", "workspace", "workspaces"),
        _refers("conversations", "started_by", "people"),
        Column("title", Text),
        _text("status"),
        Column("turn", Integer, nullable=False),
        _moment("created_at"),
        _moment("updated_at"),
    )
    op.create_index("ix_conversations_updated_at", "conversations", ["updated_at"])
    op.create_table(
        "decisions",
        _id(),
        _part_of("decisions", "conversation", "conversations"),
        Column("seq", Integer, nullable=False),
        _text("status"),
    )
    op.create_index("ix_decisions_status_conversation", "decisions", ["status", "conversation"])
    op.create_table(
        "usage",
        _part_of("usage", "conversation", "conversations", key=True),
        Column("turn", Integer, primary_key=True),
        Column("model", Text, primary_key=True),
        Column("input_tokens", BigInteger, nullable=False),
        Column("output_tokens", BigInteger, nullable=False),
        Column("cache_read_tokens", BigInteger, nullable=False),
        Column("cache_write_tokens", BigInteger, nullable=False),
        Column("estimated_usd", Double),
    )
    op.create_table(
        "rules",
        _id(),
        _part_of("rules", "person", "people"),
        _part_of("rules", "workspace", "workspaces"),
        _text("kind"),
        _text("pattern"),
        UniqueConstraint(
            "person", "workspace", "kind", "pattern", name="uq_rules_person_workspace_kind_pattern"
        ),
    )
