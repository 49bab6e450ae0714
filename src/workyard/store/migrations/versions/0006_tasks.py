"""Tasks."""

from alembic import op
from sqlalchemy import JSON, Column, ForeignKey, Integer, Text

from workyard.store.migrations.columns import key, moment, part_of, refers, text

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "tasks",
        key(),
        refers("tasks", "project", "projects"),
        text("title"),
        text("page"),
        Column("page_version", Integer, nullable=False, server_default="1"),
        text("status"),
        text("tier"),
        Column("owner", Text, ForeignKey("agents.id", ondelete="SET NULL", name="fk_tasks_owner")),
        Column("repository", Text),
        Column("source", Text),
        Column("skills", JSON, nullable=False),
        refers("tasks", "created_by", "people"),
        moment("created_at"),
        moment("updated_at"),
    )
    op.create_index("ix_tasks_project", "tasks", ["project"])
    op.create_table(
        "task_links",
        part_of("task_links", "task", "tasks", primary=True),
        part_of("task_links", "other", "tasks", primary=True),
        text("kind"),
    )
    op.create_index("ix_task_links_other", "task_links", ["other"])
    op.create_table(
        "page_sections",
        part_of("page_sections", "task", "tasks", primary=True),
        Column("run", Text, primary_key=True),
        text("text"),
    )
    op.create_table(
        "attachments",
        key(),
        part_of("attachments", "task", "tasks"),
        text("name"),
        text("media_type"),
        Column("size", Integer, nullable=False),
        moment("created_at"),
    )
    op.create_index("ix_attachments_task", "attachments", ["task"])
