"""Tells watchers in this process that something is new. It queues nothing, so a slow one costs nothing.

A watcher only has flags raised. It then reads events from the log, and a reply in progress from `drafts`,
each from where it had got to.
"""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

Topic = Literal["projects", "agents", "workspaces", "conversations", "providers", "platform", "sessions"]


@dataclass
class Draft:
    """A model's reply so far. The next event of its own that the model causes replaces it."""

    after: int
    """The `seq` of the last event before it."""
    pieces: list[tuple[Literal["text", "thinking"], str]] = field(default_factory=list)


@dataclass(eq=False)
class Watcher:
    following: frozenset[str]
    appended: set[str] = field(default_factory=set)
    drafted: set[str] = field(default_factory=set)
    changed: set[tuple[Topic, str | None]] = field(default_factory=set)
    wake: asyncio.Event = field(default_factory=asyncio.Event)


class Hub:
    def __init__(self) -> None:
        self.drafts: dict[str, Draft] = {}
        self._watchers: set[Watcher] = set()

    @contextmanager
    def watch(self, conversations: Iterable[str]) -> Iterator[Watcher]:
        self._watchers.add(watcher := Watcher(frozenset(conversations)))
        try:
            yield watcher
        finally:
            self._watchers.remove(watcher)

    def changed(self, topic: Topic, project: str | None = None) -> None:
        """Call it after the commit. A project's members, or with none everyone, then read that topic again.

        Watchers also check anew who they are and what they may see, so call it whenever access is withdrawn.
        """
        for watcher in self._watchers:
            watcher.changed.add((topic, project))
            watcher.wake.set()

    def appended(self, conversation: str) -> None:
        for watcher in self._following(conversation):
            watcher.appended.add(conversation)

    def drafted(self, conversation: str) -> None:
        for watcher in self._following(conversation):
            watcher.drafted.add(conversation)

    def _following(self, conversation: str) -> Iterator[Watcher]:
        for watcher in self._watchers:
            if conversation in watcher.following:
                watcher.wake.set()
                yield watcher
