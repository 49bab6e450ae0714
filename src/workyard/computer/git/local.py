"""The helper on this machine. Only packs pass between the checkout and a private bare repository."""

from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from workyard.computer.folders import remove_folder
from workyard.computer.git import committing
from workyard.computer.git.checkout import commit_of, in_checkout
from workyard.computer.git.cloning import TRACKING
from workyard.computer.git.reaching import reaching
from workyard.computer.git.running import GitFailed, Installation, Runner
from workyard.computer.git.signin import machine_login, signed_in
from workyard.computer.protocol import Branches, Draft, Link, Login, Outgoing, Push, Pushed
from workyard.computer.repository import Repository
from workyard.computer.survey import Site
from workyard.computer.threads import run_to_end
from workyard.errors import Conflict, InvalidInput
from workyard.policy.remotes import Remote
from workyard.values.terms import Access

MAX_LISTED_COMMITS = 20
_HEADS = "refs/heads/"
_OUTCOMES: dict[str, Pushed] = {"*": "created", " ": "advanced", "+": "rewritten", "=": "unchanged"}


@dataclass(frozen=True)
class LocalGit:
    installation: Installation
    site: Site
    access: Access

    async def branch(self) -> str | None:
        return self._repository.branch()

    async def draft(self, paths: Sequence[str]) -> Draft:
        async with self._near() as git:
            return await committing.draft(git, self._repository, paths)

    async def commit(self, message: str, paths: Sequence[str], shown: Draft | None) -> tuple[str, Draft]:
        async with self._near() as git:
            return await committing.commit(git, self._repository, message, paths, shown)

    async def outgoing(self, branch: str) -> Outgoing:
        async with self._near() as git:
            if (commit := await commit_of(git, _HEADS + branch)) is None:
                raise InvalidInput(f"There is no branch {branch} here with a commit to push.")
            new = (commit, "--not", "--remotes=origin", "--")
            lines = await git(
                "log", f"--max-count={MAX_LISTED_COMMITS}", "--format=%h %s", *new, limit=10_000
            )
            count = int(await git("rev-list", "--count", *new))
            return Outgoing(
                commit, committing.readable(lines), count, await commit_of(git, TRACKING + branch)
            )

    async def own_login(self, remote: Remote) -> Login | None:
        return await machine_login(remote, self.installation.environ, self._plantable)

    async def branches(self, link: Link) -> Branches:
        async with self._far(link, "reach") as far:
            listed = await far("ls-remote", "--symref", "--", link.remote.url, "HEAD", f"{_HEADS}*")
        rows = [line.split("\t") for line in listed.split("\n") if line]
        default = next((to for to, name in rows if name == "HEAD" and to.startswith("ref: ")), "")
        names = (name.removeprefix(_HEADS) for _, name in rows if name.startswith(_HEADS))
        return Branches(default.removeprefix(f"ref: {_HEADS}"), tuple(names))

    async def fetch(self, link: Link) -> dict[str, str]:
        async with self._near() as near, self._far(link, "fetch from") as far:
            await _initialise(near, far)
            known = await near.refs(TRACKING)
            if self._has_whole_history:  # what is here already need not be downloaded
                await _hand_over(near, far, known.values())
            await _download(far, link)
            moved = {name: to for name, to in (await far.refs(_HEADS)).items() if known.get(name) != to}
            if moved:
                await _carry(far, near, moved.values(), known.values() if self._has_whole_history else ())
                await _set_refs(near, {TRACKING + name: to for name, to in moved.items()})
        return {committing.readable(name): to for name, to in moved.items()}

    async def push(self, link: Link, push: Push) -> Pushed:
        async with self._near() as near:
            async with self._far(link, "push to") as far:
                await _initialise(near, far)
                if not self._has_whole_history:
                    await _download(far, link)
                await _hand_over(near, far, [push.commit])
                outcome = await _upload(far, link, push)
            with suppress(GitFailed):  # the push stands, and the next fetch mends this
                await _set_refs(near, {TRACKING + push.branch: push.commit})
        return outcome

    @property
    def _plantable(self) -> list[str]:
        return [str(self.site.root), *self.access.folders, str(self.site.data)]

    @property
    def _repository(self) -> Repository:
        if (repository := self.site.repository_around(self.site.root)) is None:
            raise InvalidInput(f"{self.site.root} is not in a Git repository.")
        return repository

    @property
    def _has_whole_history(self) -> bool:
        common = self._repository.common
        return not (common / "shallow").exists() and not any(common.glob("objects/pack/*.promisor"))

    def _near(self) -> AbstractAsyncContextManager[Runner]:
        return in_checkout(self.installation, self.site.root, self._repository, self.access)

    @asynccontextmanager
    async def _far(self, link: Link, doing: str) -> AsyncIterator[Runner]:
        bare = self.site.folder / "remote.git"
        await run_to_end(lambda: _make_ready(bare))
        link = await signed_in(link, self.installation.environ, self._plantable)
        async with reaching(self.installation, link, bare, doing) as git:
            git.variables = {**git.variables, "GIT_DIR": str(bare)}
            yield git


