"""Taking a backup, with or without a server at work. It changes nothing, and so never upgrades the schema."""

import os
import tarfile
import tempfile
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from workyard.backups.layout import DATABASE, FORMAT, MANIFEST, PARTS, Manifest
from workyard.backups.packing import SCRATCH, Packer, linked_folders
from workyard.backups.scratch import scratch_folder
from workyard.backups.unpacking import is_backup
from workyard.computer.descriptors import open_folder
from workyard.errors import InvalidInput, NotFound, WorkyardError
from workyard.history.passages.gin import copy_to_sqlite
from workyard.settings import Settings
from workyard.store.copying import copy_to_file
from workyard.store.schema import now
from workyard.values import Value


class Backup(Value):
    file: str
    created_at: datetime
    files: int
    bytes: int
    left_out: list[str]
    """Each with why."""


def take_backup(settings: Settings, file: Path) -> Backup:
    """The database is copied first. Whatever it names was on disk by then, and so is copied too."""
    home, file = settings.home, Path(os.path.realpath(file))
    if not settings.state.is_dir():
        raise NotFound(f"There is no installation in {home} to back up. Check WORKYARD_HOME.")
    linked = linked_folders(home)
    _check_place(file, [*(home / part for part in PARTS), *map(Path, linked.values())])
    with scratch_folder(home / SCRATCH, "Another backup of this data folder is being taken.") as scratch:
        created_at, copy = now(), scratch / "database"
        manifest = Manifest(
            format=FORMAT,
            version=version("workyard"),
            revision=copy_to_file(home / DATABASE, settings.database_url, copy, copy_to_sqlite),
            created_at=created_at,
            home=str(home),
            linked=linked,
        )
        try:
            packer = _write(file, manifest, copy)
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
            raise WorkyardError(f"{file} was not written: {cause}.") from error
    size = file.stat().st_size
    return Backup(
        file=str(file), created_at=created_at, files=packer.files, bytes=size, left_out=packer.left_out
    )


def _check_place(file: Path, copied: list[Path]) -> None:
    if not file.parent.is_dir():
        raise InvalidInput(f"There is no folder {file.parent}.")
    if any(map(file.is_relative_to, copied)):
        raise InvalidInput(f"{file} lies within what is backed up. Name a file outside the data folder.")
    if file.exists() and not (file.is_file() and (file.stat().st_size == 0 or is_backup(file))):
        raise InvalidInput(f"{file} exists, and only an earlier backup is replaced. Name another file.")


def _write(file: Path, manifest: Manifest, database: Path) -> Packer:
    """All of it, or the file stays as it was."""
    descriptor, partial = tempfile.mkstemp(dir=file.parent, prefix="workyard-", suffix=".partial")
    try:
        with open(descriptor, "wb") as out:
            with tarfile.open(fileobj=out, mode="w:gz", compresslevel=3) as archive:
                packer = Packer(archive, Path(manifest.home))
                packer.add_bytes(MANIFEST, manifest.model_dump_json(indent=1).encode())
                packer.add_parts()
                packer.add_own(DATABASE, database)
            out.flush()
            os.fsync(descriptor)
        os.replace(partial, file)
    finally:
        Path(partial).unlink(missing_ok=True)
    with open_folder(str(file.parent)) as folder:
        os.fsync(folder)
    return packer
