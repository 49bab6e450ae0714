"""An agent never gives another more than it has."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from workyard.agents.chain import footing_of
from workyard.agents.permissions import AT_FIRST
from workyard.agents.roster import Agent
from workyard.conversations.equipping.equipment import visible
from workyard.errors import InvalidInput
from workyard.policy.grants import PERMISSION_WORDS
from workyard.projects.roles import Member
from workyard.tools.tool import Package, Scene, Tool
from workyard.words import Permission


@dataclass(frozen=True)
class Powers:
    permissions: tuple[Permission, ...]
    tools: tuple[str, ...]


def to_give(
    db: Connection,
    packages: Sequence[Package],
    member: Member,
    scene: Scene,
    permissions: Collection[Permission] | None,
    tools: Collection[str] | None,
) -> Powers:
    """What the scene's agent may give a new one. What is not named is as usual, as far as it has that."""
    seen = _seen(packages, member, scene)
    own = _powers(db, seen, member.project, scene.start.agent)
    if permissions is None:
        permissions = [each for each in own.permissions if AT_FIRST[each]]
    if beyond := [each for each in permissions if each not in own.permissions]:
        raise InvalidInput(f"You cannot give a permission that you lack: {', '.join(beyond)}.")
    allowed = {each.name for each in seen if {*each.permissions} <= {*permissions}}
    usable = [name for name in own.tools if name in allowed]
    if beyond_tools := [name for name in tools or () if name not in usable]:
        raise InvalidInput(
            f"You cannot give it {', '.join(beyond_tools)}. Of your own tools, its permissions allow: "
            f"{', '.join(usable)}."
        )
    return Powers(
        tuple(each for each in own.permissions if each in permissions),
        tuple(name for name in usable if tools is None or name in tools),
    )


def check_has_no_more(
    db: Connection, packages: Sequence[Package], member: Member, scene: Scene, other: Agent
) -> None:
    """The measure is the scene's agent. Tools that are hidden from this person count, but go unnamed."""
    catalog = [tool for package in packages for tool in package.tools]
    own, theirs = (_powers(db, catalog, member.project, each) for each in (scene.start.agent, other.id))
    seen = {tool.name for tool in _seen(packages, member, scene)}
    more = [f"“{PERMISSION_WORDS[each]}”" for each in theirs.permissions if each not in own.permissions]
    more += [name if name in seen else "other tools" for name in theirs.tools if name not in own.tools]
    if more:
        listed = ", ".join(dict.fromkeys(more))
        raise InvalidInput(
            f"You cannot hand work to {other.name}, which has what you lack: {listed}. "
            "The person can assign it themselves."
        )


def _seen(packages: Sequence[Package], member: Member, scene: Scene) -> list[Tool]:
    backend, alone = scene.computer.enforcement.backend, member.person == scene.start.by
    return [offer.tool for offer in visible(packages, member, backend, alone=alone)]


def _powers(db: Connection, tools: Sequence[Tool], project: str, agent: str) -> Powers:
    footing = footing_of(db, project, agent)
    granted = (tool.name for tool in tools if footing.standing(tool).granted)
    return Powers(footing.held, tuple(dict.fromkeys(granted)))
