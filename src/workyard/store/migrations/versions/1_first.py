"""The first release."""

from workyard.store.migrations.first import agents, computers, conversations, packages, projects, runs

revision = "1"
down_revision = None


def upgrade() -> None:
    for tables in (projects, agents, conversations, runs, packages, computers):
        tables.create()
