"""Git tokens."""

from alembic import op
from sqlalchemy import Column, Text, UniqueConstraint

from workyard.store.migrations.columns import key, moment, part_of, text

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "git_tokens",
        key(),
        part_of("git_tokens", "person", "people"),
        text("origin"),
        Column("username", Text),
        text("sealed_token"),
        moment("created_at"),
        UniqueConstraint("person", "origin", name="uq_git_tokens_person_origin"),
    )
