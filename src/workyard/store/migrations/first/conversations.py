"""The log, and the rows that sum it up."""

from alembic import op
from sqlalchemy import (
    ARRAY,
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Integer,
    Text,
    UniqueConstraint,
    false,
)

from workyard.store.migrations.columns import key, moment, part_of, refers, text


def create() -> None:
    _log()
    _conversations()
    _inbox()
    _delegates()
    _usage_windows()
    _history()


def _log() -> None:
    op.create_table(
        "logs",
        key(),
        Column("seq", Integer, nullable=False),
        Column("epoch", Integer, nullable=False),
        Column("holder", Text),
        Column("renewed_at", DateTime),
    )
    op.create_table(
        "events",
        part_of("events", "conversation", "logs", primary=True),
        Column("seq", Integer, primary_key=True),
        text("type"),
        text("json"),
    )


def _conversations() -> None:
    op.create_table(
        "conversations",
        part_of("conversations", "id", "logs", primary=True),
        refers("conversations", "agent", "agents"),
        refers("conversations", "workspace", "workspaces"),
        refers("conversations", "started_by", "people"),
        text("origin"),
        Column("open_to_project", Boolean, nullable=False),
        Column("title", Text),
        Column("access", JSON, nullable=False),
        text("guard"),
        Column("model", JSON, nullable=False),
        Column("budget", JSON, nullable=False),
        Column("enforcement", JSON),
        Column("turn", Integer, nullable=False),
        text("author"),
        Column("outcome", Text),
        Column("unread", Integer, nullable=False),
        Column("held", Boolean, nullable=False),
        moment("created_at"),
        moment("updated_at"),
        Column("packages_off", JSON, nullable=False, server_default="[]"),
        Column("requester", JSON),
    )
    op.create_index("ix_conversations_updated_at", "conversations", ["updated_at"])
    op.create_index("ix_conversations_outcome", "conversations", ["outcome"])
    op.create_table(
        "participants",
        part_of("participants", "conversation", "conversations", primary=True),
        part_of("participants", "person", "people", primary=True),
    )
    op.create_table(
        "decisions",
        key(),
        part_of("decisions", "conversation", "conversations"),
        Column("seq", Integer, nullable=False),
        text("status"),
    )
    op.create_index("ix_decisions_status_conversation", "decisions", ["status", "conversation"])
    op.create_table(
        "usage",
        part_of("usage", "conversation", "conversations", primary=True),
        Column("turn", Integer, primary_key=True),
        Column("model", Text, primary_key=True),
        Column("input_tokens", BigInteger, nullable=False),
        Column("output_tokens", BigInteger, nullable=False),
        Column("cache_read_tokens", BigInteger, nullable=False),
        Column("cache_write_tokens", BigInteger, nullable=False),
        Column("estimated_usd", Double),
    )
    op.create_table(
        "rules",
        key(),
        part_of("rules", "person", "people"),
        part_of("rules", "workspace", "workspaces"),
        text("kind"),
        text("pattern"),
    )
    op.create_index("ix_rules_person_workspace", "rules", ["person", "workspace"])


def _inbox() -> None:
    op.create_table(
        "inbox",
        part_of("inbox", "conversation", "conversations", primary=True),
        Column("seq", Integer, primary_key=True),
        Column("position", Integer, nullable=False),
        text("by"),
        text("text"),
        text("delivery"),
        Column("files", JSON, nullable=False),
    )


def _delegates() -> None:
    op.create_table(
        "delegates",
        part_of("delegates", "id", "conversations", primary=True),
        text("parent"),
        text("root"),
        text("head"),
        text("call"),
        Column("persona", Text),
        Column("steps", Integer, nullable=False),
    )
    op.create_index("ix_delegates_root", "delegates", ["root"])
    op.create_index("ix_delegates_head", "delegates", ["head"])


def _usage_windows() -> None:
    op.create_table(
        "usage_windows",
        key(),
        text("account"),
        Column("model", JSON, nullable=False),
        Column("reading", JSON, nullable=False),
    )


def _history() -> None:
    counts = (
        *("sittings", "lines_added", "lines_removed", "unlisted_files"),
        *("actions", "compactions", "summaries", "context_tokens"),
    )
    op.create_table(
        "tallies",
        Column("number", Integer, primary_key=True),
        part_of("tallies", "conversation", "conversations"),
        Column("parent", Text, ForeignKey("conversations.id", ondelete="SET NULL", name="fk_tallies_parent")),
        Column("of_run", Boolean, nullable=False),
        moment("active_at"),
        *(Column(name, Integer, nullable=False) for name in counts),
        Column("summary_mode", Text),
        Column("last_model", Text),
        Column("context_window", Integer),
        Column("of_workflow", Boolean, nullable=False, server_default=false()),
        UniqueConstraint("conversation", name="uq_tallies_conversation"),
    )
    op.create_index("ix_tallies_parent", "tallies", ["parent"])
    op.create_table(
        "changed_paths",
        part_of("changed_paths", "conversation", "conversations", primary=True),
        Column("path", Text, primary_key=True),
    )
    if op.get_bind().dialect.name == "sqlite":
        _index_on_sqlite()
    else:
        _index_on_postgres()


def _index_on_postgres() -> None:
    tally = ForeignKey("tallies.number", ondelete="CASCADE", name="fk_passages_number")
    op.create_table(
        "passages",
        Column("number", Integer, tally, primary_key=True),
        Column("seq", Integer, primary_key=True),
        text("text"),
        text("words"),
        Column("stems", ARRAY(Text), nullable=False),
    )
    op.create_index("passages_stems", "passages", ["stems"], postgresql_using="gin")


def _index_on_sqlite() -> None:
    op.execute(
        "CREATE VIRTUAL TABLE passages USING "
        "fts5(text, tokenize='unicode61 remove_diacritics 2', prefix='1 2', columnsize=0)"
    )
    op.execute(
        "CREATE TRIGGER forget_passages AFTER DELETE ON tallies BEGIN DELETE FROM passages "
        "WHERE rowid >= old.number << 32 AND rowid < (old.number + 1) << 32; END"
    )
