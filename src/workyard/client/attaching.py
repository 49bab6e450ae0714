"""Files on this machine that go along with a message."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from workyard.client.api import Api
from workyard.conversations.composing.sent_files import MAX_UPLOAD_BYTES
from workyard.conversations.composing.uploads import add_upload, remove_upload
from workyard.errors import InvalidInput, WorkyardError


def attachable(path: Path) -> Path:
    if not path.is_file():
        raise InvalidInput(f"There is no file {path}.")
    if path.stat().st_size > MAX_UPLOAD_BYTES:
        raise InvalidInput(f"{path} is over the limit of {MAX_UPLOAD_BYTES // 10**6} MB for a file.")
    return path


@asynccontextmanager
async def uploaded(api: Api, paths: Sequence[Path]) -> AsyncIterator[list[str]]:
    """Gives a message's `uploads`. If it is not sent, none is left waiting."""
    uploads: list[str] = []
    try:
        for path in [*map(attachable, paths)]:
            uploads += [(await api(add_upload, path.name, path.read_bytes())).id]
        yield uploads
    except Exception:
        for upload in uploads:
            with suppress(WorkyardError):
                await api(remove_upload, upload)
        raise
