from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ForeignKey,
    ForeignKeyConstraint,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
)

from workyard.store.schema import Moment, metadata

agents = Table(
    "agents",
    metadata,
    Column("id", Text, primary_key=True),
    Column("project", ForeignKey("projects.id"), nullable=False),
    Column("name", Text, nullable=False),
    Column("icon", Text),
    Column("colour", Text),
    Column("model", JSON),
    Column("guard", Text),
    Column("prompt", Text),  # null inherits the shipped one, and so follows upgrades
    Column("permissions", JSON, nullable=False, default={}),  # those that an editor has set
    Column("init_script", Text),
    Column("shared", Boolean, nullable=False),
    Column("created_by", ForeignKey("people.id"), nullable=False),
    Column("created_at", Moment, nullable=False),
    UniqueConstraint("project", "name"),
)

assignments = Table(
    "assignments",
    metadata,
    Column("agent", ForeignKey("agents.id", ondelete="CASCADE"), primary_key=True),
    Column("person", Text, primary_key=True),
    Column("project", Text, nullable=False),
    ForeignKeyConstraint(["project", "person"], ["members.project", "members.person"], ondelete="CASCADE"),
)

pictures = Table(
    "pictures",
    metadata,
    Column("agent", ForeignKey("agents.id", ondelete="CASCADE"), primary_key=True),
    Column("version", Text, nullable=False),
    Column("media_type", Text, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

layouts = Table(
    "layouts",
    metadata,
    Column("agent", ForeignKey("agents.id", ondelete="CASCADE"), primary_key=True),
    Column("person", ForeignKey("people.id", ondelete="CASCADE"), primary_key=True),
    Column("value", JSON, nullable=False),
)

grants = Table(
    "grants",
    metadata,
    Column("holder", Text, primary_key=True),
    Column("agent", ForeignKey("agents.id", ondelete="CASCADE")),  # so that an agent's row goes with it
    Column("allow", JSON(none_as_null=True)),
    Column("deny", JSON, nullable=False),
    Column("version", Integer, nullable=False),
)
