"""Reading a backup into an empty folder. Nothing is written outside it, or through a link."""

import gzip
import os
import shutil
import tarfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tarfile import TarFile, TarInfo

from pydantic import ValidationError

from workyard.backups.layout import DATABASE, FORMAT, MANIFEST, MAX_DEPTH, PARTS, Manifest, may_be_link
from workyard.computer.descriptors import open_folder
from workyard.errors import WorkyardError
from workyard.store.migrate import require_known
from workyard.values import Value

MAX_MANIFEST_BYTES = 100_000

_DAMAGE = (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile)


class _AnyFormat(Value):
    format: int


def is_backup(file: Path) -> bool:
    with suppress(*_DAMAGE), tarfile.open(file) as archive:
        return _begins_with_manifest(archive)
    return False


@contextmanager
def opened(file: Path) -> Iterator[tuple[TarFile, Manifest]]:
    """It is one that this version can read. Damage further on shows only when it is unpacked."""
    if not is_backup(file):
        raise WorkyardError(f"{file} is not a Workyard backup, or is cut short at its very start.")
    try:
        with tarfile.open(file) as archive:
            yield archive, _manifest(archive, file)
    except _DAMAGE as error:
        raise WorkyardError(f"{file} is cut short or damaged: {error}. Nothing was restored.") from None


def unpack(archive: TarFile, folder: Path, moved: Callable[[str], str]) -> None:
    """`moved` gives the path that a link should now name."""
    entries = iter(archive)
    next(entries)  # the manifest
    folders: dict[str, TarInfo] = {}
    with open_folder(str(folder)) as top:
        for entry in entries:
            around, _, base = entry.name.rpartition("/")
            if not (_is_plain(entry) and (around in folders if around else base in PARTS)):
                raise WorkyardError(
                    f"The backup holds {entry.name[:200]!r}, which Workyard never puts in one."
                )
            with open_folder(around, top) as parent:
                _create(archive, entry, parent, base, moved)
            if entry.isdir():
                folders[entry.name] = entry
        while archive.fileobj.read(1 << 20):  # only at its end does gzip check the sum
            pass
        if not (folder / DATABASE).is_file():
            raise EOFError("it has no database")
        for name, entry in reversed(folders.items()):
            with open_folder(name, top) as inner:
                _describe(inner, entry)


def _begins_with_manifest(archive: TarFile) -> bool:
    first = archive.next()
    return bool(first and first.name == MANIFEST and first.isfile() and first.size <= MAX_MANIFEST_BYTES)


def _manifest(archive: TarFile, file: Path) -> Manifest:
    first = archive.next()
    assert first
    content = archive.extractfile(first)
    assert content
    text = content.read()
    try:
        if (found := _AnyFormat.model_validate_json(text).format) > FORMAT:
            raise WorkyardError(
                f"{file} was written by a newer Workyard (format {found}; this one knows {FORMAT}). "
                "Upgrade Workyard."
            )
        manifest = Manifest.model_validate_json(text)
    except ValidationError:
        raise tarfile.ReadError(f"its {MANIFEST} cannot be read") from None
    require_known(manifest.revision, str(file))
    return manifest


def _is_plain(entry: TarInfo) -> bool:
    names = entry.name.split("/")
    if len(names) > MAX_DEPTH + 1 or {"", ".", ".."} & {*names} or "\0" in entry.name + entry.linkname:
        return False
    return entry.isdir() or entry.isfile() or (entry.issym() and may_be_link(entry.name))


def _create(archive: TarFile, entry: TarInfo, parent: int, base: str, moved: Callable[[str], str]) -> None:
    """Each way fails if the name is taken."""
    if entry.isdir():
        os.mkdir(base, 0o700, dir_fd=parent)
    elif entry.issym():
        os.symlink(moved(entry.linkname), base, dir_fd=parent)
    elif content := archive.extractfile(entry):
        with open(os.open(base, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=parent), "wb") as file:
            shutil.copyfileobj(content, file)
            file.flush()
            _describe(file.fileno(), entry)


def _describe(descriptor: int, entry: TarInfo) -> None:
    os.fchmod(descriptor, entry.mode & 0o777)
    os.utime(descriptor, (entry.mtime, entry.mtime))
