"""What a project's packages are, and which of them an agent can use."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, Literal

from pydantic import JsonValue
from sqlalchemy import Connection, Row

from workyard.conversations.equipping.capabilities import outfit_in, preview
from workyard.conversations.equipping.equipment import packages_for
from workyard.conversations.rights import find_conversation
from workyard.conversations.runtime import Runtime
from workyard.errors import InvalidInput, NotFound
from workyard.operations import Caller, Services, operation
from workyard.packages.copies import PackageOrigin, rows_in, trust_of
from workyard.packages.manifest import manifest_schema
from workyard.projects.roles import Member, member_of, memberships
from workyard.skills.finding import skills_in_packages
from workyard.tools.tool import Package, Tool
from workyard.tools.widgets import DockEntry, PackageCard, PackageWidget
from workyard.values import Value
from workyard.words import Feature, Trust

PackageAction = Literal["reload", "switch", "remove"]


class PackageContribution(Value):
    name: str
    description: str


class PackageContributions(Value):
    tools: list[PackageContribution]
    """With those of its MCP servers."""
    skills: list[PackageContribution]
    personas: list[PackageContribution]
    rules: str
    documents: list[str]
    servers: list[str]
    widgets: tuple[PackageWidget, ...]
    dock: tuple[DockEntry, ...]
    cards: tuple[PackageCard, ...]


class PackageContents(Value):
    id: str
    """Its name, by which switches and picks go. That of an MCP server begins with `mcp:`."""
    title: str
    description: str
    version: str
    kind: Literal["folder", "python", "mcp"]
    problem: str | None
    contributes: PackageContributions


class PackageSummary(PackageContents):
    trust: Trust


class ProjectPackage(PackageSummary):
    requires: Feature | None
    enabled: bool
    """One that is switched off contributes nothing to anyone."""
    origin: PackageOrigin | None
    """For those who may reload it."""
    can: list[PackageAction]
    """An MCP server has operations of its own."""


class AgentPackage(PackageSummary):
    on: bool
    """In the conversation that was named, or else in a new one. `Options.packages` switches it."""


@operation("GET", "/schemas/workyard-toml")
async def get_manifest_schema(services: Services, caller: Caller) -> dict[str, JsonValue]:
    """The JSON Schema of a package's `workyard.toml`."""
    return manifest_schema()


@operation("GET", "/projects/{project}/packages")
async def list_packages(runtime: Runtime, caller: Caller, project: str) -> list[ProjectPackage]:
    """The most trusted first, without those that require a feature which the caller lacks."""
    return await runtime.database.read(lambda db: packages_of(db, runtime, member_of(db, caller, project)))


@operation("GET", "/agents/{agent}/packages")
async def list_agent_packages(
    runtime: Runtime,
    caller: Caller,
    agent: str,
    workspace: str | None = None,
    conversation: str | None = None,
) -> list[AgentPackage]:
    """Those that give the agent something in the caller's chats, with only the tools that it is granted."""
    seen = await preview(runtime, caller, agent, workspace)

    def read(db: Connection) -> list[AgentPackage]:
        row = find_conversation(db, caller, conversation) if conversation else None
        off = row.packages_off if row else seen.start.packages_off
        granted = {tool.name for tool in outfit_in(db, runtime, caller, seen).tools if tool.granted}
        member = member_of(db, caller, seen.agent.project)
        catalog = packages_for(runtime.catalog(db, member.project), member)
        found = (_summary(each, catalog, member, granted) for each in catalog if not each.part_of)
        return [
            AgentPackage(**dict(each), on=each.id not in off) for each in found if _equips(each.contributes)
        ]

    return await runtime.database.read(read)


def packages_of(db: Connection, runtime: Runtime, member: Member) -> list[ProjectPackage]:
    catalog = packages_for(runtime.catalog(db, member.project), member)
    rows = {(row.name, trust_of(row)): row for row in rows_in(db, member.project)}

    def shown(package: Package) -> ProjectPackage:
        row = rows.get((package.name, package.trust)) if package.kind == "folder" else None
        can = actions(member, row) if row else []
        return ProjectPackage(
            **dict(_summary(package, catalog, member)),
            requires=package.requires,
            enabled=row is None or row.enabled,
            origin=row.origin if row and "reload" in can else None,
            can=can,
        )

    return [shown(package) for package in catalog if not package.part_of]


def find_package(db: Connection, caller: Caller, project: str, name: str, action: PackageAction) -> Row[Any]:
    member = memberships(db, caller.person).get(project)
    for row in rows_in(db, project):
        if member and row.name == name and action in actions(member, row):
            return row
        if member and row.name == name and actions(member, row):
            raise InvalidInput(f"{name} was uploaded, so it has no folder to reload from. Upload it again.")
    raise NotFound(
        f"No package of that name was added, or you may not {action} it.",
        tip="Built-in and Python packages stay, and an MCP server goes with `workyard mcp remove`.",
    )


def actions(member: Member, row: Row[Any]) -> list[PackageAction]:
    if not (member.has("manage_packages") if row.project else member.operator):
        return []
    return ["reload", "switch", "remove"] if row.origin else ["switch", "remove"]


def summary_of(
    package: Package, parts: Sequence[Package] = (), has: Callable[[Tool], bool] = lambda _: True
) -> PackageSummary:
    """`parts` are its MCP servers."""
    tools = (tool for each in (package, *parts) for tool in each.tools if "model" in tool.callers)
    problems = [package.problem, *(f"{part.label}: {part.problem}" for part in parts if part.problem)]
    return PackageSummary(
        id=package.name,
        title=package.label,
        description=package.description,
        version=package.version,
        kind=package.kind,
        trust=package.trust,
        problem="\n".join(filter(None, problems)) or None,
        contributes=PackageContributions(
            tools=_named(filter(has, tools)),
            skills=_named(skills_in_packages([package])),
            personas=_named(package.personas),
            rules=package.rules,
            documents=list(package.documents),
            servers=[part.label for part in parts],
            widgets=package.widgets,
            dock=package.dock,
            cards=package.cards,
        ),
    )


def _summary(
    package: Package, catalog: Sequence[Package], member: Member, granted: Collection[str] | None = None
) -> PackageSummary:
    """A problem may hold paths of the operator's machine, or what a server printed."""

    def has(tool: Tool) -> bool:
        return tool.feature in (None, "shell", *member.features) and (granted is None or tool.name in granted)

    parts = [each for each in catalog if each.part_of == package.name and each.trust == package.trust]
    summary = summary_of(package, parts, has)
    if summary.problem and not member.has("manage_packages"):
        return summary.model_copy(update={"problem": "It has a fault, which an admin can see."})
    return summary


def _named(things: Iterable[Any]) -> list[PackageContribution]:
    return [PackageContribution(name=each.name, description=each.description) for each in things]


def _equips(gives: PackageContributions) -> bool:
    return bool(gives.tools or gives.skills or gives.personas or gives.rules or gives.documents)
