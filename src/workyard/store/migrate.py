"""Brings a database to the schema that this version needs."""

import re
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from workyard.errors import WorkyardError

HEAD = "1"
"""The newest revision. They count from 1. Knowing it here spares every start the import of Alembic."""

SCRIPTS = Path(__file__).with_name("migrations")


def migrate(connection: Connection, to: str | None = None) -> None:
    """As far as `to`, or else all the way."""
    if revision_of(connection) == (to := to or HEAD):
        return
    from alembic.command import upgrade
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    upgrade(config, to)


def is_current(connection: Connection) -> bool:
    return revision_of(connection) == HEAD


def revision_of(connection: Connection) -> str | None:
    """`None` if the database is empty. One that this version cannot read is refused."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    found = str(connection.scalar(text("SELECT version_num FROM alembic_version")))
    require_known(found, "The database")
    return found


def require_known(revision: str, subject: str) -> None:
    if not re.fullmatch("[1-9][0-9]{0,8}", revision):
        raise WorkyardError(
            f"{subject} was not written by a release of Workyard (schema {revision}), and is left as it is. "
            "Start with a new data folder (WORKYARD_HOME) and database."
        )
    if int(revision) > int(HEAD):
        raise WorkyardError(
            f"{subject} was written by a newer Workyard (schema {revision}; this one knows {HEAD}). "
            "Upgrade Workyard."
        )
