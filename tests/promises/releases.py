"""Each release has a folder here: its public surface, and two backups of an installation that it made."""

from importlib.metadata import version
from pathlib import Path

from workyard.backups.unpacking import opened

FOLDER = Path(__file__).with_name("releases")
CURRENT = FOLDER / version("workyard")
RELEASES = sorted(FOLDER.glob("[0-9]*"))
KEY = "sk-sample-key"
"""The provider's, in each installation."""


def revision_of(release):
    with opened(release / "sqlite.tar.gz") as (_, manifest):
        return manifest.revision
