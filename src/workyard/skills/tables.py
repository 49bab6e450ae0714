from sqlalchemy import JSON, Column, ForeignKey, Integer, Table, Text, UniqueConstraint

from workyard.store.schema import metadata

skills = Table(
    "skills",
    metadata,
    Column("id", Text, primary_key=True),
    Column("holder", Text, nullable=False),  # its task, or else its agent, or else its project
    Column("project", Text, ForeignKey("projects.id", ondelete="CASCADE"), nullable=False),
    Column("agent", Text, ForeignKey("agents.id", ondelete="CASCADE")),
    Column("task", Text, ForeignKey("tasks.id", ondelete="CASCADE")),
    Column("name", Text, nullable=False),
    Column("description", Text, nullable=False),
    Column("allowed_tools", JSON, nullable=False),
    Column("version", Integer, nullable=False),
    Column("instructions", Text, nullable=False),
    UniqueConstraint("holder", "name"),
)
