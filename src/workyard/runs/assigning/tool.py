"""Lets an agent in a chat hand work to a run, which never gets more tools, access or freedom than it has."""

from collections.abc import Collection
from typing import Any, TypeVar, get_args

from pydantic import Field
from sqlalchemy import Connection

from workyard.agents.permissions import git_within
from workyard.agents.roster import agent_named, permissions_of
from workyard.conversations.equipping.giving import check_has_no_more
from workyard.conversations.rights import author_of
from workyard.conversations.runtime import Runtime
from workyard.errors import InvalidInput
from workyard.events import ConversationStarted
from workyard.instance.platform import platform_settings
from workyard.operations import Caller
from workyard.policy.effects import Arranges
from workyard.policy.remotes import Remote
from workyard.runs.assigning.enqueuing import assign_run
from workyard.runs.assigning.planning import NewRun, RunPlan, plan
from workyard.runs.profiles.records import settings_in
from workyard.runs.settings import GUARDS
from workyard.tasks.records import NewTask, Task, find_task
from workyard.tools.tool import Action, Arguments, Package, Result, Scene, tool
from workyard.values.details import QueuedRun
from workyard.values.subjects import ActSubject, Fact
from workyard.values.terms import GitTerms
from workyard.words import AccessProfile, GitLevel, Network, RunMode, Tier
from workyard.workspaces.checkouts import check_terms

T = TypeVar("T")

_MODES = {"ask": "Ask", "review": "Review only", "unattended": "Unattended"}


class AssignArguments(Arguments):
    title: str | None = Field(default=None, max_length=200)
    description: str = Field(default="", max_length=20_000, description="The run sees nothing of this chat.")
    tier: Tier = "medium"
    repository: str | None = Field(default=None, description="A Git URL. With none, the run is research.")
    task: str | None = Field(default=None, description="An existing task's id, in place of all the above.")
    agent: str | None = Field(default=None, description="Another agent's name.")


def assign_tools(runtime: Runtime) -> Package:
    @tool(
        "assign_task",
        AssignArguments,
        "Queue a task as a background run in a folder of its own. Only when the person asks for that.",
        permissions=("assign_tasks", "spend"),
        feature="assign",
        only="in a chat",
    )
    async def assign_task(given: AssignArguments, scene: Scene) -> Action:
        if (given.task is None) == (given.title is None):
            raise InvalidInput("Give the `title` of a new task, or the id of an existing `task`.")
        # What the model names is held to what a member may name, so it is never a folder of this machine.
        remote = check_terms(GitTerms(remote=given.repository), operator=False).remote
        state = (await runtime.journal(scene.start.conversation)).state
        own_model = None if scene.start.requester else state.model

        def request(db: Connection) -> tuple[Caller, str, Task | NewTask, NewRun]:
            member = author_of(db, scene.author, scene.start.conversation)
            own = runtime.station(scene.start.conversation).own_environ
            caller = Caller(scene.author, member.operator, "api", own if member.operator else None)
            project, agent = member.project, scene.start.agent
            if given.agent:
                other = agent_named(db, caller, project, given.agent)
                check_has_no_more(db, runtime.catalog(db, member.project), member, scene, other)
                agent = other.id
            new = NewTask(
                title=given.title or "-", page=given.description, tier=given.tier, repository=remote
            )
            task = find_task(db, caller, given.task, "assign") if given.task else new
            profile, access = settings_in(db, caller, project, None), scene.start.access
            mode = next(mode for mode, guard in GUARDS.items() if guard == scene.guard)
            access_profile = _least(AccessProfile, profile.access_profile, access.profile)
            possible: GitLevel = (
                "local" if access_profile == "read-only" else "full" if task.repository else "commit"
            )
            git = _least(GitLevel, profile.git, access.git, possible)
            git = git_within(permissions_of(db, agent), git, asked=False)
            run = NewRun(
                task=given.task or new,
                agent=agent,
                computer=None,  # the run profile's may be the person's own, which this chat cannot reach
                model=profile.model or platform_settings(db).tiers.get(task.tier) or own_model,
                mode=_least(RunMode, profile.mode, mode),
                git=git,
                access_profile=access_profile,
                network=_least(Network, profile.network, access.network),
                approve_commits=bool(task.repository) and access.approve_commits,
                sign_in=scene.start.git.sign_in or bool(given.task),
                packages_off=state.packages_off,
            )
            return caller, project, task, run

        caller, project, task, run = await runtime.database.read(request)
        planned = await plan(runtime, caller, project, run)

        async def act() -> Result:
            if remote and not given.task:
                host = Remote.parse(remote)
                if not (admission := await scene.admit(host.host, host.port)).allowed:
                    return Result(f"Refused: {admission.reason}", "refused")
            queued = await assign_run(runtime, caller, project, run)
            text = f"Queued as run {queued.id} of task {queued.task}. Its result will be in Runs."
            return Result(text, details=QueuedRun(run=queued.id))

        return Action(Arranges("starts a run"), _subject(task, planned, given.agent), act)

    async def offered(start: ConversationStarted) -> Collection[str]:
        """A run starts no others, so that work cannot multiply unwatched."""
        return [assign_task.name] if start.origin == "chat" else []

    return Package("tasks", (assign_task,), offered)


def _least(scale: Any, *choices: T) -> T:
    return min(choices, key=get_args(scale).index)


def _subject(task: Task | NewTask, planned: RunPlan, agent: str | None) -> ActSubject:
    settings = planned.settings
    facts = {
        "Task": task.page,
        "Agent": agent,
        "Where": f"A new checkout of {planned.repository}" if planned.repository else "A scratch workspace",
        "Runs on": planned.computer.name if planned.computer else None,
        "Model": settings.model.label,
        "Mode": _MODES[settings.mode],
        "Access profile": settings.access_profile.capitalize(),
        "Network": settings.network.capitalize(),
        "Git level": settings.git.replace("-", " ").capitalize(),
    }
    return ActSubject(
        title=f"Assign “{task.title}”",
        facts=tuple(Fact(label=label, text=text) for label, text in facts.items() if text),
    )
