"""The skills in a workspace. No link is followed out of it, since anyone's repository may lie there."""

import asyncio
from posixpath import basename

from workyard.computer.protocol import Files
from workyard.errors import InvalidInput, NotFound, WorkyardError
from workyard.policy.boundary import is_within
from workyard.skills.fields import MAX_SKILL_BYTES, SkillText
from workyard.skills.listed import Skill, listed, malformed
from workyard.skills.reading import FILE, read_skill

SHELVES = (".agents/skills", ".claude/skills")
MAX_ON_SHELF = 100


async def skills_in_folder(files: Files, root: str) -> list[Skill]:
    """It is asked once a turn."""
    root = await files.locate(root)
    found: dict[str, Skill] = {}  # by real path, since one shelf is often made of links to the other
    for shelf in SHELVES:
        try:
            entries, total = await files.entries(await _within(files, root, shelf), MAX_ON_SHELF)
        except NotFound:
            continue
        except WorkyardError as error:
            found[shelf] = malformed(shelf, "workspace", shelf, str(error))
            continue
        for entry in entries:
            if entry.kind in ("folder", "link") and not entry.name.startswith("."):
                found.setdefault(*await _listed(files, root, f"{shelf}/{entry.name}"))
        if total > MAX_ON_SHELF:
            reason = f"Only the first {MAX_ON_SHELF} of its {total:,} entries were read."
            found[shelf] = malformed(shelf, "workspace", shelf, reason)
    return list(found.values())


async def text_in_folder(files: Files, root: str, folder: str) -> SkillText:
    path = await _within(files, await files.locate(root), f"{folder}/{FILE}")
    content, _ = await files.fetch(path, MAX_SKILL_BYTES + 1)
    return await asyncio.to_thread(read_skill, basename(folder), content)


async def _listed(files: Files, root: str, folder: str) -> tuple[str, Skill]:
    real = folder
    try:
        real = await _within(files, root, folder)
        skill = listed(await text_in_folder(files, root, folder), "workspace", folder)
    except WorkyardError as error:
        skill = malformed(basename(folder), "workspace", folder, str(error))
    return f"{real}\0{skill.name}", skill


async def _within(files: Files, root: str, path: str) -> str:
    if not is_within(real := await files.locate(path), root):
        raise InvalidInput(f"{path} leads out of the workspace, so it was not read.")
    return real
