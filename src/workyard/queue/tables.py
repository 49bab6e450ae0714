from sqlalchemy import Column, ForeignKey, Integer, Table

from workyard.store.schema import metadata

pauses = Table(
    "pauses",
    metadata,
    Column("project", ForeignKey("projects.id", ondelete="CASCADE"), primary_key=True),
)

slots = Table("slots", metadata, Column("count", Integer, primary_key=True, autoincrement=False))
"""One row, once someone has changed the number."""
