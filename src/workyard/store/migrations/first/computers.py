"""Computers, the processes of an installation, and external engines."""

from alembic import op
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    Integer,
    Text,
    UniqueConstraint,
)

from workyard.store.migrations.columns import key, moment, part_of, refers, text


def create() -> None:
    _computers()
    _processes()
    _engines()


def _computers() -> None:
    computers = op.create_table(
        "computers",
        key(),
        text("kind"),
        text("name"),
        Column("owner", Text, ForeignKey("people.id", name="fk_computers_owner")),
        Column("secret_hash", Text),
        Column("report", JSON),
        Column("connection", Text),
        Column("process", Text),
        Column("problem", Text),
        Column("seen_at", DateTime),
        Column("revoked_at", DateTime),
        UniqueConstraint("secret_hash", name="uq_computers_secret_hash"),
    )
    op.execute(computers.insert().values(id="server", kind="server", name="This server"))
    op.create_table(
        "leftovers", key(), refers("leftovers", "computer", "computers"), text("kind"), text("name")
    )
    op.create_table(
        "pairings",
        Column("secret_hash", Text, primary_key=True),
        text("code"),
        text("state"),
        Column("claims", JSON, nullable=False),
        text("address"),
        text("network"),
        moment("expires_at"),
        UniqueConstraint("code", name="uq_pairings_code"),
    )


def _processes() -> None:
    op.create_table(
        "processes",
        key(),
        text("role"),
        text("computer"),
        Column("takes_runs", Boolean, nullable=False),
        text("host"),
        Column("pid", Integer, nullable=False),
        moment("started_at"),
        moment("seen_at"),
    )
    op.create_table(
        "homes",
        part_of("homes", "conversation", "logs", primary=True),
        part_of("homes", "process", "processes"),
    )
    op.create_table(
        "data_folders",
        key(),
        text("computer"),
        text("path"),
        text("key_digest"),
        UniqueConstraint("computer", name="uq_data_folders_computer"),
    )


def _engines() -> None:
    op.create_table(
        "engine_findings",
        part_of("engine_findings", "person", "people", primary=True),
        part_of("engine_findings", "computer", "computers", primary=True),
        Column("findings", JSON, nullable=False),
    )
    op.create_table(
        "engine_offerings",
        part_of("engine_offerings", "person", "people", primary=True),
        part_of("engine_offerings", "computer", "computers", primary=True),
        Column("engine", Text, primary_key=True),
        Column("offering", JSON, nullable=False),
    )
