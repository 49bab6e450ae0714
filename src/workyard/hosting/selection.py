"""Which of its tools an agent serves to outside clients. Its own conversations never look at this."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from pydantic import Field, JsonValue
from sqlalchemy import Connection, delete, insert, select

from workyard.agents.chain import chain_of, holders_above
from workyard.agents.roster import AgentAction, find_agent
from workyard.conversations.equipping.capabilities import Preview, outfit_in, preview
from workyard.conversations.equipping.equipment import Outfit, look_around
from workyard.conversations.runtime import Runtime
from workyard.errors import InvalidInput
from workyard.events import DELEGATE
from workyard.hosting.admission import admitted
from workyard.hosting.keys import allows_changes
from workyard.hosting.project_tools import project_tools
from workyard.hosting.tables import hosted_keys, hosted_tools
from workyard.operations import Body, Caller, operation
from workyard.projects.audit import record
from workyard.tools.catalog import Offer
from workyard.tools.shell import shell
from workyard.tools.tool import Plan, Scene, Tool
from workyard.values import Value

SOURCE = "workyard"
"""What a log names as the package of the tools that every key has."""

_NEED_A_CHAT = {DELEGATE, "ask", "todos", "shell_job", "surface_open", "surface_list_open"}
_ALWAYS = {"task_list", "task_read", "run_list", "run_read", "assign_task"}


class HostedTool(Value):
    name: str
    description: str
    source: str
    """The title of its package."""
    served: bool
    read_only: bool
    """Otherwise only a key that allows changes has it."""
    problem: str | None
    """Why no key of the caller's has it, even if it is served."""


class HostedToolsChange(Body):
    switches: dict[str, bool] = Field(max_length=2_000)


@operation("GET", "/agents/{agent}/hosted-tools")
async def list_hosted_tools(runtime: Runtime, caller: Caller, agent: str) -> list[HostedTool]:
    """Those of the agent's tools that can be served. Reading tasks and runs, and assigning, always are."""
    seen = await _as_for_a_key(runtime, caller, agent, "read")
    return await runtime.database.read(lambda db: _rows(db, runtime, caller, seen))


@operation("PATCH", "/agents/{agent}/hosted-tools")
async def update_hosted_tools(
    runtime: Runtime, caller: Caller, agent: str, body: HostedToolsChange
) -> list[HostedTool]:
    """It holds for every key from its next call, and for a call that still waits for approval."""
    seen = await _as_for_a_key(runtime, caller, agent, "edit")

    def change(db: Connection) -> list[HostedTool]:
        found, was = find_agent(db, caller, agent, "edit"), _selected(db, agent)
        possible = [row.name for row in _rows(db, runtime, caller, seen)]
        if unknown := [name for name in body.switches if name not in {*possible, *was}]:
            raise InvalidInput(f"{unknown[0]!r} cannot be chosen. These can: {', '.join(possible)}.")
        changes = {name: on for name, on in body.switches.items() if on != (name in was)}
        for name, on in changes.items():
            row = {"agent": agent, "tool": name}
            db.execute(insert(hosted_tools).values(row) if on else delete(hosted_tools).filter_by(**row))
        if told := ", ".join(f"{name} {'on' if on else 'off'}" for name, on in changes.items()):
            record(db, caller, found.project, "hosted_tools.changed", f"{found.name}: {told}")
        return _rows(db, runtime, caller, seen)

    changed = await runtime.database.write(change)
    runtime.hub.changed("agents", seen.agent.project)
    return changed


def serve_to_keys(runtime: Runtime) -> None:
    runtime.hosted = partial(_reached_by, project_tools(runtime))


def _reached_by(always: Sequence[Tool], db: Connection, key: str, has: Outfit) -> dict[str, Offer]:
    """The gate asks this about each call, again after an approval, and so does the list of tools."""
    row = admitted(db, hosted_keys.c.id == key)
    served = _selected(db, row.agent) & _servable(has)
    offers = {name: _outward(offer) for name, offer in has.offers.items() if name in served}
    above = chain_of(db, holders_above(db, row.project))
    offers |= {t.name: Offer(SOURCE, t) for t in always if all(layer.passes(t.name) for layer in above)}
    return {name: offer for name, offer in offers.items() if allows_changes(row) or offer.tool.reads_only}


def _selected(db: Connection, agent: str) -> set[str]:
    return set(db.scalars(select(hosted_tools.c.tool).filter_by(agent=agent)))


def _servable(has: Outfit) -> set[str]:
    built_in = {package.name for package in has.packages if package.trust == "built_in"}
    return {r.name for r in has.tools if not (r.source in built_in and r.name in _NEED_A_CHAT)} - _ALWAYS


def _outward(offer: Offer) -> Offer:
    return replace(offer, tool=_SHELL) if offer.tool is shell else offer


async def _in_the_foreground(arguments: dict[str, JsonValue], scene: Scene) -> Plan:
    if arguments.get("background"):
        raise InvalidInput("An outside client cannot leave a job running. Leave out `background`.")
    return await shell.plan(arguments, scene)


def _without(schema: Mapping[str, JsonValue], argument: str) -> dict[str, JsonValue]:
    properties = schema["properties"]
    assert isinstance(properties, dict)
    return {**schema, "properties": {name: each for name, each in properties.items() if name != argument}}


_SHELL = replace(shell, parameters=_without(shell.parameters, "background"), plan=_in_the_foreground)


async def _as_for_a_key(runtime: Runtime, caller: Caller, agent: str, action: AgentAction) -> Preview:
    seen = await preview(runtime, caller, agent, None, action)
    start = seen.start.model_copy(update={"origin": "direct", "packages_off": ()})
    catalog = await runtime.database.read(lambda db: runtime.catalog(db, seen.agent.project))
    return replace(
        seen, start=start, around=await look_around(catalog, start, seen.files, seen.around.backend)
    )


def _rows(db: Connection, runtime: Runtime, caller: Caller, seen: Preview) -> list[HostedTool]:
    has = outfit_in(db, runtime, caller, seen)
    selected, servable = _selected(db, seen.agent.id), _servable(has)
    packages = {package.name: package for package in reversed(has.packages)}
    return [
        HostedTool(
            name=row.name,
            description=row.description,
            source=packages[row.source].label,
            served=row.name in selected,
            read_only=any(t.reads_only for t in packages[row.source].tools if t.name == row.name),
            problem=None if row.effective else row.reason,
        )
        for row in has.tools
        if row.name in servable and (row.effective or row.name in selected)
    ]
