"""Reading a package's files from a folder or a zip file. Hidden files, such as `.env`, are left out."""

import io
import stat
import zipfile
import zlib
from collections import deque
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from workyard.computer.visiting import Visit
from workyard.errors import InvalidInput, NotFound, TooLarge
from workyard.packages.manifest import FILE, plain_path
from workyard.policy.boundary import is_within

MAX_FILES = 2_000
MAX_PACKAGE_BYTES = 20_000_000
MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 500

_TOO_MANY = f"The package is over the limit of {MAX_FILES:,} files and folders."
_TOO_LARGE = f"The package is over the limit of {MAX_PACKAGE_BYTES // 10**6} MB."


async def from_folder(here: Visit, path: str = "") -> dict[str, bytes]:
    """A link counts as what it leads to, which must be in the package."""
    top = await here.locate(path)
    try:
        await here.files.fetch(await here.locate(f"{here.relative(top)}/{FILE}"), 0)
    except NotFound:
        raise InvalidInput(f"There is no {FILE} in {path or top}.") from None
    files: dict[str, bytes] = {}
    pending, count, room = deque([("", top)]), 0, MAX_PACKAGE_BYTES
    while pending:
        prefix, folder = pending.popleft()
        entries, total = await here.files.entries(folder, MAX_FILES)
        if (count := count + total) > MAX_FILES:
            raise TooLarge(_TOO_MANY)
        for entry in (each for each in entries if not is_left_out(each.name)):
            name, real = _checked(prefix + entry.name), f"{folder}/{entry.name}"
            if entry.kind == "link" and not is_within(real := await here.files.locate(real), top):
                raise InvalidInput(f"{name} is a link that leads out of the package's folder.")
            if entry.kind == "link" and is_left_out(real.removeprefix(top)):
                raise InvalidInput(f"{name} is a link to a hidden file, and those are left out.")
            if entry.kind == "folder":
                pending.append((f"{name}/", real))
                continue
            files[name], size = await here.files.fetch(real, room)
            if (room := room - size) < 0:
                raise TooLarge(_TOO_LARGE)
    _check_tree(files)
    return files


def from_zip(content: bytes) -> dict[str, bytes]:
    """The package is at its top, or in the one folder that is there."""
    try:
        with zipfile.ZipFile(io.BytesIO(content), metadata_encoding="utf-8") as archive:
            files = {name: _unpacked(archive, member) for name, member in _members(archive).items()}
    except UnicodeDecodeError:
        raise InvalidInput(
            "A name in that zip file is not UTF-8. Zip it with UTF-8 names, or rename it."
        ) from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError):
        raise InvalidInput("That is not a zip file, or it is damaged.") from None
    _check_tree(files)
    if FILE not in files and len({name.partition("/")[0] for name in files}) == 1:
        return {name.partition("/")[2]: each for name, each in files.items()}
    return files


def from_zip_file(path: Path) -> dict[str, bytes]:
    if path.stat().st_size > MAX_PACKAGE_BYTES:
        raise TooLarge(_TOO_LARGE)
    return from_zip(path.read_bytes())


def as_zip(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def is_left_out(path: str) -> bool:
    return any(name.startswith(".") or name in ("__pycache__", "__MACOSX") for name in path.split("/"))


def _members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    members: dict[str, zipfile.ZipInfo] = {}
    for member in (each for each in archive.infolist() if not each.filename.endswith(("/", "\\"))):
        name = _checked(member.filename)
        if is_left_out(name):
            continue
        if stat.S_ISLNK(member.external_attr >> 16):
            raise InvalidInput(f"{name} is a link. Put the file itself in the zip file.")
        if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InvalidInput(f"{name} is encrypted or unusually compressed. Make a plain zip file.")
        members[name] = member
        if len(members) > MAX_FILES:
            raise TooLarge(_TOO_MANY)
    if sum(member.file_size for member in members.values()) > MAX_PACKAGE_BYTES:
        raise TooLarge(_TOO_LARGE)
    return members


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Asked for all of it, the library would inflate a member that lies about its size."""
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def _checked(name: str) -> str:
    try:
        path = plain_path(name)
    except ValueError as error:
        raise InvalidInput(f"{error}.") from None
    if len(path.encode()) > MAX_PATH_BYTES or max(map(len, path.encode().split(b"/"))) > MAX_NAME_BYTES:
        raise InvalidInput(
            f"The path {path[:80]}… is over the limit of {MAX_PATH_BYTES} bytes, "
            f"or a name in it over {MAX_NAME_BYTES}."
        )
    return path


def _check_tree(files: Collection[str]) -> None:
    """A zip file need not list its folders, and a backslash in a file's name makes one."""
    folders: set[str] = set()
    for path in files:
        folders.update(map(str, PurePosixPath(path).parents[:-1]))
        if len(files) + len(folders) > MAX_FILES:
            raise TooLarge(_TOO_MANY)
    if clashes := folders.intersection(files):
        raise InvalidInput(f"The package has {min(clashes)} both as a file and as a folder.")
