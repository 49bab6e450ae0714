"""From a skill's name to the text that the model is given."""

from collections.abc import Sequence
from dataclasses import dataclass

from workyard.computer.protocol import Files
from workyard.errors import InvalidInput
from workyard.skills.folders import text_in_folder
from workyard.skills.listed import Skill
from workyard.skills.reading import read_skill
from workyard.skills.records import instructions_of
from workyard.store.database import Database
from workyard.tools.tool import Package
from workyard.values import LoadedSkill


@dataclass(frozen=True)
class Library:
    """One conversation's skills, and the places where their texts lie."""

    skills: Sequence[Skill]
    database: Database
    packages: Sequence[Package]
    files: Files
    root: str

    def named(self, name: str) -> Skill | None:
        alike = [skill for skill in self.skills if skill.name.lower() == name.lower()]
        return min(alike, key=lambda skill: skill.state == "malformed", default=None)

    async def load(self, skill: Skill) -> LoadedSkill:
        if not skill.usable:
            raise InvalidInput(f"The skill {skill.name} is {skill.state}. {skill.reason}")
        return LoadedSkill(name=skill.name, text=await self._text(skill))

    async def _text(self, skill: Skill) -> str:
        if skill_id := skill.id:
            return await self.database.read(lambda db: instructions_of(db, skill_id))
        assert skill.place
        if skill.source == "package":
            package = next(p for p in self.packages if p.name == skill.place and skill.name in p.skills)
            return read_skill(skill.name, package.skills[skill.name].encode()).instructions
        text = await text_in_folder(self.files, self.root, skill.place)
        note = f"[This skill's other files are in {skill.place}/. The paths that it gives start there.]"
        return f"{text.instructions or text.description}\n\n{note}"
