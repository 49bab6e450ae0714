"""From what a person asks for to a workflow's row. What cannot work is refused, and nothing is stored."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, Field, StringConstraints
from sqlalchemy import Connection, func, select

from workyard.agents.roster import find_agent, usable_agent
from workyard.agents.studio import Colour, Icon
from workyard.computer.folders import real_folder
from workyard.conversations.equipping.granting import Entries
from workyard.conversations.options import Options
from workyard.conversations.rights import check_access, reaches_the_machine
from workyard.conversations.runtime import Runtime
from workyard.errors import Conflict, InvalidInput
from workyard.instance.keys import check_model
from workyard.operations import Body, Caller
from workyard.projects.fields import Name
from workyard.projects.people import person_of
from workyard.projects.roles import Member, member_of, memberships
from workyard.runs.assigning.planning import MAX_INSTRUCTION_CHARS, NewRun, RunPlan, plan
from workyard.runs.profiles.records import RunProfileSettings, profile_named
from workyard.store.schema import new_id, now
from workyard.tasks.fields import markdown
from workyard.tasks.records import NewTask
from workyard.values.terms import Access, Budget, GitTerms, ModelChoice
from workyard.words import AccessProfile, CatchUp, GitLevel, Network, RunMode
from workyard.workflows.records import Workflow, described, find_workflow
from workyard.workflows.tables import firings, workflows
from workyard.workflows.triggers import IntervalTrigger, Trigger, checked, fire_times, parse_trigger
from workyard.workspaces.checkouts import check_terms
from workyard.workspaces.machines import paired_owner
from workyard.workspaces.records import require_operator

MAX_WORKFLOWS = 1_000
"""In one project."""
KEPT_RUNS, MAX_KEPT_RUNS = 100, 1_000

Columns = dict[str, Any]
"""Those of `WORKFLOWS`."""
Instructions = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_INSTRUCTION_CHARS),
    AfterValidator(markdown),
]

_NULL_IS_A_CHOICE = ("icon", "colour", "model", "repository", "folder")
_OVER_THE_PROFILE = ("model", "mode", "git", "access_profile", "network")
_WHAT_IT_DOES = (
    *("owner", "name", "agent", "instructions", "settings", "budget", "tools_off"),
    *("repository", "folder", "trigger", "catch_up"),
)


class _Definition(Body):
    icon: Icon | None = None
    colour: Colour | None = None
    agent: str | None = Field(default=None, min_length=1)
    """At first, the run profile's or else the project's first."""
    run_profile: str | None = None
    """The id or name of a run profile of the caller's, at first their default.

    Its settings are copied, except for a paired computer.
    """
    model: ModelChoice | None = None
    """This and the next four take the place of the run profile's."""
    mode: RunMode | None = None
    git: GitLevel | None = None
    access_profile: AccessProfile | None = None
    network: Network | None = None
    budget: Budget | None = None
    tools_off: Entries | None = None
    """Names, or prefixes such as `web_*`."""
    repository: str | None = None
    """Each run gets a new checkout of it. With neither this nor a folder, each gets a scratch workspace."""
    folder: str | None = None
    """For the operator."""
    catch_up: CatchUp | None = None
    """After due times have passed with no server running. At first it is `one`."""
    keep_runs: Annotated[int, Field(ge=1, le=MAX_KEPT_RUNS)] | None = None
    """Older runs are deleted, unless tagged, followed up or holding unpushed work. At first it is 100."""


class NewWorkflow(_Definition):
    name: Name
    instructions: Instructions
    trigger: Trigger
    activate: bool = False
    """Otherwise it is a draft."""


class WorkflowChange(_Definition):
    """What is left out stays as it is. A null clears the icon, colour, model, repository or folder."""

    name: Name | None = None
    instructions: Instructions | None = None
    trigger: Trigger | None = None
    take_over: bool = False
    """The caller becomes its owner, and its webhook needs a new secret."""
    version: int | None = None
    """The one that was looked at. If it has been changed since, that is a conflict."""


async def propose(runtime: Runtime, caller: Caller, project: str, new: NewWorkflow) -> Workflow:
    """What `create_workflow` would make, or the same refusal."""
    return await _proposed(
        runtime, *await runtime.database.read(lambda db: created(db, caller, project, new))
    )


async def propose_change(runtime: Runtime, caller: Caller, workflow: str, change: WorkflowChange) -> Workflow:
    """What `update_workflow` would make of it, or the same refusal."""
    return await _proposed(
        runtime, *await runtime.database.read(lambda db: changed(db, caller, workflow, change))
    )


