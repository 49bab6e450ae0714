"""Where init scripts have run."""

from alembic import op
from sqlalchemy import Boolean, Column

from workyard.store.migrations.columns import part_of, text

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "init_runs",
        part_of("init_runs", "agent", "agents", primary=True),
        part_of("init_runs", "workspace", "workspaces", primary=True),
        text("digest"),
        text("call"),
        Column("in_place", Boolean, nullable=False),
        Column("undoable", Boolean, nullable=False),
    )
