"""The servers and workers, for the operator."""

from datetime import datetime

from sqlalchemy import Connection, select

from workyard.cluster.membership import Role
from workyard.computers.tables import computers
from workyard.operations import Caller, Services, operation
from workyard.queue.tables import homes, processes
from workyard.runs.tables import runs
from workyard.values import Value
from workyard.workspaces.records import require_operator


class ServerProcess(Value):
    id: str
    role: Role
    host: str
    pid: int
    computer: str
    """That of its data folder."""
    computer_name: str
    takes_runs: bool
    runs: list[str]
    """Those that it has at work, or waiting on a person."""
    started_at: datetime
    seen_at: datetime
    """Its last heartbeat."""


@operation("GET", "/processes")
async def list_processes(services: Services, caller: Caller) -> list[ServerProcess]:
    """For the operator: the servers and workers that share a PostgreSQL database. On SQLite, none."""
    require_operator(caller)
    named = select(processes, computers.c.name.label("computer_name")).join(
        computers, computers.c.id == processes.c.computer
    )
    live = select(homes).join(runs, runs.c.id == homes.c.conversation).where(runs.c.phase == "live")

    def read(db: Connection) -> list[ServerProcess]:
        held = db.execute(live.order_by(runs.c.started_at)).all()
        return [
            ServerProcess(**row._asdict(), runs=[run for run, process in held if process == row.id])
            for row in db.execute(named.order_by(processes.c.role, processes.c.started_at))
        ]

    return await services.database.read(read)
