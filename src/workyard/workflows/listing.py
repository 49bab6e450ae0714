"""Reading workflows and their firings, and trying out a trigger."""

from datetime import datetime
from itertools import islice

from pydantic import Field
from sqlalchemy import Connection, func

from workyard.conversations.runtime import Runtime
from workyard.operations import Body, Caller, Services, operation
from workyard.projects.roles import member_of
from workyard.store.paging import PageSize, latest_first
from workyard.store.schema import now
from workyard.values import Value
from workyard.workflows.firings import FIRINGS, Firing, firings_described
from workyard.workflows.records import FIRES_SHOWN, WORKFLOWS, Workflow, described, find_workflow
from workyard.workflows.tables import firings, workflows
from workyard.workflows.triggers import Instant, Trigger, checked, fire_times, zone_of
from workyard.workflows.wording import in_words

MAX_PREVIEWED = 1_000


class FiringPage(Value):
    firings: list[Firing]
    next: str | None
    """The `before` of the following page, if there is one."""


class TriggerTrial(Body):
    trigger: Trigger
    after: Instant | None = None
    """With none, now."""
    count: int = Field(default=FIRES_SHOWN, ge=1, le=MAX_PREVIEWED)


class TriggerPreview(Value):
    schedule: str
    """In words."""
    fires: list[datetime]
    """Each has the offset of the trigger's zone."""


@operation("GET", "/projects/{project}/workflows")
async def list_workflows(
    runtime: Runtime, caller: Caller, project: str, needs_you: bool = False
) -> list[Workflow]:
    """By name."""
    query = WORKFLOWS.where(workflows.c.project == project).order_by(func.lower(workflows.c.name))
    if needs_you:
        query = query.where(workflows.c.unheeded, workflows.c.owner == caller.person)

    def read(db: Connection) -> list[Workflow]:
        member = member_of(db, caller, project, "read_workflows")
        return described(db, runtime, member, [row._asdict() for row in db.execute(query)])

    return await runtime.database.read(read)


@operation("GET", "/workflows/{workflow}")
async def get_workflow(runtime: Runtime, caller: Caller, workflow: str) -> Workflow:
    def read(db: Connection) -> Workflow:
        member, row = find_workflow(db, caller, workflow)
        return described(db, runtime, member, [row._asdict()])[0]

    return await runtime.database.read(read)


@operation("GET", "/workflows/{workflow}/firings")
async def list_firings(
    runtime: Runtime, caller: Caller, workflow: str, before: str | None = None, limit: PageSize = 50
) -> FiringPage:
    """The latest first."""

    def read(db: Connection) -> FiringPage:
        member, _ = find_workflow(db, caller, workflow)
        query = FIRINGS.where(firings.c.workflow == workflow)
        rows, more = latest_first(db, query, firings.c.due_at, before, limit)
        return FiringPage(firings=firings_described(db, runtime, member, rows), next=more)

    return await runtime.database.read(read)


@operation("POST", "/trigger-previews")
async def preview_trigger(services: Services, caller: Caller, body: TriggerTrial) -> TriggerPreview:
    """When it would fire, or the refusal that saving it would get."""
    return preview(body)


def preview(trial: TriggerTrial) -> TriggerPreview:
    trigger = checked(trial.trigger, after := trial.after or now())
    fires = islice(fire_times(trigger, after), trial.count)
    return TriggerPreview(schedule=in_words(trigger), fires=[at.astimezone(zone_of(trigger)) for at in fires])
