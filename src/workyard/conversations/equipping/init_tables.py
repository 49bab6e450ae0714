from sqlalchemy import Boolean, Column, ForeignKey, Table, Text

from workyard.store.schema import metadata

init_runs = Table(
    "init_runs",
    metadata,
    Column("agent", ForeignKey("agents.id", ondelete="CASCADE"), primary_key=True),
    Column("workspace", ForeignKey("workspaces.id", ondelete="CASCADE"), primary_key=True),
    Column("birth", Text),  # of the folder that the rest is about
    Column("digest", Text, nullable=False),  # of the script that was last started there
    Column("call", Text, nullable=False),
    Column("in_place", Boolean, nullable=False),  # it succeeded, and has not been undone
    Column("undoable", Boolean, nullable=False),  # it succeeded, and changed files that undo covers
)
