"""Real servers and workers on one `Yard`, whose database is PostgreSQL."""

import json
import os
import shutil
import signal
from contextlib import ExitStack, contextmanager
from copy import copy
from pathlib import Path

from tests.support.server import Server
from tests.support.yard import eventually
from workyard.store.leases import EXPIRES_AFTER


class Worker:
    """With `own`, it has a data folder of that name to itself."""

    def __init__(self, yard, own=None):
        self.yard, self._flags, self._errors = copy(yard), (), yard.folder / "workers.log"
        if own:
            self.yard.home, self._flags = yard.folder / own, ("--name", own)
            self.yard.env = yard.env | {"WORKYARD_HOME": str(self.yard.home)}
            (self.yard.home / "state").mkdir(parents=True, exist_ok=True)
            shutil.copy(yard.home / "state/secret.key", self.yard.home / "state")

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
        assert "Traceback" not in self._errors.read_text(), self._errors.read_text()

    def start(self):
        with self._errors.open("a") as errors:
            self.process = self.yard.spawn("worker", "--json", *self._flags, stderr=errors)
        line = self.process.stdout.readline()
        assert line, self._errors.read_text()
        self.id, self.computer = json.loads(line).values()
        return self

    def stop(self, sending=signal.SIGTERM):
        self.process.send_signal(sending)
        self.process.send_signal(signal.SIGCONT)
        self.process.stdout.close()
        return self.process.wait()


class Cluster(ExitStack):
    def __init__(self, yard):
        super().__init__()
        self.yard, self.first = yard, None

    def server(self, *flags):
        """Its `owner` is signed in."""
        server = self.enter_context(Server(self.yard, *flags))
        if self.first:
            server.sign_in(self.first.owner.email)
        self.first = self.first or server
        return server

    def worker(self, own=None):
        return self.enter_context(Worker(self.yard, own))

    @property
    def owner(self):
        return self.first.owner

    def set_queue(self, **changes):
        return self.owner.ok("PATCH", f"/projects/{self.owner.project}/queue", changes)

    def assign(self, title, *, through=None, **more):
        owner = (through or self.first).owner
        return owner.ok("POST", f"/projects/{owner.project}/runs", {"task": {"title": title}, **more})["id"]

    def run(self, run):
        return self.owner.ok("GET", f"/runs/{run}")

    def ended(self, run):
        """Asking a server again and again would take the processor from the work."""
        with self.yard.database() as db:
            eventually(lambda: db.execute("SELECT ended_at FROM runs WHERE id = %s", [run]).fetchone()[0])
        return self.run(run)

    def runs_by_process(self):
        return {each["id"]: each["runs"] for each in self.owner.ok("GET", "/processes")}

    @contextmanager
    def frozen(self, worker, *, hurried):
        """If `hurried`, all that it last wrote is dated back, in place of waiting for its lease to expire."""
        worker.process.send_signal(signal.SIGSTOP)
        try:
            stat = Path(f"/proc/{worker.process.pid}/stat")
            eventually(lambda: stat.read_text().rpartition(")")[2].split()[0] == "T")
            if hurried:
                seconds = EXPIRES_AFTER.total_seconds()
                for lock in (self.yard.home / "state/snapshots").glob("*.lock"):
                    os.utime(lock, (lock.stat().st_mtime - seconds,) * 2)
                earlier = f"- interval '{seconds} seconds'"
                self.yard.sql(
                    f"UPDATE logs SET renewed_at = renewed_at {earlier} WHERE holder = '{worker.id}'"
                )
                self.yard.sql(f"UPDATE processes SET seen_at = seen_at {earlier} WHERE id = '{worker.id}'")
            yield
        finally:
            worker.process.send_signal(signal.SIGCONT)
