"""Restoring a backup. It is made ready in a folder apart, and what it replaces is set aside, not removed."""

import fcntl
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from gzip import BadGzipFile
from pathlib import Path

from workyard.backups.holding import hold_work
from workyard.backups.layout import DATABASE, PARTS
from workyard.backups.relocating import Relocation
from workyard.backups.scratch import scratch_folder
from workyard.backups.unpacking import opened, unpack
from workyard.errors import Conflict, WorkyardError
from workyard.history.passages.gin import copy_from_sqlite
from workyard.settings import Settings
from workyard.store import moving, whereabouts
from workyard.store.schema import now
from workyard.store.sqlite import alone
from workyard.values import Value


class Restored(Value):
    home: str
    created_at: datetime
    """When the backup was."""
    set_aside: str | None
    """The data folder that now has what was here before."""
    stopped: list[str]
    """The conversations and runs that were under way."""
    paused: list[str]
    """The names of the projects whose queues had runs to start."""


async def restore_backup(settings: Settings, file: Path) -> Restored:
    home, url = settings.home, settings.database_url
    with opened(file) as (archive, manifest):
        _require_unused(settings)
        if url:
            moving.require_vacant(url)
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with scratch_folder(home / "restoring", f"Another backup is being restored into {home}.") as ready:
            relocation = Relocation(manifest, home)
            try:
                unpack(archive, ready, relocation.moved)
                relocation.apply(ready)
                stopped, paused = await hold_work(Settings(home=ready))
                os.sync()
                _require_unused(settings)
                with _exchanged(home, ready) as aside:
                    if url:  # last, since its commit alone cannot be taken back
                        os.sync()
                        with alone(home / DATABASE) as source:
                            database, _ = moving.copy_whole(source, url, copy_from_sqlite)
            except BadGzipFile:
                raise  # `opened` explains it
            except (OSError, sqlite3.Error) as error:
                raise WorkyardError(
                    f"{file} could not be restored, so the data folder is as it was: {error}."
                ) from error
    if url:
        (home / DATABASE).unlink()
        whereabouts.note_postgres(home / DATABASE, database)
    return Restored(
        home=str(home), created_at=manifest.created_at, set_aside=aside, stopped=stopped, paused=paused
    )


def _require_unused(settings: Settings) -> None:
    """Each process that works in a data folder holds a lock in it."""
    for path in [settings.state, *settings.state.glob("*.lock"), *settings.state.glob("processes/*")]:
        with suppress(FileNotFoundError):
            lock = os.open(path, os.O_RDONLY)
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                raise Conflict(
                    f"Workyard is running on {settings.home}. Stop the server and any other command first, "
                    "or set WORKYARD_HOME to a new folder."
                ) from None
            finally:
                os.close(lock)


@contextmanager
def _exchanged(home: Path, ready: Path) -> Iterator[str | None]:
    """Gives the folder of what was set aside. If a step or the block fails, every step is taken back."""
    aside, present = None, [part for part in PARTS if os.path.lexists(home / part)]
    with ExitStack() as undo:
        moves = [(ready / part, home / part) for part in reversed(PARTS) if (ready / part).exists()]
        if present:
            aside = tempfile.mkdtemp(dir=home, prefix=f"replaced-{now():%Y-%m-%d}-")
            undo.callback(os.rmdir, aside)
            moves = [(home / part, Path(aside, part)) for part in present] + moves
        for source, target in moves:
            source.rename(target)
            undo.callback(target.rename, source)
        yield aside
        undo.pop_all()
