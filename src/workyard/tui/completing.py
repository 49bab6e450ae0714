"""What the composer offers after `@` and `/`."""

from workyard.conversations.composing.completing import complete_paths, complete_skills
from workyard.tui.commands import COMMANDS
from workyard.tui.screens import Choice
from workyard.tui.session import Session

MAX_QUERY_CHARS = 500


async def complete(session: Session, run: str, begins_message: bool) -> list[Choice[str]]:
    """A command must begin its message. A skill can be named anywhere."""
    typed = run[1:MAX_QUERY_CHARS]
    if run.startswith("@"):
        agent, place = _place(session)
        matches = await session.api(complete_paths, agent, typed, **place)
        return [Choice(_mention(match.path), match.path) for match in matches]
    abouts = {name: command.about for name, command in COMMANDS.items() if begins_message}
    abouts |= {name: about for name, about in (await skills(session)).items() if name not in abouts}
    names = [name for name in abouts if typed.lower() in name.lower()]
    names.sort(key=lambda name: (name != typed, not name.startswith(typed)))
    whole = [name for name, command in COMMANDS.items() if begins_message and not command.takes[:1].isalpha()]
    return [
        Choice(f"/{name}", f"/{name}", abouts[name], name in whole and name.startswith(typed))
        for name in names
    ]


async def skills(session: Session) -> dict[str, str]:
    if session.opened and "send" not in session.conversation.can:
        return {}
    agent, place = _place(session)
    return {skill.name: skill.description for skill in await session.api(complete_skills, agent, **place)}


def _place(session: Session) -> tuple[str, dict[str, str | None]]:
    if session.opened:
        return session.conversation.agent, {"conversation": session.conversation.id}
    return session.agent, {"workspace": session.setup.workspace, "folder": session.setup.folder}


def _mention(path: str) -> str:
    return f'@"{path}"' if " " in path else f"@{path}"
