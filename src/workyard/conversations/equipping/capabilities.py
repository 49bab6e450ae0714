"""What an agent can do and why, as a new chat of the caller's would find it. And its tools' switches."""

import os
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import Field
from sqlalchemy import Connection

from workyard.agents.chain import holders_above, own_layer, version_of
from workyard.agents.picks import store_pick
from workyard.agents.roster import Agent, AgentAction, find_agent
from workyard.computer.protocol import Files
from workyard.conversations.equipping.equipment import Outfit, Surroundings, ToolRow, look_around, outfit
from workyard.conversations.equipping.granting import Grants, grants_of, save_for_agent, tool_names
from workyard.conversations.options import Options
from workyard.conversations.runtime import Runtime
from workyard.conversations.starting import access_for, git_terms
from workyard.errors import Conflict, InvalidInput, WorkyardError
from workyard.events import ConversationStarted
from workyard.operations import Body, Caller, operation
from workyard.policy import grants
from workyard.projects.audit import record
from workyard.projects.roles import member_of
from workyard.skills.finding import Skill
from workyard.values import Value
from workyard.values.terms import Budget, GitTerms, ModelChoice
from workyard.words import SERVER, Permission
from workyard.workspaces.machines import backend_on, visit
from workyard.workspaces.records import Workspace, default_root, defaults_at, find_workspace

ToolMode = Literal["all", "selected"]


class PermissionRow(Value):
    permission: Permission
    label: str
    on: bool
    tools: list[str]
    """Those that it gates."""


class Capabilities(Value):
    agent: Agent
    mode: ToolMode
    """`all` takes in tools that are installed later, and `selected` does not, but for a listed prefix's."""
    version: int
    tools: list[ToolRow]
    hides_tools: bool
    """Whether there are tools that the caller may not see."""
    grants: Grants | None
    """The agent's own lists, for its editors."""
    permissions: list[PermissionRow]
    skills: list[Skill]
    skills_problem: str | None
    """Why the workspace's skills could not be read."""
    warning: str | None = None
    """After a change: how what was saved differs from what was asked for."""


class ToolsChange(Body):
    version: int
    """That of the capabilities which were looked at. If they were changed since, it is a conflict."""
    mode: ToolMode | None = None
    """Each tool stays on or off, as it is."""
    switches: dict[str, bool] = Field(default={}, max_length=2_000)


class ToolSourcePick(Body):
    source: str
    """The name of one of the tool's `sources`."""


@dataclass(frozen=True)
class Preview:
    agent: Agent
    saved: Options
    """The folder's defaults."""
    start: ConversationStarted
    files: Files | None
    around: Surroundings


@operation("GET", "/agents/{agent}/capabilities")
async def get_capabilities(
    runtime: Runtime, caller: Caller, agent: str, workspace: str | None = None
) -> Capabilities:
    """In the caller's default workspace with that agent, unless another is named."""
    seen = await preview(runtime, caller, agent, workspace)
    return await runtime.database.read(lambda db: _capabilities(db, runtime, caller, seen))


@operation("PATCH", "/agents/{agent}/tools")
async def update_tools(runtime: Runtime, caller: Caller, agent: str, body: ToolsChange) -> Capabilities:
    seen = await preview(runtime, caller, agent, None, "edit")

    def change(db: Connection) -> Capabilities:
        found = find_agent(db, caller, agent, "edit")
        rows = {row.name: row for row in outfit_in(db, runtime, caller, seen).tools}
        for name in body.switches:
            if name not in rows:
                raise InvalidInput(f"There is no tool {name!r}.")
            if rows[name].state != "editable":
                raise Conflict(f"{name} cannot be switched here. {rows[name].reason}")
        new = grants.switched(own_layer(db, agent), body.switches)
        if body.mode:
            names = tool_names(db, runtime, found.project)
            new = grants.opened(new, rows) if body.mode == "all" else grants.selected(new, names)
        warning = save_for_agent(db, runtime, caller, found, new, body.version, seen.around.backend)
        return _capabilities(db, runtime, caller, seen).model_copy(update={"warning": warning})

    changed = await runtime.database.write(change)
    runtime.hub.changed("agents", changed.agent.project)
    return changed