def _make_ready(bare: Path) -> None:
    """A conversation makes one call at a time, so whatever is half done is from one that was stopped."""
    if not (bare / "objects").exists():  # the last thing that `git init` makes
        remove_folder(bare)
    bare.mkdir(exist_ok=True)
    for lock in bare.rglob("*.lock"):
        lock.unlink()


async def _initialise(near: Runner, far: Runner) -> None:
    if not await far("rev-parse", "--git-dir", allow=128):
        hashes = await near("rev-parse", "--show-object-format")
        await far("init", "--quiet", "--bare", "--template=", f"--object-format={hashes}")


async def _download(far: Runner, link: Link) -> None:
    await far("fetch", "--quiet", "--prune", "--no-tags", "--", link.remote.url, f"+{_HEADS}*:{_HEADS}*")


async def _upload(far: Runner, link: Link, push: Push) -> Pushed:
    ref = _HEADS + push.branch
    lease = [] if push.replacing is None else [f"--force-with-lease={ref}:{push.replacing}"]
    options = ("--porcelain", "--no-follow-tags", "--no-signed", *lease)
    try:
        report = await far("push", *options, "--", link.remote.url, f"{push.commit}:{ref}")
    except GitFailed as failure:
        if not any(f"({why})" in failure.said for why in ("fetch first", "non-fast-forward", "stale info")):
            raise
        raise Conflict(
            f"Nothing was pushed: {push.branch} on the remote has commits that yours lacks. Use git_fetch, "
            f"merge origin/{push.branch} or rebase on it, and push again without force."
        ) from None
    return next(_OUTCOMES[line[0]] for line in report.split("\n") if f":{ref}\t" in line)


async def _hand_over(near: Runner, far: Runner, commits: Iterable[str]) -> None:
    commits = set(commits)
    await _carry(near, far, commits, (await far.refs()).values())
    await _set_refs(far, {f"refs/carried/{commit}": commit for commit in commits})


async def _carry(source: Runner, target: Runner, wanted: Iterable[str], held: Iterable[str]) -> None:
    """Give `target` the history of the `wanted` commits, less that of those which it has `held`."""
    asked = "".join(f"{commit}\n" for commit in held)
    kinds = asked and await source("cat-file", "--batch-check=%(objectname)", feed=asked)
    shared = [f"^{line}" for line in kinds.split("\n") if line and not line.endswith(" missing")]
    revisions = "".join(f"{line}\n" for line in (*wanted, *shared))
    stem = source.scratch / "carried"
    options = ("--quiet", "--revs", "--non-empty", "--delta-base-offset", "--stdout")
    await source("pack-objects", *options, feed=revisions, into=stem)
    if stem.stat().st_size:
        await target("index-pack", "--stdin", feed=stem.replace(target.scratch / "arrived"))


async def _set_refs(git: Runner, refs: dict[str, str]) -> None:
    await git(
        "update-ref", "--no-deref", "--stdin", feed="".join(f"update {r} {to}\n" for r, to in refs.items())
    )
