from sqlalchemy import JSON, Column, ForeignKey, Integer, Table, Text

from workyard.store.schema import Moment, metadata

tasks = Table(
    "tasks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("project", ForeignKey("projects.id"), nullable=False, index=True),
    Column("title", Text, nullable=False),
    Column("page", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("tier", Text, nullable=False),
    Column("owner", ForeignKey("agents.id", ondelete="SET NULL")),
    Column("repository", Text),
    Column("source", Text),
    Column("skills", JSON, nullable=False),
    Column("created_by", ForeignKey("people.id"), nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
)

task_links = Table(
    "task_links",
    metadata,
    Column("task", ForeignKey("tasks.id", ondelete="CASCADE"), primary_key=True),
    Column("other", ForeignKey("tasks.id", ondelete="CASCADE"), primary_key=True, index=True),
    Column("kind", Text, nullable=False),
)

attachments = Table(
    "attachments",
    metadata,
    Column("id", Text, primary_key=True),
    Column("task", ForeignKey("tasks.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("media_type", Text, nullable=False),
    Column("size", Integer, nullable=False),
    Column("created_at", Moment, nullable=False),
)
