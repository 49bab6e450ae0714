"""Finding files by name and by content."""

import posixpath
import re

from pydantic import Field

from workyard.computer.protocol import Found
from workyard.policy.effects import Reads
from workyard.tools.tool import Action, Arguments, Result, Scene, tool
from workyard.values.subjects import FileSubject

MAX_RESULTS = 200

_OWN_FOLDER = re.compile(r"(?:/|\.\./)(?:[^*?\[{/]*/)*")
"""How a pattern begins that names a folder of its own, as `/etc/*.conf` and `../*` do."""


class GlobArguments(Arguments):
    pattern: str = Field(min_length=1, description="Such as `*.py` (at any depth) or `src/**/test_*.py`.")
    path: str = Field(default=".", description="The folder to look in.")


@tool(
    "fs_glob",
    GlobArguments,
    f"List up to {MAX_RESULTS} files by name, leaving out what Git ignores.",
    reads_only=True,
)
async def fs_glob(given: GlobArguments, scene: Scene) -> Action:
    folder, pattern = given.path, given.pattern
    root = scene.computer.boundary.root.rstrip("/")  # its name may hold brackets
    if own := _OWN_FOLDER.match(pattern, len(root) if pattern.startswith(f"{root}/") else 0):
        folder, pattern = posixpath.join(folder, pattern[: own.end()]), f"/{pattern[own.end() :] or '*'}"
    path = await scene.computer.files.locate(folder)

    async def act() -> Result:
        return _listed(await scene.computer.search.glob(pattern, path, MAX_RESULTS))

    return Action(Reads(path), FileSubject(path=path), act)


class GrepArguments(Arguments):
    pattern: str = Field(min_length=1, description="A regular expression.")
    path: str = Field(default=".", description="The file or folder to search.")
    glob: str | None = Field(default=None, description="Search only the files that match this.")
    ignore_case: bool = False
    context: int = Field(default=0, ge=0, le=20, description="Lines to show around each match.")


@tool(
    "fs_grep",
    GrepArguments,
    f"Search file contents, leaving out what Git ignores. Gives up to {MAX_RESULTS} lines as path:line:text.",
    reads_only=True,
)
async def fs_grep(given: GrepArguments, scene: Scene) -> Action:
    path = await scene.computer.files.locate(given.path)

    async def act() -> Result:
        found = await scene.computer.search.grep(
            given.pattern,
            path,
            MAX_RESULTS,
            glob=given.glob,
            ignore_case=given.ignore_case,
            context=given.context,
        )
        return _listed(found)

    return Action(Reads(path), FileSubject(path=path), act)


def _listed(found: Found) -> Result:
    cut = () if found.complete else ("[There may be more. Narrow the pattern or the path.]",)
    return Result("\n".join(found.lines + cut) or "No matches.")
