"""The one gate. It asks whether the tool exists here, then what access allows, then what the guard says."""

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, assert_never

from workyard.errors import InvalidInput
from workyard.policy import git, hosts, patterns, refusals
from workyard.policy.boundary import Boundary, is_within
from workyard.policy.effects import (
    Arranges,
    CallsEngine,
    CallsPackage,
    CallsServer,
    Effect,
    Reaches,
    Reads,
    Runs,
    Stays,
    UsesGit,
    Writes,
)
from workyard.policy.readonly import asks_only_to_read, can_only_read, script_only_reads
from workyard.policy.shell import analyse
from workyard.values.details import GitRecord
from workyard.values.terms import Access, GitTerms, Rule, Verdict
from workyard.words import Guard

Action = Literal["run", "ask", "refuse"]


@dataclass(frozen=True)
class Policy:
    tools: frozenset[str]
    """The names of the granted tools."""
    access: Access
    boundary: Boundary
    sandboxed: bool
    """Whether a real backend confines commands."""
    guard: Guard
    rules: tuple[Rule, ...] = ()
    approved_hosts: frozenset[str] = frozenset()
    """What a person has approved in this conversation, as `hosts.entry` spells it."""
    project_hosts: tuple[str, ...] = ()
    """The project's network list."""
    git: GitTerms = field(default_factory=GitTerms)
    withheld: Mapping[str, str] = field(default_factory=dict)
    """Why a tool that the person can see is not granted."""
    no_shell: str | None = None
    """Why no command may run, whatever the agent's own editor has chosen."""
    shared: bool = False
    """Whether more than one person has acted in the conversation."""
    git_records: tuple[GitRecord, ...] = ()
    """What the Git helper has done in this conversation so far."""


GUARD: dict[str, tuple[Action, Action, Action, str]] = {
    # rule: Safe, Balanced, Auto, reason
    "stays": ("run", "run", "run", "It touches nothing but the conversation."),
    "read": ("run", "run", "run", "It only reads."),
    "read-only-command": ("run", "run", "run", "The command only reads."),
    "allowed-host": ("run", "run", "run", "{} is allowed by the network rule."),
    "edit": ("ask", "run", "run", "It changes a file in the workspace."),
    "command": ("ask", "run", "run", "The command runs in the sandbox, and may do more than read."),
    "package-read": ("run", "run", "run", "The package {} marks this tool as read-only."),
    "package-change": ("ask", "ask", "run", "The package {} does not mark this tool as read-only."),
    "mcp-read": ("run", "run", "run", "The MCP server {} marks this tool as read-only."),
    "mcp-sandboxed": ("ask", "run", "run", "It runs {}, a project package's program, in the sandbox."),
    "mcp-change": ("ask", "ask", "run", "The MCP server {} does not mark this tool as read-only."),
    "engine-tool": ("ask", "run", "run", "The engine's tool runs in the sandbox, and may change files."),
    "engine-unconfined": (
        "ask",
        "ask",
        "run",
        "The engine's tool runs unconfined, and may change files.",
    ),
    "git-read": ("run", "run", "run", "It only reads from the remote."),
    "commit": ("ask", "run", "run", "It makes a commit."),
    "push-own": ("ask", "run", "run", "It pushes {}, this conversation's own branch."),
    "open-own": ("ask", "run", "run", "It opens a pull request from {}, this conversation's own branch."),
    "merge-on-checks": ("ask", "run", "run", "It merges {}, once its checks are seen to pass."),
    "push-other": ("ask", "ask", "run", "It pushes {}, which is not this conversation's own branch."),
    "force-other": ("ask", "ask", "run", "It rewrites {}, which this conversation did not make."),
    "open-other": ("ask", "ask", "run", "It opens a pull request from {}, which is someone else's branch."),
    "merge": ("ask", "ask", "run", "It merges {}, which undo does not reach."),
    "write-outside": ("ask", "ask", "run", "It writes {}, outside the workspace, where undo does not reach."),
    "unconfined-command": ("ask", "ask", "run", "The command runs unconfined, and may do more than read."),
    "arrange": ("ask", "ask", "run", "It {}, which lasts beyond this conversation."),
    "arrange-shared": ("ask", "ask", "refuse", "It {} with one person's rights, and others have a say here."),
    "unlisted-host": ("ask", "ask", "refuse", "{} is not on the network list."),
    "approve-commit": ("ask", "ask", "refuse", "A person is to approve each commit."),
    "approve-merge": ("ask", "ask", "refuse", "A person is to approve the merge of {}."),
    "no-sandbox": ("ask", "ask", "refuse", "This computer has no sandbox, so nothing confines the command."),
}
_COLUMNS: dict[Guard, Literal[0, 1, 2]] = {"safe": 0, "balanced": 1, "auto": 2}


