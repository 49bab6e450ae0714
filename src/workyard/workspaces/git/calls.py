"""What the Git tools have in common."""

from dataclasses import replace

from sqlalchemy import Connection

from workyard.computer.protocol import Link
from workyard.errors import InvalidInput
from workyard.operations import Services
from workyard.policy.remotes import branch_name
from workyard.projects.people import find_operator
from workyard.tools.tool import Scene
from workyard.values.subjects import ActSubject, Fact
from workyard.workspaces.git.links import link_for
from workyard.workspaces.machines import paired_owner


async def link_of(services: Services, scene: Scene) -> Link:
    """For Git on the conversation's computer."""
    operator, paired = await services.database.read(lambda db: _standing(db, scene))
    return await link_for(services, scene.author, scene.start.git, operator=operator, paired=paired)


async def api_link_of(services: Services, scene: Scene) -> Link:
    """For the Git host's API, which the server calls. A paired computer's sign-in never leaves it."""
    operator, paired = await services.database.read(lambda db: _standing(db, scene))
    link = await link_for(services, scene.author, scene.start.git, operator=operator)
    if link.login or not link.machine or paired:
        return link
    return replace(link, login=await scene.computer.git.own_login(link.remote))


def _standing(db: Connection, scene: Scene) -> tuple[bool, bool]:
    """Of the turn's author. In a member's conversation, which the member can steer, nobody is operator."""
    found = find_operator(db)
    operator = found is not None and found[0] == scene.author == scene.start.by
    return operator, paired_owner(db, scene.start.computer) is not None


async def branch_meant(given: str | None, scene: Scene) -> str:
    if (branch := given or await scene.computer.git.branch()) is None:
        raise InvalidInput("No branch is checked out. Name one.")
    return branch_name(branch)


def subject(title: str, **facts: str) -> ActSubject:
    return ActSubject(
        title=title, facts=tuple(Fact(label=label, text=text) for label, text in facts.items() if text)
    )


def short(commit: str) -> str:
    return commit[:7]
