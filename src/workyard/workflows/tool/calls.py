"""Lets an agent in a chat work with workflows, with the rights of the person whose turn it is."""

from collections.abc import Collection
from dataclasses import replace
from difflib import get_close_matches

from pydantic import ValidationError
from sqlalchemy import Connection, select

from workyard.conversations.equipping.self_tools import acting_for
from workyard.conversations.runtime import Runtime
from workyard.errors import Conflict, InvalidInput, NotFound, WorkyardError
from workyard.events import ConversationStarted
from workyard.policy.effects import Arranges, Stays
from workyard.store.schema import now
from workyard.tools.tool import Action, Package, Result, Scene, tool
from workyard.values.details import WorkflowReport
from workyard.values.subjects import ActSubject
from workyard.workflows.listing import get_workflow, list_firings, list_workflows
from workyard.workflows.records import Workflow
from workyard.workflows.starting import STILL_RUNNING, run_workflow
from workyard.workflows.tables import workflows
from workyard.workflows.tool.arguments import WorkflowArguments
from workyard.workflows.tool.changes import Asking, change, create
from workyard.workflows.tool.limits import NO_SIGN_IN, Limits
from workyard.workflows.tool.words import account, clock, list_line, outline, subject
from workyard.workflows.triggers import zone_named

MAX_LISTED = 50
RUNS_READ = 5


def workflow_tools(runtime: Runtime) -> Package:
    @tool(
        "workflow",
        WorkflowArguments,
        "Schedules that start background runs, when the person asks for one. To change one, give only what "
        "differs. Every result tells the time now, so list first if you need it.",
        permissions=("assign_tasks", "spend"),
        feature="write_workflows",
        only="in a chat",
    )
    async def workflow(given: WorkflowArguments, scene: Scene) -> Action:
        asking = await _asking(runtime, given, scene)

        def timed(text: str) -> str:
            """The prompt has no clock, which would spoil its cache."""
            return f"{text}\n{clock(now(), asking.zone)}"

        try:
            action = await _plan(asking)
        except WorkyardError as error:
            raise InvalidInput(timed(error.without_tip)) from None
        except ValidationError as error:
            faults = (f"{e['loc'][0]}: {e['msg'].removeprefix('Value error, ')}" for e in error.errors())
            raise InvalidInput(timed(f"That is no valid workflow ({'; '.join(faults)}).")) from None

        async def act() -> Result:
            try:
                result = await action.act()
            except WorkyardError as error:
                result = Result(error.without_tip, "error")
            return replace(result, text=timed(result.text))

        return replace(action, act=act)

    async def offered(start: ConversationStarted) -> Collection[str]:
        """A run starts no others, so that work cannot multiply unwatched."""
        return [workflow.name] if start.origin == "chat" else []

    return Package("workflows", (workflow,), offered)


async def _asking(runtime: Runtime, given: WorkflowArguments, scene: Scene) -> Asking:
    member, caller = await acting_for(runtime, scene)
    state = (await runtime.journal(scene.start.conversation)).state
    catalog = await runtime.database.read(lambda db: runtime.catalog(db, member.project))
    try:
        zone = zone_named(state.zones.get(scene.author, "UTC"))
    except InvalidInput:  # a browser that cannot tell says `Etc/Unknown`
        zone = "UTC"
    limits = Limits(scene, member, caller, catalog, state.packages_off)
    return Asking(runtime, given, limits, zone, state.model)


async def _plan(asking: Asking) -> Action:
    match asking.given.action:
        case "list":
            return _list(asking)
        case "create":
            return await create(asking)
        case "read":
            return _read(asking, await _named(asking))
        case "change":
            return await change(asking, await _named(asking))
        case "run":
            return await _run(asking, await _named(asking))


async def _named(asking: Asking) -> Workflow:
    """Once a person has approved, it must still be the one that they were shown."""
    approved, wanted = asking.limits.scene.approved, asking.given.name.strip()
    shown = approved.workflow.before if isinstance(approved, ActSubject) and approved.workflow else None

    def find(db: Connection) -> str:
        rows = db.execute(select(workflows.c.id, workflows.c.name).filter_by(project=asking.project))
        by_name = {row.name.casefold(): row for row in rows}
        if row := by_name.get(wanted.casefold()):
            return str(row.id)
        near = get_close_matches(wanted.casefold()[:200], by_name, n=1)
        hint = f" Did you mean “{by_name[near[0]].name}”?" if near else ""
        raise NotFound(f"There is no workflow named “{wanted[:200]}”.{hint}")

    if not wanted:
        raise InvalidInput("Give the workflow's `name`.")
    known = shown.id if shown and shown.id else await asking.runtime.database.read(find)
    found = await get_workflow(asking.runtime, asking.caller, known)
    if shown and outline(found) != shown:
        raise Conflict(f"“{shown.name}” was changed while this waited for approval, so nothing was done.")
    return found


def _list(asking: Asking) -> Action:
    async def act() -> Result:
        found = await list_workflows(asking.runtime, asking.caller, asking.project)
        part = asking.given.name.strip().casefold()
        found = [each for each in found if part in each.name.casefold()]
        listed, more = found[:MAX_LISTED], len(found[MAX_LISTED:])
        lines = [*map(list_line, listed)] or ["No workflow has such a name." if part else "There are none."]
        lines += [f"And {more:,} more. Give part of a `name` to narrow the list."] * bool(more)
        report = WorkflowReport(did="listed", workflows=tuple(map(outline, listed)), more=more)
        return Result("\n".join(lines), details=report)

    return Action(Stays(), ActSubject(title="List the workflows"), act)


def _read(asking: Asking, workflow: Workflow) -> Action:
    async def act() -> Result:
        page = await list_firings(asking.runtime, asking.caller, workflow.id, limit=RUNS_READ)
        report = WorkflowReport(did="read", workflows=(outline(workflow),))
        return Result(account(workflow, page.firings, asking.zone), details=report)

    shown = subject(f"Read the workflow “{workflow.name}”", asking.zone, workflow, workflow)
    return Action(Stays(), shown, act)


async def _run(asking: Asking, workflow: Workflow) -> Action:
    runtime, limits = asking.runtime, asking.limits
    if workflow.running:
        raise Conflict(STILL_RUNNING)
    if "run" not in workflow.can:
        raise InvalidInput(f"Only its owner, {workflow.owner.name}, or a manager may run “{workflow.name}”.")
    await runtime.database.read(lambda db: limits.check(db, workflow))
    if limits.lacks_sign_in(workflow):
        raise InvalidInput(f"{NO_SIGN_IN} It can be run from the Calendar.")

    async def act() -> Result:
        own = runtime.station(limits.scene.start.conversation).own_environ
        caller = replace(asking.caller, environ=own if limits.member.operator else None)
        run = (await run_workflow(runtime, caller, workflow.id, workflow.version)).run
        report = WorkflowReport(did="ran", workflows=(outline(workflow),), run=run)
        return Result(f"Queued as run {run}. The person sees how it goes.", details=report)

    shown = subject(f"Run the workflow “{workflow.name}” now", asking.zone, workflow, workflow)
    return Action(Arranges("starts a run"), shown, act)
