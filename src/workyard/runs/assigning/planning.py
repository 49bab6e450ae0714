"""From what a person asks for to a run's settings. What cannot work is refused with its cause."""

from contextlib import suppress
from typing import Annotated, Any

from pydantic import AfterValidator, Field
from sqlalchemy import Connection, Row

from workyard.agents.permissions import git_within
from workyard.agents.roster import Agent, find_agent, usable_agent
from workyard.computers.naming import ComputerBrief
from workyard.computers.records import Known, check_may_use, computer_of, find_computer
from workyard.conversations import choosing
from workyard.conversations.options import Options
from workyard.conversations.rights import check_access, reaches_the_machine
from workyard.conversations.runtime import Runtime
from workyard.engines.listing import computer_for_engine
from workyard.errors import InvalidInput, NotFound, Offline
from workyard.instance.platform import platform_settings
from workyard.operations import Body, Caller
from workyard.policy.hosts import parse_entry
from workyard.projects.roles import member_of
from workyard.runs.assigning.combinations import Place, settle
from workyard.runs.assigning.places import Found, look_at, settled
from workyard.runs.profiles.records import RunProfileSettings, computer_named, settings_in
from workyard.runs.records import find_run
from workyard.runs.settings import RunKind, RunSettings
from workyard.tasks.records import NewTask, Task, find_task
from workyard.values import Value
from workyard.values.terms import Budget, ModelChoice
from workyard.words import SERVER, AccessProfile, GitLevel, Merge, Network, Outside, RunMode, Tier
from workyard.workspaces.checkouts import is_repository, terms_on
from workyard.workspaces.machines import backend_on, require_owner

MAX_INSTRUCTION_CHARS = 20_000

_SETTINGS = set(RunSettings.model_fields)
_NULL_IS_A_CHOICE = ("model", "branch", "base")
_ANY_REMOTE = "https://"
_MAX_PATH_CHARS = 4_096


class NewRun(Body):
    """A setting that is left out is the run profile's or, with none named, that of the run it continues.

    It works in a new checkout of `repository`, the folder of the run that it `continues`, or one's own
    `folder`. With none of these, it is in the task's repository or else it is research.
    """

    task: str | NewTask | None = None
    """With none, that of the run it continues."""
    run_profile: str | None = None
    """An id or a name. With none, the caller's default."""
    repository: str | None = None
    """A null makes it research, even if the task has a repository."""
    continues: str | None = None
    folder: str | None = None
    computer: str | None = None
    """An id or a name. A null is the server or one of its workers.

    A path means something else on each computer, so the run profile's is not taken for a run that has one.
    """
    send_review: bool = False
    """Pass on the comments and rejections of the run that it continues."""
    instructions: str = Field(default="", max_length=MAX_INSTRUCTION_CHARS)
    agent: str | None = None
    model: ModelChoice | None = None
    """A null is Auto: the model of the task's tier."""
    mode: RunMode | None = None
    git: GitLevel | None = None
    access_profile: AccessProfile | None = None
    network: Network | None = None
    hosts: tuple[Annotated[str, AfterValidator(parse_entry)], ...] = Field(default=(), max_length=100)
    """They add to those of the run that it continues."""
    outside: Outside | None = None
    approve_commits: bool | None = None
    branch: str | None = None
    """An existing or a new one. A null leaves it to the agent."""
    base: str | None = None
    merge: Merge | None = None
    sign_in: bool | None = None
    budget: Budget | None = None
    mark_done: bool | None = None
    packages_off: tuple[Annotated[str, Field(max_length=200)], ...] | None = Field(
        default=None, max_length=500
    )

    def chosen(self) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in self.model_fields_set & _SETTINGS}
        return {
            name: value for name, value in given.items() if value is not None or name in _NULL_IS_A_CHOICE
        }


