"""What passes between the terminal UI and the files of its own machine."""

import asyncio
import os
import re
import shlex
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from workyard.client.attaching import attachable
from workyard.errors import InvalidInput, WorkyardError
from workyard.history.exporting import export_conversation

if TYPE_CHECKING:
    from workyard.tui.app import Ui

_DROPPED_PICTURE = re.compile(r"""['"]?(file://)?/.{1,1000}\.(png|jpe?g|gif|webp)['"]?\s?""", re.IGNORECASE)


async def attach(ui: "Ui", typed: str) -> str:
    if not typed:
        raise InvalidInput("Name a file, as in /attach ~/report.pdf, or drop a picture here.")
    ui.view.composer.put(_mark(ui, _path(ui, typed.removeprefix("@"))))
    return "It goes with any message that holds this mark."


def dropped(ui: "Ui", pasted: str) -> str:
    """A terminal pastes the path of a file that is dropped on it. A picture's becomes its mark."""
    if _DROPPED_PICTURE.fullmatch(pasted):
        with suppress(WorkyardError, OSError):
            return _mark(ui, _path(ui, pasted.strip()))
    return pasted


async def export(ui: "Ui", typed: str) -> str:
    conversation = ui.session.conversation.id
    path = _path(ui, typed or f"{conversation}.md")
    exported = await ui.session.api(
        export_conversation, conversation, format="json" if path.suffix == ".json" else "markdown"
    )
    try:
        with path.open("xb") as file:
            file.write(exported.content)
    except FileExistsError:
        raise InvalidInput(f"{path} exists. Give another name.") from None
    return f"Saved as {path}"


async def edit_message(ui: "Ui") -> None:
    if not (editor := os.environ.get("VISUAL") or os.environ.get("EDITOR")):
        raise InvalidInput("Set EDITOR to write messages in your own editor.")
    with tempfile.TemporaryDirectory() as folder:
        (draft := Path(folder, "message.md")).write_text(ui.view.composer.text, "utf-8")
        with ui.batch_update(), ui.suspend():  # the turn goes on meanwhile, undrawn
            program = await asyncio.create_subprocess_shell(f"{editor} {shlex.quote(str(draft))}")
            code = await program.wait()
        if code:
            raise WorkyardError(f"{editor} ended with exit code {code}, so the message is as it was.")
        written = await asyncio.to_thread(draft.read_text, "utf-8-sig", "replace")
    ui.view.composer.clear()
    ui.view.composer.put(written.rstrip())


def _mark(ui: "Ui", path: Path) -> str:
    marks, mark = ui.session.attached, f"[{attachable(path).name}]"
    mark = mark if marks.get(mark, path) == path else f"[{path}]"
    marks[mark] = path
    return f"{mark} "


def _path(ui: "Ui", typed: str) -> Path:
    """As a shell or a drop spells it. One that is relative starts in the workspace, if that is here."""
    with suppress(ValueError):
        [typed] = shlex.split(typed)
    typed = unquote(typed.removeprefix("file://")) if typed.startswith("file://") else typed
    shown = ui.session.presentation
    start = shown.root if shown and ui.session.api.api.on_this_machine else os.getcwd()
    return Path(start, os.path.expanduser(typed))
