"""Skills that are written in the app."""

from alembic import op
from sqlalchemy import JSON, Column, ForeignKey, Integer, Text, UniqueConstraint

from workyard.store.migrations.columns import key, part_of, text

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "skills",
        key(),
        text("holder"),
        part_of("skills", "project", "projects"),
        Column("agent", Text, ForeignKey("agents.id", ondelete="CASCADE", name="fk_skills_agent")),
        Column("task", Text, ForeignKey("tasks.id", ondelete="CASCADE", name="fk_skills_task")),
        text("name"),
        text("description"),
        Column("allowed_tools", JSON, nullable=False),
        Column("version", Integer, nullable=False),
        text("instructions"),
        UniqueConstraint("holder", "name", name="uq_skills_holder_name"),
    )
