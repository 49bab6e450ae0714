from sqlalchemy import JSON, Column, ForeignKey, Table, Text

from workyard.store.schema import Moment, metadata

computers = Table(
    "computers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),  # server, worker or paired
    Column("name", Text, nullable=False),
    Column("owner", ForeignKey("people.id")),  # of a paired one
    Column("secret_hash", Text, unique=True),
    Column("report", JSON),  # what it last said of itself
    Column("connection", Text),  # a paired one's latest, for as long as it lasts
    Column("process", Text),  # which holds that connection
    Column("problem", Text),  # why its last attempt to connect was turned away
    Column("seen_at", Moment),
    Column("revoked_at", Moment),  # the row stays, since it says whose its runs' contents are
)

leftovers = Table(
    "leftovers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("computer", ForeignKey("computers.id"), nullable=False),
    Column("kind", Text, nullable=False),  # workspace or conversation
    Column("name", Text, nullable=False),  # the one's root, or the other's id
)

pairings = Table(
    "pairings",
    metadata,
    Column("secret_hash", Text, primary_key=True),
    Column("code", Text, nullable=False, unique=True),
    Column("state", Text, nullable=False),  # waiting or declined: a confirmed one becomes a computer
    Column("claims", JSON, nullable=False),
    Column("address", Text, nullable=False),
    Column("network", Text, nullable=False),
    Column("expires_at", Moment, nullable=False),
)
