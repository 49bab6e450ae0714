"""Keeping hold of descendants. Only Linux can do it fully; elsewhere a process group stands in."""

import os
import signal
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress

if sys.platform == "linux":
    from . import linux

SHIELDED = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2)


def shield() -> None:
    """Be deaf to a stray `pkill python`, and closed to debuggers. Forks inherit both."""
    for number in SHIELDED:
        signal.signal(number, signal.SIG_IGN)
    if sys.platform == "linux":
        linux.prctl(linux.PR_SET_DUMPABLE, 0)
        linux.prctl(linux.PR_SET_NAME, b"workyard")


def adopt_orphans() -> None:
    if sys.platform == "linux":
        linux.prctl(linux.PR_SET_CHILD_SUBREAPER, 1)


def child_alarm() -> int:
    """A descriptor that becomes readable when a child ends or stops."""
    alarm, bell = os.pipe()
    os.set_blocking(bell, False)
    signal.set_wakeup_fd(bell, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    return alarm


def reap(options: int = 0) -> Iterator[tuple[int, int]]:
    """The pid and wait status of each child that has news."""
    with suppress(ChildProcessError):
        while (news := os.waitpid(-1, os.WNOHANG | options))[0]:
            yield news


def any_left(group: int) -> bool:
    try:
        if sys.platform == "linux":
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        else:
            os.killpg(group, 0)
    except OSError:
        return False
    return True


def end_children(spare: Collection[int] = ()) -> None:
    """Kill and reap a generation at a time: each death hands this process the next one."""
    if sys.platform == "linux":
        spared = set(spare)
        while doomed := set(linux.families().get(os.getpid(), ())) - spared:
            for pid in doomed:
                try:
                    os.kill(pid, signal.SIGKILL)
                except PermissionError:  # started through sudo, which only an unconfined command can do
                    spared.add(pid)
            for pid in doomed - spared:
                os.waitpid(pid, 0)
