"""What an agent is for one person: its tools, its skills and the stable part of its prompt.

The model's request, the check on each call and the Capabilities page all come from `outfit`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection

from workyard.agents.chain import footing_of
from workyard.agents.notes import notes_for_prompt
from workyard.agents.picks import picks_of
from workyard.agents.pins import pins_for_prompt
from workyard.agents.roster import prompt_of
from workyard.computer.protocol import Files
from workyard.errors import WorkyardError
from workyard.events import DELEGATE, ConversationStarted
from workyard.instance.machine import isolates_members
from workyard.policy.grants import RowState
from workyard.projects.roles import Member
from workyard.skills.finding import SKILL_TOOL, Skill, skills_for, skills_for_prompt, skills_in_folder
from workyard.tools.catalog import Offer, by_name, chosen
from workyard.tools.personas import personas_for_prompt, role_for_prompt
from workyard.tools.tool import Package
from workyard.values import Value
from workyard.words import Backend, Permission, Scope, Trust
from workyard.workspaces.machines import paired_owner


class ToolSource(Value):
    name: str
    """That of its package."""
    title: str
    trust: Trust


class ToolRow(Value):
    name: str
    description: str
    source: str
    """The package whose tool of this name the agent has."""
    source_title: str
    sources: tuple[ToolSource, ...]
    """Where several offer the name: all of them, the default first. Otherwise none."""
    permissions: tuple[Permission, ...]
    """The agent needs them all."""
    granted: bool
    effective: bool
    """It is granted, and this conversation has a use for it. Only then is the model told of it."""
    state: RowState
    layer: Scope | None
    """The highest that keeps it out."""
    reason: str


class PromptPart(Value):
    kind: Literal["identity", "rules", "pinned", "skills", "memory", "instructions"]
    title: str
    text: str


@dataclass(frozen=True)
class Surroundings:
    """What is too slow to look up at each step, and so is looked up once a turn."""

    backend: Backend
    offered: Mapping[str, Collection[str]]
    """By package, of those that do not always offer all their tools."""
    skills: tuple[Skill, ...]
    skills_problem: str | None


@dataclass(frozen=True)
class Outfit:
    packages: list[Package]
    """Those that the person may see, and that the conversation has not switched off."""
    tools: list[ToolRow]
    """Those that the person may see, one for each name."""
    offers: dict[str, Offer]
    """The effective ones."""
    for_apps: list[Offer]
    lacking: set[str]
    """Those that the agent's own editor could switch on, and that would then be effective."""
    skills: list[Skill]

    @property
    def effective(self) -> tuple[str, ...]:
        return tuple(self.offers)


@dataclass(frozen=True)
class Equipment(Outfit):
    parts: list[PromptPart]

    @property
    def prompt(self) -> str:
        return "\n\n".join(part.text for part in self.parts)


async def look_around(
    catalog: Sequence[Package], start: ConversationStarted, files: Files | None, backend: Backend
) -> Surroundings:
    offered = {package.name: await package.offered(start) for package in catalog if package.offered}
    try:
        skills = await skills_in_folder(files, start.root) if files else []
    except WorkyardError as error:
        return Surroundings(backend, offered, (), str(error))
    return Surroundings(backend, offered, tuple(skills), None)


def outfit(
    db: Connection,
    catalog: Sequence[Package],
    member: Member,
    start: ConversationStarted,
    around: Surroundings,
    off: Collection[str] = (),
) -> Outfit:
    """`off` names the packages that the conversation has switched off."""
    footing = footing_of(db, member.project, start.agent)
    packages = {package.name: package for package in reversed(catalog)}
    off = {*off, *(package.name for package in catalog if package.part_of in off)}
    own = paired_owner(db, start.computer) == member.person
    seen = list(visible(catalog, member, around.backend, alone=member.person == start.by, own=own))
    rivals = by_name(seen)
    picks = picks_of(db, start.agent) if any(len(offers) > 1 for offers in rivals.values()) else {}
    offers = {name: chosen(offers, picks.get(name), off) for name, offers in rivals.items()}

    def why_idle(offer: Offer) -> str | None:
        package, name = packages[offer.package], offer.tool.name
        if package.name in off:
            return f"Its package, {package.label}, is switched off in this conversation."
        if start.delegation and name not in start.delegation.tools:
            return "This delegate was not given it."
        if package.offered and name not in around.offered.get(package.name, ()):
            return f"It is offered only {offer.tool.only}."
        return None

    standings = {name: footing.standing(offer.tool, start.tools_off) for name, offer in offers.items()}
    idle = {name: why for name, offer in offers.items() if (why := why_idle(offer))}
    on = [package for package in packages_for(catalog, member) if package.name not in off]
    callable_ = {name for name, found in standings.items() if found.granted and name not in idle}
    skills = skills_for(db, member.project, start.agent, start.task, around.skills, on, callable_)
    if SKILL_TOOL in offers and not any(skill.usable for skill in skills):
        idle.setdefault(SKILL_TOOL, f"It is offered only {offers[SKILL_TOOL].tool.only}.")

    def row(name: str, offer: Offer) -> ToolRow:
        found, sources = standings[name], [packages[each.package] for each in rivals[name]]
        return ToolRow(
            name=name,
            description=offer.tool.description,
            source=offer.package,
            source_title=packages[offer.package].label,
            sources=tuple(map(_source, sources)) if len(sources) > 1 else (),
            permissions=offer.tool.permissions,
            granted=found.granted,
            effective=found.granted and name not in idle,
            state=found.state,
            layer=found.layer,
            reason=idle.get(name, found.reason) if found.granted else found.reason,
        )

    rows = [row(*each) for each in offers.items()]
    for_apps = [each for each in seen if "app" in each.tool.callers and each.package not in off]
    return Outfit(
        packages=on,
        tools=rows,
        offers={row.name: offers[row.name] for row in rows if row.effective},
        for_apps=[offer for offer in for_apps if footing.standing(offer.tool, start.tools_off).granted],
        lacking={r.name for r in rows if not (r.granted or r.name in idle or r.state == "denied_above")},
        skills=skills,
    )


