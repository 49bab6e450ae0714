"""A decision on screen. A key answers it only if it was pressed, alone, after all of it could be read."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from time import monotonic

from rich.text import Text
from textual import events
from textual.message import Message

from workyard.conversations.decisions import Decision
from workyard.tui.pager import Pager
from workyard.values.subjects import Question
from workyard.words import Answer, counted

PAUSE_SECONDS = 0.5
"""How long the keyboard must be still before an answer, and half that after it. Else it is part of a word."""

_KEYS: dict[str, Answer] = {"y": "approved", "a": "always", "n": "denied"}
_GIVING = {"y": "Allowing…", "a": "Always allowing…", "n": "Denying…"}


class Request(Pager):
    @dataclass
    class Answered(Message):
        decision: Decision
        answer: Answer

    def __init__(self) -> None:
        super().__init__()
        self.decision: Decision | None = None
        self.display = self._was_too_soon = False
        self._letter = ""
        """A y, a or n that the next key may yet make the start of a word."""
        self._armed_at: float | None = None
        self._pause: asyncio.TimerHandle | None = None

    @property
    def is_ready(self) -> bool:
        return self._armed_at is not None and not self.unseen

    @property
    def keys(self) -> list[str]:
        """Those that answer it. A question has none."""
        if not (self.decision and self.decision.kind == "approval"):
            return []
        return [*"yan"] if self.decision.verdict and self.decision.verdict.always else [*"yn"]

    def offer(self, decision: Decision | None, text: Text) -> None:
        self.decision, self.display = decision, decision is not None
        self._letter, self._was_too_soon = "", False
        self.load(text)
        self._disarm()
        self.call_after_refresh(self.moved)

    def hear(self, event: events.Key | events.Paste) -> str | None:
        """Every key, before any widget has it. For one that is writing, the letter that went before it."""
        key = event.key if isinstance(event, events.Key) else "paste"
        typed = (event.character or "") * event.is_printable if isinstance(event, events.Key) else event.text
        letter, is_focused = self._letter, self.app.focused is self
        if key == "enter":
            return "" if is_focused and not letter else None
        if is_focused and key.lower() in self.keys and letter in ("", typed):
            self._press(typed, event.time)
            return None
        self._letter = ""
        self.moved()
        return letter if is_focused and typed and (letter or key != "space") else None

    def moved(self) -> None:
        """The pause begins again."""
        self._was_too_soon = False
        self._after(PAUSE_SECONDS, self._arm)

    def hint(self) -> str:
        """The keys that work now."""
        assert self.decision
        if unseen := self.unseen:
            key = "↓ or space" if self.has_focus else "pgdn"
            return f"{counted(unseen, 'more line')} to read before you answer · {key} scrolls · esc stops"
        if isinstance(question := self.decision.subject, Question):
            recommended = "enter takes the recommended · " * bool(question.recommended)
            return f"Type an answer{' or a number' * bool(question.options)} · {recommended}esc stops"
        if not self.has_focus:
            return "tab to answer · esc stops"
        keys = f"y allow · {'a always · ' * ('a' in self.keys)}n deny · esc stops"
        if self._was_too_soon:
            return f"Too soon to count. {f'Press it again: {keys}' if self.is_ready else 'One moment…'}"
        return keys if self.is_ready else _GIVING.get(self._letter.lower(), "One moment…")

    def on_request_answered(self) -> None:
        self._after(PAUSE_SECONDS, self._arm)  # so that it can be answered again, should this one not arrive

    def on_unmount(self) -> None:
        self._disarm()

    def _press(self, letter: str, at: float) -> None:
        assert self.decision
        self._letter, self._was_too_soon = letter, not (self.is_ready and at > (self._armed_at or 0))
        if self._was_too_soon:
            self._after(PAUSE_SECONDS, self._arm)
        else:
            give = partial(self.post_message, self.Answered(self.decision, _KEYS[letter.lower()]))
            # In two parts, so that a key pressed while the process stood still is heard before the end.
            self._after(PAUSE_SECONDS * 0.4, partial(self._after, PAUSE_SECONDS * 0.1, give))

    def _after(self, seconds: float, then: Callable[[], object]) -> None:
        """In place of whatever was to come. Textual's timers never fire if held up as they start."""
        self._disarm()
        self._pause = asyncio.get_running_loop().call_later(seconds, then) if self.decision else None

    def _disarm(self) -> None:
        self._armed_at = None
        if self._pause:
            self._pause.cancel()

    def _arm(self) -> None:
        if self.screen.is_active:
            self._armed_at, self._letter = monotonic(), ""
        else:
            self.moved()
