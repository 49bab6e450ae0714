"""The tools with which an agent loads a skill, and writes one for itself."""

import asyncio
from typing import Protocol

from pydantic import Field, ValidationError
from sqlalchemy import Connection, select

from workyard.agents.roster import find_agent
from workyard.agents.tables import agents
from workyard.errors import InvalidInput, NotFound
from workyard.operations import Caller
from workyard.policy.effects import Arranges, Stays
from workyard.skills.fields import SkillText, first_fault
from workyard.skills.finding import SKILL_TOOL, skills_for
from workyard.skills.folders import skills_in_folder
from workyard.skills.listed import Skill
from workyard.skills.loading import Library
from workyard.skills.records import (
    Holder,
    WrittenSkill,
    add_skill,
    check_text,
    find_skill,
    held_by,
    rewrite_skill,
)
from workyard.store.database import Database
from workyard.store.relay import SharedHub
from workyard.tools.tool import Action, Arguments, Package, Result, Scene, tool
from workyard.values.subjects import ActSubject, Fact


class Host(Protocol):
    """What these tools need of the runtime, which is in a higher layer."""

    database: Database
    hub: SharedHub


class LoadArguments(Arguments):
    name: str


class SaveArguments(Arguments):
    name: str = Field(description="Lower case, with hyphens. Yours of that name is replaced.")
    description: str = Field(description="What it is for, and when to use it.")
    instructions: str = Field(description="Markdown.")


def skill_tools(host: Host) -> Package:
    @tool(
        SKILL_TOOL, LoadArguments, "Load one of your skills.", only="where there is a skill", reads_only=True
    )
    async def load_skill(given: LoadArguments, scene: Scene) -> Action:
        async def act() -> Result:
            library = await _library(host, scene)
            if (skill := library.named(given.name)) is None:
                others = ", ".join(each.name for each in library.skills if each.usable)
                raise NotFound(f"There is no skill {given.name!r}. You have: {others}.")
            return Result((await library.load(skill)).text)

        return Action(Stays(), ActSubject(title=f"Load the skill {given.name}"), act)

    @tool(
        "save_skill",
        SaveArguments,
        "Save instructions as a skill of your own, for later conversations with anyone.",
        permissions=("edit_skills",),
    )
    async def save_skill(given: SaveArguments, scene: Scene) -> Action:
        author = Caller(scene.author, operator=False, via="api")
        try:
            text = SkillText(**dict(given))
        except ValidationError as error:
            raise InvalidInput(first_fault(error)) from None
        await asyncio.to_thread(check_text, text)

        def find_old(db: Connection) -> WrittenSkill | None:
            held = held_by(db, _holder(db, author, scene))
            return next(
                (find_skill(db, author, s.id, "edit") for s in held if s.id and s.name == text.name), None
            )

        old = await host.database.read(find_old)

        def save(db: Connection) -> WrittenSkill:
            if old is None:
                return add_skill(db, author, _holder(db, author, scene), text)
            kept = text.model_copy(update={"allowed_tools": old.allowed_tools})
            return rewrite_skill(db, author, old.id, kept, old.version)

        async def act() -> Result:
            host.hub.changed("agents", (await host.database.write(save)).project)
            return Result(f"Saved the skill {text.name}.")

        return Action(Arranges("saves a skill"), _subject(text, old), act)

    return Package("skills", (load_skill, save_skill))


async def _library(host: Host, scene: Scene) -> Library:
    start = scene.start
    in_folder = await skills_in_folder(scene.computer.files, start.root)

    def find(db: Connection) -> list[Skill]:
        project = db.scalars(select(agents.c.project).filter_by(id=start.agent)).one()
        return skills_for(db, project, start.agent, start.task, in_folder, scene.packages, scene.tools)

    return Library(await host.database.read(find), host.database, scene.packages, scene.computer, start.root)


def _holder(db: Connection, author: Caller, scene: Scene) -> Holder:
    agent = find_agent(db, author, scene.start.agent, "read")
    if "edit" not in agent.can:
        raise InvalidInput("The person whose turn this is may not edit you, so nothing can be saved.")
    return Holder(agent.project, agent.id)


def _subject(new: SkillText, old: WrittenSkill | None) -> ActSubject:
    facts = {"Description": new.description, "Instructions": new.instructions}
    if old:
        facts["It replaces"] = f"{old.description}\n\n{old.instructions}"
    return ActSubject(
        title=f"{'Replace' if old else 'Save'} the skill “{new.name}”",
        facts=tuple(Fact(label=label, text=text) for label, text in facts.items()),
    )