def equip(
    db: Connection,
    catalog: Sequence[Package],
    member: Member,
    start: ConversationStarted,
    around: Surroundings,
    off: Collection[str] = (),
) -> Equipment:
    has = outfit(db, catalog, member, start, around, off)
    return Equipment(**vars(has), parts=prompt_parts(db, has, start, member.person))


def prompt_parts(db: Connection, has: Outfit, start: ConversationStarted, person: str) -> list[PromptPart]:
    usable = [skill for skill in has.skills if skill.usable and SKILL_TOOL in has.offers]
    in_use = _in_use(has)
    parts = [
        PromptPart(kind="identity", title="Prompt", text=prompt_of(db, start.agent)),
        *(PromptPart(kind="rules", title=f"Rules of {p.name}", text=p.rules) for p in in_use if p.rules),
        PromptPart(kind="rules", title="Package list", text=_package_list(has)),
        *(_document(package, name) for package in in_use for name in package.documents),
        *(
            PromptPart(kind="pinned", title=name, text=text)
            for name, text in pins_for_prompt(db, start.agent).items()
        ),
        PromptPart(kind="skills", title="Skills", text=skills_for_prompt(usable)),
        PromptPart(kind="memory", title="Memory", text=notes_for_prompt(db, start.agent, person)),
    ]
    if DELEGATE in has.offers:
        parts.append(PromptPart(kind="rules", title="Personas", text=personas_for_prompt(has.packages)))
    if start.delegation:
        role = role_for_prompt(has.packages, start.delegation)
        parts.append(PromptPart(kind="rules", title="Role", text=role))
    return [part for part in parts if part.text]


def packages_for(catalog: Sequence[Package], member: Member) -> list[Package]:
    return [package for package in catalog if package.requires is None or member.has(package.requires)]


def visible(
    catalog: Sequence[Package], member: Member, backend: Backend, *, alone: bool = True, own: bool = False
) -> Iterator[Offer]:
    """The catalog's tools, less what needs a feature that this person lacks.

    The operator has a shell under any sandbox only when `alone`, since a member could steer their turn.
    Anyone has one on their `own` paired computer.
    """
    shell = own or isolates_members(backend) or (member.operator and alone)
    for package in packages_for(catalog, member):
        for tool in package.tools:
            if tool.feature is None or (shell if tool.feature == "shell" else member.has(tool.feature)):
                yield Offer(package.name, tool)


def _in_use(has: Outfit) -> list[Package]:
    """All but those whose tools, with their servers', are none of them effective."""
    sources = {offer.package for offer in has.offers.values()}
    with_tools = {name for each in has.packages if each.tools for name in (each.name, each.part_of)}
    used = {name for each in has.packages if each.name in sources for name in (each.name, each.part_of)}
    return [package for package in has.packages if package.name in used or package.name not in with_tools]


def _source(package: Package) -> ToolSource:
    return ToolSource(name=package.name, title=package.label, trust=package.trust)


def _document(package: Package, name: str) -> PromptPart:
    text = (
        f"The document {name}, from the package {package.name}:\n{package.documents[name]}\n[End of {name}]"
    )
    return PromptPart(kind="pinned", title=f"{name} of {package.name}", text=text)


def _package_list(has: Outfit) -> str:
    """It names what the agent's own editor could switch on, so that the agent can say what it lacks."""
    by_source: defaultdict[str, list[str]] = defaultdict(list)
    for row in has.tools:
        if row.effective or row.name in has.lacking:
            by_source[row.source].append(row.name if row.granted else f"{row.name} [OFF]")
    lines = [f"- {source}: {', '.join(names)}" for source, names in by_source.items()]
    heading = "Your tools, by package. You cannot call one marked [OFF], but your editor can switch it on."
    return "\n".join([heading, *lines]) if lines else "You have no tools, and can only talk."
