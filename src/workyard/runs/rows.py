"""Keeps a run's row in step with its log, in the transaction of each event. So a run ends exactly once."""

from sqlalchemy import Connection, exists, select, update

from workyard import events as ev
from workyard.conversations.delegation.delegate_rows import root_of, with_delegates
from workyard.conversations.rights import is_run
from workyard.conversations.tables import conversations, decisions
from workyard.errors import Conflict
from workyard.runs.announcing import sending
from workyard.runs.settings import RunSettings
from workyard.runs.tables import runs
from workyard.store.schema import now
from workyard.tasks.records import TaskStatus, set_status
from workyard.values import Value
from workyard.values.changes import Changes

WAITS = (ev.DecisionRequested, ev.TurnInterrupted)
GOES_ON = (ev.DecisionAnswered, ev.DecisionExpired, ev.ResumeRequested)
_OF_DECISIONS = (ev.DecisionRequested, ev.DecisionAnswered, ev.DecisionExpired)


class Tally(Value):
    """What lists show of an ended run's evidence."""

    files_changed: int = 0
    lines_added: int = 0
    lines_removed: int = 0
    refused_hosts: tuple[str, ...] = ()
    stop_unconfirmed: bool = False
    """Its computer has not confirmed a Stop, so a command may still be running there."""


def update_rows(db: Connection, event: ev.Event, inherited: bool) -> None:
    if inherited or not is_run(run := root_of(event.conversation)):
        return
    if run != event.conversation and not isinstance(event, _OF_DECISIONS):
        return  # all that a delegate does to its run's row is to make it wait on a person
    this = update(runs).filter_by(id=run)
    if isinstance(event, WAITS):
        db.execute(this.filter_by(waiting_since=None).values(waiting_since=event.at))
    if isinstance(event, GOES_ON):
        family = with_delegates(db, [run])
        still_asks = exists().where(decisions.c.conversation.in_(family), decisions.c.status == "open")
        freed = this.filter_by(phase="live").where(~still_asks).values(waiting_since=None, reason=None)
        db.execute(freed if isinstance(event, ev.ByPerson) else freed.filter_by(reason=None))
    match event:
        case ev.DecisionRequested():
            sending.note_decision(db, run, event)
        case ev.TurnInterrupted():
            db.execute(this.values(reason="It has been cut off again and again, and may be the cause."))
        case ev.TurnEnded():
            tally = Tally(refused_hosts=event.evidence.refused_hosts, stop_unconfirmed=event.unconfirmed)
            end_run(db, run, event.outcome, event.reason, _counting(event.evidence.changes, tally))
        case ev.ChangesRecorded():
            so_far = Tally(**db.scalars(select(runs.c.tally).filter_by(id=run)).one())
            if not so_far.stop_unconfirmed:
                raise Conflict("Another server has recorded them.")
            tally = _counting(event.changes, Tally(refused_hosts=so_far.refused_hosts))
            db.execute(this.values(reason=None, tally=tally.model_dump()))
        case ev.StopRequested() if db.scalar(select(conversations.c.outcome).filter_by(id=run)):
            end_run(db, run, "stopped")  # its turn has not begun, so none will end


def end_run(
    db: Connection, run: str, outcome: ev.TurnOutcome, reason: str | None = None, tally: Tally | None = None
) -> None:
    """For one that has ended already, it does nothing."""
    ending = update(runs).filter_by(id=run).where(runs.c.phase != "ended")
    ending = ending.values(phase="ended", outcome=outcome, reason=reason, waiting_since=None, ended_at=now())
    row = db.execute(ending.values(tally=(tally or Tally()).model_dump()).returning(runs)).first()
    if row is None:
        return
    if outcome == "done" and RunSettings.model_validate(row.settings).mark_done:
        set_status(db, row.task, "done")
    else:
        settle_task(db, row.task)
    sending.note_ending(db, run)


def settle_task(db: Connection, task: str) -> None:
    """Once none of its runs is under way, it is ready for review, or else it is to do again."""
    outcomes = set(db.scalars(select(runs.c.outcome).filter_by(task=task).distinct()))
    if None not in outcomes:
        status: TaskStatus = "review" if "done" in outcomes else "todo"
        set_status(db, task, status, only_from="in_progress")


def _counting(changes: Changes, tally: Tally) -> Tally:
    counts = {
        "files_changed": len(changes.files) + changes.more_files,
        "lines_added": sum(file.lines_added or 0 for file in changes.files),
        "lines_removed": sum(file.lines_removed or 0 for file in changes.files),
    }
    return tally.model_copy(update=counts)