class RunPlan(Value):
    kind: RunKind
    agent: str
    repository: str | None
    folder: str | None
    """With none, a new one is made."""
    computer: ComputerBrief | None
    """With none, the server or one of its workers."""
    unchecked: bool
    """Its computer is offline, so the folder is looked at only once that is back."""
    private: bool
    """It, or a run that it continues, reaches a person's own machine. Others see only names and counts."""
    settings: RunSettings


async def plan(
    runtime: Runtime, caller: Caller, project: str, new: NewRun, profile: RunProfileSettings | None = None
) -> RunPlan:
    """`profile` takes the place of any that the caller has saved."""
    if len([place for place in (new.repository, new.continues, new.folder) if place is not None]) > 1:
        raise InvalidInput("A run works in one place. Choose a repository, an earlier run or a folder.")
    if new.send_review and not new.continues:
        raise InvalidInput("Only a run that continues another can be sent its review.")

    def look_up(db: Connection) -> tuple[Row[Any] | None, Known | None, str | None, Agent, RunSettings]:
        member_of(db, caller, project, "assign")
        earlier = _earlier(db, caller, project, new.continues) if new.continues is not None else None
        task = task_of(db, caller, project, new.task, earlier)
        below = dict(RunSettings.model_validate(earlier.settings)) if earlier else {}
        if earlier and earlier.author != caller.person:  # these would now be lent with the caller's rights
            below |= {"hosts": (), "sign_in": False}
        if new.run_profile or not earlier:
            below |= dict(profile or settings_in(db, caller, project, new.run_profile))
        agent = _agent(db, caller, project, new.agent, earlier, below.pop("agent", None) or task.owner)
        remote = new.repository if "repository" in new.model_fields_set else task.repository
        on = _computer(db, caller, new, earlier, remote, below.pop("computer", None))
        chosen = below | new.chosen()
        kept_hosts = () if chosen["network"] == "none" else below.get("hosts", ())
        chosen["hosts"] = tuple(dict.fromkeys(kept_hosts + new.hosts))
        chosen["model"] = chosen["model"] or _auto(db, runtime, caller, agent, task.tier)
        chosen["git"] = git_within(agent.permissions, chosen["git"], asked=new.git is not None)
        return earlier, on, remote, agent, RunSettings(**chosen)

    earlier, on, remote, agent, settings = await runtime.database.read(look_up)
    if settings.model.engine:
        place = await computer_for_engine(runtime, caller, settings.model.engine, on.id if on else None)
        on = await runtime.database.read(lambda db: computer_of(db, place))
    computer, paired = on.id if on else SERVER, bool(on and on.owner)
    kind: RunKind
    unchecked = False
    if earlier:
        kind, found = earlier.kind, await _same_folder(runtime, caller, computer, earlier, settings)
    elif new.folder is not None:
        require_owner(caller, on.owner if on else None)
        kind = "folder"
        try:
            found = await look_at(runtime, caller, computer, new.folder, settings)
        except Offline:
            found, unchecked = await _on_trust(runtime, caller, computer, new.folder, settings), True
    else:
        kind = "research" if remote is None else "checkout"
        found = Found(None, await terms_on(runtime, caller, computer, settings.terms(remote)), bool(remote))
        if on and on.online and on.report and not on.report.checkouts:
            raise InvalidInput(
                f"{on.name} allows no checkouts or scratch workspaces. Choose one of its folders."
            )

    if unchecked:  # only what would be refused in any folder is refused now
        settle(settings, new.chosen(), Place(True, _ANY_REMOTE, await backend_on(runtime, caller, computer)))
    else:
        settings = await settled(runtime, caller, computer, found, settings, new.chosen())
    brief = ComputerBrief.of(on) if on else None
    check_access(caller, access := settings.access(operator=caller.operator), brief)
    private = (
        paired or reaches_the_machine(access, managed=kind != "folder") or bool(earlier and earlier.private)
    )
    options = Options(max_usd=settings.budget.usd).over(Options.of(settings.model))
    await choosing.check_usable(runtime, caller, caller.environ, options)
    return RunPlan(
        kind=kind,
        agent=agent.id,
        repository=found.terms.remote,
        folder=found.folder,
        computer=brief,
        unchecked=unchecked,
        private=private,
        settings=settings,
    )


