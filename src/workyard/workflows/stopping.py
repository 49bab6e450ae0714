"""A workflow pauses itself when it keeps failing or has lost its authority, and its owner is told."""

from typing import Any

from sqlalchemy import Connection, Row, Select, select, update

from workyard.runs.announcing.sending import note_pause
from workyard.runs.tables import runs
from workyard.store.schema import now
from workyard.workflows.records import workflow_row
from workyard.workflows.tables import firings, workflows

MAX_FAILURES = 3
"""In a row."""

UNCOUNTED: Select[Any] = (
    select(firings.c.id, firings.c.workflow, runs.c.outcome, runs.c.reason)
    .outerjoin(runs, runs.c.id == firings.c.run)
    .where(firings.c.outcome.is_(None), runs.c.id.is_(None) | (runs.c.phase == "ended"))
)
"""The firings whose runs have ended, or been deleted, since they were last looked at."""


def halt(db: Connection, row: Row[Any], reason: str) -> None:
    pausing = update(workflows).filter_by(id=row.id, state="active")
    pausing = pausing.values(state="paused", next_due=None, reason=reason, unheeded=True, updated_at=now())
    if db.execute(pausing).rowcount:
        note_pause(db, row.project, row.id, row.name, row.owner_name)


def count_endings(db: Connection, workflow: str) -> None:
    for ending in db.execute(UNCOUNTED.where(firings.c.workflow == workflow)).all():
        uncounted = update(firings).filter_by(id=ending.id, outcome=None)
        if not db.execute(
            uncounted.values(outcome=ending.outcome or "stopped", reason=ending.reason)
        ).rowcount:
            continue
        if ending.outcome == "done":
            db.execute(update(workflows).filter_by(id=workflow).values(failures=0))
        elif ending.outcome in ("failed", "budget_spent"):
            count_failure(db, workflow, ending.reason)


def count_failure(db: Connection, workflow: str, cause: str | None) -> None:
    """One that will not fire again has no later chance to be noticed, so it need fail only once."""
    db.execute(update(workflows).filter_by(id=workflow).values(failures=workflows.c.failures + 1))
    if (row := workflow_row(db, workflow)) is None:
        return
    said = "" if row.private or not cause else f" {cause}"
    if row.failures >= MAX_FAILURES:
        halt(db, row, f"It failed {row.failures} times in a row.{said}")
    elif row.next_due is None and row.trigger["kind"] == "once":
        halt(db, row, f"It failed.{said}")
