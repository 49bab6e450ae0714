"""The tool `pull_request`. It says "passed" and "merged" only of what GitHub has reported."""

import asyncio
import time
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import Field

from workyard.computer.git.cloning import choose_base
from workyard.computer.protocol import Link
from workyard.errors import Conflict, InvalidInput
from workyard.operations import Services
from workyard.policy.effects import UsesGit
from workyard.policy.git import last_pushed
from workyard.tools.tool import Action, Arguments, Result, Scene, Tool, tool
from workyard.values.details import GitRecord
from workyard.values.subjects import ActSubject
from workyard.workspaces.git.calls import api_link_of, branch_meant, link_of, short, subject
from workyard.workspaces.git.github import GitHub, Outcome, PullRequest, github

MAX_WAIT_S = 1_800
POLL_S = 10
FIRST_CHECK_S = 60
"""Checks appear a little after a push, so this long is waited before it is believed that there are none."""
_MAX_NAMED = 10


class PullRequestArguments(Arguments):
    action: Literal["open", "status", "merge"] = "open"
    title: str = Field(default="", max_length=256)
    body: str = Field(default="", max_length=65_000)
    branch: str | None = Field(default=None, description="Default: the one checked out.")
    wait_s: float = Field(default=0, ge=0, le=MAX_WAIT_S, description="Wait this long for checks to end.")


def pull_request_tool(services: Services) -> Tool:
    @tool(
        "pull_request",
        PullRequestArguments,
        "Open a pull request from a pushed branch into the base, get its status and checks, or merge it.",
        permissions=("pull_requests",),
        only="with a remote on GitHub, at a Git level that may open one",
    )
    async def pull_request(given: PullRequestArguments, scene: Scene) -> Action:
        branch = await branch_meant(given.branch, scene)
        if given.action == "open" and not given.title.strip():
            raise InvalidInput("A pull request needs a title.")
        only_its_own = given.action != "status" and scene.start.access.git != "full"
        if only_its_own and not last_pushed(branch, scene.git_records):
            raise InvalidInput(f"This conversation has not pushed {branch}. Use git_push first.")
        link = await api_link_of(services, scene)
        if (base := scene.start.git.base) is None:
            theirs = await scene.computer.git.branches(await link_of(services, scene))
            base = choose_base(None, theirs.default, theirs.names)
        if branch == base:
            raise InvalidInput(f"{branch} is the base itself, so it can have no pull request.")
        call = _Call(given, scene, link, branch, base)
        if given.action == "open":
            words = {"Title": given.title, "Description": given.body}
            return Action(UsesGit("open", branch), call.about("Open a pull request", **words), call.open)
        if given.action == "status":
            return Action(UsesGit("check", branch), call.about("Look at the pull request"), call.status)
        return Action(
            UsesGit("merge", branch), call.about("Merge the pull request"), call.merge, call.preview
        )

    return pull_request


@dataclass(frozen=True)
class _Checks:
    outcome: Outcome
    """`skipped` also stands for there being none."""
    words: str


@dataclass
class _Call:
    given: PullRequestArguments
    scene: Scene
    link: Link
    branch: str
    base: str
    shown: str | None = None
    """The commit in the approval, if one was asked for."""

    def about(self, title: str, **facts: str) -> ActSubject:
        return subject(title, Remote=self.link.remote.url, Branch=f"{self.branch} into {self.base}", **facts)

    async def open(self) -> Result:
        async with github(self.link) as host:
            if (pull := await host.find(self.branch, self.base)) and pull.state == "open":
                return self._result("opened", pull, f"Pull request #{pull.number} was already open")
            pull = await host.open(self.branch, self.base, self.given.title.strip(), self.given.body)
        return self._result("opened", pull, f"Opened pull request #{pull.number} into {self.base}")

    async def status(self) -> Result:
        async with github(self.link) as host:
            pull = await self._find(host)
            if pull.merged_at:
                return self._result("merged", pull, f"Pull request #{pull.number} has been merged")
            checks = await _await_checks(host, pull.head.sha, self.given.wait_s)
        text = f"Pull request #{pull.number} is {pull.state}. At {short(pull.head.sha)}, {checks.words}"
        return self._result("checked", pull, text)

    async def preview(self) -> ActSubject:
        async with github(self.link) as host:
            pull = await self._find(host)
            self.shown = self._pinned(pull)
            checks = _summary(await host.checks(self.shown))
        facts = {"Title": pull.title, "Page": pull.html_url, "Commit": self.shown}
        return self.about(f"Merge pull request #{pull.number}", **facts, Checks=checks.words)

    async def merge(self) -> Result:
        start = self.scene.start
        async with github(self.link) as host:
            pull = await self._find(host)
            if pull.merged_at:
                return self._result("merged", pull, f"Pull request #{pull.number} had been merged already")
            commit = self._pinned(pull)
            if start.access.git != "full" and start.git.merge == "checks":
                checks = await _await_checks(host, commit, self.given.wait_s)
                if checks.outcome != "passed":
                    text = f"Pull request #{pull.number} was not merged. At {short(commit)}, {checks.words}"
                    return replace(self._result("checked", pull, text), outcome="error")
            made = await host.merge(pull.number, commit)
        return self._result(
            "merged", pull, f"Merged pull request #{pull.number} into {self.base} as {short(made)}"
        )

    async def _find(self, host: GitHub) -> PullRequest:
        if (pull := await host.find(self.branch, self.base)) is None:
            raise InvalidInput(f"There is no pull request from {self.branch} into {self.base}.")
        return pull

    def _pinned(self, pull: PullRequest) -> str:
        commit = self.shown or last_pushed(self.branch, self.scene.git_records) or pull.head.sha
        if commit != pull.head.sha:
            raise Conflict(
                f"Not merged: the pull request is at {short(pull.head.sha)}, and not at {short(commit)}. "
                "Use git_fetch, look at what was added, and push again."
            )
        return commit

    def _result(self, did: Literal["opened", "checked", "merged"], pull: PullRequest, text: str) -> Result:
        # The page is shown as a link, so a host must not be able to make it a script.
        page = pull.html_url if pull.html_url.startswith(("https://", "http://")) else None
        record = GitRecord(did=did, text=text, branch=self.branch, commit=pull.head.sha, url=page)
        return Result(f"{text}. {page or ''}".rstrip(), details=record)


async def _await_checks(host: GitHub, commit: str, seconds: float) -> _Checks:
    began = time.monotonic()
    while True:
        checks = _summary(await host.checks(commit))
        patience = {"pending": seconds, "skipped": min(seconds, FIRST_CHECK_S)}.get(checks.outcome, 0)
        if (left := patience - (time.monotonic() - began)) <= 0:
            return checks
        await asyncio.sleep(min(POLL_S, left))


def _summary(checks: list[tuple[str, Outcome]]) -> _Checks:
    wording: dict[Outcome, str] = {"failed": "failed", "pending": "are pending", "passed": "passed"}
    for outcome, words in wording.items():
        if names := sorted(name for name, each in checks if each == outcome):
            more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
            return _Checks(outcome, f"checks {words}: {', '.join(names[:_MAX_NAMED])}{more}")
    return _Checks("skipped", "every check was skipped" if checks else "there are no checks")
