"""Platform settings, providers, agents and workspaces."""

from alembic import op
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    ForeignKeyConstraint,
    Integer,
    LargeBinary,
    Text,
    UniqueConstraint,
)

from workyard.store.migrations.columns import key, moment, part_of, refers, text


def create() -> None:
    _agents()
    _init_runs()
    _notes_and_pins()


def _agents() -> None:
    op.create_table("platform", Column("name", Text, primary_key=True), Column("value", JSON, nullable=False))
    op.create_table(
        "providers",
        key(),
        Column("person", Text, ForeignKey("people.id", ondelete="CASCADE", name="fk_providers_person")),
        text("kind"),
        Column("url", Text),
        Column("sealed_key", Text),
        Column("models", JSON, nullable=False),
        Column("checked_at", DateTime),
        moment("created_at"),
    )
    op.create_table(
        "agents",
        key(),
        refers("agents", "project", "projects"),
        text("name"),
        Column("icon", Text),
        Column("colour", Text),
        Column("model", JSON),
        Column("guard", Text),
        Column("prompt", Text),
        Column("permissions", JSON, nullable=False),
        Column("init_script", Text),
        Column("shared", Boolean, nullable=False),
        refers("agents", "created_by", "people"),
        moment("created_at"),
        UniqueConstraint("project", "name", name="uq_agents_project_name"),
    )
    op.create_table(
        "grants",
        Column("holder", Text, primary_key=True),
        Column("agent", Text, ForeignKey("agents.id", ondelete="CASCADE", name="fk_grants_agent")),
        Column("allow", JSON),
        Column("deny", JSON, nullable=False),
        Column("version", Integer, nullable=False),
    )
    op.create_table(
        "assignments",
        part_of("assignments", "agent", "agents", primary=True),
        Column("person", Text, primary_key=True),
        text("project"),
        ForeignKeyConstraint(
            ["project", "person"],
            ["members.project", "members.person"],
            ondelete="CASCADE",
            name="fk_assignments_project",
        ),
    )
    op.create_table(
        "pictures",
        part_of("pictures", "agent", "agents", primary=True),
        text("version"),
        text("media_type"),
        Column("content", LargeBinary, nullable=False),
    )
    op.create_table(
        "layouts",
        part_of("layouts", "agent", "agents", primary=True),
        part_of("layouts", "person", "people", primary=True),
        Column("value", JSON, nullable=False),
    )
    op.create_table(
        "workspaces",
        key(),
        refers("workspaces", "project", "projects"),
        text("computer"),
        text("root"),
        text("name"),
        Column("managed", Boolean, nullable=False),
        refers("workspaces", "owner", "people"),
        Column("agent", Text, ForeignKey("agents.id", name="fk_workspaces_agent")),
        Column("remote", Text),
        Column("defaults", JSON, nullable=False),
        moment("used_at"),
        UniqueConstraint("project", "computer", "root", name="uq_workspaces_project_computer_root"),
    )


def _init_runs() -> None:
    op.create_table(
        "init_runs",
        part_of("init_runs", "agent", "agents", primary=True),
        part_of("init_runs", "workspace", "workspaces", primary=True),
        Column("birth", Text),
        text("digest"),
        text("call"),
        Column("in_place", Boolean, nullable=False),
        Column("undoable", Boolean, nullable=False),
    )


def _notes_and_pins() -> None:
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
