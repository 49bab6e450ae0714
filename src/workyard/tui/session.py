"""What the terminal UI knows, and all that it asks of the API. It draws nothing."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from workyard import events as ev
from workyard.client.attaching import uploaded
from workyard.client.link import Link, Lost
from workyard.client.zone import own_zone
from workyard.conversations.composing.inbox import MessageQueue, get_message_queue
from workyard.conversations.composing.messages import NewMessage
from workyard.conversations.context import ConversationContext, get_context
from workyard.conversations.decisions import Decision, DecisionAnswer, answer_decision, list_decisions
from workyard.conversations.delegation.delegates import Delegate, list_delegates
from workyard.conversations.listing import Conversation, get_conversation, list_events
from workyard.conversations.options import Options
from workyard.conversations.presenting import (
    ConversationSetup,
    Presentation,
    presentation_of,
    preview_conversation,
)
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.conversations.stream import Appended, Changed, Drafted, Gone, Heartbeat, Notice, Ready
from workyard.conversations.talk import ConversationChange, send_message, update_conversation
from workyard.errors import InvalidInput, WorkyardError
from workyard.tui.story import Story
from workyard.values.terms import ModelChoice
from workyard.words import Answer, Delivery, Guard

PAGE_EVENTS = 200
REST_SECONDS = 0.05
"""Between two readings of the state, however fast events come."""
IDLE_SECONDS = 3
"""How often it looks for what other processes have done, while nothing is happening."""


@dataclass
class Opened:
    """The conversation on screen. Only its latest events are read, until the person scrolls back."""

    conversation: Conversation
    events: list[ev.Event]
    has_earlier: bool
    story: Story
    within: str | None = None
    """The conversation to go back to from this, its delegate."""
    queue: MessageQueue = field(default_factory=lambda: MessageQueue(messages=[], held=False))
    context: ConversationContext | None = None
    context_at: int = 0
    delegates: list[Delegate] = field(default_factory=list)
    gone: bool = False


class Session:
    def __init__(self, api: Link, project: str, agent: str, setup: ConversationSetup) -> None:
        self.api, self.project, self.agent, self.setup = api, project, agent, setup
        self.changed: Callable[[], None] = lambda: None
        self.opened: Opened | None = None
        self.presentation: Presentation | None = None
        self.model: ModelChoice | None = None
        self.guard: Guard | None = None
        self.packages_off: tuple[str, ...] = ()
        self.needs_you: list[Decision] = []
        self.lost: str | None = None
        self.unfolded = False
        self.attached: dict[str, Path] = {}
        """By the mark that stands for each in a message."""
        self._read_at = 0.0
        self._answered: set[str] = set()
        self._outdated, self._switched = asyncio.Event(), asyncio.Event()

    @property
    def conversation(self) -> Conversation:
        if self.opened is None:
            raise InvalidInput("There is no conversation yet. Send a message first.")
        return self.opened.conversation

    @property
    def is_busy(self) -> bool:
        return self.opened is not None and (
            self.conversation.advancing or self.conversation.status in ("working", "waiting")
        )

    @property
    def request(self) -> Decision | None:
        """The oldest that waits in the open conversation, or in one of its delegates."""
        return next(filter(self.is_here, self.needs_you), None)

    def is_here(self, decision: Decision) -> bool:
        return self.opened is not None and self.conversation.id in (decision.conversation, decision.delegate)

    async def keep_up(self) -> None:
        """Follow whichever conversation is open, for ever."""
        while True:
            self._switched.clear()
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(job(self.opened)) for job in (self._follow, self._keep_reading)]
                await self._switched.wait()
                for task in tasks:
                    task.cancel()

    async def clear(self) -> None:
        """The next message starts a conversation that is set up as this one is."""
        if self.opened and not self._adopt_setup():
            self.presentation = None  # it was that of a run or a delegate, which the next is not like
        self._switch(None)
        await self._preview(self.setup)

    async def open(self, conversation: str, *, within: str | None = None) -> None:
        page = await self.api(list_events, conversation, limit=PAGE_EVENTS)
        found = await self.api(get_conversation, conversation)
        self._adopt_setup()
        self.presentation = presentation_of(found)
        self._switch(Opened(found, page.events, page.more, self._told(found, page.events), within))

    async def send(self, text: str, delivery: Delivery) -> None:
        files = [path for mark, path in self.attached.items() if mark in text]
        async with uploaded(self.api.api, files) as uploads:
            if self.opened:
                message = NewMessage(text=text, uploads=uploads, delivery=delivery, zone=own_zone())
                self.take(await self.api(send_message, self.conversation.id, message))
                return
            new = NewConversation(text=text, uploads=uploads, zone=own_zone(), **dict(self.setup))
            started = await self.api(start_conversation, self.agent, new)
        shown = self.presentation
        if not shown or (shown.root, shown.profile) != (started.root, started.access.profile):
            self.presentation = presentation_of(started)  # the folder's defaults changed meanwhile
        self._switch(Opened(started, [], False, self._told(started, [])))

    async def change(self, options: Options) -> None:
        if self.opened:
            change = ConversationChange(options=options)
            self.take(await self.api(update_conversation, self.conversation.id, change))
        else:
            await self._preview(self.setup.model_copy(update={"options": options.over(self.setup.options)}))

    async def answer(self, decision: Decision, answer: Answer, text: str | None = None) -> None:
        await self.api(answer_decision, decision.id, DecisionAnswer(answer=answer, text=text))
        self._withdraw(decision.id)
        self.changed()

    async def read_earlier(self) -> None:
        if (opened := self.opened) and opened.has_earlier:
            before = opened.events[0].seq
            page = await self.api(list_events, opened.conversation.id, before=before, limit=PAGE_EVENTS)
            opened.events[:0], opened.has_earlier = page.events, page.more
            self.retell()

    def retell(self) -> None:
        if opened := self.opened:
            earlier, opened.story = opened.story.sheet, self._told(opened.conversation, opened.events)
            opened.story.sheet.draft, opened.story.sheet.activity = earlier.draft, earlier.activity
            self._note_queue(opened)
        self.changed()

    def take(self, conversation: Conversation) -> None:
        """Unless a later state of it is known."""
        if (
            self.opened
            and conversation.id == self.conversation.id
            and conversation.seq >= self.conversation.seq
        ):
            self.opened.conversation = conversation
            self.model, self.guard = conversation.model, conversation.guard
            self.packages_off = conversation.packages_off
            self.presentation = presentation_of(conversation) or self.presentation
        self.changed()

    def _told(self, conversation: Conversation, events: list[ev.Event]) -> Story:
        story = Story(conversation, unfolded=self.unfolded)
        for event in events:
            story.show(event)
        return story

    async def _preview(self, setup: ConversationSetup) -> None:
        preview = await self.api(preview_conversation, self.agent, setup)
        self.setup, self.presentation = setup, preview.presentation
        self.model, self.guard = preview.model, preview.guard
        self.packages_off = preview.packages_off
        self.changed()

    def _adopt_setup(self) -> bool:
        if not self.opened or "send" not in (now := self.conversation).can:
            return False
        fixed = Options.of_access(now.access).over(Options.of_budget(now.budget))
        options = Options.of(now.model, now.guard).over(fixed)
        self.agent, self.setup = now.agent, ConversationSetup(workspace=now.workspace, options=options)
        return True

    def _switch(self, opened: Opened | None) -> None:
        self.opened = opened
        self._switched.set()
        if opened:
            self.take(opened.conversation)
        self.changed()

    def _withdraw(self, decision: str) -> None:
        self._answered.add(decision)
        self._outdated.set()
        self.needs_you = [each for each in self.needs_you if each.id != decision]

    async def _follow(self, opened: Opened | None) -> None:
        after = opened.events[-1].seq if opened and opened.events else 0
        async with aclosing(self.api.follow(opened.conversation.id if opened else None, after)) as notices:
            async for notice in notices:
                if opened is self.opened:
                    self._hear(opened, notice)

    def _hear(self, opened: Opened | None, notice: Notice | Lost) -> None:
        match notice:
            case Heartbeat() if not self.is_busy and monotonic() < self._read_at + IDLE_SECONDS:
                return None
            case Heartbeat() | Changed():
                return self._outdated.set()
            case Lost() | Ready():
                self.lost = notice.reason if isinstance(notice, Lost) else None
                self._outdated.set()
                if opened:
                    opened.story.sheet.drop_draft()  # a reply that lives on is sent again from its start
            case Gone() if opened:
                opened.gone = True
            case Drafted() if opened:
                opened.story.show_delta(notice)
            case Appended(event=event) if opened:
                if isinstance(event, ev.SandboxReported):
                    now = opened.conversation
                    self.presentation = Presentation.of(now.root, now.access, event.enforcement)
                elif isinstance(event, ev.DecisionAnswered | ev.DecisionExpired):
                    self._withdraw(event.decision)
                opened.events.append(event)
                opened.story.show(event)
                self._outdated.set()
        return self.changed()

    async def _keep_reading(self, opened: Opened | None) -> None:
        while True:
            await self._outdated.wait()
            self._outdated.clear()
            self._read_at = monotonic()
            with suppress(WorkyardError):  # the stream says why
                await self._read(opened)
            await asyncio.sleep(REST_SECONDS)

    async def _read(self, opened: Opened | None) -> None:
        """Decisions are read before their conversation, so none is offered ahead of its diagnostics."""
        decisions = await self.api(list_decisions)
        if opened and not opened.gone:
            name = opened.conversation.id
            self.take(await self.api(get_conversation, name))
            opened.queue = await self.api(get_message_queue, name)
            opened.delegates = await self.api(list_delegates, name)
            self._note_queue(opened)
        self.needs_you = [decision for decision in decisions if decision.id not in self._answered]
        self.changed()
        if opened and not opened.gone and opened.context_at != opened.conversation.seq:
            opened.context_at, opened.context = opened.conversation.seq, await self.api(get_context, name)
            self.changed()

    def _note_queue(self, opened: Opened) -> None:
        """A message may have been queued before the first event that was read."""
        for message in opened.queue.messages:
            if opened.events and message.seq < opened.events[0].seq:
                opened.story.unread[message.seq] = ev.MessageSent(by=message.by, text=message.text)
