"""GitHub's REST API, on github.com or an Enterprise server, as far as one pull request needs it."""

import json
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

import httpx2
from pydantic import BaseModel

from workyard.computer.git.reaching import admitting
from workyard.computer.network import resolve
from workyard.computer.protocol import Link
from workyard.computer.requesting import request
from workyard.errors import InvalidInput, WorkyardError
from workyard.policy.remotes import Remote
from workyard.tools.tool import clip

TIMEOUT_S = 30
PAGE = 100
MAX_PAGES = 20

_METHODS = {"merge": "allow_merge_commit", "squash": "allow_squash_merge", "rebase": "allow_rebase_merge"}
_ELSEWHERE = ("gitlab.com", "bitbucket.org", "codeberg.org")
Outcome = Literal["passed", "failed", "pending", "skipped"]
_CONCLUSIONS: dict[str | None, Outcome] = {
    "success": "passed",
    "neutral": "skipped",
    "skipped": "skipped",
    "pending": "pending",
    None: "pending",
}
"""Of check runs and of statuses. Any other is a failure."""


class _End(BaseModel):
    ref: str
    sha: str


class PullRequest(BaseModel):
    number: int
    title: str
    html_url: str
    state: str
    merged_at: str | None = None
    head: _End
    base: _End


def repository_at(remote: Remote) -> tuple[str, str] | None:
    """The owner and the name, if the remote could be on GitHub."""
    found = re.fullmatch(r"/?([\w-]+)/(?!\.+$)([\w.-]+?)(?:\.git)?/?", remote.path, re.ASCII)
    return (found[1], found[2]) if found and remote.origin and remote.host not in _ELSEWHERE else None


def api_of(remote: Remote) -> str:
    return "https://api.github.com" if remote.origin == "https://github.com" else f"{remote.origin}/api/v3"


@dataclass(frozen=True)
class GitHub:
    _headers: dict[str, str] = field(repr=False)
    _url: httpx2.URL
    _addresses: list[str]
    _owner: str

    async def find(self, branch: str, base: str) -> PullRequest | None:
        """The open one, or else the latest."""
        head = f"{self._owner}:{branch}"
        listed = await self._ask("GET", "/pulls", head=head, base=base, state="all", per_page=PAGE)
        found = map(PullRequest.model_validate, listed)
        ours = (pull for pull in found if (pull.head.ref, pull.base.ref) == (branch, base))
        return max(ours, key=lambda pull: (pull.state == "open", pull.number), default=None)

    async def open(self, branch: str, base: str, title: str, body: str) -> PullRequest:
        new = {"head": branch, "base": base, "title": title, "body": body}
        return PullRequest.model_validate(await self._ask("POST", "/pulls", new))

    async def checks(self, commit: str) -> list[tuple[str, Outcome]]:
        """Each by name. The combined state is no use: it is `pending` too where there are no statuses."""
        runs = await self._all(f"/commits/{commit}/check-runs", "check_runs")
        statuses = await self._all(f"/commits/{commit}/status", "statuses")
        found = [(run["name"], run["conclusion"] if run["status"] == "completed" else None) for run in runs]
        found += [(status["context"], status["state"]) for status in statuses]
        return [(name, _CONCLUSIONS.get(state, "failed")) for name, state in found]

    async def merge(self, number: int, commit: str) -> str:
        """Provided that `commit` is still its head. It returns the commit that the merge made."""
        settings = await self._ask("GET", "")
        method = next((name for name, key in _METHODS.items() if settings.get(key)), "merge")
        answer = await self._ask("PUT", f"/pulls/{number}/merge", {"sha": commit, "merge_method": method})
        if answer["merged"] is not True:
            raise WorkyardError(f"GitHub did not merge it: {answer['message']}")
        return str(answer["sha"])

    async def _all(self, path: str, key: str) -> list[Any]:
        items: list[Any] = []
        for page in range(1, MAX_PAGES + 1):
            answer = await self._ask("GET", path, per_page=PAGE, page=page)
            items += answer[key]
            if len(items) >= answer["total_count"]:
                return items
        raise WorkyardError(f"The commit has over {MAX_PAGES * PAGE:,} checks, which is too many to read.")

    async def _ask(
        self, method: str, path: str, body: dict[str, str] | None = None, **query: str | int
    ) -> Any:
        url = self._url.copy_with(path=self._url.path + path).copy_merge_params(query)
        response = await self._send(method, url, body)
        if response.is_redirect:
            raise WorkyardError("The repository has moved. Start the work again with its new URL.")
        if not response.is_success:
            raise WorkyardError(f"{self._url.host} answered {response.status_code}: {_complaint(response)}")
        return response.json()

    async def _send(self, method: str, url: httpx2.URL, body: dict[str, str] | None) -> httpx2.Response:
        content, waits = None if body is None else json.dumps(body).encode(), httpx2.Timeout(TIMEOUT_S)
        try:
            async with request(method, url, self._addresses, self._headers, waits, content) as response:
                await response.aread()
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            raise WorkyardError(
                f"Could not connect to {url.host}: {str(error) or 'it took too long'}."
            ) from None
        return response


@asynccontextmanager
async def github(link: Link) -> AsyncIterator[GitHub]:
    remote = link.remote
    if (repository := repository_at(remote)) is None:
        raise InvalidInput(f"Pull requests need a repository on GitHub, which {remote.url} is not.")
    if link.login is None:
        raise InvalidInput(f"A pull request needs a token. {link.remedy}")
    api = Remote.parse(api_of(remote))
    url = httpx2.URL(f"{api.url}/repos/{'/'.join(repository)}")
    addresses = await resolve(api.host, api.port, admitting(Link(api, link.operator)))
    headers = {
        "User-Agent": "Workyard",
        "Accept": "application/vnd.github+json",
        "Content-Type": "application/json",
        "Authorization": f"Bearer {link.login.secret}",
    }
    try:
        yield GitHub(headers, url, addresses, repository[0])
    except httpx2.HTTPError as error:
        raise WorkyardError(
            f"{api.host} gave no answer ({type(error).__name__}), so the outcome is unknown."
        ) from None
    except (ValueError, KeyError, TypeError):
        raise WorkyardError(f"{api.url} does not answer as GitHub's API does.") from None


def _complaint(response: httpx2.Response) -> str:
    try:
        answer = response.json()
        details = (
            each.get("message") or f"{each['field']} is {each['code']}" for each in answer.get("errors", ())
        )
        return clip(". ".join([answer["message"], *details]), 600)
    except (ValueError, KeyError, TypeError, AttributeError):
        return "it does not seem to be GitHub."
