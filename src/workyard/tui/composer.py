"""Where a message is written, with completion of `@` paths and `/` commands at the caret."""

import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass

from textual import events, work
from textual.geometry import Offset
from textual.message import Message
from textual.widgets import TextArea

from workyard.display.text import inert
from workyard.errors import WorkyardError
from workyard.tui.keys import run_binding_now
from workyard.tui.screens import Choice, Menu

Complete = Callable[[str, bool], Awaitable[Sequence[Choice[str]]]]
"""The choices for a run such as `@src/ma`, given whether it begins the message."""

# Only at the start of a word, and so never inside a path, a URL or an address.
_RUN = re.compile(r"(?<!\S)(?:@\S*|/[^\s/]*)\Z")
_NEW_LINE = ("shift+enter", "alt+enter", "ctrl+j")


class Composer(TextArea):
    @dataclass
    class Submitted(Message):
        text: str
        steer: bool

    @dataclass
    class Keyed(Message):
        """A key that means something else when nothing is written."""

        key: str

    def __init__(self, menu: Menu, complete: Complete) -> None:
        super().__init__(highlight_cursor_line=False)
        self.cursor_blink = False
        self._sent: list[str] = []
        self._menu, self._complete = menu, complete
        self._choices: Sequence[Choice[str]] = ()
        self._offered_for = self._closed_for = self._picks_for = ""
        self._recalled = 0
        menu.display = False

    def put(self, text: str) -> None:
        """Before whatever is being written, so that neither is lost."""
        self.text = "\n".join(filter(None, [inert(text), self.text]))
        self.move_cursor(self.document.end)

    def remember(self, messages: Iterable[str]) -> None:
        """For `recall`, which finds the last of them first."""
        self._sent, self._recalled = [*dict.fromkeys([*self._sent, *messages][::-1])][::-1], 0

    def recall(self, step: int) -> None:
        """An earlier message, or with a negative `step` a later one."""
        self._recalled = max(min(self._recalled + step, len(self._sent)), 0)
        self.clear()
        self.put(self._sent[-self._recalled] if self._recalled else "")
        self._closed_for = self._run()

    def pick(self) -> None:
        if self._is_offering():
            value, (row, column) = self._chosen.value, self.cursor_location
            word = inert(value) + " " * (not value.endswith("/"))
            self.move_cursor(self.replace(word, (row, column - len(self._run())), (row, column)).end_location)
            self._show([])

    def scroll_cursor_visible(self, center: bool = False, animate: bool = False) -> Offset:
        """In the middle of an undo, Textual asks for this with the cursor on a line that has gone."""
        if self.cursor_location[0] >= self.document.line_count:
            return Offset()
        return super().scroll_cursor_visible(center, animate)

    def on_paste(self, event: events.Paste) -> None:
        event.text = inert(re.sub(r"\r\n?", "\n", event.text))

    async def on_key(self, event: events.Key) -> None:
        if self._offering_key(event.key) or self._own_key(event.key):
            event.stop()
            event.prevent_default()
        else:
            await run_binding_now(self, event)

    def on_text_area_selection_changed(self) -> None:
        if (run := self._run()) != self._closed_for:
            self._closed_for = ""
        if run and not self._closed_for:
            self._look_up(run)
        else:
            self._offered_for = ""
            self._show([])

    def _offering_key(self, key: str) -> bool:
        if not self._is_offering():
            return False
        match key:
            case "up":
                self._menu.action_cursor_up()
            case "down":
                self._menu.action_cursor_down()
            case "escape":
                self._closed_for = self._run()
                self._show([])
            case "enter" if self._chosen.value == self._run():
                return False  # there is nothing left to complete
            case "enter" if self._chosen.is_whole and self.text == self._run():
                self.pick()
                return False
            case "enter" | "tab":
                self.pick()
            case _:
                return False
        return True

    def _own_key(self, key: str) -> bool:
        row, column = self.cursor_location
        is_recalled = bool(self._recalled) and self.text == inert(self._sent[-self._recalled])
        if key == "enter" and self.document[row][:column].endswith("\\"):
            self.replace("\n", (row, column - 1), (row, column))
        elif key in _NEW_LINE:
            self.replace("\n", *self.selection, maintain_selection_offset=False)
        elif key in ("enter", "ctrl+s"):
            self.remember([self.text] * bool(self.text.strip()))
            self.post_message(self.Submitted(self.text, steer=key == "ctrl+s"))
            self.clear()
        elif key == "tab" and self._run() not in ("", self._offered_for, self._closed_for):
            self._picks_for = self._run()  # as soon as its choices are known
        elif key in ("up", "down") and is_recalled:
            self.recall(1 if key == "up" else -1)
        elif key in ("up", "question_mark", "ctrl+d") and not self.text:
            self._recalled = 0
            self.post_message(self.Keyed(key))
        else:
            return False
        return True

    @property
    def _chosen(self) -> Choice[str]:
        return self._choices[self._menu.highlighted or 0]

    def _run(self) -> str:
        row, column = self.cursor_location
        found = _RUN.search(self.document[row][:column])
        return found[0] if found and self.selection.is_empty else ""

    def _is_offering(self) -> bool:
        return bool(self._choices) and self._offered_for == self._run()

    @work(exclusive=True)
    async def _look_up(self, run: str) -> None:
        try:
            choices = await self._complete(run, self.cursor_location == (0, len(run)))
        except WorkyardError:
            choices = []  # sending will say what is wrong
        if run == self._run() and not self._closed_for:
            self._offered_for = run
            self._show(choices)
            if run == self._picks_for:
                self.pick()
        self._picks_for = ""

    def _show(self, choices: Sequence[Choice[str]]) -> None:
        if choices or self._choices:
            self._choices, self._menu.display = choices, bool(choices)
            self._menu.offer(choices, self.size.width // 3)
