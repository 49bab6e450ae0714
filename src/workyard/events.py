"""The events of a conversation's log. Their JSON is public, and what is stored must open for ever.

A field may be added if it has a default. Any other change raises the type's `v`, and reads the old shape too.
Either way the schema gets a new revision, by which older programs know to refuse the database.
"""

import re
from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Final, Literal

from pydantic import Field, JsonValue, TypeAdapter

from workyard.values import Value
from workyard.values.changes import Changes, Span
from workyard.values.content import Attached, Call, Image, LoadedSkill, Part, SentFile, Usage
from workyard.values.details import DelegateReport, Details, Evidence, Surfaces
from workyard.values.subjects import Subject
from workyard.values.terms import (
    Access,
    Budget,
    Delegation,
    Enforcement,
    GitTerms,
    ModelChoice,
    Requester,
    SummaryTerms,
    Verdict,
)
from workyard.words import SERVER, Answer, Delivery, Guard, Origin
from workyard.words import TurnOutcome as TurnOutcome


class Logged(Value):
    """The log fills in `conversation` and `seq`, which counts from 1 without gaps."""

    conversation: str = ""
    seq: int = 0
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    v: Literal[1] = 1


class ByPerson(Logged):
    by: str
    """The person's id."""


# What people do. Any process may append these.


class ConversationStarted(ByPerson):
    type: Literal["conversation_started"] = "conversation_started"
    agent: str
    workspace: str
    computer: str = SERVER
    """The id of the one that `root` lies on."""
    root: str
    access: Access
    guard: Guard
    model: ModelChoice
    budget: Budget
    forked_from: str | None = None
    origin: Origin = "chat"
    """A run's takes one message, and has its folder to itself until that turn ends."""
    unattended: bool = False
    """Nobody is asked anything: a question gets its recommended answer."""
    git: GitTerms = GitTerms()
    approved_hosts: tuple[str, ...] = ()
    task: str | None = None
    open_to_project: bool = False
    """Everyone in the project may read it."""
    workflow: str | None = None
    """The one that started its run."""
    tools_off: tuple[str, ...] = ()
    """Names and prefixes of the tools that it and its delegates do without."""
    delegation: Delegation | None = None
    requester: Requester | None = None
    """With the origin `direct`. No model takes part, and each turn is one `call_requested`."""
    packages_off: tuple[str, ...] = ()


class SettingsChanged(ByPerson):
    """A field that is `None` stays as it was."""

    type: Literal["settings_changed"] = "settings_changed"
    guard: Guard | None = None
    model: ModelChoice | None = None
    budget: Budget | None = None
    summaries: SummaryTerms | None = None
    packages_off: tuple[str, ...] | None = None
    """All that are now switched off."""


class GoalSet(ByPerson):
    type: Literal["goal_set"] = "goal_set"
    goal: str | None
    """`None` clears it."""


class MessageSent(ByPerson):
    type: Literal["message_sent"] = "message_sent"
    text: str
    attachments: tuple[Attached, ...] = ()
    files: tuple[SentFile, ...] = ()
    skills: tuple[LoadedSkill, ...] = ()
    delivery: Delivery = "steer"
    """During a turn: read between calls, or kept for a turn of its own."""
    zone: str | None = None
    """The sender's time zone, as their device names it."""


class MessageEdited(ByPerson):
    """Of one that the model has not read. A field that is `None` stays as it was."""

    type: Literal["message_edited"] = "message_edited"
    message: int
    """The `seq` of its `message_sent`."""
    text: str | None = None
    skills: tuple[LoadedSkill, ...] | None = None
    delivery: Delivery | None = None


class MessageWithdrawn(ByPerson):
    type: Literal["message_withdrawn"] = "message_withdrawn"
    message: int


class QueueReordered(ByPerson):
    type: Literal["queue_reordered"] = "queue_reordered"
    order: tuple[int, ...]
    """Every unread message."""


class StopRequested(ByPerson):
    type: Literal["stop_requested"] = "stop_requested"
    reason: str | None = None
    """Why a direct call was withdrawn."""


class ResumeRequested(ByPerson):
    type: Literal["resume_requested"] = "resume_requested"


class CallRequested(ByPerson):
    """A call that no model made. It begins a turn of a side conversation, which ends with its result."""

    type: Literal["call_requested"] = "call_requested"
    turn: int
    call: str
    tool: str
    arguments: dict[str, JsonValue]

    def as_call(self) -> Call:
        return Call(id=self.call, tool=self.tool, arguments=self.arguments)


class DecisionAnswered(ByPerson):
    type: Literal["decision_answered"] = "decision_answered"
    decision: str
    answer: Answer
    text: str | None = None
    """The answer to a question, or the reason for a denial."""


# What the holder of the lease does.


class SandboxReported(Logged):
    """Comes before the first turn, and again whenever the computer can enforce more or less."""

    type: Literal["sandbox_reported"] = "sandbox_reported"
    enforcement: Enforcement


