"""When a folder was made. Unlike its inode's number, that is not passed on to the next one at its path."""

import ctypes
import os
import struct
import sys

from workyard.computer.descriptors import open_folder

_AT_EMPTY_PATH, _STATX_BTIME, _STATX_BYTES = 0x1000, 0x800, 256
_MASK_AND_BIRTH = struct.Struct("=I76xqI")


def birth_of(path: str) -> str | None:
    """`None` where the file system does not record it."""
    with open_folder(path) as folder:
        if sys.platform == "darwin":
            return str(os.fstat(folder).st_birthtime)
        found = ctypes.create_string_buffer(_STATX_BYTES)  # Python's `stat` does not give it on Linux
        ctypes.CDLL(None).statx(folder, b"", _AT_EMPTY_PATH, _STATX_BTIME, found)
    mask, seconds, nanoseconds = _MASK_AND_BIRTH.unpack_from(found)
    return f"{seconds}.{nanoseconds:09}" if mask & _STATX_BTIME else None
