"""People and projects."""

from alembic import op
from sqlalchemy import Boolean, Column

from workyard.store.migrations.columns import key, moment, part_of, refers, text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "people", key(), text("name"), Column("operator", Boolean, nullable=False), moment("created_at")
    )
    op.create_table("organizations", key(), text("name"), moment("created_at"))
    op.create_table(
        "projects",
        key(),
        refers("projects", "organization", "organizations"),
        text("name"),
        moment("created_at"),
    )
    op.create_table(
        "members",
        part_of("members", "project", "projects", primary=True),
        part_of("members", "person", "people", primary=True),
        text("role"),
    )