class CheckoutNamed(Logged):
    """A run's model was asked what to call its folder."""

    type: Literal["checkout_named"] = "checkout_named"
    name: str
    usage: Usage


class InstructionsLoaded(Logged):
    type: Literal["instructions_loaded"] = "instructions_loaded"
    path: str
    text: str


class TurnStarted(Logged):
    type: Literal["turn_started"] = "turn_started"
    turn: int
    message: int
    """The `seq` of the message that it answers, or of a `delegate_reported`."""
    author: str
    snapshot: str | None = None
    """In a run: the whole folder, before anything was done."""
    surfaces: Surfaces | None = None
    """What its author had open. `None` if they had no host."""


class TurnSteered(Logged):
    type: Literal["turn_steered"] = "turn_steered"
    message: int
    """The `seq` of the message that the model now reads, or of a `delegate_reported`."""


class TurnResumed(Logged):
    type: Literal["turn_resumed"] = "turn_resumed"
    recovered: bool
    """The process that was advancing the turn died. Otherwise the turn was waiting on a person."""


class TurnInterrupted(Logged):
    """A turn that was recovered has been cut off again. It may be the cause, so it now waits for a person."""

    type: Literal["turn_interrupted"] = "turn_interrupted"


INIT_SCRIPT: Final = "init_script"


class InitScriptDue(Logged):
    """The agent's init script is now a pending call of the tool `init_script`, though no model made it."""

    type: Literal["init_script_due"] = "init_script_due"
    call: str
    script: str
    turn: int
    first_in: str
    """Its conversation. Unlike `conversation`, this stays as it is in the history that a fork inherits."""


class EnginePrompted(Logged):
    """An external engine is being given what it has not heard. The replies that follow are its own."""

    type: Literal["engine_prompted"] = "engine_prompted"
    engine: str
    title: str
    session: str
    """The engine's own id for it."""
    how: Literal["new", "resumed", "afresh", "same"]
    """`afresh` is a new session that stands in for earlier work. `same` is in the process of the last one."""
    terms: str
    """What the session has been told of the conversation's settings."""
    first_in: str
    """Its conversation, which a fork's history keeps."""
    snapshot: str | None = None
    """The folder at that moment, since an engine need not ask before it changes a file."""


class ModelReplied(Logged):
    type: Literal["model_replied"] = "model_replied"
    parts: tuple[Part, ...]
    finish: Literal["complete", "length", "filtered", "stopped"]
    usage: Usage | None
    """Providers report none for a reply that was stopped."""
    context_window: int | None = None
    """The context size, in tokens, that the request was fitted to."""
    engine: str | None = None
    """The external engine whose reply it is. `usage` is then that of all since `engine_prompted`."""
    context_used: int | None = None
    """The tokens that an engine says are in its context, or 0."""

    @property
    def context_tokens(self) -> int | None:
        if self.engine:
            return self.context_used
        return self.usage.input_tokens + self.usage.output_tokens if self.usage else None


class ModelRetried(Logged):
    """A request failed, and whatever it had streamed is void."""

    type: Literal["model_retried"] = "model_retried"
    attempt: int
    reason: str
    wait_s: float


class AttachmentsRefused(Logged):
    """The provider took the request only without these, so they leave the model's view."""

    type: Literal["attachments_refused"] = "attachments_refused"
    names: tuple[str, ...]
    reason: str


class DecisionRequested(Logged):
    type: Literal["decision_requested"] = "decision_requested"
    decision: str
    subject: Subject
    verdict: Verdict | None = None
    """Why an approval is needed. A question has none."""
    call: str | None = None
    """The call that waits for it, unstarted."""
    package: str | None = None
    """The source of that call's tool. An approval holds for no other."""
    live: bool = False
    """A running process waits for it, and it expires with that process."""


class DecisionExpired(Logged):
    type: Literal["decision_expired"] = "decision_expired"
    decision: str
    reason: str


class WorkspaceAwaited(Logged):
    """A call is waiting for another conversation to finish changing the same folder."""

    type: Literal["workspace_awaited"] = "workspace_awaited"
    call: str


class ToolStarted(Logged):
    """Committed before the tool acts. A call that has this event is never started again."""

    type: Literal["tool_started"] = "tool_started"
    call: str
    tool: str
    package: str
    subject: Subject | None
    verdict: Verdict
    snapshot: str | None = None


class ToolProgressed(Logged):
    """How far a running call has got, in its own units and words. Reports that come fast are thinned."""

    type: Literal["tool_progressed"] = "tool_progressed"
    call: str
    done: float
    total: float | None = None
    message: str | None = None


CallOutcome = Literal["ok", "error", "refused", "denied", "skipped", "stopped", "interrupted"]


