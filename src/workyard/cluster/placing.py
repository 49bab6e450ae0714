"""Where a conversation is advanced: at its home, or else a chat on a server and a run from a queue."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, insert, select

from workyard.computers.records import computer_of
from workyard.conversations.rights import is_run
from workyard.conversations.tables import conversations
from workyard.queue.tables import homes, processes
from workyard.runs.queueing.line import slots_each
from workyard.runs.settings import RunSettings
from workyard.runs.tables import runs
from workyard.store.schema import logs
from workyard.tasks.tables import attachments
from workyard.words import SERVER
from workyard.workspaces.tables import workspaces


@dataclass(frozen=True)
class AtProcess:
    process: str


@dataclass(frozen=True)
class InQueue:
    computer: str
    places: int
    """For each process that takes from it."""


@dataclass(frozen=True)
class Homeless:
    """It is for this process, which is to become its home."""


Place = AtProcess | InQueue | Homeless | None
"""With none, it waits for a server to start."""


class Placer:
    def __init__(self, process: str, computer: str) -> None:
        self._process = process
        self._computer = computer
        self._sent: dict[str, str] = {}
        """The queue on which this process has put each run that has no computer yet."""

    def place(self, db: Connection, root: str) -> Place:
        """`root` is a chat or a run."""
        if home := _home_of(db, root):
            return AtProcess(home)
        here, live = AtProcess(self._process), db.execute(select(processes).order_by(processes.c.id)).all()
        run = db.execute(select(runs).filter_by(id=root)).first() if is_run(root) else None
        known = db.execute(_KNOWN.where(conversations.c.id == root)).first()
        if not (run.phase == "live" if run else known):
            return here  # there is nothing to do, or only to tidy up
        computer = computer_of(db, (known and known.computer) or (run and run.computer) or SERVER)
        if computer.kind == "paired" and computer.process in (each.id for each in live):
            return Homeless() if computer.process == self._process else AtProcess(str(computer.process))
        takers = [each.computer for each in live if each.takes_runs]
        # With nobody to take a run, a server can still say that its computer is offline, or stop it.
        unmanned = computer.id not in takers and (computer.id != SERVER or (known and known.held))
        # A task's attachments lie in the servers' folder, so one of them works on the worker from afar.
        if run is None or unmanned or (computer.kind == "worker" and _has_attachments(db, run)):
            servers = [each.id for each in live if each.role == "server"]
            if self._process in servers:
                return Homeless() if computer.online else here
            return AtProcess(servers[0]) if servers else None
        if run.computer is None and set(takers) - {SERVER} and _can_go_anywhere(db, run):
            return InQueue(self._least_busy(db, root, takers), slots_each(db))
        return InQueue(computer.id, slots_each(db))

    def settle(self, db: Connection, root: str) -> str:
        """Become its home, unless it has one by now. Returns the home."""
        if home := _home_of(db, root):
            return home
        if db.scalar(select(logs.c.id).filter_by(id=root)):
            db.execute(insert(homes).values(conversation=root, process=self._process))
        return self._process

    def move_out(self, db: Connection, root: str) -> None:
        db.execute(delete(homes).filter_by(conversation=root, process=self._process))

    def take(self, db: Connection, run: str) -> bool:
        """Off this process's queue. Since it was put there, it may have begun in another folder."""
        row = db.execute(_TAKEN, {"run": run}).first()
        if row is None or row.computer not in (None, self._computer):
            return False
        if row.process is None:
            db.execute(insert(homes), {"conversation": run, "process": self._process})
        return row.process in (None, self._process)

    def _least_busy(self, db: Connection, run: str, takers: Sequence[str]) -> str:
        live = db.execute(select(runs.c.id, runs.c.computer).filter_by(phase="live")).all()
        for each in set(self._sent) - {each for each, computer in live if not computer}:
            self._sent.pop(each, None)
        load = Counter(computer or self._sent.get(each) for each, computer in live if each != run)
        self._sent[run] = least = min(takers, key=lambda computer: load[computer] / takers.count(computer))
        return least


_KNOWN = select(conversations.c.held, workspaces.c.computer).join(workspaces)
_TAKEN = (
    select(runs.c.computer, homes.c.process)
    .outerjoin(homes, homes.c.conversation == runs.c.id)
    .where(runs.c.id == bindparam("run"), runs.c.phase == "live")
)


def _home_of(db: Connection, root: str) -> str | None:
    home: str | None = db.scalar(select(homes.c.process).filter_by(conversation=root))
    return home


def _can_go_anywhere(db: Connection, run: Row[Any]) -> bool:
    """It needs nothing of the server's machine: no folder, attachment, repository or sign-in."""
    settings = RunSettings.model_validate(run.settings)
    clones = run.repository is None or (run.repository.startswith("http") and not settings.sign_in)
    stays = _has_attachments(db, run) or run.private or settings.model.engine
    return bool(run.new_folder and clones and not stays)


def _has_attachments(db: Connection, run: Row[Any]) -> bool:
    return bool(db.scalar(select(attachments.c.task).filter_by(task=run.task).limit(1)))
