"""A keeper is the ancestor of all that one command starts, and so can end all of it.

host                                   keeper
the request, as one line of JSON -->
                                 <--   the exit code, as one line
end of file                      -->   (kills whatever is left)
                                 <--   end of file, once nothing is left
"""

import json
import os
import select
import signal
import socket
from contextlib import suppress

from . import tree


def keep(channel: int, stdout: int, stderr: int) -> None:
    for descriptor in (channel, stdout, stderr):
        os.set_inheritable(descriptor, False)
    host = socket.socket(fileno=channel)
    tree.adopt_orphans()
    with host.makefile("rb") as lines:
        request = json.loads(lines.readline())
    alarm = tree.child_alarm()
    try:
        leader = _spawn(stdout, stderr, **request)
    except OSError as error:
        os.write(stderr, os.fsencode(f"{error.filename}: {error.strerror}\n"))
        host.sendall(b"127\n")
    else:
        os.close(stdout)
        os.close(stderr)
        _watch(leader, host, alarm)


def _spawn(stdout: int, stderr: int, argv: list[str], cwd: str, environment: dict[str, str]) -> int:
    os.chdir(cwd)
    return os.posix_spawn(
        argv[0],
        argv,
        environment,
        file_actions=[(os.POSIX_SPAWN_DUP2, stdout, 1), (os.POSIX_SPAWN_DUP2, stderr, 2)],
        setsid=True,
        setsigmask=(),
        setsigdef=(*tree.SHIELDED, signal.SIGPIPE, signal.SIGXFSZ),
    )


def _watch(leader: int, host: socket.socket, alarm: int) -> None:
    while host.fileno() not in select.select([host.fileno(), alarm], [], [])[0]:
        os.read(alarm, 4096)
        for pid, status in tree.reap():
            if pid == leader:
                code = os.waitstatus_to_exitcode(status)
                with suppress(OSError):
                    host.sendall(b"%d\n" % (code if code >= 0 else 128 - code))
        if not tree.any_left(leader):
            return
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
    tree.end_children()
