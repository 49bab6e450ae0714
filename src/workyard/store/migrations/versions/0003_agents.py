"""Agents and workspaces."""

from alembic import op
from sqlalchemy import JSON, Column, Text, UniqueConstraint

from workyard.store.migrations.columns import key, moment, refers, text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "workspaces",
        key(),
        refers("workspaces", "project", "projects"),
        text("root"),
        Column("defaults", JSON, nullable=False),
        UniqueConstraint("project", "root", name="uq_workspaces_project_root"),
    )
    op.create_table(
        "agents",
        key(),
        refers("agents", "project", "projects"),
        text("name"),
        Column("prompt", Text),
        refers("agents", "created_by", "people"),
        moment("created_at"),
        UniqueConstraint("project", "name", name="uq_agents_project_name"),
    )
