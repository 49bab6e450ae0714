from sqlalchemy import JSON, Column, ForeignKey, Integer, Table, Text

from workyard.store.schema import Moment, metadata

tasks = Table(
    "tasks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("project", ForeignKey("projects.id"), nullable=False, index=True),
    Column("title", Text, nullable=False),
    Column("page", Text, nullable=False),
    Column("page_version", Integer, nullable=False, server_default="1"),
    Column("status", Text, nullable=False),
    Column("tier", Text, nullable=False),
    Column("owner", ForeignKey("agents.id", ondelete="SET NULL")),
    Column("repository", Text),
    Column("source", Text),
    Column("workflow", Text),  # it only holds that workflow's runs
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
    Column("kind", Text, nullable=False),  # depends_on or related. Two tasks have one row between them
)

page_sections = Table(
    "page_sections",
    metadata,
    Column("task", ForeignKey("tasks.id", ondelete="CASCADE"), primary_key=True),
    Column("run", Text, primary_key=True),
    Column("text", Text, nullable=False),  # as the run last saved it, which is how it is found in the page
)

attachments = Table(
    "attachments",
    metadata,
    Column("id", Text, primary_key=True),
    Column("task", ForeignKey("tasks.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("media_type", Text, nullable=False),
    Column("bytes", Integer, nullable=False),
    Column("created_at", Moment, nullable=False),
)
