from sqlalchemy import JSON, Column, ForeignKey, Table, Text

from workyard.store.schema import Moment, metadata

platform = Table(
    "platform",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)

providers = Table(
    "providers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("person", ForeignKey("people.id", ondelete="CASCADE")),  # null for the instance's own
    Column("kind", Text, nullable=False),
    Column("url", Text),  # null for the provider's usual address
    Column("sealed_key", Text),
    Column("models", JSON, nullable=False),
    Column("checked_at", Moment),
    Column("created_at", Moment, nullable=False),
)
