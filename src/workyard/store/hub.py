"""Tells watchers in this process that something is new. A slow one delays nobody, and costs no memory.

A watcher is handed only the last few events. It reads any that it missed from the log, and a reply in
progress from `drafts`, each from where it had got to.
"""

import asyncio
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Literal, get_args

from workyard.events import Event

RECENT_EVENTS = 16
PAUSE_SECONDS_A_WATCHER = 0.002
"""Each change concerns every watcher, so with no pause the cost would grow with the square of the users."""
_END_A_DRAFT = ("model_replied", "model_retried", "turn_ended")

Topic = Literal[
    "projects",
    "agents",
    "workspaces",
    "conversations",
    "providers",
    "platform",
    "sessions",
    "tasks",
    "runs",
    "workflows",
    "packages",
    "computers",
    "engines",
]
ACCESS_TOPICS: tuple[Topic, ...] = ("projects", "agents", "sessions")
"""Those by which someone can lose access. They end a watcher's pause."""
Piece = tuple[Literal["text", "thinking"], str]
Tab = tuple[str, str]
"""A person, and the id that their browser tab gave itself."""


@dataclass
class Draft:
    """A model's reply so far. It ends with `model_replied`, `model_retried` or `turn_ended`."""

    after: int
    """The `seq` of the last event before it."""
    writer: str | None = None
    """The process, if it is another."""
    pieces: list[Piece] = field(default_factory=list)


@dataclass(eq=False)
class Watcher:
    following: frozenset[str]
    tab: Tab | None = None
    own: bool = False
    """It hears only of the changes that this process makes."""
    artifacts: set[tuple[str, str]] = field(default_factory=set)
    """Each workspace and path."""
    appended: dict[str, deque[Event]] = field(default_factory=dict)
    behind: set[str] = field(default_factory=set)
    """Those with events that only the log can give it."""
    drafted: set[str] = field(default_factory=set)
    changed: set[tuple[Topic, str | None]] = field(default_factory=set)
    spent: set[tuple[str | None, str]] = field(default_factory=set)
    """Each project, where that is known, and agent."""
    windows_read: bool = False
    paused_until: float = 0.0
    """Until then `changed`, `spent` and `windows_read` gather, and do not wake it."""
    wake: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def has_news(self) -> bool:
        """Of those three, and is not paused."""
        return time.monotonic() >= self.paused_until and bool(self.changed or self.spent or self.windows_read)

    def nudge(self) -> None:
        if self.has_news:
            self.wake.set()

    async def until_woken(self, deadline: float) -> None:
        """Or until the deadline, or the end of its pause."""
        if self.paused_until > (now := time.monotonic()):
            deadline = min(deadline, self.paused_until)
        self.nudge()
        with suppress(TimeoutError):
            async with asyncio.timeout(deadline - now):
                await self.wake.wait()

    async def until_changed(self, *topics: Topic, seconds: float) -> None:
        """Returns once one of them has changed since it last returned, or the time has passed."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not any(topic in topics for topic, _ in self.changed):
                    self.wake.clear()
                    await self.wake.wait()
        self.changed.clear()


class Hub:
    def __init__(self) -> None:
        self.drafts: dict[str, Draft] = {}
        self._watchers: set[Watcher] = set()
        self._followers: dict[str, set[Watcher]] = {}

    @contextmanager
    def watch(
        self, conversations: Iterable[str], tab: Tab | None = None, *, own: bool = False
    ) -> Iterator[Watcher]:
        self._watchers.add(watcher := Watcher(frozenset(conversations), tab, own))
        for conversation in watcher.following:
            self._followers.setdefault(conversation, set()).add(watcher)
        try:
            yield watcher
        finally:
            self._watchers.remove(watcher)
            for conversation in watcher.following:
                self._followers[conversation].remove(watcher)
                if not self._followers[conversation]:
                    del self._followers[conversation]

    def pause(self, watcher: Watcher) -> None:
        """For one that is passing on its news."""
        watcher.paused_until = time.monotonic() + PAUSE_SECONDS_A_WATCHER * len(self._watchers)

    def changed(self, topic: Topic, project: str | None = None) -> None:
        """Call it after the commit. A project's members, or with none everyone, then read that topic again.

        Watchers also check anew who they are and what they may see, so call it whenever access is withdrawn.
        """
        self._note_change(topic, project, elsewhere=False)

    def doubt_everything(self) -> None:
        """For when news may have been missed."""
        for watcher in self._watchers:
            watcher.behind |= watcher.following
            watcher.changed |= {(topic, None) for topic in get_args(Topic)}
            watcher.paused_until = 0.0
            watcher.wake.set()

    def spent(self, project: str | None, agent: str) -> None:
        """Call it after the ledger's commit."""
        for watcher in self._watchers:
            watcher.spent.add((project, agent))
            watcher.nudge()

    def reaches(self, tab: Tab) -> bool:
        return any(watcher.tab == tab for watcher in self._watchers)

    def artifact_changed(self, tab: Tab, workspace: str, path: str) -> None:
        for watcher in self._watchers:
            if watcher.tab == tab:
                watcher.artifacts.add((workspace, path))
                watcher.wake.set()

    def windows_read(self) -> None:
        for watcher in self._watchers:
            watcher.windows_read = True
            watcher.nudge()

    def appended(self, event: Event) -> None:
        if event.type in _END_A_DRAFT:
            self.drafts.pop(event.conversation, None)
        for watcher in self._following(event.conversation):
            watcher.appended.setdefault(event.conversation, deque(maxlen=RECENT_EVENTS)).append(event)

    def drafted(self, conversation: str, after: int, part: Literal["text", "thinking"], text: str) -> None:
        self._extend_draft(conversation, after, (part, text), None)

    def _note_change(self, topic: Topic, project: str | None, *, elsewhere: bool) -> None:
        for watcher in self._watchers:
            if not (elsewhere and watcher.own):
                watcher.changed.add((topic, project))
                if topic in ACCESS_TOPICS:
                    watcher.paused_until = 0.0
                watcher.nudge()

    def _note_growth(self, conversation: str, type_: str) -> None:
        if type_ in _END_A_DRAFT:
            self.drafts.pop(conversation, None)
        for watcher in self._following(conversation):
            watcher.behind.add(conversation)

    def _extend_draft(self, conversation: str, after: int, piece: Piece, writer: str | None) -> None:
        if (draft := self.drafts.get(conversation)) is None or draft.writer != writer:
            draft = self.drafts[conversation] = Draft(after, writer)
        draft.pieces.append(piece)
        for watcher in self._following(conversation):
            watcher.drafted.add(conversation)

    def _following(self, conversation: str) -> Iterator[Watcher]:
        for watcher in self._followers.get(conversation, ()):
            watcher.wake.set()
            yield watcher
