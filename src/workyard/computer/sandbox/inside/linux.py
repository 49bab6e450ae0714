"""The Linux calls that the standard library does not wrap."""

import ctypes
import os
from contextlib import suppress

PR_SET_DUMPABLE = 4
PR_SET_NAME = 15
PR_SET_SECCOMP = 22
PR_SET_CHILD_SUBREAPER = 36
PR_SET_NO_NEW_PRIVS = 38

_libc = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: int | bytes | None) -> int:
    """Call into libc. Bytes are passed by address, and failure is an `OSError`."""
    words = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    result: int = getattr(_libc, function)(*words)
    if result == -1:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def prctl(option: int, first: int | bytes, second: int | bytes = 0) -> None:
    call("prctl", option, first, second, 0, 0)


def families() -> dict[int, list[int]]:
    """The children of every process that can be seen, by parent."""
    children: dict[int, list[int]] = {}
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb") as stat:
            _, _, after_name = stat.read().rpartition(b")")
            children.setdefault(int(after_name.split()[1]), []).append(int(pid))
    return children