@dataclass(frozen=True)
class _Case:
    """A call that access does not rule out, as the guard sees it."""

    rule: str
    subject: str = ""
    always_allowed: bool = False
    always: Sequence[Rule] = ()
    needs: Access | None = None


def judge(tool: str | None, effect: Effect, policy: Policy) -> Verdict:
    """`tool` is `None` for a connection that a running command makes, which needs no grant of its own."""
    try:
        if tool is not None and tool not in policy.tools:
            if tool in git.TOOLS and (refusal := git.beyond_level(git.TOOLS[tool], policy.access)):
                return refusal  # it is not offered below its level, and a fork could go on with it
            reason = f"The tool {tool} is not granted here. {policy.withheld.get(tool, '')}".rstrip()
            return Verdict(action="refuse", layer="grants", rule="not-granted", reason=reason)
        if isinstance(effect, UsesGit):
            refusal = git.beyond_terms(effect, policy.access, policy.git, policy.git_records)
            return refusal or _guard(effect, policy)
        return refusals.beyond_access(effect, policy.access, policy.boundary) or _guard(effect, policy)
    except Exception as error:
        reason = str(error) if isinstance(error, InvalidInput) else f"The gate failed: {error!r}"
        return Verdict(action="refuse", layer="gate", rule="error", reason=reason)


def only_reads(effect: Effect) -> bool:
    """Whether it is certain to change no file, so that it needs no snapshot and can run beside others."""
    if isinstance(effect, Runs):
        return script_only_reads(analyse(effect.command), can_only_read)
    if isinstance(effect, UsesGit):
        return effect.act != "commit"  # no other writer may be halfway through the files that it records
    if isinstance(effect, CallsPackage):
        return effect.marked_read_only
    if isinstance(effect, CallsServer):
        return effect.place == "url" or (effect.place == "host" and effect.marked_read_only)
    return isinstance(effect, Reads | Reaches | Stays | Arranges)


def _guard(effect: Effect, policy: Policy) -> Verdict:
    case = _case(effect, policy)
    row = GUARD[case.rule]
    action, reason = row[_COLUMNS[policy.guard]], row[-1].format(case.subject)
    if action == "refuse":
        reason += " The Auto guard asks nobody, so it is refused."
        return Verdict(action=action, layer="guard", rule=case.rule, reason=reason, needs=case.needs)
    if action == "ask" and case.always_allowed:
        return Verdict(action="run", layer="always", rule=case.rule, reason="A stored rule always allows it.")
    always = tuple(case.always) if action == "ask" else ()
    return Verdict(action=action, layer="guard", rule=case.rule, reason=reason, always=always)


def _case(effect: Effect, policy: Policy) -> _Case:
    match effect:
        case Stays():
            return _Case("stays")
        case Arranges(what):
            return _Case("arrange-shared" if policy.shared else "arrange", what)
        case Reads():
            return _Case("read")
        case Writes(path):
            return _write(path, policy)
        case Runs(command):
            return _command(command, policy)
        case Reaches(host, port):
            return _connection(host, port, policy)
        case UsesGit():
            return _Case(_git_rule(effect, policy), effect.branch)
        case CallsPackage(package, tool, reads):
            always = Rule(kind="package_tool", pattern=f"{package}/{tool}")
            return _Case(
                "package-read" if reads else "package-change", package, always in policy.rules, [always]
            )
        case CallsServer():
            return _server_call(effect, policy)
        case CallsEngine():
            confined = policy.sandboxed and policy.access.profile != "unconfined"
            return _Case("engine-tool" if confined else "engine-unconfined")
    assert_never(effect)


