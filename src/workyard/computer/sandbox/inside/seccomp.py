"""A seccomp filter, assembled from a list of the system calls to refuse."""

import ctypes
import errno
import os
import struct
from collections import namedtuple
from collections.abc import Iterable, Iterator

from . import linux

ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
_NUMBERS = {
    "socket": (41, 198),
    "socketpair": (53, 199),
    "sendto": (44, 206),
    "sendmsg": (46, 211),
    "sendmmsg": (307, 269),
    "kill": (62, 129),
    "tkill": (200, 130),
    "tgkill": (234, 131),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
    "pidfd_open": (434, 434),
    "prlimit64": (302, 261),
    "io_uring_setup": (425, 425),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "shmat": (30, 196),
    "shmctl": (31, 195),
    "semop": (65, 193),
    "semctl": (66, 191),
    "semtimedop": (220, 192),
    "msgsnd": (69, 189),
    "msgrcv": (70, 188),
    "msgctl": (71, 187),
}

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER_AT, _ARCHITECTURE_AT, _ARGUMENTS_AT = 0, 4, 16
_ALLOW, _KILL, _REFUSE = 0x7FFF0000, 0x80000000, 0x00050000 | errno.EPERM
_X32_CALLS = 0x40000000
_WORD = 0xFFFFFFFF
_MODE_FILTER = 2

Test = namedtuple("Test", "offset mask value equal")
Refusal = tuple[str, *tuple[Test, ...]]
"""A system call, and what must all be true of its arguments for it to be refused."""


def equals(argument: int, value: int, mask: int = _WORD) -> Test:
    return Test(_ARGUMENTS_AT + 8 * argument, mask, value & _WORD, equal=True)


def differs(argument: int, value: int, mask: int = _WORD) -> Test:
    return equals(argument, value, mask)._replace(equal=False)


def number(name: str) -> int:
    return _NUMBERS[name][list(ARCHITECTURES).index(os.uname().machine)]


def install(refusals: Iterable[Refusal]) -> None:
    steps = [struct.pack("HBBI", *step) for step in _assemble(refusals)]
    code = ctypes.create_string_buffer(b"".join(steps))
    linux.prctl(linux.PR_SET_SECCOMP, _MODE_FILTER, struct.pack("HP", len(steps), ctypes.addressof(code)))


def _assemble(refusals: Iterable[Refusal]) -> Iterator[tuple[int, int, int, int]]:
    """Each step is an operation, how many steps to skip if it holds and if not, and an operand."""
    # Another calling convention numbers its calls differently, and so would slip past the list.
    yield _LOAD, 0, 0, _ARCHITECTURE_AT
    yield _IF_EQUAL, 0, 2, ARCHITECTURES[os.uname().machine]
    yield _LOAD, 0, 0, _NUMBER_AT
    yield _IF_AT_LEAST, 0, 1, _X32_CALLS
    yield _RETURN, 0, 0, _KILL
    for name, *on_arguments in refusals:
        tests = [Test(_NUMBER_AT, _WORD, number(name), equal=True), *on_arguments]
        for done, test in enumerate(tests, start=1):
            to_next_refusal = 3 * (len(tests) - done) + 1
            if_equal, if_not = (0, to_next_refusal) if test.equal else (to_next_refusal, 0)
            yield _LOAD, 0, 0, test.offset
            yield _AND, 0, 0, test.mask
            yield _IF_EQUAL, if_equal, if_not, test.value
        yield _RETURN, 0, 0, _REFUSE
    yield _RETURN, 0, 0, _ALLOW
