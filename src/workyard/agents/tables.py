from sqlalchemy import Column, ForeignKey, Table, Text, UniqueConstraint

from workyard.store.schema import Moment, metadata

agents = Table(
    "agents",
    metadata,
    Column("id", Text, primary_key=True),
    Column("project", ForeignKey("projects.id"), nullable=False),
    Column("name", Text, nullable=False),
    Column("prompt", Text),  # null inherits the shipped one, and so follows upgrades
    Column("created_by", ForeignKey("people.id"), nullable=False),
    Column("created_at", Moment, nullable=False),
    UniqueConstraint("project", "name"),
)