def created(db: Connection, caller: Caller, project: str, new: NewWorkflow) -> tuple[Member, Columns]:
    member, at = member_of(db, caller, project, "write_workflows"), now()
    if new.activate and not member.has("activate_workflows"):
        raise InvalidInput("Your role cannot activate a workflow. Save it as a draft, and ask a manager.")
    if db.scalars(select(func.count()).where(workflows.c.project == project)).one() >= MAX_WORKFLOWS:
        raise Conflict(f"This project has {MAX_WORKFLOWS:,} workflows, which is the limit.")
    blank = dict.fromkeys(workflows.c.keys()) | {"id": new_id("wf"), "project": project, "task": new_id("t")}
    blank |= {"budget": Budget().model_dump(), "tools_off": [], "catch_up": "one", "keep_runs": KEPT_RUNS}
    blank |= {"state": "draft", "failures": 0, "version": 1, "created_at": at}
    row = _with(db, caller, blank, new, at)
    return member, activated(db, caller, row, at) if new.activate else row


def changed(db: Connection, caller: Caller, workflow: str, change: WorkflowChange) -> tuple[Member, Columns]:
    member, found = find_workflow(db, caller, workflow, "take_over" if change.take_over else "edit")
    check_version(old := found._asdict(), change.version)
    row = _with(db, caller, old, change, at := now())
    if row["trigger"]["kind"] != "webhook" or change.take_over:
        row["sealed_secret"] = None
    if all(row[name] == old[name] for name in _WHAT_IT_DOES):
        return member, row
    row["version"] += 1
    if old["state"] != "active":
        return member, row | ({"reason": None} if change.take_over else {})
    if not member.has("activate_workflows"):
        reason = "It was changed, so a manager must activate it again."
        return member, row | {"state": "draft", "next_due": None, "reason": reason}
    if row["trigger"] != old["trigger"]:
        return member, activated(db, caller, row, at)
    return member, row | {"activated_by": caller.person, "failures": 0}


def activated(db: Connection, caller: Caller, row: Columns, at: datetime) -> Columns:
    row = row | {"state": "active", "activated_by": caller.person, "updated_at": at}
    if lapse := lapse_of(db, row):
        raise Conflict(f"{lapse} It cannot be activated as it stands.")
    # If the machine's clock has been set back, what has fired must not fall due again.
    fired = db.scalar(select(func.max(firings.c.until)).filter_by(workflow=row["id"]))
    due = next(fire_times(trigger := parse_trigger(row["trigger"]), max(at, fired or at)), None)
    if due is None and trigger.kind != "webhook":
        raise InvalidInput("Its time has passed. Choose a later one, or run it now.")
    return row | {"next_due": due, "failures": 0, "reason": None, "unheeded": False}


def lapse_of(db: Connection, row: Mapping[str, Any]) -> str | None:
    """Why it has no authority to fire with. Nobody's say-so for their own workflow outlasts their role."""
    member = memberships(db, row["owner"]).get(row["project"])
    own_say = row["state"] == "active" and row["activated_by"] == row["owner"]
    if member is None:
        return f"Its owner, {row['owner_name']}, is no longer in the project."
    if not member.has("activate_workflows" if own_say else "write_workflows"):
        return f"Its owner, {row['owner_name']}, is now a {member.role}."
    return None


def check_version(row: Mapping[str, Any], seen: int | None) -> None:
    if seen not in (None, row["version"]):
        raise Conflict("The workflow has been changed since you looked at it. Look again.")


async def plan_firing(
    runtime: Runtime, row: Mapping[str, Any], environ: Mapping[str, str] | None = None
) -> RunPlan:
    """With its owner's rights, keys and model as they are now."""
    place = {"folder": row["folder"]} if row["folder"] else {"repository": row["repository"]}
    new = NewRun(task=NewTask(title=row["name"]), agent=row["agent"], budget=row["budget"], **place)
    owner = Caller(row["owner"], row["by_operator"], "api", environ)
    planned = await plan(
        runtime, owner, row["project"], new, RunProfileSettings.model_validate(row["settings"])
    )
    if planned.computer and planned.computer.kind == "paired":  # managers and webhooks can set it off
        raise InvalidInput(
            f"Its engine is signed in only on {planned.computer.name}, and no workflow runs on a paired "
            "computer. Sign in to it on the server, or choose another model."
        )
    narrowed = planned.settings.model_copy(update={"tools_off": tuple(row["tools_off"])})
    return planned.model_copy(update={"settings": narrowed})


