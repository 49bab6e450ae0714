"""A real server whose data folder is a small disk of its own, and gauges for what its process holds."""

import gc
import os
import signal
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import repeat
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.soak.cells import cell, enter, seen_from
from tests.support.forks import Forked
from tests.support.postgres import PostgresServer
from tests.support.yard import THOROUGH, Yard, eventually

DISK_BYTES = (384 if THOROUGH else 64) * 2**20


@contextmanager
def yard_on_small_disk(folder, model, database):
    """PostgreSQL's tables share the disk. Its WAL does not, since it shuts down when that has no room."""
    (disk := folder / "disk").mkdir()
    with cell("--dev-bind", "/", "/", "--size", DISK_BYTES, "--tmpfs", disk) as holder, ExitStack() as stack:
        yard = _SmallYard(folder, model, holder)
        if database == "postgres":
            outside = Path(stack.enter_context(TemporaryDirectory()))
            server = _PostgresInCell(outside, holder, disk / "postgres").create(f"--waldir={outside}/wal")
            stack.callback(server.stop)
            server.start()
            yard.env["WORKYARD_DATABASE_URL"] = server.url("postgres")
        yield yard


class _PostgresInCell(PostgresServer):
    user = None

    def __init__(self, folder, holder, data):
        super().__init__(folder)
        self.data, self._holder, self._data_inside = seen_from(holder, data), holder, data

    def _execute(self, program, *arguments):
        not_root = ["bwrap", "--unshare-user", "--uid", "1", "--gid", "1", "--dev-bind", "/", "/"]
        command = [*not_root, "--chdir", self.folder, program, "--pgdata", self._data_inside, *arguments]
        inside = ["nsenter", "--target", str(self._holder), "--user", "--mount", "--preserve-credentials"]
        return subprocess.run([*inside, *command], capture_output=True, text=True)


class _SmallYard(Yard):
    def __init__(self, folder, model, holder):
        super().__init__(folder, model)
        self.holder, self.home = holder, folder / "disk/data"
        self.env["WORKYARD_HOME"] = str(self.home)

    def spawn(self, *arguments, stderr=subprocess.PIPE):
        prepare = partial(_prepare, self.holder, self.folder / "blocks")
        return Forked(arguments, env=self.environ, stdout=subprocess.PIPE, stderr=stderr, prepare=prepare)

    @contextmanager
    def disk_full(self):
        """Gives a way to fill it again, since the server frees a little as it goes."""
        filler = seen_from(self.holder, self.folder / "disk/filler")
        assert os.statvfs(filler.parent).f_blocks * os.statvfs(filler.parent).f_frsize == DISK_BYTES

        def fill():
            with pytest.raises(OSError, match="No space left"), filler.open("ab", buffering=0) as file:
                file.writelines(repeat(bytes(2**20)))

        fill()
        yield fill
        filler.unlink()

    def processes(self):
        """Those that work in the data folder, such as what a command left running, orphans included."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if (process / "cwd").readlink().is_relative_to(self.home):
                    found.append((process / "cmdline").read_bytes())
        return found

    def memory(self, server):
        """Resident megabytes and, after a collection, Python's allocated blocks and the logs it holds."""
        (report := self.folder / "blocks").write_text("")
        server.process.send_signal(signal.SIGUSR1)
        blocks, journals = map(int, eventually(report.read_text).split())
        pages = int(Path(f"/proc/{server.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGESIZE") // 2**20, blocks, journals


def children(server):
    """Zombies too."""
    threads = Path(f"/proc/{server.process.pid}/task").glob("*/children")
    with suppress(OSError):  # a thread has ended
        return [child for thread in threads for child in thread.read_text().split()]
    return children(server)


def descriptors(server):
    """How many it has of each file, or of each kind that has no path."""
    held = Counter()
    for descriptor in Path(f"/proc/{server.process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            held[os.readlink(descriptor).partition(":")[0]] += 1
    return held


def _prepare(holder, report):
    """Minutes pass as seconds, and memory is counted when asked for."""
    from workyard.conversations import runtime
    from workyard.engine.journal import Journal
    from workyard.server import chores

    def count(*_):
        gc.collect()
        journals = sum(type(each) is Journal for each in gc.get_objects())
        report.write_text(f"{sys.getallocatedblocks()} {journals}")

    enter(holder)
    runtime.IDLE_SECONDS, chores.CHORES_EVERY_SECONDS = 1, 1
    signal.signal(signal.SIGUSR1, count)
