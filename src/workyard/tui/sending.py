"""What Enter does with whatever was written."""

import re
from typing import TYPE_CHECKING

from workyard.display.blocks import chosen
from workyard.errors import InvalidInput
from workyard.tui import browsing
from workyard.tui.commands import ALIASES, COMMANDS
from workyard.tui.completing import skills
from workyard.values.subjects import Question

if TYPE_CHECKING:
    from workyard.tui.app import Ui

_COMMAND = re.compile(r"/([\w-]+)(?:\s|\Z)")


async def submit(ui: "Ui", text: str, *, steer: bool) -> str | None:
    """A message that cannot be sent goes back into the composer."""
    found = _COMMAND.match(text)
    if found and (command := COMMANDS.get(ALIASES.get(found[1], found[1]))):
        return await command.run(ui, text[found.end() :].strip())
    try:
        async with ui.sending:
            if found and found[1] not in await skills(ui.session):
                raise InvalidInput(f"There is no /{found[1]}. To send it as text, put a space first.")
            await _send(ui, text, steer=steer)
    except Exception:
        ui.view.composer.put(text)
        raise
    return None


async def _send(ui: "Ui", text: str, *, steer: bool) -> None:
    session, opened, decision = ui.session, ui.session.opened, ui.view.request.decision
    if decision and isinstance(question := decision.subject, Question) and not steer:
        if words := text.strip() or (ui.view.request.is_ready and question.recommended):
            await session.answer(decision, "answered", chosen(question, words))
    elif opened and "send" not in opened.conversation.can:
        raise InvalidInput("You can read this conversation, but not write in it.")
    elif text.strip():
        with ui.view.doing("" if opened else "Starting"):
            await session.send(text, "queue" if session.is_busy and not steer else "steer")
    elif opened and opened.queue.messages and (steer or opened.queue.held):
        await browsing.steer(ui, opened.queue.messages[0])
    elif opened and opened.conversation.status == "interrupted":
        await COMMANDS["continue"].run(ui, "")
