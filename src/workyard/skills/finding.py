"""The skills that a conversation has."""

from collections.abc import Collection, Sequence
from typing import Literal

from sqlalchemy import Connection

from workyard.computer.protocol import Files
from workyard.tools.tool import Package
from workyard.values import Value

SKILL_TOOL = "skill"


class Skill(Value):
    name: str
    description: str
    source: Literal["workspace", "package", "agent", "project", "task"]
    usable: bool = True
    reason: str | None = None
    """Why it is not: it is malformed, withheld, or hidden by another of its name."""


async def skills_in_folder(files: Files, root: str) -> list[Skill]:
    """It is asked once a turn."""
    return []


def skills_for(
    db: Connection,
    project: str,
    agent: str,
    task: str | None,
    in_folder: Sequence[Skill],
    packages: Sequence[Package],
    granted: Collection[str],
) -> list[Skill]:
    """It is asked at each step."""
    return []


def skills_for_prompt(usable: Sequence[Skill]) -> str:
    return ""
