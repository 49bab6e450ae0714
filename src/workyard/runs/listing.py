"""Runs at a glance: the queue as it stands, and the history."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field
from sqlalchemy import Connection, Row, select

from workyard.computers.naming import ComputerBrief, briefs, unconfirmed_stop
from workyard.conversations.decisions import Decision, open_decisions
from workyard.conversations.listing import usage_by_conversation
from workyard.conversations.runtime import Runtime
from workyard.events import TurnOutcome
from workyard.operations import Caller, operation
from workyard.projects.people import Person
from workyard.projects.roles import Member, founding_project, member_of, memberships
from workyard.runs.queueing.line import PAUSED, Line, count_takers, is_stranded, read_line, slots_each
from workyard.runs.records import RUNS, RunAction, actions, reason_for
from workyard.runs.rows import Tally
from workyard.runs.settings import RunKind, RunSettings
from workyard.runs.tables import run_tags, runs
from workyard.store.matching import holds
from workyard.store.paging import PageSize, latest_first
from workyard.tasks.tables import tasks
from workyard.values import Value
from workyard.values.content import Usage

MAX_UP_NEXT = 100

RunStatus = (
    Literal["queued", "preparing", "working", "waiting", "paused", "blocked", "interrupted"] | TurnOutcome
)
QueueAction = Literal["pause", "set_slots"]


class Run(Tally):
    id: str
    project: str
    task: str
    title: str
    """That of its task."""
    status: RunStatus
    """`waiting` is for a decision. `blocked` is for a person to mend something and resume it.

    `interrupted`: it has begun, and nothing is advancing it, as when its computer has gone offline.
    """
    reason: str | None
    """Why it waits, or why it ended as it did."""
    behind: str | None
    """The run that has its turn in the same folder first."""
    decisions: list[Decision]
    """The open ones that the caller can answer."""
    kind: RunKind
    agent: str
    agent_name: str
    author: Person
    settings: RunSettings
    repository: str | None
    computer: ComputerBrief | None
    """Null while the server or any of its workers may yet take it."""
    folder: str | None
    workspace: str | None
    conversation: str | None
    """Its own id, once it has a log."""
    continues: str | None
    workflow: str | None
    """The one that started it, for as long as that exists."""
    quiet: bool
    """Its workflow fires more often than hourly, so its going well is not announced."""
    tags: list[str]
    usage: list[Usage]
    """One for each model."""
    created_at: datetime
    started_at: datetime | None
    waiting_since: datetime | None
    ended_at: datetime | None
    can: list[RunAction]


class RunPage(Value):
    runs: list[Run]
    next: str | None
    """The `before` of the following page, if there is one."""


class RunQueue(Value):
    slots: int
    """For each of the `workers`. All of the server's projects share them."""
    workers: int = 1
    """How many processes take runs. Only on PostgreSQL can there be more than one."""
    extra_slot: bool
    """Whether there is one more for now, since a run has waited an hour on a person."""
    slots_in_use: int
    paused: bool
    served: bool
    """Whether a server is working through it. If not, a run is carried out by waiting for it."""
    needs_you: list[Run]
    working: list[Run]
    up_next: list[Run]
    """In the order in which they would start."""
    more_up_next: int
    can: list[QueueAction]


@operation("GET", "/projects/{project}/queue")
async def get_run_queue(runtime: Runtime, caller: Caller, project: str) -> RunQueue:
    def read(db: Connection) -> RunQueue:
        member, line = member_of(db, caller, project), read_line(db)
        # Asked to sort them, SQLite would go through all of the project's runs in order.
        unended = db.execute(RUNS.where(runs.c.project == project, runs.c.ended_at.is_(None)))
        rows = {row.id: row for row in sorted(unended, key=lambda row: row.created_at)}
        queued = [rows.pop(run) for run in line.spots if run in rows]
        shown = described(db, runtime, caller, [*rows.values(), *queued[:MAX_UP_NEXT]], line)
        begun, up_next = shown[: len(rows)], shown[len(rows) :]
        theirs = [run for run in begun if run.waiting_since and run.author.id == caller.person]
        return RunQueue(
            slots=slots_each(db),
            workers=count_takers(db),
            extra_slot=bool(line.extra),
            slots_in_use=len(line.live),
            paused=project in line.paused,
            served=runtime.serving,
            needs_you=theirs,
            working=[run for run in begun if run not in theirs],
            up_next=up_next,
            more_up_next=len(queued) - len(up_next),
            can=queue_actions(db, member),
        )

    return await runtime.database.read(read)


