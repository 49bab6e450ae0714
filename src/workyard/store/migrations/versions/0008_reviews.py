"""Reviews of runs."""

from alembic import op
from sqlalchemy import Column, ForeignKey, Integer, Text

from workyard.store.migrations.columns import key, moment, part_of, refers, text

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "rejections",
        part_of("rejections", "run", "runs", primary=True),
        Column("file", Text, primary_key=True),
        Column("hunk", Text, primary_key=True),
        text("path"),
        text("quote"),
        Column("lives_on", Text),
        refers("rejections", "author", "people"),
        Column("sent_to", Text, ForeignKey("runs.id", ondelete="SET NULL", name="fk_rejections_sent_to")),
        moment("created_at"),
    )
    op.create_table(
        "comments",
        key(),
        part_of("comments", "run", "runs"),
        text("file"),
        text("path"),
        text("side"),
        Column("line", Integer, nullable=False),
        text("quote"),
        text("text"),
        refers("comments", "author", "people"),
        Column("sent_to", Text, ForeignKey("runs.id", ondelete="SET NULL", name="fk_comments_sent_to")),
        moment("created_at"),
    )
    for table, column in (("rejections", "sent_to"), ("comments", "run"), ("comments", "sent_to")):
        op.create_index(f"ix_{table}_{column}", table, [column])
