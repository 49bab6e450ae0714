"""Writing skills in the app. Those of a task are made in `tasks`."""

from collections.abc import Callable

from sqlalchemy import Connection

from workyard.agents.roster import find_agent
from workyard.operations import Caller, Services, operation
from workyard.projects.roles import member_of
from workyard.skills.fields import MAX_SKILL_BYTES, SkillText
from workyard.skills.records import Holder, WrittenSkill, add_skill, find_skill, remove_skill, rewrite_skill

MAX_BODY_BYTES = 8 * MAX_SKILL_BYTES
"""Room for the longest skill, however JSON spells it."""


class SkillChange(SkillText):
    version: int
    """That of the skill which was edited. If another was saved since, it is a conflict."""


@operation("POST", "/agents/{agent}/skills", max_body_bytes=MAX_BODY_BYTES)
async def create_agent_skill(services: Services, caller: Caller, agent: str, body: SkillText) -> WrittenSkill:
    def create(db: Connection) -> WrittenSkill:
        return add_skill(db, caller, Holder(find_agent(db, caller, agent, "edit").project, agent), body)

    return await saved(services, create)


@operation("POST", "/projects/{project}/skills", max_body_bytes=MAX_BODY_BYTES)
async def create_project_skill(
    services: Services, caller: Caller, project: str, body: SkillText
) -> WrittenSkill:
    """Every agent of the project gets it."""

    def create(db: Connection) -> WrittenSkill:
        member_of(db, caller, project, "all_agents")
        return add_skill(db, caller, Holder(project), body)

    return await saved(services, create)


@operation("GET", "/skills/{skill}")
async def get_skill(services: Services, caller: Caller, skill: str) -> WrittenSkill:
    return await services.database.read(lambda db: find_skill(db, caller, skill, "read"))


@operation("PUT", "/skills/{skill}", max_body_bytes=MAX_BODY_BYTES)
async def set_skill(services: Services, caller: Caller, skill: str, body: SkillChange) -> WrittenSkill:
    """A conversation that has loaded it keeps what it was given."""
    return await saved(services, lambda db: rewrite_skill(db, caller, skill, body, body.version))


@operation("DELETE", "/skills/{skill}")
async def delete_skill(services: Services, caller: Caller, skill: str) -> None:
    await saved(services, lambda db: remove_skill(db, caller, skill))


async def saved(services: Services, change: Callable[[Connection], WrittenSkill]) -> WrittenSkill:
    skill = await services.database.write(change)
    services.hub.changed("agents", skill.project)
    return skill
