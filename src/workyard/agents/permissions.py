"""What an agent may do beyond its folder. Each permission gates the tools that declare it."""

from collections.abc import Mapping

from workyard.errors import InvalidInput
from workyard.words import GitLevel, Permission

AT_FIRST: dict[Permission, bool] = {
    "create_agents": False,
    "assign_tasks": True,
    "edit_skills": False,
    "edit_self": False,
    "spend": True,
    "commit": True,
    "pull_requests": True,
    "external_tools": True,
}


def git_within(permissions: Mapping[Permission, bool], level: GitLevel, *, asked: bool) -> GitLevel:
    """The level for new work. One that was `asked` for by name is refused, and any other is lowered."""
    allowed: GitLevel = level
    if not permissions["commit"]:
        allowed = "local"
    elif level == "pull-request" and not permissions["pull_requests"]:
        allowed = "push"
    if asked and allowed != level:
        what = "commit" if allowed == "local" else "open pull requests"
        raise InvalidInput(f"This agent lacks the permission to {what}, which Git level `{level}` needs.")
    return allowed