@operation("GET", "/projects/{project}/runs")
async def list_runs(
    runtime: Runtime,
    caller: Caller,
    project: str,
    ended: bool = False,
    outcome: TurnOutcome | None = None,
    task: str | None = None,
    tag: str | None = None,
    workflow: str | None = None,
    search: Annotated[str | None, Field(max_length=200)] = None,
    before: str | None = None,
    limit: PageSize = 50,
) -> RunPage:
    """The latest assigned first or, of those that have `ended`, the latest ended. It searches titles."""
    when = runs.c.ended_at if ended else runs.c.created_at
    query = RUNS.where(runs.c.project == project, when.is_not(None))
    if outcome:
        query = query.where(runs.c.outcome == outcome)
    if task:
        query = query.where(runs.c.task == task)
    if workflow:
        query = query.where(runs.c.workflow == workflow)
    if tag:
        query = query.where(runs.c.id.in_(select(run_tags.c.run).filter_by(tag=tag)))
    if search:
        query = query.where(holds(tasks.c.title, search))

    def read(db: Connection) -> RunPage:
        member_of(db, caller, project)
        rows, more = latest_first(db, query, when, before, limit)
        return RunPage(runs=described(db, runtime, caller, rows), next=more)

    return await runtime.database.read(read)


def queue_actions(db: Connection, member: Member) -> list[QueueAction]:
    """The slots are every project's, so they are for the managers of the founding one."""
    founder = memberships(db, member.person).get(founding_project(db))
    allowed: dict[QueueAction, bool] = {
        "pause": member.has("manage_queue"),
        "set_slots": member.has("manage_queue") and founder is not None and founder.has("manage_queue"),
    }
    return [action for action, may in allowed.items() if may]


def described(
    db: Connection, runtime: Runtime, caller: Caller, rows: Sequence[Row[Any]], line: Line | None = None
) -> list[Run]:
    ids, members = [row.id for row in rows], memberships(db, caller.person)
    if line is None and any(row.phase != "ended" for row in rows):
        line = read_line(db)
    spent, brief = usage_by_conversation(db, ids), briefs(db)
    asked = open_decisions(db, runtime, caller, [row.id for row in rows if row.waiting_since])
    tags: defaultdict[str, list[str]] = defaultdict(list)
    for run, tag in db.execute(select(run_tags).where(run_tags.c.run.in_(ids)).order_by(run_tags.c.tag)):
        tags[run].append(tag)

    def where(row: Row[Any]) -> dict[str, object]:
        computer = brief(row.computer) if row.computer else None
        found: dict[str, object] = {"computer": computer}
        if row.unchecked:
            found["folder"] = row.unchecked["folder"]
        if computer and (
            row.tally.get("stop_unconfirmed") if row.tally else row.held and not computer.online
        ):
            found |= {"stop_unconfirmed": True, "reason": unconfirmed_stop(computer.name)}
        return found

    def one(row: Row[Any]) -> Run:
        spot = line.spots.get(row.id) if line else None
        status = status_of(runtime, row, paused=line is not None and row.project in line.paused)
        reason = reason_for(members[row.project], row)
        derived = {
            "status": status,
            "reason": spot.reason if spot else PAUSED if status == "paused" else reason,
            "behind": spot.behind if spot else None,
            "decisions": [decision for decision in asked if decision.conversation == row.id],
            "author": Person(id=row.author, name=row.author_name, email=row.email),
            "quiet": bool(row.occasion and row.occasion["quiet"]),
            "tags": tags[row.id],
            "usage": spent[row.id],
            "can": actions(members[row.project], row),
        }
        return Run.model_validate(row._asdict() | (row.tally or {}) | derived | where(row))

    return [one(row) for row in rows]


def status_of(runtime: Runtime, row: Row[Any], *, paused: bool) -> RunStatus:
    status: RunStatus = row.outcome or row.phase
    if row.phase != "live":
        return status
    if row.waiting_since:
        return "blocked" if row.reason else "waiting"
    advancing = runtime.is_advancing(row.id, row.holder, row.renewed_at)
    if is_stranded(row):
        return "interrupted"
    if paused and not advancing:
        return "paused"
    if advancing or runtime.serving:  # which picks up at once whatever nobody has
        return "working" if row.conversation else "preparing"
    return "interrupted"
