"""From a skill's name to the text that the model is given."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass

from workyard.computer.protocol import Computer
from workyard.errors import InvalidInput
from workyard.skills.folders import text_in_folder
from workyard.skills.listed import Skill
from workyard.skills.reading import read_skill
from workyard.skills.records import instructions_of
from workyard.store.database import Database
from workyard.tools.tool import Package
from workyard.values.content import LoadedSkill


@dataclass(frozen=True)
class Library:
    """One conversation's skills, and the places where their texts lie."""

    skills: Sequence[Skill]
    database: Database
    packages: Sequence[Package]
    computer: Computer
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
            return await self._from_package(skill)
        text = await text_in_folder(self.computer.files, self.root, skill.place)
        return _with_folder(text.instructions or text.description, skill.place)

    async def _from_package(self, skill: Skill) -> str:
        """No sandbox sees where packages are kept, so the conversation gets a copy of the other files."""
        package, folder = next(
            (package, folder)
            for package in self.packages
            for folder in package.skills
            if (package.name, posixpath.basename(folder)) == (skill.place, skill.name)
        )
        text = read_skill(skill.name, package.skills[folder].encode())
        others = [path for path in package.skill_files if path.startswith(f"{folder}/")]
        if not (others and package.read):
            return text.instructions or text.description
        copy = f"{self.computer.boundary.scratch}/skills/{skill.name}"
        for path in others:  # a package's copy does not say which of its files are programs
            place, content = copy + path.removeprefix(folder), await package.read(path)
            await self.computer.files.store(place, content, overwrite=True, executable=True)
        return _with_folder(text.instructions or text.description, copy)


def _with_folder(text: str, folder: str) -> str:
    return f"{text}\n\n[This skill's other files are in {folder}/. The paths that it gives start there.]"