@operation("PUT", "/agents/{agent}/tools/{tool}/source")
async def set_tool_source(
    runtime: Runtime, caller: Caller, agent: str, tool: str, body: ToolSourcePick
) -> Capabilities:
    """Where several packages offer one tool name. Picking the default clears the pick."""
    seen = await preview(runtime, caller, agent, None, "edit")

    def pick(db: Connection) -> Capabilities:
        found = find_agent(db, caller, agent, "edit")
        row = next((row for row in outfit_in(db, runtime, caller, seen).tools if row.name == tool), None)
        if row is None:
            raise InvalidInput(f"There is no tool {tool!r}.")
        sources = [source.name for source in row.sources] or [row.source]
        if body.source not in sources:
            raise InvalidInput(f"{body.source!r} does not offer {tool}. It comes from: {', '.join(sources)}.")
        store_pick(db, agent, tool, None if body.source == sources[0] else body.source)
        record(db, caller, found.project, "agent.changed", f"{found.name}: {tool} from {body.source}")
        return _capabilities(db, runtime, caller, seen)

    changed = await runtime.database.write(pick)
    runtime.hub.changed("agents", changed.agent.project)
    return changed


async def preview(
    runtime: Runtime, caller: Caller, agent: str, workspace: str | None, action: AgentAction = "read"
) -> Preview:
    """A chat as the caller would start it with no options. It is never started."""

    def place(db: Connection) -> tuple[Agent, Workspace | None, Options]:
        found = find_agent(db, caller, agent, action)
        if not workspace:
            return found, None, Options()
        chosen = find_workspace(db, caller, workspace, "read", agent=agent)
        return (
            found,
            chosen,
            Options.model_validate(defaults_at(db, found.project, chosen.root, chosen.computer.id)),
        )

    found, chosen, saved = await runtime.database.read(place)
    root = chosen.root if chosen else str(default_root(runtime.settings, caller.person, agent))
    access = access_for(found, saved)
    start = ConversationStarted(
        by=caller.person,
        agent=agent,
        workspace=workspace or "",
        computer=chosen.computer.id if chosen else SERVER,
        root=root,
        access=access,
        git=await git_terms(runtime, caller, chosen, access) if chosen else GitTerms(),
        guard="balanced",
        model=ModelChoice(name=""),
        budget=Budget(),
        packages_off=saved.packages_off(),
    )
    files, problem = None, None
    try:
        if workspace or os.path.isdir(root):  # noqa: ASYNC240  (a default one is made on first use)
            files = (await visit(runtime, start.computer, root, caller.environ)).files
    except WorkyardError as error:
        problem = str(error)
    backend = await backend_on(runtime, caller, start.computer)
    catalog = await runtime.database.read(lambda db: runtime.catalog(db, found.project))
    around = await look_around(catalog, start, files, backend)
    around = replace(around, skills_problem=problem or around.skills_problem)
    return Preview(found, saved, start, files, around)


def outfit_in(db: Connection, runtime: Runtime, caller: Caller, seen: Preview) -> Outfit:
    member = member_of(db, caller, seen.agent.project)
    catalog = runtime.catalog(db, member.project)
    return outfit(db, catalog, member, seen.start, seen.around, seen.start.packages_off)


def _mode(own: grants.Layer) -> ToolMode:
    return "all" if own.allow is None or "*" in own.allow else "selected"


def _capabilities(db: Connection, runtime: Runtime, caller: Caller, seen: Preview) -> Capabilities:
    agent, has = find_agent(db, caller, seen.agent.id, "read"), outfit_in(db, runtime, caller, seen)
    holders = [*holders_above(db, agent.project), agent.id]
    tools = (tool for package in runtime.catalog(db, agent.project) for tool in package.tools)
    return Capabilities(
        agent=agent,
        mode=_mode(own_layer(db, agent.id)),
        version=version_of(db, agent.id),
        tools=has.tools,
        hides_tools=len(has.tools) < len({tool.name for tool in tools if "model" in tool.callers}),
        grants=grants_of(db, runtime, holders) if "edit" in agent.can else None,
        permissions=[
            PermissionRow(
                permission=permission,
                label=grants.PERMISSION_WORDS[permission],
                on=on,
                tools=[row.name for row in has.tools if permission in row.permissions],
            )
            for permission, on in agent.permissions.items()
        ],
        skills=has.skills,
        skills_problem=seen.around.skills_problem,
    )