def _computer(
    db: Connection,
    caller: Caller,
    new: NewRun,
    earlier: Row[Any] | None,
    remote: str | None,
    usual: str | None,
) -> Known | None:
    named = None if new.computer is None else find_computer(db, caller, new.computer)
    if earlier is None:
        if named or new.folder is not None:
            return named or computer_of(db, SERVER)
        unwanted = "computer" in new.model_fields_set or (remote or "").strip().startswith(("/", "~"))
        return None if unwanted or usual is None else computer_named(db, caller, usual)
    own = check_may_use(db, caller.person, earlier.computer)
    if named and named.id != own.id:
        raise InvalidInput(f"A run that continues another stays on its computer, {own.name}.")
    return own


async def _same_folder(
    runtime: Runtime, caller: Caller, computer: str, earlier: Row[Any], settings: RunSettings
) -> Found:
    if settings.branch != RunSettings.model_validate(earlier.settings).branch:
        raise InvalidInput("A run that continues another stays on its branch.")
    terms = await terms_on(runtime, caller, computer, settings.terms(earlier.repository))
    is_git = earlier.kind != "research"
    if earlier.kind == "folder":
        with suppress(Offline):
            is_git = await is_repository(runtime, computer, earlier.folder)
    return Found(earlier.folder, terms, is_git)


async def _on_trust(
    runtime: Runtime, caller: Caller, computer: str, typed: str, settings: RunSettings
) -> Found:
    if not typed.startswith(("/", "~")) or not typed.isprintable() or len(typed) > _MAX_PATH_CHARS:
        raise InvalidInput("Give the folder's whole path, beginning with / or ~/.")
    return Found(typed, await terms_on(runtime, caller, computer, settings.terms(None)), True)


def _earlier(db: Connection, caller: Caller, project: str, run: str) -> Row[Any]:
    row = find_run(db, caller, run, "continue")
    if row.project != project:
        raise InvalidInput("That run is in another project.")
    if not row.conversation:
        raise InvalidInput("That run has not begun, so it has no folder to continue in.")
    return row


def task_of(
    db: Connection, caller: Caller, project: str, task: str | NewTask | None, earlier: Row[Any] | None
) -> Task | NewTask:
    if earlier and task in (None, earlier.task):  # which may be a workflow's, that nobody can assign
        return find_task(db, caller, earlier.task)
    if task is None:
        raise InvalidInput("Name the task, or describe a new one.")
    if isinstance(task, NewTask):
        return task
    if (found := find_task(db, caller, task, "assign")).project != project:
        raise InvalidInput("That task is in another project.")
    return found


def _agent(
    db: Connection,
    caller: Caller,
    project: str,
    named: str | None,
    earlier: Row[Any] | None,
    usual: str | None,
) -> Agent:
    if earlier and named not in (None, earlier.agent):
        raise InvalidInput(f"A run that continues another keeps its agent, {earlier.agent_name}.")
    if (wanted := earlier.agent if earlier else named or usual) is None:
        return usable_agent(db, caller, project)
    try:
        agent = find_agent(db, caller, wanted, "use")
    except NotFound:
        if earlier or named:
            raise
        raise InvalidInput(
            "The agent that the run profile or the task names is gone, or you may not use it. Choose another."
        ) from None
    if agent.project != project:
        raise InvalidInput(f"{agent.name} is an agent of another project.")
    return agent


def _auto(db: Connection, runtime: Runtime, caller: Caller, agent: Agent, tier: Tier) -> ModelChoice:
    """A model in the variables of the operator's command line is as good as a flag."""
    of_tier = platform_settings(db).tiers.get(tier)
    if of_tier is None:
        return choosing.inherited(db, runtime, caller, agent).model_choice()
    own = Options.in_variables(caller.environ or {})
    return own.model_choice() if own.model else of_tier
