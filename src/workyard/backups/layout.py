"""A backup is a gzipped tar file: a manifest, then parts of the data folder, and last of all the database."""

import re
from datetime import datetime

from workyard.computer.engines import entries
from workyard.values import Value

FORMAT = 1
MANIFEST = "workyard-backup.json"
DATABASE = "state/workyard.db"
"""It is an SQLite file, whichever database it was copied from."""
PARTS = ("state", "work", entries.FILE)
MAX_DEPTH = 200


class Manifest(Value):
    format: int
    version: str
    """Of the Workyard that wrote it."""
    revision: str
    """Of the database's schema."""
    created_at: datetime
    home: str
    linked: dict[str, str]
    """Where each of Workyard's own folders really lay, if it was a link."""


def may_be_link(name: str) -> bool:
    """Only within a workspace or the like, where Workyard follows none."""
    return re.match(r"work(/[^/]+){3}", name) is not None
