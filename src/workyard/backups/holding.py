"""Work that was under way in a backup may have gone on after it. None of it goes on again by itself."""

from sqlalchemy import Connection, insert, select, union, update

from workyard.app import open_app
from workyard.cluster.membership import bury
from workyard.conversations.recovery import unfinished
from workyard.conversations.tables import conversations
from workyard.events import StopRequested
from workyard.projects.tables import projects
from workyard.queue.tables import pauses, processes
from workyard.runs.tables import runs
from workyard.settings import Settings
from workyard.store.leases import abandon_all
from workyard.store.schema import now
from workyard.workflows.tables import workflows

REASON = "It was under way when the backup was taken, and may have gone further since."


async def hold_work(settings: Settings) -> tuple[list[str], list[str]]:
    """Returns the conversations that it has stopped, and the names of the projects that it has paused."""
    async with open_app(settings, {}) as (runtime, operator):
        paused = await runtime.database.write(_hold_runs)
        stopped = await runtime.database.read(unfinished)
        for conversation in stopped:
            await runtime.log.append(conversation, StopRequested(by=operator.person, reason=REASON))
        return stopped, paused


def _hold_runs(db: Connection) -> list[str]:
    abandon_all(db)
    bury(db, db.scalars(select(processes.c.id)).all())
    unbegun = update(runs).filter_by(phase="live").where(runs.c.id.not_in(select(conversations.c.id)))
    db.execute(unbegun.values(phase="queued", reason=None, waiting_since=None))
    owing = union(
        select(runs.c.project).filter_by(phase="queued"),
        select(workflows.c.project).where(workflows.c.next_due <= now()),
    )
    going = select(projects).where(projects.c.id.in_(owing), projects.c.id.not_in(select(pauses.c.project)))
    for project in (found := db.execute(going).all()):
        db.execute(insert(pauses).values(project=project.id))
    return [project.name for project in found]
