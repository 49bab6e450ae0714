"""The terminal UI: it turns keys into what the session does."""

import asyncio
import traceback
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from functools import partial
from typing import ClassVar

from pydantic import ValidationError
from textual import events, work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType

from workyard.display.text import plain
from workyard.errors import WorkyardError
from workyard.tui import browsing, files
from workyard.tui.commands import COMMANDS
from workyard.tui.composer import Composer
from workyard.tui.request import Request
from workyard.tui.sending import submit
from workyard.tui.session import Session
from workyard.tui.view import View

_AGAIN = "Ctrl+C again quits."


class Ui(App[None]):
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = "Composer, Input, Reading Pager"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "escape"),
        Binding("ctrl+c", "interrupt", priority=True),
        Binding("ctrl+q", "command('quit')", priority=True),
        Binding("pageup", "page(-1)", priority=True),
        Binding("pagedown", "page(1)", priority=True),
        Binding("ctrl+o", "fold"),
        Binding("ctrl+g", "edit"),
        Binding("ctrl+r", "command('resume')"),
        Binding("ctrl+n", "command('needs')"),
        Binding("shift+tab", "command('guard')", priority=True),
    ]

    def __init__(self, session: Session, *, home: str | None = None, prompt: str = "") -> None:
        super().__init__()
        self.theme, self.animation_level = "ansi-dark", "none"
        self.session, self.view, self._prompt = session, View(session, home), prompt
        self._in_order = asyncio.Lock()
        self.sending = asyncio.Lock()
        """Held while a message is on its way."""

    def compose(self) -> ComposeResult:
        yield self.view

    def on_load(self) -> None:
        # Textual makes tasks eager where Python can, and the runtime that shares this loop is not written so.
        asyncio.get_running_loop().set_task_factory(None)

    def on_mount(self) -> None:
        self.run_worker(self.session.keep_up())
        if self._prompt:
            self.act(partial(submit, self, self._prompt, steer=False))

    @work
    async def act(self, action: Callable[[], Awaitable[str | None]], *, in_order: bool = True) -> None:
        """Off the message loop, so that the screen stays alive. What it returns or raises is said."""
        try:
            async with self._in_order if in_order else nullcontext():
                if words := await action():
                    self.view.say(words)
        except WorkyardError as error:
            self.view.say(error.without_tip, "red")
        except ValidationError as error:
            self.view.say("; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors()), "red")
        except OSError as error:
            self.view.say(str(error), "red")

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            if not (isinstance(event, events.Key) and event.key == "ctrl+c"):
                self.view.say("")
            if isinstance(event, events.Paste) and not self.view.composer.text.startswith("/attach"):
                event.text = files.dropped(self, event.text)
            if (begun := self.view.request.hear(event)) is not None:
                self.screen.set_focus(self.view.composer)
                self.view.composer.insert(begun)
        await super().on_event(event)

    def on_composer_submitted(self, submitted: Composer.Submitted) -> None:
        self.act(partial(submit, self, submitted.text, steer=submitted.steer))

    def on_composer_keyed(self, keyed: Composer.Keyed) -> None:
        queued = self.session.opened.queue.messages if self.session.opened else []
        if keyed.key != "up":
            self.action_command("quit" if keyed.key == "ctrl+d" else "help")
        elif own := [message for message in queued if "edit" in message.can]:
            self.act(partial(browsing.take_back, self, own[-1]))
        else:
            self.view.composer.recall(1)

    def on_request_answered(self, answered: Request.Answered) -> None:
        self.act(partial(self.session.answer, answered.decision, answered.answer), in_order=False)

    def on_transcript_reached_top(self) -> None:
        if self.session.opened and self.session.opened.has_earlier and not self._in_order.locked():
            self.act(self.session.read_earlier)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("page", "command", "fold", "edit", "escape") or len(self.screen_stack) == 1

    def action_command(self, name: str) -> None:
        """Leaving and stopping wait only for a message that is on its way, and not for a summary."""
        self.act(partial(COMMANDS[name].run, self, ""), in_order=name not in ("quit", "stop"))

    def action_page(self, pages: int) -> None:
        request, transcript = self.view.request, self.view.transcript
        if request.decision and not transcript.back and request.can_move(pages):
            request.action_move_pages(pages)
        else:
            transcript.move_pages(pages)

    def action_fold(self) -> None:
        self.session.unfolded, self.view.transcript.back = not self.session.unfolded, 0
        self.session.retell()
        self.view.say("Unfolded. Ctrl+O folds it again." if self.session.unfolded else "Folded.")

    def action_edit(self) -> None:
        self.act(partial(files.edit_message, self))

    def action_escape(self) -> None:
        if self.session.opened and (parent := self.session.opened.within):
            self.act(partial(self.session.open, parent))
        else:
            self.action_command("stop")

    def action_interrupt(self) -> None:
        if selected := self.screen.get_selected_text() or self.view.composer.selected_text:
            self.copy_to_clipboard(selected)
            self.screen.clear_selection()
            self.view.composer.move_cursor(self.view.composer.cursor_location)
            self.view.say("Copied.")
        elif len(self.screen_stack) > 1:
            self.screen.dismiss()
        elif self.view.composer.text:
            self.view.composer.clear()
        elif self.view.note.plain.endswith(_AGAIN):
            self.action_command("quit")
        else:
            self.view.say("Esc stops the turn. " * self.session.is_busy + _AGAIN)

    def _fatal_error(self) -> None:
        """Textual's own prints each frame's variables, and those of the runtime hold keys."""
        self.panic(plain(traceback.format_exc()))
