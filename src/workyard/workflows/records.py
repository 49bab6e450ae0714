"""What a workflow is, and who may do what with one."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import islice
from typing import Any, Literal

from sqlalchemy import Connection, Row, Select, select

from workyard.agents.tables import agents
from workyard.conversations.runtime import Runtime
from workyard.errors import NotFound
from workyard.operations import Caller
from workyard.projects.people import Person
from workyard.projects.roles import Member, memberships
from workyard.projects.tables import people
from workyard.runs.profiles.records import RunProfileSettings
from workyard.store.schema import now
from workyard.values import Value
from workyard.values.terms import Budget
from workyard.words import CatchUp
from workyard.workflows.firings import FIRINGS, Firing, firings_described, may_inspect
from workyard.workflows.tables import firings, workflows
from workyard.workflows.triggers import Trigger, fire_times, parse_trigger
from workyard.workflows.wording import in_words

FIRES_SHOWN = 5
HOOKS = "/hooks"

WorkflowState = Literal["draft", "active", "paused"]
WorkflowAction = Literal["inspect", "edit", "take_over", "activate", "pause", "run", "delete"]
"""Only its owner may `edit` it, since its words run with their authority. A manager may `take_over`."""

WORKFLOWS: Select[Any] = select(
    workflows,
    agents.c.name.label("agent_name"),
    *(people.c.name.label("owner_name"), people.c.email, people.c.operator.label("by_operator")),
).select_from(
    workflows.join(people, people.c.id == workflows.c.owner).join(agents, agents.c.id == workflows.c.agent)
)


class Workflow(Value):
    id: str
    project: str
    name: str
    icon: str | None
    colour: str | None
    owner: Person
    """Its runs are theirs: they have this person's rights, keys and spending limits."""
    agent: str
    agent_name: str
    instructions: str
    """Without `inspect` it is empty, and so are `repository` and `folder`."""
    run_profile: str
    """The name of the run profile that `settings` were copied from."""
    settings: RunProfileSettings
    budget: Budget
    tools_off: list[str]
    repository: str | None
    folder: str | None
    trigger: Trigger
    schedule: str
    """The trigger, in words."""
    next_fires: list[datetime]
    """The first few. If it is not active, these are when it would fire."""
    catch_up: CatchUp
    keep_runs: int
    hook_url: str | None
    """With a webhook trigger. Unless the server knows its public address, it is only a path."""
    has_secret: bool
    state: WorkflowState
    reason: str | None
    """Why it is paused, or is a draft again."""
    needs_you: bool
    """It is the caller's, and it paused itself. Changing, activating or pausing it clears this."""
    latest: Firing | None
    running: Firing | None
    """The one whose run has not ended."""
    version: int
    """It rises with each change to what it does."""
    created_at: datetime
    updated_at: datetime
    can: list[WorkflowAction]


def workflow_row(db: Connection, workflow: str) -> Row[Any] | None:
    return db.execute(WORKFLOWS.where(workflows.c.id == workflow)).first()


def find_workflow(
    db: Connection, caller: Caller, workflow: str, action: WorkflowAction | None = None
) -> tuple[Member, Row[Any]]:
    row = workflow_row(db, workflow)
    member = memberships(db, caller.person).get(row.project) if row else None
    if row and member and member.has("read_workflows") and action in (None, *rights(member, row._asdict())):
        return member, row
    raise NotFound(
        "There is no such workflow, or you may not do this with it.", tip="See `workyard workflows list`."
    )


def owner_of(row: Row[Any]) -> Caller:
    return Caller(row.owner, row.by_operator, "api")


def rights(member: Member, row: Mapping[str, Any]) -> list[WorkflowAction]:
    """What they may do in principle."""
    own, manages = row["owner"] == member.person, member.has("activate_workflows")
    writes, sees = (
        own and member.has("write_workflows"),
        may_inspect(member, row["owner"], private=row["private"]),
    )
    allowed: dict[WorkflowAction, bool] = {
        "inspect": sees,
        "edit": writes,
        "take_over": manages and sees and not own,
        "activate": manages and sees,
        "pause": own or manages,
        "run": writes or (manages and sees),
        "delete": writes or manages,
    }
    return [action for action, may in allowed.items() if may]


def upcoming(trigger: Trigger, next_due: datetime | None, at: datetime) -> Iterator[datetime]:
    """One that is overdue is left out, since it may yet be missed."""
    return (fire for fire in fire_times(trigger, at) if next_due is None or fire >= next_due)


def described(
    db: Connection, runtime: Runtime, member: Member, rows: Sequence[Mapping[str, Any]]
) -> list[Workflow]:
    """Each row has the columns of `WORKFLOWS`, and is in the member's project."""
    ids, other, at = {row["id"] for row in rows}, firings.alias(), now()
    newest = select(other.c.id).where(other.c.workflow == workflows.c.id).order_by(other.c.due_at.desc())
    wanted = db.scalars(select(newest.limit(1).scalar_subquery()).where(workflows.c.id.in_(ids))).all()
    uncounted = db.execute(select(firings.c.id, firings.c.workflow).filter_by(outcome=None))
    query = FIRINGS.where(
        firings.c.id.in_([*wanted, *(f.id for f in uncounted if f.workflow in ids)])
    ).order_by(firings.c.due_at)
    found = firings_described(db, runtime, member, db.execute(query).all())
    latest = {firing.workflow: firing for firing in found}
    running = {firing.workflow: firing for firing in found if firing.run and not firing.ended_at}

    def one(row: Mapping[str, Any]) -> Workflow:
        trigger, active = parse_trigger(row["trigger"]), row["state"] == "active"
        needs_you = row["unheeded"] and row["owner"] == member.person
        useful = {"activate": not active, "pause": active or needs_you, "run": row["id"] not in running}
        can = [action for action in rights(member, row) if useful.get(action, True)]
        hook_url = f"{(runtime.settings.public_url or '').rstrip('/')}{HOOKS}/{row['id']}"
        derived = {
            "owner": Person(id=row["owner"], name=row["owner_name"], email=row["email"]),
            "trigger": trigger,
            "schedule": in_words(trigger),
            "next_fires": list(islice(upcoming(trigger, row["next_due"], at), FIRES_SHOWN)),
            "hook_url": hook_url if trigger.kind == "webhook" else None,
            "has_secret": row["sealed_secret"] is not None,
            "needs_you": needs_you,
            "latest": latest.get(row["id"]),
            "running": running.get(row["id"]),
            "can": can,
        }
        hidden = {} if "inspect" in can else {"instructions": "", "repository": None, "folder": None}
        return Workflow.model_validate({**row, **derived, **hidden})

    return [one(row) for row in rows]
