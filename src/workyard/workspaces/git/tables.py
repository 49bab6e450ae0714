from sqlalchemy import Column, ForeignKey, Table, Text, UniqueConstraint

from workyard.store.schema import Moment, metadata

git_tokens = Table(
    "git_tokens",
    metadata,
    Column("id", Text, primary_key=True),
    Column("person", ForeignKey("people.id", ondelete="CASCADE"), nullable=False),
    Column("origin", Text, nullable=False),
    Column("username", Text),
    Column("sealed_token", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    UniqueConstraint("person", "origin", name="uq_git_tokens_person_origin"),
)
