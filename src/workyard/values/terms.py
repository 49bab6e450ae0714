"""What a conversation goes by, and the gate's answers."""

from typing import Literal

from pydantic import Field

from workyard.values import Value
from workyard.words import AccessProfile, Backend, Effort, GitLevel, Merge, Network, Outside


class Access(Value):
    """What a conversation can touch. It is fixed when the conversation starts."""

    profile: AccessProfile = "workspace"
    network: Network = "listed"
    hosts: tuple[str, ...] = ()
    """Added to the list: `name`, `name:port` or `*.suffix`."""
    outside: Outside = "none"
    folders: tuple[str, ...] = ()
    """Real absolute paths that are as open as the workspace is."""
    git: GitLevel = "commit"
    approve_commits: bool = False
    """Git's files are then read-only to commands, and a person approves each `git_commit`."""
    env: tuple[str, ...] = ()
    """Names of the variables that commands get beyond the harmless ones. Values are never stored."""


class GitTerms(Value):
    """What the Git helper goes by. It is fixed at the start, and the checkout has no say in it."""

    remote: str | None = None
    branch: str | None = None
    """The one branch to work on. With none, the agent chooses."""
    base: str | None = None
    """What a pull request goes into. With none, the remote's default branch."""
    merge: Merge = "ask"
    """At `pull-request`: ask a person before merging, merge when the checks pass, or leave it open."""
    sign_in: bool = False
    """Whether the helper may use its person's stored token or, for the operator, this machine's sign-in."""


class Enforcement(Value):
    """What really confines commands, and each part of the access that it cannot enforce."""

    backend: Backend
    diagnostics: tuple[str, ...] = ()


class Rule(Value):
    """What "always allow" stores, for one person in one workspace."""

    kind: Literal["command", "unsandboxed_command", "write", "host", "mcp_tool", "package_tool"]
    pattern: str


class Verdict(Value):
    """The gate's answer. Screens show it as it is, and never work it out again."""

    action: Literal["run", "ask", "refuse"]
    layer: Literal["grants", "access", "guard", "always", "gate"]
    rule: str
    reason: str
    always: tuple[Rule, ...] = ()
    """With `ask`: what "always allow" would store. Empty where no rule could be trusted."""
    needs: Access | None = None
    """With `refuse`: the least access under which the call would not be refused, if there is one."""


class Budget(Value):
    """The limits of one turn. Time spent waiting on a person is not counted."""

    steps: int | None = Field(default=200, gt=0)
    tool_calls: int | None = Field(default=None, gt=0)
    minutes: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    usd: float | None = Field(default=None, gt=0, allow_inf_nan=False)


class SummaryTerms(Value):
    """When the history is summarized with nobody asking, and how."""

    threshold: float = Field(default=0.8, ge=0.5, le=0.95)
    """The share of the context window."""
    focus: str | None = Field(default=None, max_length=2_000)
    """What every summary should dwell on."""


class Delegation(Value):
    """What makes a conversation another's delegate."""

    parent: str
    call: str
    title: str
    depth: int
    """1 for the delegate of a chat or a run."""
    tools: tuple[str, ...]
    """It has at most these."""
    persona: str | None = None
    background: bool = False
    seconds: float = 0
    """How much of the budget's time was used before it began."""


class Requester(Value):
    """What makes the calls of a side conversation, where no model does."""

    kind: Literal["app", "client"]
    name: str
    """That of an MCP App's package, or of an outside client's key."""
    chat: str | None = None
    """The conversation that shows the app."""
    key: str | None = None
    """The id of the client's key."""

    @property
    def owner(self) -> str | None:
        return self.chat or self.key

    @property
    def title(self) -> str:
        name = self.name.removeprefix("mcp:")
        return f"The app of “{name}”" if self.kind == "app" else f"Outside client “{self.name}”"


ENGINES_OWN_MODEL = "default"


class ModelChoice(Value):
    name: str
    """`provider:name`, or with `base_url` the name that the server knows."""
    base_url: str | None = None
    context_window: int | None = Field(default=None, gt=0)
    effort: Effort | None = None
    """How hard to think; `None` leaves it to the provider."""
    long_context: bool = False
    fast: bool = False
    engine: str | None = None
    """An external coding agent. `name` is then one of its models, or `default`."""

    @property
    def label(self) -> str:
        if self.engine is None:
            return self.name
        return self.engine if self.name == ENGINES_OWN_MODEL else f"{self.engine} ({self.name})"
