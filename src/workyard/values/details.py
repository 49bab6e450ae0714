"""What a call or a turn did, for screens and not for the model."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from workyard.values import Value
from workyard.values.changes import Changes, DatedSpan
from workyard.values.content import Usage
from workyard.values.subjects import McpCall, WorkflowOutline
from workyard.words import TurnOutcome


class FileDetails(Value):
    """The state in which the model now knows a file."""

    kind: Literal["file"] = "file"
    path: str
    digest: str


class JobDetails(Value):
    kind: Literal["job"] = "job"
    job: int
    exit_code: int | None
    """`None` while it runs."""
    timed_out: bool = False
    spill: str | None = None


class Todo(Value):
    text: str
    status: Literal["pending", "doing", "done"] = "pending"


class Todos(Value):
    kind: Literal["todos"] = "todos"
    steps: tuple[Todo, ...]
    goal: str | None = None
    done_when: tuple[str, ...] = ()


class Assumption(Value):
    """A question that nobody was there to answer."""

    kind: Literal["assumption"] = "assumption"
    question: str
    answer: str | None
    """The recommended one. With none, the agent was left to decide."""


class GitRecord(Value):
    """What the Git helper saw happen."""

    kind: Literal["git"] = "git"
    did: Literal["committed", "fetched", "pushed", "opened", "checked", "merged"]
    text: str
    """In words, such as `Pushed fix-login at 1a2b3c4`."""
    branch: str | None = None
    commit: str | None = None
    url: str | None = None
    """The pull request's page."""
    created: bool = False
    """With `pushed`: whether this made the branch on the remote."""


class CommandRecord(Value):
    command: str
    exit_code: int | None = None
    """`None` if its end was not seen: it was left in the background, or Workyard was interrupted."""
    reported: bool = False
    """An external engine ran it, and both fields are that engine's word."""


class Evidence(Value):
    """What a turn did, as the system saw it. The model has no say in this."""

    changes: Changes
    commands: tuple[CommandRecord, ...]
    usage: tuple[Usage, ...]
    """One for each model."""
    steps: int
    seconds: float
    git: tuple[GitRecord, ...] = ()
    assumptions: tuple[Assumption, ...] = ()
    refused_hosts: tuple[str, ...] = ()
    """Those that it could have reached if they had been on its list."""


class DelegateReport(Value):
    """What a delegate did, with its own delegates."""

    kind: Literal["delegate"] = "delegate"
    delegate: str
    """Its conversation."""
    outcome: TurnOutcome
    reason: str | None
    evidence: Evidence
    """With its steps, usage, file changes and commands."""
    calls: dict[str, int]
    """How many, by tool name."""
    spans: tuple[DatedSpan, ...]
    """For undo. The dates put those of delegates that worked side by side in order."""


class Surfaces(Value):
    """What a host has open beside the chat. Paths start at the workspace's root."""

    active: str | None = None
    open: tuple[str, ...] = ()


class Opening(Value):
    """A request to show an artifact. A host heeds it only as it happens, and never from history."""

    kind: Literal["opening"] = "opening"
    path: str
    """As an artifact spells it."""


class McpResult(McpCall):
    kind: Literal["mcp"] = "mcp"
    structured: JsonValue = None
    content: tuple[dict[str, JsonValue], ...] = ()
    """The blocks as the server sent them. Like `meta`, they are kept only for apps and outside clients."""
    meta: dict[str, JsonValue] | None = None
    cut: bool = False
    """Those three were too large to keep."""


class QueuedRun(Value):
    kind: Literal["run"] = "run"
    run: str


class WorkflowReport(Value):
    kind: Literal["workflow"] = "workflow"
    did: Literal["created", "changed", "ran", "read", "listed"]
    workflows: tuple[WorkflowOutline, ...]
    more: int = 0
    """How many are left off a list."""
    run: str | None = None
    left_out: str | None = None
    """What was also asked for and did not happen, and why."""


Details = Annotated[
    FileDetails
    | JobDetails
    | Todos
    | Assumption
    | GitRecord
    | DelegateReport
    | Opening
    | McpResult
    | QueuedRun
    | WorkflowReport,
    Field(discriminator="kind"),
]
"""The part of a result that is for programs and screens."""
