"""The tools that go through the trusted Git helper."""

import posixpath

from pydantic import Field

from workyard.computer.protocol import Draft, Outgoing, Push
from workyard.errors import InvalidInput
from workyard.events import ConversationStarted
from workyard.operations import Services
from workyard.policy import git as levels
from workyard.policy.boundary import is_within
from workyard.policy.effects import UsesGit
from workyard.policy.remotes import Remote
from workyard.tools.tool import Action, Arguments, Package, Result, Scene, Tool, tool
from workyard.values.details import GitRecord
from workyard.values.subjects import ActSubject
from workyard.workspaces.checkouts import is_repository
from workyard.workspaces.git.calls import branch_meant, link_of, short, subject
from workyard.workspaces.git.github import repository_at
from workyard.workspaces.git.pull_requests import pull_request_tool

MAX_MESSAGE_CHARS = 20_000
MAX_NAMED_BRANCHES = 20


def git_tools(services: Services) -> Package:
    async def offered(start: ConversationStarted) -> list[str]:
        access, remote = start.access, start.git.remote
        # A chat that may do no more than commit does that in the shell, and is spared the schema.
        plain = start.origin == "chat" and access.git == "commit" and not access.approve_commits
        if plain or not await is_repository(services, start.computer, start.root):
            return []
        on_github = remote is not None and repository_at(Remote.parse(remote))
        works = {"git_commit": True, "git_fetch": remote, "git_push": remote, "pull_request": on_github}
        return [name for name, act in levels.TOOLS.items() if works[name] and levels.allows(access, act)]

    tools = (git_commit, _fetch_tool(services), _push_tool(services), pull_request_tool(services))
    return Package("git", tools, offered)


class CommitArguments(Arguments):
    message: str = Field(min_length=1, max_length=MAX_MESSAGE_CHARS)
    paths: list[str] = Field(default=[], description="Default: every change in the workspace.")


@tool(
    "git_commit",
    CommitArguments,
    "Commit files as they are now, new ones included. No hook runs.",
    permissions=("commit",),
    only="in a repository: in a run, or in a chat that may push or must have its commits approved",
)
async def git_commit(given: CommitArguments, scene: Scene) -> Action:
    if not given.message.strip() or "\0" in given.message:
        raise InvalidInput("A commit needs a message in plain text.")
    git, root = scene.computer.git, scene.computer.boundary.root
    paths = [_in_workspace(path, root) for path in given.paths]
    shown: Draft | None = None

    async def preview() -> ActSubject:
        nonlocal shown
        shown = await git.draft(paths)
        # The tree stands for all of the content, so any change to a file asks again.
        facts = {"Files": shown.files, "Changes": shown.diff, "Tree": shown.tree}
        return subject(f"Commit on {shown.branch}", Message=given.message, **facts)

    async def act() -> Result:
        commit, made = await git.commit(given.message, paths, shown)
        text = f"Committed {short(commit)} on {made.branch}: {given.message.strip().splitlines()[0]}"
        record = GitRecord(did="committed", text=text, branch=made.branch, commit=commit)
        return Result(f"{text}\n{made.files}", details=record)

    return Action(UsesGit("commit"), subject("Commit", Message=given.message), act, preview)


class FetchArguments(Arguments):
    pass


def _fetch_tool(services: Services) -> Tool:
    @tool(
        "git_fetch",
        FetchArguments,
        "Bring the remote's branches up to date as origin/NAME.",
        only="with a Git remote: in a run, or in a chat that may push",
    )
    async def git_fetch(given: FetchArguments, scene: Scene) -> Action:
        link = await link_of(services, scene)

        async def act() -> Result:
            moved = await scene.computer.git.fetch(link)
            named = [f"origin/{name} at {short(commit)}" for name, commit in moved.items()]
            if (more := len(named) - MAX_NAMED_BRANCHES) > 0:
                named[MAX_NAMED_BRANCHES:] = [f"and {more} more"]
            text = f"Fetched {', '.join(named) or 'nothing new'}"
            return Result(f"{text}.", details=GitRecord(did="fetched", text=text))

        return Action(UsesGit("fetch"), subject("Fetch", Remote=link.remote.url), act)

    return git_fetch


class PushArguments(Arguments):
    branch: str | None = Field(default=None, description="Default: the one checked out.")
    force: bool = Field(default=False, description="Replace what you pushed before, as after a rebase.")


def _push_tool(services: Services) -> Tool:
    @tool(
        "git_push",
        PushArguments,
        "Push a branch's commits to the branch of the same name on the remote.",
        permissions=("commit",),
        only="with a Git remote, at a Git level that may push",
    )
    async def git_push(given: PushArguments, scene: Scene) -> Action:
        git, link = scene.computer.git, await link_of(services, scene)
        branch = await branch_meant(given.branch, scene)
        effect = UsesGit("push", branch, force=given.force)
        if not levels.is_own(effect, scene.start.git, scene.git_records):
            effect = UsesGit("push", branch, branch not in (await git.branches(link)).names, given.force)
        title = f"{'Force-push' if given.force else 'Push'} {branch}"
        shown: Outgoing | None = None

        async def preview() -> ActSubject:
            nonlocal shown
            shown = await git.outgoing(branch)
            more = shown.count - len(shown.commits.splitlines())
            commits = shown.commits + (f"\nand {more:,} more" if more > 0 else "")
            return subject(title, Remote=link.remote.url, Commit=shown.commit, Brings=commits)

        async def act() -> Result:
            outgoing = shown or await git.outgoing(branch)
            seen = levels.last_pushed(branch, scene.git_records) or outgoing.last_seen or ""
            replacing = "" if effect.new else seen if given.force else None
            outcome = await git.push(link, Push(branch, outgoing.commit, replacing))
            how = {"unchanged": ", which the remote had already", "rewritten": ", by force"}.get(outcome, "")
            text = f"Pushed {branch} at {short(outgoing.commit)} to {link.remote.url}{how}"
            record = GitRecord(
                did="pushed", text=text, branch=branch, commit=outgoing.commit, created=outcome == "created"
            )
            return Result(f"{text}.", details=record)

        return Action(effect, subject(title, Remote=link.remote.url), act, preview)

    return git_push


def _in_workspace(path: str, root: str) -> str:
    whole = posixpath.normpath(posixpath.join(root, path))
    if not is_within(whole, root):
        raise InvalidInput(f"{path} is outside the workspace.")
    return posixpath.relpath(whole, root)