class ToolFinished(Logged):
    """Every call gets exactly one, whether or not it was started."""

    type: Literal["tool_finished"] = "tool_finished"
    call: str
    tool: str
    outcome: CallOutcome
    text: str
    """What the model is told."""
    images: tuple[Image, ...] = ()
    details: Details | None = None
    refusals: tuple[Verdict, ...] = ()
    """Of the call itself, or of connections that it tried to make."""
    span: Span | None = None
    changes: Changes | None = None


DELEGATE: Final = "delegate"


class DelegateStarted(Logged):
    """Committed with the call's `tool_started` and the delegate's own log. A restart never interrupts it."""

    type: Literal["delegate_started"] = "delegate_started"
    call: str
    delegate: str
    """Its conversation."""
    title: str
    persona: str | None
    background: bool
    """The call then finishes at once, and a `delegate_reported` comes later."""


class DelegateReported(Logged):
    """A background delegate has ended. It is committed with that one's `turn_ended`."""

    type: Literal["delegate_reported"] = "delegate_reported"
    call: str
    title: str
    author: str
    """The person whose turn started it. A turn that it starts is theirs too."""
    text: str
    """The delegate's last reply."""
    report: DelegateReport
    """Its evidence joins that of the turn in progress, or of the one that it starts."""


class LoopNoticed(Logged):
    type: Literal["loop_noticed"] = "loop_noticed"
    text: str


class ContextOverflowed(Logged):
    type: Literal["context_overflowed"] = "context_overflowed"
    context_window: int
    """The context size, in tokens, that is assumed from here on."""


class ContextCompacted(Logged):
    """Long tool results before `keep_from` are pruned from the model's view."""

    type: Literal["context_compacted"] = "context_compacted"
    keep_from: int
    tokens_freed: int


class ContextSummarized(Logged):
    """In the model's view, `text` replaces everything before `keep_from`."""

    type: Literal["context_summarized"] = "context_summarized"
    keep_from: int
    text: str
    mode: Literal["automatic", "manual"]
    usage: Usage
    tokens_freed: int = 0


class TurnEnded(Logged):
    type: Literal["turn_ended"] = "turn_ended"
    turn: int
    outcome: TurnOutcome
    reason: str | None = None
    context_full: bool = False
    """It failed because the history does not fit the model."""
    holds_inbox: bool = False
    """Queued messages now wait until a person goes on."""
    unconfirmed: bool = False
    """Its computer could not be told of a Stop, so a command may still be running there."""
    evidence: Evidence
    span: Span | None = None
    """In a run: the whole folder at its start and at its end."""


class ChangesRecorded(Logged):
    """A run ended with its Stop `unconfirmed`. This is what it changed, or why that will never be known."""

    type: Literal["changes_recorded"] = "changes_recorded"
    span: Span | None
    """`None` if its changes were out of reach for good. `changes.uncovered` then says why."""
    changes: Changes


class ChangesUndone(ByPerson):
    type: Literal["changes_undone"] = "changes_undone"
    turn: int
    redo: bool
    """It took back an undo, so the turn's changes are in place again."""
    span: Span
    changes: Changes
    since: datetime | None = None
    """In a rewind, and in what takes one back: it covers all changes after this moment, from `turn` on."""


Event = Annotated[
    ConversationStarted
    | SettingsChanged
    | GoalSet
    | MessageSent
    | MessageEdited
    | MessageWithdrawn
    | QueueReordered
    | StopRequested
    | ResumeRequested
    | CallRequested
    | DecisionAnswered
    | SandboxReported
    | CheckoutNamed
    | InstructionsLoaded
    | TurnStarted
    | TurnSteered
    | TurnResumed
    | TurnInterrupted
    | InitScriptDue
    | EnginePrompted
    | ModelReplied
    | ModelRetried
    | AttachmentsRefused
    | DecisionRequested
    | DecisionExpired
    | WorkspaceAwaited
    | ToolStarted
    | ToolProgressed
    | ToolFinished
    | DelegateStarted
    | DelegateReported
    | LoopNoticed
    | ContextOverflowed
    | ContextCompacted
    | ContextSummarized
    | TurnEnded
    | ChangesRecorded
    | ChangesUndone,
    Field(discriminator="type"),
]


@cache
def _adapter() -> TypeAdapter[Event]:
    return TypeAdapter(Event)


def parse_event(json: str) -> Event:
    return _adapter().validate_json(json)


_BLOCK_OF_A_BRIEF = re.compile(r'\n<(\w+)(?: name=".*")?>\n((?s:.*?))\n</\1>$', re.MULTILINE)


def task_in_brief(brief: str) -> str:
    """What people wrote in a run's first message: the task's title and page, and the instructions."""
    theirs = [
        text for tag, text in _BLOCK_OF_A_BRIEF.findall(brief) if tag in ("task_page", "run_instructions")
    ]
    return "\n\n".join([brief.partition("\n")[0], *theirs])


def usage_in(event: Event) -> Usage | None:
    return event.usage if isinstance(event, ModelReplied | ContextSummarized | CheckoutNamed) else None
