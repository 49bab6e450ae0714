"""A skill as it is listed, which is without its instructions."""

from typing import Literal

from workyard.skills.fields import SkillText
from workyard.values import Value

Source = Literal["task", "agent", "project", "workspace", "package"]


class Skill(Value):
    name: str
    description: str
    source: Source
    place: str | None = None
    """Its folder in the workspace, or the name of its package or agent."""
    id: str | None = None
    """Only one that was written in the app has one."""
    allowed_tools: tuple[str, ...] = ()
    state: Literal["ready", "malformed", "withheld", "hidden"] = "ready"
    """It is `hidden` by another of its name, and `withheld` if the agent has none of its tools."""
    reason: str | None = None
    """Why it is not ready."""

    @property
    def usable(self) -> bool:
        return self.state == "ready"


def listed(text: SkillText, source: Source, place: str) -> Skill:
    return Skill(**text.model_dump(exclude={"instructions"}), source=source, place=place)


def malformed(name: str, source: Source, place: str, reason: str) -> Skill:
    return Skill(name=name, description="", source=source, place=place, state="malformed", reason=reason)