async def check_can_fire(runtime: Runtime, row: Columns) -> None:
    """Only a server can tell, since its variables may hold the model and the key."""
    if row["state"] == "active" and runtime.serving:
        await plan_firing(runtime, row)


async def _proposed(runtime: Runtime, member: Member, row: Columns) -> Workflow:
    await check_can_fire(runtime, row)
    return (await runtime.database.read(lambda db: described(db, runtime, member, [row])))[0]


def _with(
    db: Connection, caller: Caller, old: Columns, asked: NewWorkflow | WorkflowChange, at: datetime
) -> Columns:
    given = {
        name: value
        for name, value in asked.model_dump(mode="json").items()
        if name in asked.model_fields_set and (value is not None or name in _NULL_IS_A_CHOICE)
    }
    row, owner = old | {name: given[name] for name in given.keys() & old.keys()}, person_of(db, caller.person)
    row |= {"owner": owner.id, "owner_name": owner.name, "email": owner.email, "by_operator": caller.operator}
    if row["name"] != old["name"]:
        _check_name(db, row)
    if asked.trigger:
        row["trigger"] = _trigger(asked.trigger, old["trigger"], at).model_dump(mode="json")
    return _placed(caller, _set_up(db, caller, row, given), old) | {"unheeded": False, "updated_at": at}


def _check_name(db: Connection, row: Columns) -> None:
    others = select(workflows.c.name).where(
        workflows.c.project == row["project"], workflows.c.id != row["id"]
    )
    for name in db.scalars(others):
        if name.casefold() == row["name"].casefold():
            raise Conflict(f"This project already has a workflow named {name}. Choose another name.")


def _trigger(asked: Trigger, stored: object, at: datetime) -> Trigger:
    old = parse_trigger(stored) if stored else None
    if isinstance(old, IntervalTrigger) and asked == old.model_copy(update={"start": None}):
        return old
    if (trigger := checked(asked, at)).kind == "once" and trigger != old and trigger.at <= at:
        raise InvalidInput("That time has passed. Choose a later one.")
    return trigger


def _set_up(db: Connection, caller: Caller, row: Columns, given: Mapping[str, Any]) -> Columns:
    """Its agent and its runs' settings. Those are a copy, or editing it would get round activation."""
    if copies := "run_profile" in given or row["settings"] is None:
        profile = profile_named(db, caller, row["project"], given.get("run_profile"))
        row = row | {"run_profile": profile.name, "settings": profile.settings.model_dump(mode="json")}
        if (computer := profile.settings.computer) and paired_owner(db, computer):  # see `plan_firing`
            row["settings"]["computer"] = None
        row["agent"] = given.get("agent") or profile.settings.agent or row["agent"]
    chosen = {name: given[name] for name in _OVER_THE_PROFILE if name in given}
    settings = RunProfileSettings.model_validate(row["settings"] | chosen)
    wanted = row["agent"]
    agent = find_agent(db, caller, wanted, "use") if wanted else usable_agent(db, caller, row["project"])
    if agent.project != row["project"]:
        raise InvalidInput(f"{agent.name} is an agent of another project.")
    own = Options.in_variables(caller.environ or {})  # which will be gone by the time that it fires
    if copies and own.model and not (settings.model or agent.model):
        settings = settings.model_copy(update={"model": own.model_choice()})
    if settings.model:
        check_model(db, caller.operator, settings.model)
    stored = settings.model_dump(mode="json") | {"agent": agent.id}
    return row | {"agent": agent.id, "agent_name": agent.name, "settings": stored}


def _placed(caller: Caller, row: Columns, old: Columns) -> Columns:
    repository, folder = row["repository"] or None, row["folder"] or None
    if repository and folder:
        raise InvalidInput("A workflow's runs work in one place. Choose a repository or a folder.")
    if folder:
        require_operator(caller)
        folder = folder if folder == old["folder"] else real_folder(folder)
    repository = check_terms(GitTerms(remote=repository), operator=caller.operator).remote
    access = Access(profile=row["settings"]["access_profile"], network=row["settings"]["network"])
    check_access(caller, access)
    private = reaches_the_machine(access, managed=folder is None)
    return row | {"repository": repository, "folder": folder, "private": private}
