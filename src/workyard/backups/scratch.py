"""A private folder for one process at a time. What a killed one leaves there, the next removes."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workyard.computer.descriptors import open_folder
from workyard.computer.folders import remove_folder
from workyard.errors import Conflict


@contextmanager
def scratch_folder(folder: Path, if_taken: str) -> Iterator[Path]:
    """It locks the folder around it."""
    with open_folder(str(folder.parent.resolve())) as around:
        try:
            fcntl.flock(around, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict(if_taken) from None
        remove_folder(folder)
        folder.mkdir(mode=0o700)
        try:
            yield folder
        finally:
            remove_folder(folder)