def _server_call(effect: CallsServer, policy: Policy) -> _Case:
    """Under Safe, a project package's own word that it only reads is not enough."""
    reading = "mcp-sandboxed" if effect.place == "sandbox" else "mcp-read"
    always = Rule(kind="mcp_tool", pattern=f"{effect.server}/{effect.tool}")
    rule = reading if effect.marked_read_only else "mcp-change"
    return _Case(rule, effect.server, always in policy.rules, [always])


def _git_rule(effect: UsesGit, policy: Policy) -> str:
    match effect.act:
        case "fetch" | "check":
            return "git-read"
        case "commit":
            return "approve-commit" if policy.access.approve_commits else "commit"
        case "merge" if policy.access.git == "full":
            return "merge"
        case "merge":
            return "merge-on-checks" if policy.git.merge == "checks" else "approve-merge"
    if git.is_own(effect, policy.git, policy.git_records):
        return f"{effect.act}-own"
    return "force-other" if effect.force else f"{effect.act}-other"


def _stored(kind: str, policy: Policy) -> list[str]:
    return [rule.pattern for rule in policy.rules if rule.kind == kind]


def _is_inside(path: str, boundary: Boundary) -> bool:
    zone = boundary.zone_of(path)
    return is_within(path, boundary.root) or (zone is not None and zone.purpose == "scratch")


def _write(path: str, policy: Policy) -> _Case:
    inside = _is_inside(path, policy.boundary)
    folder = policy.boundary.root if inside else posixpath.dirname(path)
    allowed = any(stored and is_within(folder, stored) for stored in _stored("write", policy))
    return _Case("edit" if inside else "write-outside", path, allowed, [Rule(kind="write", pattern=folder)])


def _command(command: str, policy: Policy) -> _Case:
    unconfined = policy.access.profile == "unconfined"
    confined = policy.sandboxed and not unconfined
    # What Git may start is left to the sandbox and the snapshots, so it goes unasked only where both are.
    is_free = asks_only_to_read if confined else can_only_read if unconfined else lambda _: False
    if script_only_reads(analyse(command), is_free):
        return _Case("read-only-command")
    outside = _redirects_outside(command, policy) if confined else ""
    if confined:
        rule = "write-outside" if outside else "command"
    else:
        rule = "unconfined-command" if unconfined else "no-sandbox"
    kind: Literal["command", "unsandboxed_command"] = "command" if confined else "unsandboxed_command"
    stored = _stored(kind, policy)
    return _Case(
        rule,
        outside,
        patterns.allow(stored, command, is_free),
        [Rule(kind=kind, pattern=p) for p in patterns.offer(stored, command, is_free)],
        needs=policy.access.model_copy(update={"profile": "unconfined"}),
    )


def _redirects_outside(command: str, policy: Policy) -> str:
    """The first file outside the workspace that the command visibly writes and the sandbox would let it."""
    boundary = policy.boundary
    for output in analyse(command).outputs:
        if output.startswith("~") and policy.access.outside == "read-write":
            return output
        path = posixpath.normpath(posixpath.join(boundary.root, output))
        zone = boundary.zone_of(path)
        if zone is None or zone.mode != "write" or _is_inside(path, boundary):
            continue
        # A sandbox has a /tmp and a /dev of its own, except for the zones that lie in them.
        if not any(is_within(path, own) and not is_within(zone.path, own) for own in ("/tmp", "/dev")):
            return path
    return ""


def _connection(host: str, port: int, policy: Policy) -> _Case:
    access, entry = policy.access, hosts.entry(host, port)
    listed = hosts.is_built_in(host, port) or hosts.is_on(access.hosts + policy.project_hosts, host, port)
    if access.network == "any" or listed or entry in policy.approved_hosts:
        return _Case("allowed-host", entry)
    allowed = hosts.is_on(_stored("host", policy), host, port)
    needs = access.model_copy(update={"hosts": (*access.hosts, entry)})
    return _Case("unlisted-host", entry, allowed, [Rule(kind="host", pattern=entry)], needs)
